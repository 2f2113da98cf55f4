"""RDF terms as N-Triples writes them. Making text is four times as fast as making a library's terms."""

import json
from collections.abc import Iterable
from functools import cache

from kg.rdf.iris import KG, PREFIXES

Triple = tuple[str, str, str]
"""A subject, a predicate and an object."""

TYPE = f"<{PREFIXES['rdf']}type>"
LABEL = f"<{PREFIXES['rdfs']}label>"

_XSD = PREFIXES["xsd"]


@cache
def term(name: str) -> str:
    """A term of the `kg:` vocabulary, such as `<urn:pullgraph:vocab#author>` for "author"."""
    return f"<{KG}{name}>"


def literal(value: str | int | bool) -> str:
    if isinstance(value, str):
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'
    if isinstance(value, bool):
        return typed(str(value).lower(), "boolean")
    return typed(str(value), "integer")


def typed(text: str, datatype: str) -> str:
    """A literal with an XSD datatype, such as `date`."""
    return f'"{text}"^^<{_XSD}{datatype}>'


def value_of(written: str) -> str:
    """The IRI or the text of a term, without its datatype."""
    if written[0] == "<":
        return written[1:-1]
    end = written.rindex('"')
    if "\\" not in written:
        return written[1:end]
    text: str = json.loads(written[: end + 1], strict=False)  # JSON has all the escapes that are written.
    return text


def lines(triples: Iterable[Triple]) -> str:
    """Write triples as N-Triples, one a line."""
    return "".join([f"{subject} {predicate} {value} .\n" for subject, predicate, value in triples])
