unit_tests:
  - name: what_was_not_measured_is_null
    description: An ungraded sample is not a failure, and code that does not parse is not clean.
    model: program_metrics
    given:
      - input: ref('stg_samples')
        format: sql
        rows: |
          from (values
              ('mixed', 4, 1, 1, 1, 1, null, 7, 0.5::double),
              ('right', 2, 2, 0, 0, 0, null, null, null),
              ('broken', 1, 0, 0, 1, 0, null, 3, null),
              ('filtered', null, null, null, null, null, 'filtered', 0, 0)
          ) as samples (
              program_id, n_outcomes, n_pass, n_wrong, n_error, n_timeout, missing_reason,
              output_tokens, cost_usd
          )
      - input: ref('stg_measurements')
        format: sql
        rows: |
          from (values
              ('mixed', 0, 3, ['weak-hash', 'weak-hash'], 0.5::double, 0.5::double, 1::double, 1::double),
              ('right', 0, 0, [], 1, 1, null, null),
              ('broken', 2, null, null, 0.25, 0.125, null, null)
          ) as measurements (
              program_id, n_errors, n_changes, findings, gold_sim_cb, gold_sim_b, mut_sim_cb, mut_sim_b
          )
    expect:
      format: csv
      rows: |
        program_id,pass_rate,run_err_rate,timeout_rate,solved,output_tokens,syn_err,black_count,semgrep_count,gold_sim_b
        mixed,0.25,0.25,0.25,0,7,0,3,2,0.5
        right,1,0,0,1,,0,0,0,1
        broken,0,1,0,0,3,2,,,0.125
        filtered,,,,,,,,,

  - name: observations_average_what_was_measured
    description: >-
      A null takes no part in a mean, an imported value replaces ours on its own row, and a problem
      whose reference fails is left out.
    model: observations
    overrides:
      macros:
        built_in_columns: [{name: black_count, kind: metric}]
        imported_names: [black_count]
        factor_columns: ""
    given:
      - input: source('raw', 'samples')
        format: sql
        rows: |
          from (values
              ('a0', 'a', 'm', 0, null), ('a1', 'a', 'm', 1, null), ('a2', 'a', 'm', 2, null),
              ('b0', 'b', 'm', 0, null),
              ('c0', 'c', 'm', 0, map {'black_count': 9::double}), ('c1', 'c', 'm', 1, null),
              ('d0', 'd', 'm', 0, null)
          ) as samples (program_id, prompt_id, model, sample, imported_values)
      - input: ref('program_metrics')
        format: sql
        rows: |
          from (values
              ('a0', 1::double), ('a1', 4), ('a2', null), ('b0', null), ('c0', 0), ('c1', 1), ('d0', 1)
          ) as metrics (program_id, black_count)
      - input: source('raw', 'prompts')
        format: sql
        rows: |
          from (values ('a', 'p', false), ('b', 'p', false), ('c', 'p', false), ('d', 'q', false))
              as prompts (prompt_id, problem_id, is_combination)
      - input: ref('problems')
        format: sql
        rows: |
          from (values ('p', 'ok'), ('q', 'reference_fails')) as problems (problem_id, status)
    expect:
      rows:
        - {prompt_id: a, n_samples: 3, black_count: 2.5}
        - {prompt_id: b, n_samples: 1, black_count: null}
        - {prompt_id: c, n_samples: 2, black_count: 5}
