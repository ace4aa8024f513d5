models:
  - name: part_of_speech_features
    description: How much, and how variously, the prose uses each part of speech.
    columns:
      - name: n_adj
        description: Tokens tagged ADJ.
        config: {meta: {kind: feature, label: number of adjectives}}
      - name: n_uadj
        description: Distinct lemmas tagged ADJ.
        config: {meta: {kind: feature, label: number of different adjectives}}
      - name: a_adj_pw
        description: Tokens tagged ADJ, over words.
        config: {meta: {kind: feature, label: share of adjectives}}
      - name: a_adj_ps
        description: Tokens tagged ADJ, over sentences.
        config: {meta: {kind: feature, label: adjectives per sentence}}
      - name: simp_adj_var
        description: Distinct adjectives over their number.
        config: {meta: {kind: feature, label: share of adjectives that differ, unit: share}}
      - name: root_adj_var
        description: Distinct adjectives over the square root of their number.
        config: {meta: {kind: feature, label: variety of adjectives}}
      - name: n_adp
        description: Tokens tagged ADP.
        config: {meta: {kind: feature, label: number of prepositions}}
      - name: n_uadp
        description: Distinct lemmas tagged ADP.
        config: {meta: {kind: feature, label: number of different prepositions}}
      - name: a_adp_pw
        description: Tokens tagged ADP, over words.
        config: {meta: {kind: feature, label: share of prepositions}}
      - name: a_adp_ps
        description: Tokens tagged ADP, over sentences.
        config: {meta: {kind: feature, label: prepositions per sentence}}
      - name: simp_adp_var
        description: Distinct prepositions over their number.
        config: {meta: {kind: feature, label: share of prepositions that differ, unit: share}}
      - name: root_adp_var
        description: Distinct prepositions over the square root of their number.
        config: {meta: {kind: feature, label: variety of prepositions}}
      - name: n_adv
        description: Tokens tagged ADV.
        config: {meta: {kind: feature, label: number of adverbs}}
      - name: n_uadv
        description: Distinct lemmas tagged ADV.
        config: {meta: {kind: feature, label: number of different adverbs}}
      - name: a_adv_pw
        description: Tokens tagged ADV, over words.
        config: {meta: {kind: feature, label: share of adverbs}}
      - name: a_adv_ps
        description: Tokens tagged ADV, over sentences.
        config: {meta: {kind: feature, label: adverbs per sentence}}
      - name: simp_adv_var
        description: Distinct adverbs over their number.
        config: {meta: {kind: feature, label: share of adverbs that differ, unit: share}}
      - name: root_adv_var
        description: Distinct adverbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of adverbs}}
      - name: n_aux
        description: Tokens tagged AUX.
        config: {meta: {kind: feature, label: number of auxiliary verbs}}
      - name: n_uaux
        description: Distinct lemmas tagged AUX.
        config: {meta: {kind: feature, label: number of different auxiliary verbs}}
      - name: a_aux_pw
        description: Tokens tagged AUX, over words.
        config: {meta: {kind: feature, label: share of auxiliary verbs}}
      - name: a_aux_ps
        description: Tokens tagged AUX, over sentences.
        config: {meta: {kind: feature, label: auxiliary verbs per sentence}}
      - name: simp_aux_var
        description: Distinct auxiliary verbs over their number.
        config: {meta: {kind: feature, label: share of auxiliary verbs that differ, unit: share}}
      - name: root_aux_var
        description: Distinct auxiliary verbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of auxiliary verbs}}
      - name: n_cconj
        description: Tokens tagged CCONJ.
        config: {meta: {kind: feature, label: number of coordinating conjunctions}}
      - name: n_ucconj
        description: Distinct lemmas tagged CCONJ.
        config: {meta: {kind: feature, label: number of different coordinating conjunctions}}
      - name: a_cconj_pw
        description: Tokens tagged CCONJ, over words.
        config: {meta: {kind: feature, label: share of coordinating conjunctions}}
      - name: a_cconj_ps
        description: Tokens tagged CCONJ, over sentences.
        config: {meta: {kind: feature, label: coordinating conjunctions per sentence}}
      - name: simp_cconj_var
        description: Distinct coordinating conjunctions over their number.
        config: {meta: {kind: feature, label: share of coordinating conjunctions that differ, unit: share}}
      - name: root_cconj_var
        description: Distinct coordinating conjunctions over the square root of their number.
        config: {meta: {kind: feature, label: variety of coordinating conjunctions}}
      - name: n_det
        description: Tokens tagged DET.
        config: {meta: {kind: feature, label: number of determiners}}
      - name: n_udet
        description: Distinct lemmas tagged DET.
        config: {meta: {kind: feature, label: number of different determiners}}
      - name: a_det_pw
        description: Tokens tagged DET, over words.
        config: {meta: {kind: feature, label: share of determiners}}
      - name: a_det_ps
        description: Tokens tagged DET, over sentences.
        config: {meta: {kind: feature, label: determiners per sentence}}
      - name: simp_det_var
        description: Distinct determiners over their number.
        config: {meta: {kind: feature, label: share of determiners that differ, unit: share}}
      - name: root_det_var
        description: Distinct determiners over the square root of their number.
        config: {meta: {kind: feature, label: variety of determiners}}
      - name: n_intj
        description: Tokens tagged INTJ.
        config: {meta: {kind: feature, label: number of interjections}}
      - name: n_uintj
        description: Distinct lemmas tagged INTJ.
        config: {meta: {kind: feature, label: number of different interjections}}
      - name: a_intj_pw
        description: Tokens tagged INTJ, over words.
        config: {meta: {kind: feature, label: share of interjections}}
      - name: a_intj_ps
        description: Tokens tagged INTJ, over sentences.
        config: {meta: {kind: feature, label: interjections per sentence}}
      - name: simp_intj_var
        description: Distinct interjections over their number.
        config: {meta: {kind: feature, label: share of interjections that differ, unit: share}}
      - name: root_intj_var
        description: Distinct interjections over the square root of their number.
        config: {meta: {kind: feature, label: variety of interjections}}
      - name: n_noun
        description: Tokens tagged NOUN.
        config: {meta: {kind: feature, label: number of nouns}}
      - name: n_unoun
        description: Distinct lemmas tagged NOUN.
        config: {meta: {kind: feature, label: number of different nouns}}
      - name: a_noun_pw
        description: Tokens tagged NOUN, over words.
        config: {meta: {kind: feature, label: share of nouns}}
      - name: a_noun_ps
        description: Tokens tagged NOUN, over sentences.
        config: {meta: {kind: feature, label: nouns per sentence}}
      - name: simp_noun_var
        description: Distinct nouns over their number.
        config: {meta: {kind: feature, label: share of nouns that differ, unit: share}}
      - name: root_noun_var
        description: Distinct nouns over the square root of their number.
        config: {meta: {kind: feature, label: variety of nouns}}
      - name: n_num
        description: Tokens tagged NUM.
        config: {meta: {kind: feature, label: number of numerals}}
      - name: n_unum
        description: Distinct lemmas tagged NUM.
        config: {meta: {kind: feature, label: number of different numerals}}
      - name: a_num_pw
        description: Tokens tagged NUM, over words.
        config: {meta: {kind: feature, label: share of numerals}}
      - name: a_num_ps
        description: Tokens tagged NUM, over sentences.
        config: {meta: {kind: feature, label: numerals per sentence}}
      - name: simp_num_var
        description: Distinct numerals over their number.
        config: {meta: {kind: feature, label: share of numerals that differ, unit: share}}
      - name: root_num_var
        description: Distinct numerals over the square root of their number.
        config: {meta: {kind: feature, label: variety of numerals}}
      - name: n_part
        description: Tokens tagged PART.
        config: {meta: {kind: feature, label: number of particles}}
      - name: n_upart
        description: Distinct lemmas tagged PART.
        config: {meta: {kind: feature, label: number of different particles}}
      - name: a_part_pw
        description: Tokens tagged PART, over words.
        config: {meta: {kind: feature, label: share of particles}}
      - name: a_part_ps
        description: Tokens tagged PART, over sentences.
        config: {meta: {kind: feature, label: particles per sentence}}
      - name: simp_part_var
        description: Distinct particles over their number.
        config: {meta: {kind: feature, label: share of particles that differ, unit: share}}
      - name: root_part_var
        description: Distinct particles over the square root of their number.
        config: {meta: {kind: feature, label: variety of particles}}
      - name: n_pron
        description: Tokens tagged PRON.
        config: {meta: {kind: feature, label: number of pronouns}}
      - name: n_upron
        description: Distinct lemmas tagged PRON.
        config: {meta: {kind: feature, label: number of different pronouns}}
      - name: a_pron_pw
        description: Tokens tagged PRON, over words.
        config: {meta: {kind: feature, label: share of pronouns}}
      - name: a_pron_ps
        description: Tokens tagged PRON, over sentences.
        config: {meta: {kind: feature, label: pronouns per sentence}}
      - name: simp_pron_var
        description: Distinct pronouns over their number.
        config: {meta: {kind: feature, label: share of pronouns that differ, unit: share}}
      - name: root_pron_var
        description: Distinct pronouns over the square root of their number.
        config: {meta: {kind: feature, label: variety of pronouns}}
      - name: n_propn
        description: Tokens tagged PROPN.
        config: {meta: {kind: feature, label: number of proper nouns}}
      - name: n_upropn
        description: Distinct lemmas tagged PROPN.
        config: {meta: {kind: feature, label: number of different proper nouns}}
      - name: a_propn_pw
        description: Tokens tagged PROPN, over words.
        config: {meta: {kind: feature, label: share of proper nouns}}
      - name: a_propn_ps
        description: Tokens tagged PROPN, over sentences.
        config: {meta: {kind: feature, label: proper nouns per sentence}}
      - name: simp_propn_var
        description: Distinct proper nouns over their number.
        config: {meta: {kind: feature, label: share of proper nouns that differ, unit: share}}
      - name: root_propn_var
        description: Distinct proper nouns over the square root of their number.
        config: {meta: {kind: feature, label: variety of proper nouns}}
      - name: n_upunct
        description: Distinct lemmas tagged PUNCT.
        config: {meta: {kind: feature, label: number of different punctuation marks}}
      - name: a_punct_pw
        description: Tokens tagged PUNCT, over words.
        config: {meta: {kind: feature, label: punctuation marks per word}}
      - name: a_punct_ps
        description: Tokens tagged PUNCT, over sentences.
        config: {meta: {kind: feature, label: punctuation marks per sentence}}
      - name: simp_punct_var
        description: Distinct punctuation marks over their number.
        config: {meta: {kind: feature, label: share of punctuation marks that differ, unit: share}}
      - name: root_punct_var
        description: Distinct punctuation marks over the square root of their number.
        config: {meta: {kind: feature, label: variety of punctuation marks}}
      - name: n_sconj
        description: Tokens tagged SCONJ.
        config: {meta: {kind: feature, label: number of subordinating conjunctions}}
      - name: n_usconj
        description: Distinct lemmas tagged SCONJ.
        config: {meta: {kind: feature, label: number of different subordinating conjunctions}}
      - name: a_sconj_pw
        description: Tokens tagged SCONJ, over words.
        config: {meta: {kind: feature, label: share of subordinating conjunctions}}
      - name: a_sconj_ps
        description: Tokens tagged SCONJ, over sentences.
        config: {meta: {kind: feature, label: subordinating conjunctions per sentence}}
      - name: simp_sconj_var
        description: Distinct subordinating conjunctions over their number.
        config: {meta: {kind: feature, label: share of subordinating conjunctions that differ, unit: share}}
      - name: root_sconj_var
        description: Distinct subordinating conjunctions over the square root of their number.
        config: {meta: {kind: feature, label: variety of subordinating conjunctions}}
      - name: n_sym
        description: Tokens tagged SYM.
        config: {meta: {kind: feature, label: number of symbols}}
      - name: n_usym
        description: Distinct lemmas tagged SYM.
        config: {meta: {kind: feature, label: number of different symbols}}
      - name: a_sym_pw
        description: Tokens tagged SYM, over words.
        config: {meta: {kind: feature, label: share of symbols}}
      - name: a_sym_ps
        description: Tokens tagged SYM, over sentences.
        config: {meta: {kind: feature, label: symbols per sentence}}
      - name: simp_sym_var
        description: Distinct symbols over their number.
        config: {meta: {kind: feature, label: share of symbols that differ, unit: share}}
      - name: root_sym_var
        description: Distinct symbols over the square root of their number.
        config: {meta: {kind: feature, label: variety of symbols}}
      - name: n_verb
        description: Tokens tagged VERB.
        config: {meta: {kind: feature, label: number of verbs}}
      - name: n_uverb
        description: Distinct lemmas tagged VERB.
        config: {meta: {kind: feature, label: number of different verbs}}
      - name: a_verb_pw
        description: Tokens tagged VERB, over words.
        config: {meta: {kind: feature, label: share of verbs}}
      - name: a_verb_ps
        description: Tokens tagged VERB, over sentences.
        config: {meta: {kind: feature, label: verbs per sentence}}
      - name: simp_verb_var
        description: Distinct verbs over their number.
        config: {meta: {kind: feature, label: share of verbs that differ, unit: share}}
      - name: root_verb_var
        description: Distinct verbs over the square root of their number.
        config: {meta: {kind: feature, label: variety of verbs}}
      - name: n_content
        description: Nouns, proper nouns, verbs, adjectives and adverbs.
        config: {meta: {kind: feature, label: number of content words}}
      - name: a_content_pw
        description: Content words over words, also called lexical density.
        config: {meta: {kind: feature, label: share of content words, unit: share}}
      - name: a_content_ps
        description: Content words over sentences.
        config: {meta: {kind: feature, label: content words per sentence}}
      - name: verb_per_noun
        description: Verbs over nouns.
        config: {meta: {kind: feature, label: verbs per noun}}
      - name: adj_per_noun
        description: Adjectives over nouns.
        config: {meta: {kind: feature, label: adjectives per noun}}
      - name: adv_per_noun
        description: Adverbs over nouns.
        config: {meta: {kind: feature, label: adverbs per noun}}
      - name: adj_per_verb
        description: Adjectives over verbs.
        config: {meta: {kind: feature, label: adjectives per verb}}
      - name: adv_per_verb
        description: Adverbs over verbs.
        config: {meta: {kind: feature, label: adverbs per verb}}
      - name: adv_per_adj
        description: Adverbs over adjectives.
        config: {meta: {kind: feature, label: adverbs per adjective}}
