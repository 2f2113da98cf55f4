"""The Oxigraph index, and the SQLite tables that go with it. All of it can be rebuilt from the records."""
