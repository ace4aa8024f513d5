promptcause:
  target: study
  outputs:
    study:
      type: duckdb
      # promptcause has dbt work on a draft, and publishes that afterwards.
      path: "{{ env_var('PROMPTCAUSE_DRAFT', env_var('PROMPTCAUSE_STUDY')) }}/warehouse.duckdb"
      schema: marts
      threads: 2
