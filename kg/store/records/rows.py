"""A record as it is stored, and as it travels between processes. Nothing here needs a store."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from extractors.model.blanking import blank_addresses
from extractors.model.fields import FIELDS, Kind
from extractors.model.record import Origin, Record
from kg.merge.identity import Identity, identify, name_of, resolve
from kg.merge.people.links import people_in
from kg.rdf import iris

_RECORD = msgspec.json.Decoder(Record)
_IDENTITY = msgspec.json.Decoder(Identity)


class EntityKey(NamedTuple):
    """The kind and name that all records of one entity share. Other repositories' entities may have them too."""

    kind: Kind
    name: str
    """A pull request's number, a commit's hash or a release's tag."""


class RecordRow(NamedTuple):
    """A record, encoded for the table `records`."""

    key: EntityKey
    personal: bool
    """Whether it may show who is who: it is from git, or has GitHub's ids."""
    topical: bool
    """Whether its words show that it is about deep learning."""
    stamp: str
    identity: bytes
    body: bytes


class StoredEntity(NamedTuple):
    """An entity with the bodies of all its records. It has none once its last source is forgotten."""

    iri: str
    bodies: list[bytes]

    def records(self) -> list[Record]:
        return list(map(decode, self.bodies))


def decode(body: bytes) -> Record:
    return _RECORD.decode(zlib.decompress(body))


def compressed_json(value: object) -> bytes:
    """Encode a value as compressed JSON. JSON repeats itself so much that the quickest level leaves a fifth."""
    return zlib.compress(msgspec.json.encode(value), 1)


def checksum(identity: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(identity))


def address_in(identity: bytes) -> str:
    """The URL in an encoded `Identity`, or ""."""
    return _IDENTITY.decode(identity).address


def to_row(record: Record) -> RecordRow:
    """Encode a record. Every record passes here on its way into a store or a shard, and loses its addresses."""
    record = blank_addresses(record)
    fields = {FIELDS[fact.field].name for fact in record.facts}  # An unknown one raises, and is never stored.
    return RecordRow(
        key=EntityKey(record.kind, name_of(record)),
        stamp=record.stamp,
        personal=record.origin is Origin.GIT or any(who.id for who, _ in people_in(record)),
        topical="showsDeepLearning" in fields,
        identity=msgspec.json.encode(identify(record)),
        body=compressed_json(record),
    )


def entities_of(key: EntityKey, identities: Iterable[bytes]) -> list[str]:
    """Return the IRI of the entity that each record belongs to, for the identities of all records with one key."""
    decoded = [_IDENTITY.decode(identity) for identity in identities]
    if key.kind is not Kind.PULL_REQUEST:
        return [identity.address or iris.digest(key.kind.lower(), key.name) for identity in decoded]
    places = resolve(int(key.name), decoded)
    return [iris.of_place(places[identity]) for identity in decoded]
