"""The drill of faults. `__main__.py` says what it does."""
