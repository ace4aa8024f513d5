"""What a change of wording would do: fitted once in a run, and read back for each question."""
