models:
  - name: word_norm_features
    description: How early the words are learned and how common they are. Null without the `norms` extra.
    columns:
      - name: t_kup
        description: >-
          The sum of the age in years at which each word is learned, by Kuperman's ratings.
        config: {meta: {kind: feature, label: total age of acquisition}}
      - name: a_kup_pw
        description: "`t_kup` over words, rated or not."
        config: {meta: {kind: feature, label: age of acquisition per word}}
      - name: a_kup_ps
        description: "`t_kup` over sentences."
        config: {meta: {kind: feature, label: age of acquisition per sentence}}
      - name: t_bry
        description: >-
          The sum of the grade at which pupils know each word, by Brysbaert's test-based norms.
        config: {meta: {kind: feature, label: total school grade of vocabulary}}
      - name: a_bry_pw
        description: "`t_bry` over words, rated or not."
        config: {meta: {kind: feature, label: school grade of vocabulary per word}}
      - name: a_bry_ps
        description: "`t_bry` over sentences."
        config: {meta: {kind: feature, label: school grade of vocabulary per sentence}}
      - name: t_subtlex_us_zipf
        description: The sum of each word's Zipf frequency in American subtitles (SUBTLEX-US).
        config: {meta: {kind: feature, label: total word familiarity}}
      - name: a_subtlex_us_zipf_pw
        description: "`t_subtlex_us_zipf` over words, rated or not."
        config: {meta: {kind: feature, label: word familiarity per word}}
      - name: a_subtlex_us_zipf_ps
        description: "`t_subtlex_us_zipf` over sentences."
        config: {meta: {kind: feature, label: word familiarity per sentence}}
      - name: t_subtlex_us_cd
        description: >-
          The sum of log10 of the number of films whose subtitles use each word (SUBTLEX-US).
        config: {meta: {kind: feature, label: total breadth of word use}}
      - name: a_subtlex_us_cd_pw
        description: "`t_subtlex_us_cd` over words, rated or not."
        config: {meta: {kind: feature, label: breadth of word use per word}}
      - name: a_subtlex_us_cd_ps
        description: "`t_subtlex_us_cd` over sentences."
        config: {meta: {kind: feature, label: breadth of word use per sentence}}
      - name: content_kup
        description: Mean Kuperman age of the rated content words.
        config: {meta: {kind: feature, label: age of acquisition of content words}}
      - name: content_bry
        description: Mean Brysbaert grade of the rated content words.
        config: {meta: {kind: feature, label: school grade of content words}}
      - name: content_zipf
        description: Mean Zipf frequency of the rated content words.
        config: {meta: {kind: feature, label: familiarity of content words}}
      - name: max_kup
        description: The highest Kuperman age of any word.
        config: {meta: {kind: feature, label: age of acquisition of the hardest word}}
      - name: late_word_share
        description: Share of the rated words that are learned at ten or later.
        config: {meta: {kind: feature, label: share of late-learned words, unit: share}}
      - name: rare_word_share
        description: Share of the rated words with a Zipf frequency below 3.
        config: {meta: {kind: feature, label: share of rare words, unit: share}}
      - name: unlisted_word_share
        description: Share of words that SUBTLEX-US lacks, such as numbers, identifiers and jargon.
        config: {meta: {kind: feature, label: share of words outside everyday English, unit: share}}
