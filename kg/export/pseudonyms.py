"""A copy of the graph in which people have keyed pseudonyms, and which holds no free text."""

import hmac
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory

import pyoxigraph as ox

from extractors.model.addresses import repository_at, repository_url_of
from extractors.model.people import is_common_name
from kg.rdf.iris import KG, PREFIXES
from kg.store.snapshot import Snapshot

MIN_NAME_LETTERS_IN_PATH = 4  # A shorter login in a file's path is far more likely a word.
MIN_SURNAME_LETTERS_IN_PATH = 8

_STRING = f"{PREFIXES['xsd']}string"
_LABEL = f"{PREFIXES['rdfs']}label"
# Any other text is left out, so a new property stays out until it is listed.
_KEPT_PROPERTIES = """state mergeCommit includesCommit backend frontend dtype operatorFramework changeKind verdict kind
    commit previousCommit version onBackend addedByCommit removedByCommit portedTo portedByCommit framework holdsIn"""
_PATH_PROPERTIES = "file definedIn portDefinedIn oldPath newPath"
_CATALOGUE = re.compile(r"urn:pullgraph:(?:vocab#|operator#|meaning:|computation:)")
_DIGEST = re.compile(r"urn:pullgraph:(?P<kind>\w+):")
_WORD_OF_A_PATH = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")

_WORD = re.compile(r"[a-z]+|[0-9]+|[^\W_]")
"""A word of a name. Chinese has no spaces, so each of its characters counts as one."""


@contextmanager
def pseudonymised(snapshot: Snapshot) -> Iterator[Snapshot]:
    """Give a snapshot of a temporary copy of the graph, with pseudonyms and without free text."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        graph = ox.Store(folder)
        graph.bulk_extend(_Pseudonyms(snapshot).quads())
        yield Snapshot(snapshot.folder, snapshot.records, graph)


class _Pseudonyms:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._key = bytes.fromhex(snapshot.records.meta("secret"))
        self._kept = {KG + name for name in _KEPT_PROPERTIES.split()}
        self._paths = {KG + name for name in _PATH_PROPERTIES.split()}
        self._people = {row["who"] for row in snapshot.select("SELECT ?who { ?who a kg:Account }")}
        names = snapshot.select("SELECT ?name { ?who a kg:Account ; kg:login|kg:name ?name }")
        self._names = {form for row in names for form in _forms_in_a_path(row["name"])}
        self._personal = self._personal_repositories()
        self._iri = cache(self._new_iri)
        self._path = cache(self._new_path)

    def _personal_repositories(self) -> set[str]:
        """The repositories whose names hold a login: forks, and those whose owner takes part."""
        logins = {row["login"].lower() for row in self._snapshot.select("SELECT ?login { [] kg:login ?login }")}
        query = "SELECT ?it (EXISTS { [] kg:repository ?it } AS ?read) { ?it a kg:Repository }"
        rows = self._snapshot.select(query)
        return {row["it"] for row in rows if row["read"] == "false" or repository_at(row["it"]).owner in logins}

    def quads(self) -> Iterator[ox.Quad]:
        for quad in self._snapshot.graph:
            assert isinstance(quad.subject, ox.NamedNode)
            subject, value = quad.subject.value, quad.object
            if isinstance(value, ox.NamedNode):
                value = ox.NamedNode(self._iri(value.value))
            elif isinstance(value, ox.Literal) and value.datatype.value == _STRING:
                text = self._new_text(subject, quad.predicate.value, value.value)
                if text is None:
                    continue
                value = ox.Literal(text)
            yield ox.Quad(ox.NamedNode(self._iri(subject)), quad.predicate, value)

    def _keyed_digest(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256")[:8].hex()

    def _new_iri(self, iri: str) -> str:
        """The IRI in the copy. A digest is made again with the key, or guessing a name could reproduce it."""
        if iri in self._people:
            return f"urn:pullgraph:person:{self._keyed_digest(iri)}"
        if _CATALOGUE.match(iri):
            return iri
        if digest := _DIGEST.match(iri):
            return digest[0] + self._keyed_digest(iri)
        repository = iri if iri in self._personal else repository_url_of(iri)
        if repository in self._personal:
            return f"urn:pullgraph:repository:{self._keyed_digest(repository)}{iri.removeprefix(repository)}"
        return iri

    def _new_text(self, subject: str, predicate: str, text: str) -> str | None:
        """The string in the copy, or None if its triple is left out."""
        if predicate in self._kept or _CATALOGUE.match(subject):
            return text
        if predicate in self._paths:
            return self._path(text)
        if predicate not in (_LABEL, f"{KG}fullName"):
            return None
        if subject in self._people:
            return f"person-{self._keyed_digest(subject)}"
        if subject in self._personal:
            return f"repository-{self._keyed_digest(subject)}"
        if digest := _DIGEST.match(subject):
            return digest["kind"]
        if (repository := repository_url_of(subject)) in self._personal:
            name = re.escape(self._snapshot.label(repository))
            return re.sub(name, f"repository-{self._keyed_digest(repository)}", text, flags=re.I)
        return text

    def _new_path(self, path: str) -> str:
        """A file's path with people's names replaced, since some files are named after their author."""
        return _WORD_OF_A_PATH.sub(lambda run: self._without_names(run[0]), path)

    def _without_names(self, run: str) -> str:
        """Replace a run of words, such as "grace_hopper_notes", if some adjacent ones spell a name."""
        words = _WORD.findall(_without_case_and_accents(run))
        stretches = ("".join(words[start:stop]) for stop in range(len(words) + 1) for start in range(stop))
        return self._keyed_digest(run) if self._names.intersection(stretches) else run


def _forms_in_a_path(name: str) -> Iterator[str]:
    """The ways in which a path may spell a name: "Zelda Quuxworth" gives "zeldaquuxworth" and "quuxworth"."""
    whole = "".join(_WORD.findall(_without_case_and_accents(name)))
    is_telling = len(whole) >= MIN_NAME_LETTERS_IN_PATH or (len(whole) > 1 and not whole.isascii())
    is_placeholder = (
        is_common_name(name) and name.isascii() and " " not in name
    )  # "ubuntu" is nobody, and in many paths.
    if is_telling and not is_placeholder:
        yield whole
    yield from (
        surname
        for surname in _without_case_and_accents(name).split()[1:]
        if len(surname) >= MIN_SURNAME_LETTERS_IN_PATH
    )


def _without_case_and_accents(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter)).lower()
