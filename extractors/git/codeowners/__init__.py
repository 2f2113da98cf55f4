"""Read a CODEOWNERS file as its forge does. `ownership.py` is the way in."""
