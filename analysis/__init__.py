"""From marts to results: effects, causal graphs and findings."""
