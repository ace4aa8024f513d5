"""Parsing the prose of prompts into tokens, which dbt turns into features."""
