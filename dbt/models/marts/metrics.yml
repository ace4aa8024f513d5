models:
  - name: program_metrics
    description: One row per sample, with its own metrics. What cannot be measured is null.
    columns:
      - name: program_id
        description: The sample.
      - name: solved
        description: The share of samples that pass every test (pass@1).
        config: {meta: {kind: metric, label: share of programs that pass every test, good_direction: higher, unit: share}}
      - name: pass_rate
        description: The share of tests passed.
        config: {meta: {kind: metric, label: share of tests passed, good_direction: higher, unit: share}}
      - name: wrong_rate
        description: The share of tests with a wrong answer. It is what the other three shares leave.
      - name: run_err_rate
        description: The share of tests that end in an error, which a reply without code always does.
        config: {meta: {kind: metric, label: share of tests that crash, good_direction: lower, unit: share}}
      - name: timeout_rate
        description: The share of tests that run out of time.
        config: {meta: {kind: metric, label: share of tests that time out, good_direction: lower, unit: share}}
      - name: output_tokens
        description: The tokens in a reply, reasoning included.
        config: {meta: {kind: metric, label: reply length in tokens, good_direction: lower}}
        data_tests: [within_range]
      - name: cost_usd
        description: A reply's price in dollars, at the study file's present prices.
        config: {meta: {kind: metric, label: cost of a reply in dollars, good_direction: lower}}
        data_tests: [within_range]

  - name: observations
    description: >-
      One row per prompt and model, with a column for each factor, and for each metric its mean over
      the samples. Problems whose reference fails are left out.
    data_tests:
      - unique: {arguments: {column_name: "(prompt_id, model)"}}
    columns:
      - name: prompt_id
        description: The prompt.
      - name: problem_id
        description: Its problem.
      - name: model
        description: The model's name in the study.
      - name: is_combination
        description: Whether the prompt is one of the design's random combinations.
      - name: n_samples
        description: The samples asked for, graded or not.

unit_tests:
  - name: ungraded_sample_is_not_a_failure
    model: program_metrics
    given:
      - input: ref('stg_samples')
        format: sql
        rows: |
          from (values
              ('mixed', ['pass', 'wrong', 'error', 'timeout'], null, 7, 0.5::double),
              ('right', ['pass', 'pass'], null, null, null),
              ('filtered', null, 'filtered', 0, 0)
          ) as samples (program_id, outcomes, missing_reason, output_tokens, cost_usd)
    expect:
      rows:
        - {program_id: mixed, pass_rate: 0.25, run_err_rate: 0.25, timeout_rate: 0.25, solved: 0, output_tokens: 7}
        - {program_id: right, pass_rate: 1, run_err_rate: 0, timeout_rate: 0, solved: 1, output_tokens: null}
        - {program_id: filtered, pass_rate: null, run_err_rate: null, timeout_rate: null, solved: null, output_tokens: null}
