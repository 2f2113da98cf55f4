"""The one place where IRIs are built. A thing's IRI is its URL on the forge if it has one, and else a digest."""

import hashlib
from urllib.parse import quote, unquote

from extractors.model.addresses import GITHUB, account_url, repository_at
from extractors.model.record import Person
from kg.merge.identity import PullRequestPlace, Unplaced
from kg.merge.people.current_logins import People, find_join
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
    """Make an IRI for something that has no URL, such as `urn:pullgraph:review:` and a hash of the parts."""
    return f"urn:pullgraph:{kind}:{hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()}"


def of_place(place: PullRequestPlace) -> str:
    """The IRI of a pull request: its URL, or a digest if its repository is unknown."""
    if isinstance(place, Unplaced):
        return digest("pull", place.number, place.titles, place.commit)
    return place


def person(who: Person, pull: str, host: str = GITHUB) -> str:
    """The IRI of a person who appears in the entity `pull`.

    A name alone identifies nobody, so without a login or an address the IRI is never shared between pull requests.
    """
    if who.login:
        return account_url(who.login, host)
    return digest("person", who.address) if who.address else digest("person", who.name, pull)


def of_alias(link: IdentityLink, people: People) -> str:
    """The IRI of the account that a link's alias stands for, once the joins are applied."""
    who = Person(link.login, link.name, link.alias.value if link.alias.kind is AliasKind.ADDRESS else "")
    if join := find_join(link.alias, link.name, people):
        who = Person(join.login, link.name, join.address)
    return person(who, "", repository_at(link.repository).host or GITHUB)


def source(path: str) -> str:
    return digest("source", path)


def operator(name: str) -> str:
    return OP + quote(name)


def operator_name(iri: str) -> str:
    """The reverse of `operator`."""
    return unquote(iri.removeprefix(OP))


def is_address(iri: str) -> bool:
    """Whether an IRI is a URL on a forge, and not one that `kg` made up."""
    return iri.startswith("https://")


def shorten(iri: str) -> str:
    """Write an IRI with its prefix, as in `kg:author`. One that has no prefix stays as it is."""
    for name, namespace in PREFIXES.items():
        if iri.startswith(namespace):
            return f"{name}:{iri.removeprefix(namespace)}"
    return iri
