"""One module for each question. `questions.py` lists them, and every face reads that list."""
