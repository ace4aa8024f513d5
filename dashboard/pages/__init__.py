"""One module for each page, with a `show(warehouse)` that draws it."""
