"""The ways to save a page. Each only cuts it into pieces of text, which are then read in the same way."""
