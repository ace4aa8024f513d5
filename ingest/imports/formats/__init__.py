"""The result files of other evaluation tools. Each tool has one module, listed in registry.py."""
