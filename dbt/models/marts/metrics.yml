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
      - name: syn_err
        description: The syntax errors in a program, as tree-sitter counts them.
        config: {meta: {kind: metric, label: number of syntax errors, good_direction: lower}}
      - name: gold_sim_cb
        description: CodeBLEU, from 0 to 1, against the nearest of the problem's references.
        config: {meta: {kind: metric, label: similarity to the reference (CodeBLEU), good_direction: higher, unit: share}}
      - name: gold_sim_b
        description: BLEU, from 0 to 1, against the nearest of the problem's references.
        config: {meta: {kind: metric, label: similarity to the reference (BLEU), good_direction: higher, unit: share}}
      - name: mut_sim_cb
        description: Mean CodeBLEU, from 0 to 1, against the other samples of the same prompt and model.
        config: {meta: {kind: metric, label: similarity among samples (CodeBLEU), unit: share}}
      - name: mut_sim_b
        description: Mean BLEU, from 0 to 1, against the other samples of the same prompt and model.
        config: {meta: {kind: metric, label: similarity among samples (BLEU), unit: share}}
      - name: black_count
        description: The places that the formatter black would change, in a program that parses.
        config: {meta: {kind: metric, label: number of formatting faults, good_direction: lower}}
      - name: semgrep_count
        description: The matches of semgrep's security rules, in a program that parses.
        config: {meta: {kind: metric, label: number of security warnings, good_direction: lower}}
      - name: semgrep_findings
        description: The id of the rule behind each of those matches.
      - name: output_tokens
        description: The tokens in a reply, reasoning included.
        config: {meta: {kind: metric, label: reply length in tokens, good_direction: lower}}
      - name: cost_usd
        description: A reply's price in dollars, at the study file's present prices.
        config: {meta: {kind: metric, label: cost of a reply in dollars, good_direction: lower}}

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
