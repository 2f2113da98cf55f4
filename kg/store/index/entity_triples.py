"""Turn a batch of stored entities into triples. It needs no store, so that a worker can do it."""

import hashlib
import pickle
from functools import lru_cache
from typing import NamedTuple

from extractors.model.fields import Kind
from extractors.settings import Settings
from kg.merge.context import MergeContext
from kg.merge.values import merge
from kg.rdf.shared_things import ClaimCounts
from kg.rdf.terms import lines
from kg.rdf.triples import Description
from kg.store.records.rows import Stored, packed

BATCH = 250
"""Entities that make about a tenth of a second of work."""


class Described(NamedTuple):
    triples: bytes
    """As N-Triples."""
    claims: dict[str, bytes]
    """Those of each entity as compressed JSON, by its IRI."""
    counts: ClaimCounts
    digests: dict[str, bytes]
    """Of each pull request's triples, by its IRI."""


def pack(context: MergeContext) -> bytes:
    """It goes with every batch, and a worker unpacks it only once."""
    return pickle.dumps(context)


def describe(settings: Settings, packed_context: bytes, entities: list[Stored]) -> Described:
    triples = []
    claims = {}
    counts = ClaimCounts()
    digests = {}
    for stored in entities:
        if not stored.bodies:
            continue
        entity = merge(stored.iri, stored.records(), _unpack(packed_context))
        description = Description(entity, settings)
        own = lines(description.triples).encode()
        triples.append(own)
        claims[stored.iri] = packed(description.claims)
        counts.add(description.claims)
        if entity.kind is Kind.PULL_REQUEST:
            digests[stored.iri] = hashlib.blake2b(b"".join(sorted(own.split(b"\n"))), digest_size=8).digest()
    return Described(b"".join(triples), claims, counts, digests)


@lru_cache(maxsize=1)
def _unpack(pickled: bytes) -> MergeContext:
    context: MergeContext = pickle.loads(pickled)
    return context
