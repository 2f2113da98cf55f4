"""The SQLite tables of sources and records, which are the store's format."""
