"""The command line, and the workflows that it shares with the dashboard."""
