"""Reading problem sets. A layout is one module here and one line in `layouts.py`."""
