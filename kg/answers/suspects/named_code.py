"""Follow a report's operators, functions and stack frames into the code at the bad end, and on to what they call."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.code.outline.model import Outline, Shape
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


class Lead(NamedTuple):
    """A definition that the report names, with what it refers to."""

    name: str
    path: str
    calls: dict[str, str]
    """Each name that it uses, with the helper in its own file through which it does so, or else ""."""
    neighbours: frozenset[str]
    """The names that its file defines."""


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
    outlines = {path: outline for path, outline in zip(paths, read, strict=True) if outline}
    leads = []
    for name in names:
        for path, outline in outlines.items():
            if used := _used_by(name, outline):
                leads.append(_lead(clues.names[name], path, used, outline))
    for path, line in frames:
        if path in outlines:
            leads += _lead_at(path, line, outlines[path])
    return leads


def _file_at(place: Place, blobs: dict[str, str]) -> str | None:
    """The one file that a frame names. None if several fit equally well."""
    name = "/" + place.path.rpartition("/")[2]
    shared = {path: place.shared_ending(path) for path in blobs if f"/{path}".endswith(name) and place.holds(path)}
    best = [path for path, count in shared.items() if count == max(shared.values())]
    return best[0] if len(best) == 1 else None


def _likely_files(clone: Clone, commit: str, names: list[str], blobs: dict[str, str]) -> list[str]:
    """The files that most likely define these names, taken in turns so that each name gets its best ones."""
    if not names:
        return []
    # A key has only letters and digits, so nothing in it means anything to git.
    patterns = [word for name in names if name.isalnum() for word in ("-e", "_?".join(name))]
    suffixes = sorted({f"*.{path.rpartition('.')[2]}" for path in blobs})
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


def _used_by(name: str, outline: Outline) -> set[str]:
    """The words in a file's definitions of a name, in its methods, and in its entries of registries."""
    used: set[str] = set()
    handlers = set()
    for entry in outline.keys:
        if entry.shape is not Shape.ITEM and key(re.split(r"[.:]", entry.text)[-1]) == name:
            used.update(entry.refers_to.split())
            handlers.add(entry.holder)
    for definition in outline.definitions:
        if name in (key(definition.name), key(definition.owner)) or definition.name in handlers:
            used.update(definition.refers_to.split())
    return used


def _lead_at(path: str, line: int, outline: Outline) -> Iterator[Lead]:
    around = [each for each in outline.definitions if each.first_line <= line <= each.last_line]
    if around:
        innermost = max(around, key=lambda each: each.first_line)
        yield _lead(innermost.name, path, set(innermost.refers_to.split()), outline)


def _lead(name: str, path: str, used: set[str], outline: Outline) -> Lead:
    calls = dict.fromkeys(used, "")
    for helper in outline.definitions:
        if helper.name in used and not helper.owner:
            for word in helper.refers_to.split():
                calls.setdefault(word, helper.name)
    return Lead(name, path, calls, frozenset(definition.name for definition in outline.definitions))
