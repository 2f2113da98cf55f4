"""Turn a batch of stored pull requests into triples. It needs no store, so that a worker can do it."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import msgspec

from extractors.settings import Settings
from kg.merge.entity import Context
from kg.merge.values import merge
from kg.rdf.triples import Description, Triple, lines
from kg.store.records import decode


class Described(NamedTuple):
    own: bytes
    """N-Triples."""
    claims: list[tuple[str, bytes]]
    """Each pull request's IRI, with its claims as JSON."""
    counts: Counter[Triple]


def describe_pulls(settings: Settings, context: bytes, pulls: list[tuple[str, list[bytes]]]) -> Described:
    own, claims = [], []
    counts: Counter[Triple] = Counter()
    for iri, bodies in pulls:
        if bodies:  # Otherwise its last source has been forgotten.
            description = Description(merge(iri, decode(bodies), _context(context)), settings)
            own.append(lines(description.own))
            claims.append((iri, msgspec.json.encode(description.claims)))
            counts.update(description.claims)
    return Described("".join(own).encode(), claims, counts)


@lru_cache(maxsize=1)
def _context(encoded: bytes) -> Context:
    return msgspec.json.decode(encoded, type=Context)
