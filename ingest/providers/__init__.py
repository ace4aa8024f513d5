"""Getting one reply from one model. A provider is one module here and a line in `registry.py`."""
