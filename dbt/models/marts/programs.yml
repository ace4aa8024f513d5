models:
  - name: programs
    description: One row per sample that the study asks for.
    columns:
      - name: program_id
        description: A key of the prompt, the model and the sample's number.
        data_tests: [unique, not_null]
      - name: prompt_id
        description: Its prompt.
        data_tests:
          - relationships: {arguments: {to: ref('prompts'), field: prompt_id}}
      - name: problem_id
        description: Its problem.
      - name: model
        description: The model's name in the study.
      - name: sample
        description: The sample's number, from 0.
      - name: response
        description: The reply, unedited.
      - name: code
        description: The program extracted from it, or null if it has none.
      - name: passed
        description: Whether it passed every test. Null if it was not graded.
      - name: ungraded_reason
        description: >-
          Why it was not graded: `no_reply`, `filtered`, `prompt_too_long`, `no_tests`,
          `reference_fails`, `not_graded_yet`, or `no_response` for an import of measurements alone.
      - name: request
        description: The request's body as it was sent, in JSON.
      - name: served_model
        description: The model that the server says it used.
      - name: finish_reason
        description: Why the reply ended, such as `stop`, `length` or `content_filter`.
      - name: imported_values
        description: The metrics and features that its imported row brought, by name.

  - name: test_outcomes
    description: One row per graded sample and test.
    columns:
      - name: program_id
        description: The sample.
      - name: test_index
        description: The test's place among its problem's, from 0.
      - name: outcome
        description: "`pass`, `wrong`, `error` or `timeout`."
        data_tests:
          - not_null
          - accepted_values: {arguments: {values: [pass, wrong, error, timeout]}}
      - name: detail
        description: For a failure, the start of what the program gave or raised.
