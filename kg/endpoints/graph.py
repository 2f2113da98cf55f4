"""Ask one named graph on a server. The results are of the same types as those of the local store."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import pyoxigraph as ox

from kg.endpoints import discovery, results
from kg.endpoints.connection import Connection, ServerError, open_connection
from kg.errors import UsageError
from kg.query.sparql import execution
from kg.query.sparql.tokens import tokens_of, words_in
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import narrowest_class
from kg.store.snapshot import as_text

LABELS_PER_REQUEST = 500

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class ServedGraph:
    """A named graph on a server, with the methods of a Snapshot that queries need."""

    connection: Connection
    endpoint: str
    iri: str

    def run(self, query: str) -> execution.QueryResult:
        """Run a user's query on the server.

        It is first run on a local store that has at most the operators' spellings, so that it is refused and explained
        just as it would be for the user's own store.
        """
        names_operators = any(token.startswith("op:") for token in words_in(query))
        spellings = self._construct("CONSTRUCT WHERE { ?x skos:altLabel ?name }") if names_operators else ox.Store()
        if isinstance(execution.run(spellings, query), ox.QueryTriples):
            return self._construct(query).query("CONSTRUCT WHERE { ?s ?p ?o }")
        return self._results(query)

    def select(self, query: str) -> list[dict[str, str]]:
        return as_text(self._results(query))

    def count(self, pattern: str) -> int:
        return int(self.select(f"SELECT (COUNT(*) AS ?count) {{ {pattern} }}")[0]["count"])

    def label(self, iri: str) -> str:
        return self.labels([iri])[iri]

    def labels(self, iris: Iterable[str]) -> dict[str, str]:
        """The label of each IRI, or its short form. One request fetches many, as a table may name thousands."""
        labels = {iri: shorten(iri) for iri in iris}
        nodes = [f"<{iri}>" for iri in labels]
        for start in range(0, len(nodes), LABELS_PER_REQUEST):
            some = " ".join(nodes[start : start + LABELS_PER_REQUEST])
            rows = self.select(f"SELECT ?x ?label {{ VALUES ?x {{ {some} }} ?x rdfs:label ?label }}")
            labels.update((row["x"], row["label"]) for row in rows)
        return labels

    def kind(self, iri: str) -> str:
        """The narrowest class of a thing, such as "Bot", or "" if the graph does not have it."""
        return narrowest_class(row["class"] for row in self.select(f"SELECT ?class {{ <{iri}> a ?class }}"))

    @property
    def is_empty(self) -> bool:
        return not self._results("ASK { ?s ?p ?o }")

    def _results(self, query: str) -> ox.QuerySolutions | ox.QueryBoolean:
        return self._ask(query, results.JSON_TYPE, results.read_rows)

    def _construct(self, query: str) -> ox.Store:
        return self._ask(query, results.N_TRIPLES_TYPE, results.read_triples)

    def _ask(self, query: str, media_type: str, read: Callable[[bytes], Parsed]) -> Parsed:
        form = {"query": _with_prefixes(query), "default-graph-uri": self.iri}
        response = self.connection.post(self.endpoint, form, {"Accept": media_type})
        try:
            return read(response.content)
        except (SyntaxError, ValueError) as error:  # Oxigraph has sent HTTP 200 by the time a query fails.
            end = self.connection.quote(response, end=True)
            raise ServerError(
                f"{self.endpoint} gave no whole result. If it ran out of time, ask for less or raise its limit. "
                f"Its answer ends: {end}"
            ) from error


@contextmanager
def open_served_graph(url: str, iri: str) -> Iterator[ServedGraph]:
    """Connect to the graph `iri` on the server at `url`. Raises ServerError if the graph is empty or missing."""
    check_graph_iri(iri)
    with open_connection() as connection:
        graph = ServedGraph(connection, discovery.find_query_endpoint(connection, url), iri)
        if graph.is_empty:
            raise ServerError(f'{url} has no graph <{iri}>. Load it with "kg push", or name another with --graph.')
        yield graph


def check_graph_iri(iri: str) -> None:
    """Raise UsageError if the value of `--graph` is not an IRI."""
    try:
        ox.NamedNode(iri)
    except ValueError as error:
        raise UsageError(f'--graph: "{iri}" is not an IRI, such as urn:example:pulls ({error}).') from error


def _with_prefixes(query: str) -> str:
    """The query with a PREFIX for each of kg's prefixes that it does not declare itself.

    They add no line, so that a server's errors point to the right one. Virtuoso wants BASE before them.
    """
    tokens = tokens_of(query)
    declared = {name[0] for keyword, name in pairwise(tokens) if keyword[0].lower() == "prefix"}
    missing = "".join(f"PREFIX {name}: <{iri}> " for name, iri in PREFIXES.items() if f"{name}:" not in declared)
    at = tokens[1].end() if tokens[0][0].lower() == "base" else 0
    return query[:at] + missing + query[at:]
