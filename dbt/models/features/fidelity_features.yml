models:
  - name: fidelity_features
    description: How much of the problem's original a prompt keeps. Null without `[problems]`.
    columns:
      - name: kept_numbers
        description: >-
          Share of the distinct numbers in the original's prose that the prose still has. Zero to
          ten may be spelled out.
        config: {meta: {kind: feature, label: share of numbers kept, unit: share}}
      - name: kept_identifiers
        description: >-
          Share of the distinct identifiers in the original's prose that the prose still has.
        config: {meta: {kind: feature, label: share of identifiers kept, unit: share}}
      - name: kept_signature
        description: >-
          Share of the original's function and parameter names that occur anywhere in the prompt.
        config: {meta: {kind: feature, label: share of the signature kept, unit: share}}
      - name: kept_code_lines
        description: Share of the original's distinct lines of code and examples that recur.
        config: {meta: {kind: feature, label: share of code and examples kept, unit: share}}
      - name: kept_concepts
        description: Share of the original's distinct content lemmas that recur.
        config: {meta: {kind: feature, label: share of concepts kept, unit: share}}
      - name: kept_bigrams
        description: Share of the original's distinct pairs of adjacent words that recur.
        config: {meta: {kind: feature, label: share of phrasing kept, unit: share}}
      - name: new_concept_share
        description: Share of the prompt's distinct content lemmas that the original lacks.
        config: {meta: {kind: feature, label: share of new concepts, unit: share}}
      - name: n_new_number
        description: Distinct numbers in the prose that the original's prose lacks.
        config: {meta: {kind: feature, label: number of new numbers}}
      - name: word_overlap
        description: Distinct words in both texts, over distinct words in either (Jaccard).
        config: {meta: {kind: feature, label: overlap with the original, unit: share}}
      - name: length_ratio
        description: Words over the original's words.
        config: {meta: {kind: feature, label: length relative to the original}}
