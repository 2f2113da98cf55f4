"""SPARQL servers: load one with the graph, and ask it."""
