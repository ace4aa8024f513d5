models:
  - name: trials
    description: >-
      One row per wording, problem and model that was tried outside the randomised design. No effect
      rests on these. A confirmation leaves the table when the study no longer matches it.
    columns:
      - name: trial_id
        description: A key of the wording, the replies and all that measured them.
      - name: started_at
        description: When the command that measured it started, in UTC.
      - name: purpose
        description: "`trial` for Run it, or `confirmation` for `optimize --confirm`."
      - name: model
        description: The model's name in the study.
      - name: problem_id
        description: The problem.
      - name: levels
        description: Factor to level, as JSON. Empty for the original, and null for a pasted prompt.
      - name: system
        description: The system message, if a template has one.
      - name: prompt
        description: The user message, exactly as the model got it.
      - name: missing_reason
        description: Why there is no prompt, as in `missing_prompts`.
      - name: n_samples
        description: The samples asked for.
      - name: metrics
        description: Each metric's mean over the samples, by name, as `observations` defines it.

  - name: trial_programs
    description: One row per sample of a trial.
    columns:
      - name: trial_id
        description: The trial.
      - name: sample
        description: The sample's number in the trial, from 0.
      - name: response
        description: The model's reply.
      - name: code
        description: The program taken from it.
      - name: passed
        description: Whether it passed every test. Null if it was not graded.
      - name: outcomes
        description: Each test's outcome, in order.
      - name: ungraded_reason
        description: Why it was not graded, as in `programs`.

  - name: confirmations
    description: One row per model and metric, with what `optimize --confirm` was last asked for.
    columns:
      - name: model
        description: The model's name in the study.
      - name: metric
        description: The metric to improve.
      - name: guards
        description: The metrics that were not to suffer.
      - name: started_at
        description: When the command started, in UTC.
