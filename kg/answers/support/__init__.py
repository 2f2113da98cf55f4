"""`kg support`: which repository has which operator, where, and since when. `request.py` is the way in."""
