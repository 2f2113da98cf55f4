"""A copy of the graph in which people have keyed pseudonyms, and which holds no free text."""

import hmac
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory

import pyoxigraph as ox

from extractors.model.addresses import home_of, repository_at
from extractors.model.people import is_common
from kg.rdf.iris import KG, PREFIXES
from kg.store.snapshot import Snapshot

SHORTEST_NAME = 4
"""Letters. A shorter login in a file's path is far more likely a word."""
SHORTEST_SURNAME = 8

_STRING = f"{PREFIXES['xsd']}string"
_LABEL = f"{PREFIXES['rdfs']}label"
# Any other text is left out, so a new property stays out until it is listed.
_KEPT = """state mergeCommit includesCommit backend frontend dtype operatorFramework changeKind verdict kind commit
    previousCommit version onBackend addedByCommit removedByCommit portedTo portedByCommit framework holdsIn"""
_PATHS = "file definedIn portDefinedIn oldPath newPath"
_CATALOGUE = re.compile(r"urn:pullgraph:(?:vocab#|operator#|meaning:|computation:)")
_DIGEST = re.compile(r"urn:pullgraph:(?P<kind>\w+):")
_WORD_OF_A_PATH = re.compile(r"[^\W_]+(?:[-_][^\W_]+)*")

_WORD = re.compile(r"[a-z]+|[0-9]+|[^\W_]")
"""Chinese has no spaces, so each of its characters counts as one."""


@contextmanager
def pseudonymised(snapshot: Snapshot) -> Iterator[Snapshot]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        graph = ox.Store(folder)
        graph.bulk_extend(_Pseudonyms(snapshot).quads())
        yield Snapshot(snapshot.folder, snapshot.records, graph)


class _Pseudonyms:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._key = bytes.fromhex(snapshot.records.meta("secret"))
        self._kept, self._paths = ({KG + name for name in names.split()} for names in (_KEPT, _PATHS))
        self._people = {row["who"] for row in snapshot.select("SELECT ?who { ?who a kg:Account }")}
        names = snapshot.select("SELECT ?name { ?who a kg:Account ; kg:login|kg:name ?name }")
        self._names = {form for row in names for form in _forms_in_a_path(row["name"])}
        self._personal = self._personal_repositories()
        self._iri, self._path = cache(self._new_iri), cache(self._new_path)

    def _personal_repositories(self) -> set[str]:
        """Forks, and those whose owner takes part. Their names hold a login."""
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
                text = self._text(subject, quad.predicate.value, value.value)
                if text is None:
                    continue
                value = ox.Literal(text)
            yield ox.Quad(ox.NamedNode(self._iri(subject)), quad.predicate, value)

    def _code(self, text: str) -> str:
        return hmac.digest(self._key, text.encode(), "sha256")[:8].hex()

    def _new_iri(self, iri: str) -> str:
        """A digest without a key could be matched by guessing the name that went into it."""
        if iri in self._people:
            return f"urn:pullgraph:person:{self._code(iri)}"
        if _CATALOGUE.match(iri):
            return iri
        if digest := _DIGEST.match(iri):
            return digest[0] + self._code(iri)
        home = iri if iri in self._personal else home_of(iri)
        if home in self._personal:
            return f"urn:pullgraph:repository:{self._code(home)}{iri.removeprefix(home)}"
        return iri

    def _text(self, subject: str, predicate: str, text: str) -> str | None:
        if predicate in self._kept or _CATALOGUE.match(subject):
            return text
        if predicate in self._paths:
            return self._path(text)
        if predicate not in (_LABEL, f"{KG}fullName"):
            return None
        if subject in self._people:
            return f"person-{self._code(subject)}"
        if subject in self._personal:
            return f"repository-{self._code(subject)}"
        if digest := _DIGEST.match(subject):
            return digest["kind"]
        if (home := home_of(subject)) in self._personal:
            return re.sub(re.escape(self._snapshot.label(home)), f"repository-{self._code(home)}", text, flags=re.I)
        return text

    def _new_path(self, path: str) -> str:
        """Of a file in a repository. Some are named after their author."""
        return _WORD_OF_A_PATH.sub(lambda run: self._without_names(run[0]), path)

    def _without_names(self, run: str) -> str:
        words = _WORD.findall(_plain(run))
        stretches = ("".join(words[start:stop]) for stop in range(len(words) + 1) for start in range(stop))
        return self._code(run) if self._names.intersection(stretches) else run


def _forms_in_a_path(name: str) -> Iterator[str]:
    """A placeholder such as "ubuntu" is nobody's name, and is in many paths."""
    whole = "".join(_WORD.findall(_plain(name)))
    is_telling = len(whole) >= SHORTEST_NAME or (len(whole) > 1 and not whole.isascii())
    if is_telling and not (is_common(name) and name.isascii() and " " not in name):
        yield whole
    yield from (surname for surname in _plain(name).split()[1:] if len(surname) >= SHORTEST_SURNAME)


def _plain(text: str) -> str:
    """Without case and accents."""
    return "".join(
        letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter)
    ).lower()
