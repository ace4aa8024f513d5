"""Doing many small things on every core: extraction, measuring and parsing share these."""
