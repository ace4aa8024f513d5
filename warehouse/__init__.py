"""The DuckDB file of a study and dbt, with the errors, progress and limits that all layers use."""
