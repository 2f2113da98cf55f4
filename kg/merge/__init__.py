"""Pure functions over records: which describe the same thing, who is who, and what they say together."""
