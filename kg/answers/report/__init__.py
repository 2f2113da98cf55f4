"""`kg report`: operators at risk, waiting times and review load. `sections.py` is the way in."""
