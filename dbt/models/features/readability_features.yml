models:
  - name: readability_features
    description: Classic formulas. Null unless most letters are those of the English alphabet.
    columns:
      - name: fkre
        description: Flesch reading ease, from sentence length and syllables. Higher is easier.
        config: {meta: {kind: feature, label: reading ease, can_be_negative: true}}
      - name: fkgl
        description: Flesch-Kincaid school grade, from sentence length and syllables.
        config: {meta: {kind: feature, label: reading grade, can_be_negative: true}}
      - name: fogi
        description: From sentence length and the share of words of three or more syllables.
        config: {meta: {kind: feature, label: reading grade (Gunning fog)}}
      - name: smog
        description: From the words of three or more syllables in a sentence.
        config: {meta: {kind: feature, label: reading grade (SMOG)}}
      - name: cole
        description: From letters and sentences per word.
        config: {meta: {kind: feature, label: reading grade (Coleman-Liau), can_be_negative: true}}
      - name: auto
        description: Automated readability index, from word and sentence length.
        config: {meta: {kind: feature, label: reading grade (automated index), can_be_negative: true}}
      - name: linsear
        description: From words per sentence, where one of three or more syllables counts thrice.
        config: {meta: {kind: feature, label: reading grade (Linsear Write), can_be_negative: true}}
      - name: lix
        description: Sentence length plus the percentage of words of more than six characters.
        config: {meta: {kind: feature, label: reading difficulty (LIX)}}
