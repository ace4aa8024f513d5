"""One module for each command.

Its docstring is its help, `add_arguments` declares what it takes, and `execute` does it.
`execute` imports what it needs, so that the other commands start quickly.
"""
