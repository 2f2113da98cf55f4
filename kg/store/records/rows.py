"""A record as it is stored, and as it travels between processes. Nothing here needs a store."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from extractors.model.fields import FIELDS, Kind
from extractors.model.record import Origin, Record
from kg.merge.identity import Identity, identify, name_of, resolve
from kg.merge.people.links import people_in
from kg.rdf import iris

_RECORD = msgspec.json.Decoder(Record)
_IDENTITY = msgspec.json.Decoder(Identity)


class Key(NamedTuple):
    """What all records of one entity share. Records of different entities may share it too."""

    kind: Kind
    name: str
    """A pull request's number, a commit's hash or a release's tag."""


class RecordRow(NamedTuple):
    key: Key
    personal: bool
    """It may show who is who: it is from git, or has GitHub's ids."""
    topical: bool
    """Its words show that it is about deep learning."""
    stamp: str
    identity: bytes
    body: bytes


class Stored(NamedTuple):
    """An entity with the bodies of all its records. It has none once its last source is forgotten."""

    iri: str
    bodies: list[bytes]

    def records(self) -> list[Record]:
        return list(map(decode, self.bodies))


def decode(body: bytes) -> Record:
    return _RECORD.decode(zlib.decompress(body))


def packed(value: object) -> bytes:
    """JSON repeats itself so much that the quickest compression leaves a fifth."""
    return zlib.compress(msgspec.json.encode(value), 1)


def checksum(identity: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(identity))


def address_in(identity: bytes) -> str:
    return _IDENTITY.decode(identity).address


def to_row(record: Record) -> RecordRow:
    fields = {FIELDS[fact.field].name for fact in record.facts}  # An unknown one raises, and is never stored.
    return RecordRow(
        key=Key(record.kind, name_of(record)),
        stamp=record.stamp,
        personal=record.origin is Origin.GIT or any(who.id for who, _ in people_in(record)),
        topical="showsDeepLearning" in fields,
        identity=msgspec.json.encode(identify(record)),
        body=packed(record),
    )


def entities_of(key: Key, identities: Iterable[bytes]) -> list[str]:
    """The IRI of each of the records that share a key, in their order."""
    decoded = [_IDENTITY.decode(identity) for identity in identities]
    if key.kind is not Kind.PULL_REQUEST:
        return [identity.address or iris.digest(key.kind.lower(), key.name) for identity in decoded]
    places = resolve(int(key.name), decoded)
    return [iris.of_place(places[identity]) for identity in decoded]
