models:
  - name: task_features
    description: What the prose of a programming task spells out.
    columns:
      - name: n_constraint
        description: Phrases such as "must", "at most" and "exactly".
        config: {meta: {kind: feature, label: number of constraints}}
      - name: a_constraint_pw
        description: Constraints over words.
        config: {meta: {kind: feature, label: constraints per word}}
      - name: n_edge_case
        description: Phrases such as "empty", "negative", "duplicate" and "no such".
        config: {meta: {kind: feature, label: number of edge cases named}}
      - name: a_edge_case_pw
        description: Edge cases named over words.
        config: {meta: {kind: feature, label: edge cases named per word}}
      - name: n_condition
        description: Words such as "if", "unless" and "otherwise".
        config: {meta: {kind: feature, label: number of conditions}}
      - name: a_condition_pw
        description: Conditions over words.
        config: {meta: {kind: feature, label: conditions per word}}
      - name: n_negation
        description: Words such as "not", "never", "without" and "don't".
        config: {meta: {kind: feature, label: number of negations}}
      - name: a_negation_pw
        description: Negations over words.
        config: {meta: {kind: feature, label: negations per word}}
      - name: n_hedge
        description: Words such as "might", "usually" and "etc".
        config: {meta: {kind: feature, label: number of hedges}}
      - name: a_hedge_pw
        description: Hedges over words.
        config: {meta: {kind: feature, label: hedges per word}}
      - name: n_example_cue
        description: Phrases such as "for example" and "such as" in the prose.
        config: {meta: {kind: feature, label: number of mentions of examples}}
      - name: a_example_cue_pw
        description: Mentions of examples over words.
        config: {meta: {kind: feature, label: mentions of examples per word}}
      - name: n_step_cue
        description: Words such as "first", "then" and "finally".
        config: {meta: {kind: feature, label: number of step markers}}
      - name: a_step_cue_pw
        description: Step markers over words.
        config: {meta: {kind: feature, label: step markers per word}}
      - name: n_type_name
        description: Words such as "integer", "string" and "list".
        config: {meta: {kind: feature, label: number of data types named}}
      - name: a_type_name_pw
        description: Data types named over words.
        config: {meta: {kind: feature, label: data types named per word}}
      - name: n_efficiency_cue
        description: Phrases such as "efficient", "complexity" and "in place".
        config: {meta: {kind: feature, label: number of mentions of efficiency}}
      - name: a_efficiency_cue_pw
        description: Mentions of efficiency over words.
        config: {meta: {kind: feature, label: mentions of efficiency per word}}
      - name: n_politeness
        description: Phrases such as "please" and "could you".
        config: {meta: {kind: feature, label: number of polite phrases}}
      - name: a_politeness_pw
        description: Polite phrases over words.
        config: {meta: {kind: feature, label: polite phrases per word}}
      - name: n_address
        description: Forms of "you".
        config: {meta: {kind: feature, label: number of direct addresses}}
      - name: a_address_pw
        description: Direct addresses over words.
        config: {meta: {kind: feature, label: direct addresses per word}}
      - name: n_number
        description: Numbers that the prose writes in digits.
        config: {meta: {kind: feature, label: number of numbers in digits}}
      - name: a_number_pw
        description: Numbers in digits over words.
        config: {meta: {kind: feature, label: numbers in digits per word}}
      - name: n_identifier
        description: >-
          Names in the prose that are quoted, called, indexed, in snake_case or camelCase, or a
          single letter other than "a" and "I".
        config: {meta: {kind: feature, label: number of identifiers}}
      - name: a_identifier_pw
        description: Identifiers over words.
        config: {meta: {kind: feature, label: identifiers per word}}
      - name: n_uidentifier
        description: Distinct identifiers in the prose.
        config: {meta: {kind: feature, label: number of different identifiers}}
      - name: n_comparison
        description: Signs such as <, <=, == and ≤ in the prose.
        config: {meta: {kind: feature, label: number of comparison signs}}
      - name: n_question
        description: Question marks that end a sentence.
        config: {meta: {kind: feature, label: number of questions}}
      - name: n_imperative
        description: Sentences led by a verb in its base form, with no subject.
        config: {meta: {kind: feature, label: number of commands}}
      - name: imperative_share
        description: Commands over sentences.
        config: {meta: {kind: feature, label: share of commands, unit: share}}
