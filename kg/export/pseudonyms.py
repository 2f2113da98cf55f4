"""A copy of the graph that holds only what is known to be safe. All else gets a keyed pseudonym, or is left out."""

import hmac
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, unquote

import pyoxigraph as ox

from extractors.model.addresses import repository_at, repository_url_of, split_pull_url
from kg.export.safe_names import SafeNames
from kg.merge.entity import commit_label
from kg.pool import batches
from kg.query.lookup import ANY_CHANGE
from kg.rdf import iris
from kg.rdf.iris import KG, OP, PREFIXES
from kg.store.index.entity_triples import ENTITIES_PER_BATCH
from kg.store.index.folders import triples_of
from kg.store.index.summaries.writing import SummaryWriter, summaries_of
from kg.store.records.record_table import RecordTable
from kg.store.snapshot import Snapshot

# What becomes of each property's values. A property that stands in no list cannot leak: its texts get pseudonyms,
# and its numbers, which may be those of accounts, are left out.
_LEFT_OUT = "title description oldTitle newTitle issueTitle login path"
_OWN_WORDS = "state changeKind verdict kind codeRole"
_NUMBERS = """number commitCount count daysToMerge daysToFirstReview linesChanged pullRequestNumber issueNumber
additions deletions"""
_HASHES = """mergeCommit includesCommit commit previousCommit taggedCommit
addedByCommit definedByCommit importedByCommit portedByCommit removedByCommit"""
_PATHS = "file definedIn portDefinedIn importDefinedIn oldPath newPath package"
_TERMS = """backend onBackend notOnBackend portedTo frontend importsFrom importedFrom dtype spelling
framework operatorFramework holdsIn"""
_LABELS = "label labelName tag milestone"

_XSD = PREFIXES["xsd"]
_HARMLESS_TYPES = {f"{_XSD}boolean", f"{_XSD}date", f"{_XSD}dateTime"}
_NUMBER_TYPES = {f"{_XSD}integer", f"{_XSD}decimal", f"{_XSD}double"}
_VOCABULARIES = tuple(namespace for prefix, namespace in PREFIXES.items() if prefix not in ("gh", "op"))
_DISPLAY_NAMES = (f"{PREFIXES['rdfs']}label", f"{KG}fullName")
_OF_THE_CATALOGUE = ("urn:pullgraph:meaning:", "urn:pullgraph:computation:")
_DIGEST = re.compile(r"urn:pullgraph:(?P<kind>\w+):")
_HASH = re.compile(r"[0-9a-f]{4,64}")
_COMMIT_PAGE = re.compile(rf"(?:/-)?/commit/(?P<hash>{_HASH.pattern})")
_ISSUE_PAGE = re.compile(r"(?:/-)?/issues/(?P<number>[0-9]+)")
_RELEASE_PAGE = re.compile(r"(?P<page>/releases/tag/|/-/tags/)(?P<tag>.+)")
_IMPLEMENTATION = re.compile(r"(?P<page>#operator/)(?P<names>.+)")


@contextmanager
def pseudonymised(snapshot: Snapshot) -> Iterator[Snapshot]:
    """Give a snapshot of a temporary copy of the graph. It has no records, so no table can take a name from them."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, closing(sqlite3.connect("")) as empty:
        graph = ox.Store(folder)
        graph.bulk_extend(_Pseudonyms(snapshot).quads())
        copy = Snapshot(snapshot.folder, RecordTable(empty), graph)
        _sum_up_changes(copy)
        yield copy


def _sum_up_changes(copy: Snapshot) -> None:
    """Give the copy summaries of its own, from its own triples."""
    summaries = SummaryWriter(copy.records.db, rebuilding=True)
    for rows in batches(copy.select(f"SELECT ?pr {{ {ANY_CHANGE} }}"), ENTITIES_PER_BATCH):
        summaries.add(summaries_of({row["pr"]: triples_of(copy.graph, row["pr"]) for row in rows}))
    summaries.finish()


class _Renamed(NamedTuple):
    """A thing's IRI and label in the copy."""

    iri: str
    label: str


