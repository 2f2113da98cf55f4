"""What a source is called in all that leaves the machine. The store itself keeps its whole path."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyoxigraph as ox

from extractors.model.safe_text import name_without_addresses
from kg.rdf.iris import KG, PREFIXES
from kg.rdf.terms import LABEL, Triple, literal, term, value_of

_ELSEWHERE = re.compile(r"(?:https?|s3a?|gcs|gs|az|abfss?|hf)://(?!.*::)")
"""The URLs that say nothing of a machine's folders. Those of `file`, `ssh` and `sftp` do."""
_HOME_FOLDER = re.compile(r"[\\/](?:home|Users)[\\/](?P<user>[^\\/]+)")
_SOURCE_PREFIX = "urn:pullgraph:source:"
_PATH = ox.NamedNode(f"{KG}path")
_LABEL = ox.NamedNode(f"{PREFIXES['rdfs']}label")


def short_source_name(source: str) -> str:
    """The last part of a source's path or URL, with `~` for the name of the user in whose home folder it is."""
    path = re.sub(r"[\\/]\.git$", "", source).rstrip("\\/")
    if path == str(Path.home()):
        return "~"
    name = name_without_addresses(re.split(r"[\\/]", path)[-1] or source)
    if home := _HOME_FOLDER.search(path):
        return re.sub(rf"(?i)(?<![a-z]){re.escape(home['user'])}(?![a-z])", "~", name)
    return name


def shareable_source_name(source: str) -> str:
    """A source's URL if it is on the web or in a bucket, and else its short name."""
    return name_without_addresses(source) if _ELSEWHERE.match(source) else short_source_name(source)


def shareable_triples(graph: ox.Store, quads: Iterable[ox.Quad]) -> Iterator[ox.Triple]:
    """Some statements of a graph, with shareable names in place of its sources' paths. Their number stays the same."""
    for quad in quads:
        path = _path_of(graph, quad) if quad.predicate in (_PATH, _LABEL) else None
        if path is None:
            yield quad.triple
        else:
            name = shareable_source_name(path) if quad.predicate == _PATH else short_source_name(path)
            yield ox.Triple(quad.subject, quad.predicate, ox.Literal(name))


def _path_of(graph: ox.Store, quad: ox.Quad) -> str | None:
    """The path of a statement's subject, if that is a source that has one."""
    if not isinstance(quad.subject, ox.NamedNode) or not quad.subject.value.startswith(_SOURCE_PREFIX):
        return None
    paths = (each.object for each in graph.quads_for_pattern(quad.subject, _PATH, None))
    return next((path.value for path in paths if isinstance(path, ox.Literal)), None)


def shareable_description(triples: list[Triple]) -> list[Triple]:
    """Do the same for all the triples of one thing, as N-Triples writes them."""
    paths = [value for _, predicate, value in triples if predicate == term("path")]
    if not paths:
        return triples
    path = value_of(paths[0])
    names = {term("path"): literal(shareable_source_name(path)), LABEL: literal(short_source_name(path))}
    return [(subject, predicate, names.get(predicate, value)) for subject, predicate, value in triples]
