"""The one place where IRIs are built. What has an address on a forge goes by that, and the rest by a digest."""

import hashlib
from urllib.parse import quote

from extractors.model.addresses import GITHUB, account_url, repository_at
from extractors.model.record import Person
from kg.merge.identity import Place, Unplaced
from kg.merge.people.current_logins import People
from kg.merge.people.links import AliasKind, IdentityLink

KG = "urn:pullgraph:vocab#"
OP = "urn:pullgraph:operator#"
PREFIXES = {
    "kg": KG,
    "op": OP,
    "gh": f"https://{GITHUB}/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "dcterms": "http://purl.org/dc/terms/",
}

DEFAULT_GRAPH = "urn:pullgraph:graph"
"""The graph's name on a server, and the only one that `kg serve` answers to."""


def digest(kind: str, *parts: object) -> str:
    """For whatever has no address of its own."""
    return f"urn:pullgraph:{kind}:{hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()}"


def of_place(place: Place) -> str:
    if isinstance(place, Unplaced):
        return digest("pull", place.number, place.titles, place.commit)
    return place


def person(who: Person, pull: str, host: str = GITHUB) -> str:
    """A name alone identifies nobody, so it is never shared between pull requests."""
    if who.login:
        return account_url(who.login, host)
    return digest("person", who.address) if who.address else digest("person", who.name, pull)


def of_alias(link: IdentityLink, people: People) -> str:
    """The account that a link's alias stands for."""
    who = Person(link.login, link.name, link.alias.value if link.alias.kind is AliasKind.ADDRESS else "")
    if join := people.get(link.alias):
        who = Person(join.login, link.name, join.address)
    return person(who, "", repository_at(link.home).host or GITHUB)


def source(path: str) -> str:
    return digest("source", path)


def operator(name: str) -> str:
    return OP + quote(name)


def is_address(iri: str) -> bool:
    return iri.startswith("https://")


def shorten(iri: str) -> str:
    return next((f"{name}:{iri[len(start) :]}" for name, start in PREFIXES.items() if iri.startswith(start)), iri)
