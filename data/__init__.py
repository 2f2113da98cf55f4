"""Wordings, lists, the ontology and saved queries. Installed as the package `pullgraph_data`."""
