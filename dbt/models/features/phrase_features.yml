models:
  - name: phrase_features
    description: Phrases and clauses, counted at their heads in the dependency parse.
    columns:
      - name: n_np
        description: Nouns and pronouns that are not a modifier within another noun phrase.
        config: {meta: {kind: feature, label: number of noun phrases}}
      - name: a_np_pw
        description: Noun phrases over words.
        config: {meta: {kind: feature, label: noun phrases per word}}
      - name: a_np_ps
        description: Noun phrases over sentences.
        config: {meta: {kind: feature, label: noun phrases per sentence}}
      - name: n_vp
        description: Verbs that are neither an auxiliary nor the modifier of a noun.
        config: {meta: {kind: feature, label: number of verb phrases}}
      - name: a_vp_pw
        description: Verb phrases over words.
        config: {meta: {kind: feature, label: verb phrases per word}}
      - name: a_vp_ps
        description: Verb phrases over sentences.
        config: {meta: {kind: feature, label: verb phrases per sentence}}
      - name: n_pp
        description: Prepositions that head a phrase.
        config: {meta: {kind: feature, label: number of prepositional phrases}}
      - name: a_pp_pw
        description: Prepositional phrases over words.
        config: {meta: {kind: feature, label: prepositional phrases per word}}
      - name: a_pp_ps
        description: Prepositional phrases over sentences.
        config: {meta: {kind: feature, label: prepositional phrases per sentence}}
      - name: n_sbar
        description: Adverbial, complement, subject and relative clauses.
        config: {meta: {kind: feature, label: number of subordinate clauses}}
      - name: a_sbar_pw
        description: Subordinate clauses over words.
        config: {meta: {kind: feature, label: subordinate clauses per word}}
      - name: a_sbar_ps
        description: Subordinate clauses over sentences.
        config: {meta: {kind: feature, label: subordinate clauses per sentence}}
      - name: n_adjp
        description: Adjectives that are not the direct modifier of a noun.
        config: {meta: {kind: feature, label: number of adjective phrases}}
      - name: a_adjp_pw
        description: Adjective phrases over words.
        config: {meta: {kind: feature, label: adjective phrases per word}}
      - name: a_adjp_ps
        description: Adjective phrases over sentences.
        config: {meta: {kind: feature, label: adjective phrases per sentence}}
      - name: n_advp
        description: Adverbs that modify another word.
        config: {meta: {kind: feature, label: number of adverb phrases}}
      - name: a_advp_pw
        description: Adverb phrases over words.
        config: {meta: {kind: feature, label: adverb phrases per word}}
      - name: a_advp_ps
        description: Adverb phrases over sentences.
        config: {meta: {kind: feature, label: adverb phrases per sentence}}
      - name: n_relative
        description: Clauses that modify a noun.
        config: {meta: {kind: feature, label: number of relative clauses}}
      - name: a_relative_pw
        description: Relative clauses over words.
        config: {meta: {kind: feature, label: relative clauses per word}}
      - name: a_relative_ps
        description: Relative clauses over sentences.
        config: {meta: {kind: feature, label: relative clauses per sentence}}
      - name: n_passive
        description: Auxiliaries of the passive voice.
        config: {meta: {kind: feature, label: number of passives}}
      - name: a_passive_pw
        description: Passives over words.
        config: {meta: {kind: feature, label: passives per word}}
      - name: a_passive_ps
        description: Passives over sentences.
        config: {meta: {kind: feature, label: passives per sentence}}
      - name: n_conjunct
        description: Words and clauses that are joined to an earlier one, as by "and" or "or".
        config: {meta: {kind: feature, label: number of coordinated items}}
      - name: a_conjunct_pw
        description: Coordinated items over words.
        config: {meta: {kind: feature, label: coordinated items per word}}
      - name: a_conjunct_ps
        description: Coordinated items over sentences.
        config: {meta: {kind: feature, label: coordinated items per sentence}}
      - name: vp_per_np
        description: Verb phrases over noun phrases.
        config: {meta: {kind: feature, label: verb phrases per noun phrase}}
      - name: pp_per_np
        description: Prepositional phrases over noun phrases.
        config: {meta: {kind: feature, label: prepositional phrases per noun phrase}}
      - name: sbar_per_np
        description: Subordinate clauses over noun phrases.
        config: {meta: {kind: feature, label: subordinate clauses per noun phrase}}
      - name: adjp_per_np
        description: Adjective phrases over noun phrases.
        config: {meta: {kind: feature, label: adjective phrases per noun phrase}}
      - name: advp_per_np
        description: Adverb phrases over noun phrases.
        config: {meta: {kind: feature, label: adverb phrases per noun phrase}}
      - name: pp_per_vp
        description: Prepositional phrases over verb phrases.
        config: {meta: {kind: feature, label: prepositional phrases per verb phrase}}
      - name: sbar_per_vp
        description: Subordinate clauses over verb phrases.
        config: {meta: {kind: feature, label: subordinate clauses per verb phrase}}
      - name: adjp_per_vp
        description: Adjective phrases over verb phrases.
        config: {meta: {kind: feature, label: adjective phrases per verb phrase}}
      - name: advp_per_vp
        description: Adverb phrases over verb phrases.
        config: {meta: {kind: feature, label: adverb phrases per verb phrase}}
      - name: sbar_per_pp
        description: Subordinate clauses over prepositional phrases.
        config: {meta: {kind: feature, label: subordinate clauses per prepositional phrase}}
      - name: adjp_per_pp
        description: Adjective phrases over prepositional phrases.
        config: {meta: {kind: feature, label: adjective phrases per prepositional phrase}}
      - name: advp_per_pp
        description: Adverb phrases over prepositional phrases.
        config: {meta: {kind: feature, label: adverb phrases per prepositional phrase}}
      - name: adjp_per_sbar
        description: Adjective phrases over subordinate clauses.
        config: {meta: {kind: feature, label: adjective phrases per subordinate clause}}
      - name: advp_per_sbar
        description: Adverb phrases over subordinate clauses.
        config: {meta: {kind: feature, label: adverb phrases per subordinate clause}}
      - name: advp_per_adjp
        description: Adverb phrases over adjective phrases.
        config: {meta: {kind: feature, label: adverb phrases per adjective phrase}}
