"""One module or folder for each question. `questions.py` lists them, and every interface reads that list."""
