models:
  - name: lexical_variation_features
    description: How seldom the prose repeats its words.
    columns:
      - name: simp_ttr
        description: Distinct lemmas over words.
        config: {meta: {kind: feature, label: share of different words, unit: share}}
      - name: root_ttr
        description: Distinct lemmas over the square root of the number of words.
        config: {meta: {kind: feature, label: variety of words}}
      - name: bilog_ttr
        description: The logarithm of distinct lemmas over the logarithm of words.
        config: {meta: {kind: feature, label: variety of words (log scale)}}
      - name: uber_ttr
        description: >-
          log(types) squared over log(words / types), where types are distinct lemmas. Null when
          none repeats.
        config: {meta: {kind: feature, label: variety of words (Uber index)}}
      - name: simp_ttr_no_lem
        description: Distinct lower-case spellings over words.
        config: {meta: {kind: feature, label: share of different word forms, unit: share}}
      - name: root_ttr_no_lem
        description: Distinct lower-case spellings over the square root of the number of words.
        config: {meta: {kind: feature, label: variety of word forms}}
      - name: bilog_ttr_no_lem
        description: The logarithm of distinct lower-case spellings over the logarithm of words.
        config: {meta: {kind: feature, label: variety of word forms (log scale)}}
      - name: uber_ttr_no_lem
        description: >-
          log(types) squared over log(words / types), where types are distinct lower-case spellings.
          Null when none repeats.
        config: {meta: {kind: feature, label: variety of word forms (Uber index)}}
      - name: local_ttr
        description: Share of words whose lemma is not among the 25 words before.
        config: {meta: {kind: feature, label: share of fresh words, unit: share}}
      - name: hapax_share
        description: Share of the distinct lemmas that occur only once.
        config: {meta: {kind: feature, label: share of words used once, unit: share}}
      - name: yule_k
        description: >-
          Yule's K, which hardly depends on length. About 10,000 times the chance that two of the
          words share a lemma.
        config: {meta: {kind: feature, label: repetitiveness}}
