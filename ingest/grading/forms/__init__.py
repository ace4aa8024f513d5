"""One module for each form that a Python problem's tests can have. `registry.py` chooses.

Each has `run(worker, problem, code, earlier, seconds)`. It starts one process on the tests that
have no verdict in `earlier`, and returns at least one verdict.
"""
