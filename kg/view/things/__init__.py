"""What the page of each kind of thing shows. `kg/view/thing_page.py` is the way in."""
