"""One module for each page, with a `show(results)` that draws it."""
