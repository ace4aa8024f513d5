promptcause:
  target: study
  outputs:
    study:
      type: duckdb
      path: "{{ env_var('PROMPTCAUSE_STUDY') }}/warehouse.duckdb"
      schema: marts
      threads: 2
