"""Choosing a wording on one half of the problems, and scoring it on the other."""