class _Pseudonyms:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._key = bytes.fromhex(snapshot.records.meta("secret"))
        self._people = self._values("?value a kg:Account")
        self._repositories = self._values("?value a kg:Repository")
        owners = {repository_at(iri).owner for iri in self._repositories}
        projects = {repository_at(iri).project for iri in self._values("[] kg:repository|kg:releaseOf ?value")}
        names = self._values("?who a kg:Account ; kg:login|kg:name ?value")
        self._names = SafeNames(self._name_pseudonym, names, owners | projects)
        self._renamed = cache(self._rename)
        self._numbers = {KG + name for name in _NUMBERS.split()}
        self._left_out = {KG + name for name in _LEFT_OUT.split()}
        treatments: dict[str, Callable[[str], str]] = {
            _OWN_WORDS: str,
            _HASHES: self._hash,
            _PATHS: cache(self._names.path),
            _TERMS: cache(self._names.term),
            _LABELS: cache(self._names.name),
            "version": self._names.tag,
        }
        self._treatments = {KG + name: treat for listed, treat in treatments.items() for name in listed.split()}

    def _values(self, pattern: str) -> set[str]:
        return {row["value"] for row in self._snapshot.select(f"SELECT DISTINCT ?value {{ {pattern} }}")}

    def quads(self) -> Iterator[ox.Quad]:
        for quad in self._snapshot.graph:
            assert isinstance(quad.subject, ox.NamedNode)
            assert isinstance(quad.object, ox.NamedNode | ox.Literal)
            value = self._new_value(quad.subject.value, quad.predicate.value, quad.object)
            if value is not None:
                yield ox.Quad(ox.NamedNode(self._renamed(quad.subject.value).iri), quad.predicate, value)

    def _new_value(
        self, subject: str, predicate: str, value: ox.NamedNode | ox.Literal
    ) -> ox.NamedNode | ox.Literal | None:
        """The object of a triple in the copy, or None if the triple is left out."""
        if isinstance(value, ox.NamedNode):
            return ox.NamedNode(self._renamed(value.value).iri)
        if value.datatype.value in _HARMLESS_TYPES:
            return value
        if value.datatype.value in _NUMBER_TYPES:
            return value if predicate in self._numbers else None
        if predicate in self._left_out or (predicate == f"{KG}name" and subject in self._people):
            return None
        return ox.Literal(self._new_text(subject, predicate, value.value))

    def _new_text(self, subject: str, predicate: str, text: str) -> str:
        if predicate in _DISPLAY_NAMES:
            return self._renamed(subject).label
        if predicate in self._treatments:
            return self._treatments[predicate](text)
        if subject.startswith(OP) and predicate.startswith((f"{KG}name", PREFIXES["skos"])):
            return self._names.term(text)
        return self._name_pseudonym(text)

    def _keyed_digest(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256")[:8].hex()

    def _name_pseudonym(self, name: str) -> str:
        """It starts with a letter, so that pandas never takes a column of them for numbers."""
        return f"x{self._keyed_digest(name)}"

    def _hash(self, text: str) -> str:
        return text if _HASH.fullmatch(text) else self._name_pseudonym(text)

    def _rename(self, iri: str) -> _Renamed:
        """A label is made anew from the safe parts of a thing, and never from its old label."""
        if iri in self._people:
            return self._hidden("person", iri)
        if iri in self._repositories:
            return self._rename_repository(iri)
        if iri.startswith((*_VOCABULARIES, *_OF_THE_CATALOGUE)):
            return _Renamed(iri, self._snapshot.label(iri))
        if iri.startswith(OP):
            name = self._names.term(unquote(iri.removeprefix(OP)))
            return _Renamed(iris.operator(name), name)
        if digest := _DIGEST.match(iri):  # It is made again with the key, or guessing a name could reproduce it.
            return _Renamed(self._hidden(digest["kind"], iri).iri, digest["kind"])
        return self._rename_within_repository(iri) or self._hidden("thing", iri)

    def _hidden(self, kind: str, iri: str) -> _Renamed:
        digest = self._keyed_digest(iri)
        return _Renamed(f"urn:pullgraph:{kind}:{digest}", f"{kind}-{digest}")

    def _rename_repository(self, iri: str) -> _Renamed:
        if self._names.keeps_repository(repository_at(iri)):
            return _Renamed(iri, self._snapshot.label(iri))
        return self._hidden("repository", iri)

    def _rename_within_repository(self, iri: str) -> _Renamed | None:
        """Rename a pull request, a commit, a release, an implementation or a port. None for any other thing."""
        repository = repository_url_of(iri)
        if repository not in self._repositories:
            return None
        home, rest = self._renamed(repository), iri.removeprefix(repository)
        if pull := split_pull_url(iri):
            return _Renamed(home.iri + rest, home.label + pull.suffix)
        if issue := _ISSUE_PAGE.fullmatch(rest):
            return _Renamed(home.iri + rest, f"{home.label}#{issue['number']}")
        if commit := _COMMIT_PAGE.fullmatch(rest):
            return _Renamed(home.iri + rest, commit_label(home.label, commit["hash"]))
        if release := _RELEASE_PAGE.fullmatch(rest):
            tag = self._names.tag(unquote(release["tag"]))
            return _Renamed(home.iri + release["page"] + quote(tag), f"{home.label} {tag}")
        if code := _IMPLEMENTATION.fullmatch(rest):
            names = [self._names.term(name) for name in unquote(code["names"]).split("/")]  # Operator and target.
            return _Renamed(home.iri + code["page"] + quote("/".join(names)), f"{' on '.join(names)} in {home.label}")
        return None
