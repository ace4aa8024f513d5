name: promptcause
profile: promptcause

flags:
  send_anonymous_usage_stats: false
  require_ref_prefers_node_package_to_root: true

vars:
  # Names that stand beside the factors and metrics, in a mart or in an imported table.
  fixed_columns:
    [prompt_id, problem_id, model, prompt, response, sample, is_combination, n_samples, reason]
  # How much of the prompts' text gets its features at once.
  bytes_in_a_batch: 1000000

# A study's own models come in as the package `study`, which warehouse/own_models.py writes here.
packages-install-path: "{{ env_var('PROMPTCAUSE_STUDY') }}/.dbt"
on-run-end: "{{ attach_own_columns() }}"

models:
  promptcause:
    # A view would hold the file's name, and break when the file is renamed.
    +materialized: ephemeral
    marts:
      +materialized: table
