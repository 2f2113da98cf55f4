"""`kg owners`: who works in each folder, whom CODEOWNERS names, and a draft of that file. See `folders.py` first."""
