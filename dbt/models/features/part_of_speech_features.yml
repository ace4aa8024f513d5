models:
  - name: part_of_speech_features
    description: How much, and how variously, the prose uses each part of speech.
    columns:
      - name: n_adj
        description: Tokens tagged ADJ.
        config: {meta: {kind: feature, label: number of adjectives}}
      - name: a_adj_pw
        description: Adjectives per word.
        config: {meta: {kind: feature, label: share of adjectives}}
      - name: root_adj_var
        description: Distinct adjectives over the square root of their number.
        config: {meta: {kind: feature, label: variety of adjectives}}
      - name: n_adp
        description: Tokens tagged ADP.
        config: {meta: {kind: feature, label: number of prepositions}}
      - name: a_adp_pw
        description: Prepositions per word.
        config: {meta: {kind: feature, label: share of prepositions}}
      - name: root_adp_var
        description: Distinct prepositions over the square root of their number.
        config: {meta: {kind: feature, label: variety of prepositions}}
      - name: n_adv
        description: Tokens tagged ADV.
        config: {meta: {kind: feature, label: number of adverbs}}
      - name: a_adv_pw
        description: Adverbs per word.
        config: {meta: {kind: feature, label: share of adverbs}}
      - name: root_adv_var
        description: Distinct adverbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of adverbs}}
      - name: n_aux
        description: Tokens tagged AUX.
        config: {meta: {kind: feature, label: number of auxiliary verbs}}
      - name: a_aux_pw
        description: Auxiliary verbs per word.
        config: {meta: {kind: feature, label: share of auxiliary verbs}}
      - name: root_aux_var
        description: Distinct auxiliary verbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of auxiliary verbs}}
      - name: n_cconj
        description: Tokens tagged CCONJ.
        config: {meta: {kind: feature, label: number of coordinating conjunctions}}
      - name: a_cconj_pw
        description: Coordinating conjunctions per word.
        config: {meta: {kind: feature, label: share of coordinating conjunctions}}
      - name: root_cconj_var
        description: Distinct coordinating conjunctions over the square root of their number.
        config: {meta: {kind: feature, label: variety of coordinating conjunctions}}
      - name: n_det
        description: Tokens tagged DET.
        config: {meta: {kind: feature, label: number of determiners}}
      - name: a_det_pw
        description: Determiners per word.
        config: {meta: {kind: feature, label: share of determiners}}
      - name: root_det_var
        description: Distinct determiners over the square root of their number.
        config: {meta: {kind: feature, label: variety of determiners}}
      - name: n_noun
        description: Tokens tagged NOUN.
        config: {meta: {kind: feature, label: number of nouns}}
      - name: a_noun_pw
        description: Nouns per word.
        config: {meta: {kind: feature, label: share of nouns}}
      - name: root_noun_var
        description: Distinct nouns over the square root of their number.
        config: {meta: {kind: feature, label: variety of nouns}}
      - name: n_num
        description: Tokens tagged NUM.
        config: {meta: {kind: feature, label: number of numerals}}
      - name: a_num_pw
        description: Numerals per word.
        config: {meta: {kind: feature, label: share of numerals}}
      - name: root_num_var
        description: Distinct numerals over the square root of their number.
        config: {meta: {kind: feature, label: variety of numerals}}
      - name: n_pron
        description: Tokens tagged PRON.
        config: {meta: {kind: feature, label: number of pronouns}}
      - name: a_pron_pw
        description: Pronouns per word.
        config: {meta: {kind: feature, label: share of pronouns}}
      - name: root_pron_var
        description: Distinct pronouns over the square root of their number.
        config: {meta: {kind: feature, label: variety of pronouns}}
      - name: n_sconj
        description: Tokens tagged SCONJ.
        config: {meta: {kind: feature, label: number of subordinating conjunctions}}
      - name: a_sconj_pw
        description: Subordinating conjunctions per word.
        config: {meta: {kind: feature, label: share of subordinating conjunctions}}
      - name: root_sconj_var
        description: Distinct subordinating conjunctions over the square root of their number.
        config: {meta: {kind: feature, label: variety of subordinating conjunctions}}
      - name: n_verb
        description: Tokens tagged VERB.
        config: {meta: {kind: feature, label: number of verbs}}
      - name: a_verb_pw
        description: Verbs per word.
        config: {meta: {kind: feature, label: share of verbs}}
      - name: root_verb_var
        description: Distinct verbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of verbs}}
