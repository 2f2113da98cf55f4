"""Everything that reads the graph."""
