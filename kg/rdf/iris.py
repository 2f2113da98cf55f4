"""The one place where IRIs are built. The same thing always gets the same IRI."""

import hashlib
from functools import lru_cache
from urllib.parse import quote

from extractors.model import Person

GITHUB = "github.com"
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


def digest(kind: str, *parts: object) -> str:
    """For whatever has no address of its own."""
    return f"urn:pullgraph:{kind}:{hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()}"


@lru_cache(maxsize=65536)
def repository(full_name: str, host: str = GITHUB) -> str:
    return f"https://{quote(host.lower(), safe=':')}/{quote(full_name.lower())}"


def pull_request(full_name: str, number: int | str, host: str = GITHUB) -> str:
    return f"{repository(full_name, host)}/pull/{number}"


def repository_of(pull: str) -> str:
    """Empty for a pull request that has none."""
    return pull.rpartition("/pull/")[0]


@lru_cache(maxsize=65536)
def account(login: str, host: str = GITHUB) -> str:
    organisation, _, team = login.partition("/")
    return repository(f"orgs/{organisation}/teams/{team}" if team else login, host)


def person(who: Person, pull: str, host: str = GITHUB) -> str:
    """A name alone identifies nobody, so it is never shared between pull requests."""
    if who.login:
        return account(who.login, host)
    return digest("person", who.address) if who.address else digest("person", who.name, pull)


def source(path: str) -> str:
    return digest("source", path)


def operator(name: str) -> str:
    return OP + quote(name)


def is_address(iri: str) -> bool:
    return iri.startswith("https://")


def shorten(iri: str) -> str:
    return next((f"{name}:{iri[len(start) :]}" for name, start in PREFIXES.items() if iri.startswith(start)), iri)
