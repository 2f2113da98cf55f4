"""Merged records as RDF: their IRIs, their triples and the vocabulary."""
