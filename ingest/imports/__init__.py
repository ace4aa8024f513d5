"""Reading results that were made elsewhere."""
