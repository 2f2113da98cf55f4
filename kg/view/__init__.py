"""The pages: the interactive graph, the report and the SPARQL editor."""
