"""Parse a server's results to their end, into the types of the local store. Raises SyntaxError or ValueError."""

import json
from typing import Any

import pyoxigraph as ox

from kg.rdf.iris import PREFIXES

JSON_TYPE = "application/sparql-results+json"
N_TRIPLES_TYPE = "application/n-triples"

_BOOLEAN = f"{PREFIXES['xsd']}boolean"


def read_rows(body: bytes) -> ox.QuerySolutions | ox.QueryBoolean:
    """Parse the JSON result of a SELECT or an ASK."""
    text = json.dumps(json.loads(body, object_hook=_spell_boolean))
    trial = ox.parse_query_results(text, ox.QueryResultsFormat.JSON)
    if isinstance(trial, ox.QuerySolutions):
        rows = list(trial)  # The parser is lazy, and a bad term must show before anything is printed.
        if trial.variables == [ox.Variable("__ASK_RETVAL")]:  # Virtuoso's ASK, unless it has CaseMode = 2.
            text = json.dumps({"head": {}, "boolean": any(row[0].value == "1" for row in rows)})
    return ox.parse_query_results(text, ox.QueryResultsFormat.JSON)


def read_triples(body: bytes) -> ox.Store:
    triples = ox.Store()
    triples.load(body, ox.RdfFormat.TURTLE)  # Turtle includes N-Triples, and what a server may send in their place.
    return triples


def _spell_boolean(term: dict[str, Any]) -> dict[str, Any]:
    """Respell a boolean term as "true" or "false", where Virtuoso writes "1" or "0"."""
    if term.get("datatype") == _BOOLEAN and term.get("value") in ("0", "1"):
        return term | {"value": "true" if term["value"] == "1" else "false"}
    return term
