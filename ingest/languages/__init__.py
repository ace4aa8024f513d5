"""What measuring needs to know about each programming language."""
