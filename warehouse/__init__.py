"""The DuckDB file of a study: its schema, its one writer, its readers, and dbt."""
