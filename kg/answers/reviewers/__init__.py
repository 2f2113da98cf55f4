"""`kg reviewers`: who should review a change. `request.py` is the way in."""
