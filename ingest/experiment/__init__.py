"""Our own experiment: its design, its prompts, and collecting its replies within the budget."""
