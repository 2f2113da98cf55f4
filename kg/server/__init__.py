"""`kg serve`: the explorer and a read-only SPARQL endpoint, on loopback."""
