"""Read the graph: run SPARQL and saved queries, look things up, search, and validate."""
