"""Write tables, summaries, progress and errors to the terminal."""
