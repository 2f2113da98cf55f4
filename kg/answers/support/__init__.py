"""`kg support`: which repository has which operator, where, and since when. `table.py` is the way in."""
