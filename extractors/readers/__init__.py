"""Turn a file into records. `formats.py` lists the readers, and chooses one by the file's content."""
