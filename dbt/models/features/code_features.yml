models:
  - name: code_features
    description: The code, examples and sample data beside the prose.
    columns:
      - name: n_code_line
        description: Lines that are neither prose nor blank.
        config: {meta: {kind: feature, label: lines of code and examples}}
      - name: t_code_char
        description: Characters outside the prose, without white space.
        config: {meta: {kind: feature, label: size of code and examples}}
      - name: code_share
        description: Share of the characters that are outside the prose, without white space.
        config: {meta: {kind: feature, label: share of code and examples, unit: share}}
      - name: n_example
        description: Doctests, asserts, labelled inputs, and calls shown with their result.
        config: {meta: {kind: feature, label: number of examples}}
      - name: n_signature
        description: Python function definitions.
        config: {meta: {kind: feature, label: number of function signatures}}
      - name: n_type_hint
        description: Annotated parameters and results in the signatures.
        config: {meta: {kind: feature, label: number of type hints}}
