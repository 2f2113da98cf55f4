"""Write the graph for other tools: as RDF, flat tables or a network, with or without pseudonyms."""
