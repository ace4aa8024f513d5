"""Finding the program in a reply. docs/grading.md has the rules."""
