promptcause:
  target: study
  outputs:
    study:
      type: duckdb
      # promptcause has dbt work on a draft, and publishes that afterwards.
      path: "{{ env_var('PROMPTCAUSE_DRAFT', env_var('PROMPTCAUSE_STUDY')) }}/warehouse.duckdb"
      schema: marts
      # Each query uses every core, and two at once would fight over the memory.
      threads: 1
      # DuckDB spills to disk beyond this. promptcause sets both from warehouse/engine.py.
      config_options:
        memory_limit: "{{ env_var('PROMPTCAUSE_MEMORY_LIMIT', '80%') }}"
        threads: "{{ env_var('PROMPTCAUSE_THREADS', '4') }}"
