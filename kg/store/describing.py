"""Turn a batch of stored entities into triples. It needs no store, so that a worker can do it."""

import pickle
from functools import lru_cache
from typing import NamedTuple

import msgspec

from extractors.settings import Settings
from kg.merge.context import Context
from kg.merge.values import merge
from kg.rdf.terms import lines
from kg.rdf.things import ClaimCounts
from kg.rdf.triples import Description
from kg.store.rows import Stored

BATCH = 250
"""Entities that make about a tenth of a second of work."""


class Described(NamedTuple):
    triples: bytes
    """As N-Triples."""
    claims: dict[str, bytes]
    """Those of each entity as JSON, by its IRI."""
    counts: ClaimCounts


def pack(context: Context) -> bytes:
    """It goes with every batch, and a worker unpacks it only once."""
    return pickle.dumps(context)


def describe(settings: Settings, packed_context: bytes, entities: list[Stored]) -> Described:
    triples = []
    claims = {}
    counts = ClaimCounts()
    for stored in entities:
        if stored.bodies:
            description = Description(merge(stored.iri, stored.records(), _unpack(packed_context)), settings)
            triples.append(lines(description.triples))
            claims[stored.iri] = msgspec.json.encode(description.claims)
            counts.add(description.claims)
    return Described("".join(triples).encode(), claims, counts)


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Context:
    context: Context = pickle.loads(packed)
    return context
