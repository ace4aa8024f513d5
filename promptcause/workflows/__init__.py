"""The stages in their order, for the command line and the dashboard alike."""
