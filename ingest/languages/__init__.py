"""The languages of programs. Another is one package here and one line in `registry.py`."""
