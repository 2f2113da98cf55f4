"""Read the saved page of a pull request, whatever its layout. `reader.py` is the way in."""
