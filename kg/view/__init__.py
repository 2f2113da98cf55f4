"""The HTML pages: the interactive graph, the page of each thing, the report and the SPARQL editor."""
