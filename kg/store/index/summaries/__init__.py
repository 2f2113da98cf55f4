"""SQLite tables that sum up each entity's triples, so that an answer need not put every change together again.

They hold nothing that the graph lacks, and belong to the index. `writing.py` makes them, and the others read them.
"""
