sources:
  - name: raw
    description: What ingestion wrote. The warehouse's migrations define these tables.
    tables:
      - name: runs
      - name: replies
      - name: reservations
      - name: extractions
      - name: syntax_checks
      - name: style_checks
      - name: scans
      - name: similarities
      - name: gradings
      - name: parses
      - name: word_norms
      - name: problems
      - name: tests
      - name: factors
      - name: prompts
      - name: samples
      - name: imported_columns
      - name: trials
      - name: confirmations
      - name: current_trials
