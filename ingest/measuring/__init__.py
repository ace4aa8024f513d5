"""Measuring programs without running them: syntax, style, security and similarity."""
