models:
  - name: problems
    description: One row per problem.
    columns:
      - name: problem_id
        description: The id as its source spells it; for nested folders, the relative path.
        data_tests: [unique, not_null]
      - name: difficulty
        description: The source's own grade, if it has one.
      - name: n_tests
        description: The number of tests.
      - name: status
        description: >-
          `ok`, `no_reference`, `no_tests` (never sent to a model), or `reference_fails` (never sent
          to a model, and left out of the analysis).
        data_tests:
          - accepted_values: {arguments: {values: [ok, no_reference, reference_fails, no_tests]}}
      - name: statement
        description: The task in its original words.
      - name: reference
        description: The first reference that passes every test.

  - name: factors
    description: One row per level of a factor.
    data_tests:
      - unique: {arguments: {column_name: "(factor, level)"}}
    columns:
      - name: factor
        description: The factor, which is also a column of `observations`.
      - name: level
        description: The level.
      - name: wording
        description: The instruction to the rephraser, or the system message and template.
      - name: is_reference
        description: Whether effects are measured against this level.
      - name: randomised
        description: False for an imported factor, whose levels we did not assign.
      - name: kind
        description: "`rephrased`, `intention`, `template` or `imported`."
      - name: system
        description: A template's system message.

  - name: prompts
    description: One row per prompt, which is a problem, its factor levels and a text.
    columns:
      - name: prompt_id
        description: A key of the problem, the levels and the text.
        data_tests: [unique, not_null]
      - name: problem_id
        description: Its problem.
        data_tests:
          - relationships: {arguments: {to: ref('problems'), field: problem_id}}
      - name: prompt
        description: The user message, exactly as the model got it. Null for an import without one.
      - name: system
        description: The system message, if a template has one.

  - name: missing_prompts
    description: One row per planned prompt that has no text, with a column for each factor.
    columns:
      - name: problem_id
        description: Its problem.
      - name: reason
        description: >-
          What became of its rephrasing: `no_reply`, `filtered`, `truncated`, `empty`,
          `prompt_too_long`, or `no_prose` where the problem has nothing to rephrase.
      - name: is_combination
        description: Whether it is one of the design's random combinations.

  - name: prompt_features
    description: One row per prompt, with a column for each feature in `dictionary`.
    columns:
      - name: prompt_id
        description: The prompt.
        data_tests: [unique, not_null]

  - name: dictionary
    description: One row per feature or metric.
    columns:
      - name: name
        description: The column's name in `prompt_features` or `observations`.
        data_tests: [unique, not_null]
      - name: kind
        description: "`feature` or `metric`."
      - name: label
        description: Its name in plain words.
        data_tests: [not_null]
      - name: description
        description: What it measures.
      - name: good_direction
        description: "`higher`, `lower`, or null where neither is better."
      - name: unit
        description: "`share` for a value from 0 to 1 whose changes read as percentage points."

  - name: runs
    description: One row per run that had something to do.
    columns:
      - name: run_id
        description: The run.
      - name: started_at
        description: When it started, in UTC.
      - name: study_text
        description: The study file as it then was.
      - name: versions
        description: The versions of Python and of the packages that shape results.
      - name: n_replies
        description: The replies that it stored.
      - name: spend_usd
        description: What those cost. A reply without usage figures counts as the most it can cost.
      - name: unanswered_usd
        description: The most that its lost or unanswered requests cost. The budget counts this too.
