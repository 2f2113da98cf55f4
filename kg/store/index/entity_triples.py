"""Turn a batch of stored entities into triples. It needs no store, so that a worker can do it."""

import hashlib
import pickle
from functools import lru_cache
from typing import NamedTuple

from extractors.model.fields import Kind
from extractors.settings import Settings
from kg.merge.context import MergeContext
from kg.merge.values import merge
from kg.rdf.shared_things import SharedTripleCounts
from kg.rdf.terms import lines
from kg.rdf.triples import EntityTriples
from kg.store.index.lookups import Lookup
from kg.store.index.summaries.writing import Summaries
from kg.store.records.rows import StoredEntity, compressed_json

ENTITIES_PER_BATCH = 250
"""So many entities are about a tenth of a second of work."""


class DescribedBatch(NamedTuple):
    """All that a batch of entities gives."""

    triples: bytes
    """The entities' own triples, as N-Triples."""
    shared: dict[str, bytes]
    """Each entity's shared triples as compressed JSON, by its IRI."""
    counts: SharedTripleCounts
    digests: dict[str, bytes]
    """A digest of each pull request's own triples, by its IRI."""
    lookups: list[Lookup]
    summaries: Summaries


def pack_context(context: MergeContext) -> bytes:
    """Pickle the context ahead of time. It goes with every batch, and a worker unpickles it only once."""
    return pickle.dumps(context)


def describe_with_packed_context(settings: Settings, packed: bytes, entities: list[StoredEntity]) -> DescribedBatch:
    return describe_entities(settings, _unpack(packed), entities)


def describe_entities(settings: Settings, context: MergeContext, entities: list[StoredEntity]) -> DescribedBatch:
    """Merge each entity's records, and make its triples. Entities with no record left are skipped."""
    triples = []
    shared = {}
    counts = SharedTripleCounts()
    digests = {}
    lookups = []
    summaries = Summaries()
    for stored in entities:
        if not stored.bodies:
            continue
        entity = merge(stored.iri, stored.records(), context)
        description = EntityTriples(entity, settings)
        own = lines(description.triples).encode()
        triples.append(own)
        shared[stored.iri] = compressed_json(description.shared)
        counts.add(description.shared)
        summaries.add(stored.iri, description.triples)
        lookups += [Lookup(pull, stored.iri, found) for pull, found in entity.looked_up.items()]
        if entity.kind is Kind.PULL_REQUEST:
            in_order = b"".join(sorted(own.split(b"\n")))
            digests[stored.iri] = hashlib.blake2b(in_order, digest_size=8).digest()
    return DescribedBatch(b"".join(triples), shared, counts, digests, lookups, summaries)


@lru_cache(maxsize=1)
def _unpack(pickled: bytes) -> MergeContext:
    context: MergeContext = pickle.loads(pickled)
    return context
