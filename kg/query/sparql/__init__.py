"""Run a user's SPARQL or a saved query: fill in its parameters, keep it read-only, and explain its mistakes."""
