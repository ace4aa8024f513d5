"""The warm server that untrusted programs are forked from.

It runs under the interpreter that `[grading] python` names, so it uses nothing but the standard
library of Python 3.9, and only relative imports. It never sees an expected value.
"""
