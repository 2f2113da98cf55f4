"""One module for each command that does more than print an answer as a table."""
