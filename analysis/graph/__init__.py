"""One causal graph per model: intentions, then features of the prompt, then code metrics."""
