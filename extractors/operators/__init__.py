"""The catalogue of tensor operators, and the finding of their names in text."""
