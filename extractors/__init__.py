"""Bytes to Records. Nothing here knows of RDF, stores or the network."""
