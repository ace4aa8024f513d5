models:
  - name: tests
    description: One row per test of a problem.
    columns:
      - name: problem_id
        description: Its problem.
      - name: test_index
        description: The test's place among its problem's, from 0, as in `test_outcomes`.
      - name: input
        description: The first 500 characters of its standard input, its call or its own code.
      - name: expected
        description: >-
          The first 500 characters of the right output. Null for a test that only must not raise.
