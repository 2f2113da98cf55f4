"""Ingest on Dask, into the store or into shards of N-Triples. It needs the extra `cluster`."""
