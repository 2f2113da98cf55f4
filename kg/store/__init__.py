"""Records in SQLite, which are the truth, and an Oxigraph index that is made from them."""
