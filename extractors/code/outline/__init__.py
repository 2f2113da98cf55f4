"""Reduce a source file to its definitions and keys. Nothing here knows of operators, so an outline can be cached."""
