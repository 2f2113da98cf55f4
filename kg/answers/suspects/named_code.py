"""Follow a report's operators, functions and stack frames into the code at the bad end, and on to what they call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.code.outline.model import Definition, Outline, Shape
from extractors.git.clone import Clone, lines_of
from extractors.git.outlines import list_sources, outline_key, read_outlines
from extractors.model.file_roles import stem_of
from extractors.operators.catalogue import key
from kg.answers.suspects.clues import Clues, Place

_MOST_NAMES = 8
_MOST_FILES = 16
"""How many files are parsed, which takes most of the time."""
_MOST_FILES_OF_A_NAME = 300
"""A name that more files use, such as "add" or "shape", leads nowhere in particular."""
_LINES_OF_AN_ENTRY = 40
_CALL = re.compile(r"\b([a-z]+)(?:<[^()\n]*>)?\(")


class Lead(NamedTuple):
    """A definition that the report names, with what it refers to."""

    name: str
    path: str
    calls: dict[str, str]
    """Each name that it uses, with the helper in its own file through which it does so, or else ""."""
    neighbours: frozenset[str]
    """The names that its file defines."""
    is_frame: bool = False
    """Whether the report gives a line in it, as a stack trace does."""


def find_leads(clone: Clone, commit: str, clues: Clues) -> list[Lead]:
    if not clues.names and not any(place.line for place in clues.places):
        return []
    blobs = list_sources(clone, commit).blobs
    frames = [(path, place.line) for place in clues.places if place.line and (path := _file_at(place, blobs))]
    names = sorted(clues.names, key=lambda name: (-len(name), name))[:_MOST_NAMES]
    # A trace ends where it failed.
    framed = list(dict.fromkeys(path for path, _ in reversed(frames)))[: _MOST_FILES // 2]
    paths = list(dict.fromkeys([*framed, *_likely_files(clone, commit, names, blobs)]))[:_MOST_FILES]
    if not paths:
        return []
    read = read_outlines(clone.path, [outline_key(path, blobs[path]) for path in paths])
    files = {
        path: _SourceFile(path, outline, clone.file_at(commit, path))
        for path, outline in zip(paths, read, strict=True)
        if outline
    }
    leads = [lead for name in names for file in files.values() for lead in file.leads_named(name, clues.names[name])]
    for path, line in frames:
        if path in files:
            leads += files[path].leads_at(line)
    return leads


def _file_at(place: Place, blobs: dict[str, str]) -> str | None:
    """The one file that a frame names. None if several fit equally well."""
    name = "/" + place.path.rpartition("/")[2]
    shared = {path: place.shared_ending(path) for path in blobs if f"/{path}".endswith(name) and place.holds(path)}
    best = [path for path, count in shared.items() if count == max(shared.values())]
    return best[0] if len(best) == 1 else None


def _likely_files(clone: Clone, commit: str, names: list[str], blobs: dict[str, str]) -> list[str]:
    """The files that most likely define these names, taken in turns so that each name gets its best ones."""
    # With only letters and digits, nothing in a name means anything to git.
    patterns = [word for name in names if name.isalnum() for word in ("-e", "_?".join(name))]
    if not patterns or not blobs:
        return []
    suffixes = sorted({f"*.{path.rpartition('.')[2]}" for path in blobs})
    # Git fails if it finds nothing, and passes over the files that a partial clone lacks.
    found = clone.run("grep", "-I", "-i", "-w", "-o", "-z", "-E", *patterns, commit, "--", *suffixes)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for line in lines_of(found.stdout.decode(errors="replace")):
        path, _, spelled = line.removeprefix(f"{commit}:").partition("\0")
        if path in blobs:
            counts[key(spelled)][path] += 1
    turns = []
    for name, by_path in counts.items():
        if len(by_path) <= _MOST_FILES_OF_A_NAME:
            ranked = sorted(by_path, key=lambda path: (key(stem_of(path)) != name, -by_path[path], path))
            turns += [(turn, len(by_path), path) for turn, path in enumerate(ranked)]
    return [path for _, _, path in sorted(turns)]


class _SourceFile:
    def __init__(self, path: str, outline: Outline, text: str) -> None:
        self._path, self._outline, self._lines = path, outline, text.split("\n")

    def leads_named(self, name: str, spelled: str) -> Iterator[Lead]:
        """One for all the file's definitions of a name, its methods, and its entries of registries."""
        used: set[str] = set()
        handlers = set()
        for entry in self._outline.keys:
            if entry.shape is not Shape.ITEM and key(re.split(r"[.:]", entry.text)[-1]) == name:
                used |= self._names_used(entry.refers_to, entry.line, entry.line + _LINES_OF_AN_ENTRY)
                handlers.add(entry.holder)
        for definition in self._outline.definitions:
            if name in (key(definition.name), key(definition.owner)) or definition.name in handlers:
                used |= self._used_by(definition)
        if used:
            yield self._lead(spelled, used)

    def leads_at(self, line: int) -> Iterator[Lead]:
        around = [each for each in self._outline.definitions if each.first_line <= line <= each.last_line]
        if around:
            innermost = max(around, key=lambda each: each.first_line)
            yield self._lead(innermost.name, self._used_by(innermost))._replace(is_frame=True)

    def _lead(self, name: str, used: set[str]) -> Lead:
        calls = dict.fromkeys(used, "")
        for helper in self._outline.definitions:
            if helper.name in used and not helper.owner:
                calls = dict.fromkeys(self._used_by(helper), helper.name) | calls
        return Lead(name, self._path, calls, frozenset(each.name for each in self._outline.definitions))

    def _used_by(self, definition: Definition) -> set[str]:
        return self._names_used(definition.refers_to, definition.first_line, definition.last_line)

    def _names_used(self, words: str, first_line: int, last_line: int) -> set[str]:
        """A plain word counts only where it is called: "std" may be a namespace, and "round" a word of a comment."""
        called = set(_CALL.findall("\n".join(self._lines[first_line - 1 : last_line])))
        return {word for word in words.split() if word in called or not (word.isalpha() and word.islower())}
