"""The study file: its settings, its factors, and reading it with helpful errors."""
