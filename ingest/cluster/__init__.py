"""Doing the work of both pools on a Ray cluster. Nothing here imports Ray until it connects."""
