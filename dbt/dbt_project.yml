name: promptcause
profile: promptcause

flags:
  send_anonymous_usage_stats: false

models:
  promptcause:
    # A view would hold the file's name, and break when the file is renamed.
    +materialized: ephemeral
    marts:
      +materialized: table
