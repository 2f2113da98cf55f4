"""Check the files that `kg reviewers` is given against those that the repository has had."""

import difflib
from collections.abc import Collection
from typing import NamedTuple

from kg.answers.reviewers.similarity import folders_above
from kg.errors import NotFoundError
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot
from kg.words import counted, did_you_mean

_CHANGED = """SELECT ?file {{
  VALUES ?file {{ {paths} }} FILTER EXISTS {{ ?pr kg:file ?file LATERAL {{ ?pr kg:repository <{repository}> }} }}
}}"""
_ALL_FILES = """SELECT ?file {{
  {{ SELECT ?pr {{ ?pr kg:repository <{repository}> }} }} {{ SELECT ?pr ?file {{ ?pr kg:file ?file }} }}
}} GROUP BY ?file"""


class KnownPaths(NamedTuple):
    paths: tuple[str, ...]
    """The files and folders to rank by."""
    neighbours: tuple[str, ...] = ()
    """The files in the folders that were named, or that stand in for new files."""
    notes: tuple[str, ...] = ()


def known_paths(snapshot: Snapshot, repository: str, paths: tuple[str, ...], *, from_diff: bool) -> KnownPaths:
    """Put the nearest folder in the place of each path that no change has touched, since its name may be a slip.

    A diff proves that its files are meant, so they all stay. Otherwise it is an error if no path is left.
    """
    query = _CHANGED.format(paths=" ".join(map(literal, paths)), repository=repository)
    changed = {row["file"] for row in snapshot.select(query)}
    if changed.issuperset(paths):
        return KnownPaths(paths)
    name = snapshot.label(repository)
    files = {row["file"] for row in snapshot.select(_ALL_FILES.format(repository=repository)) if "file" in row}
    if not files:
        note = f"No change to {name} in the store lists its files, so the words of the paths are compared with titles."
        return KnownPaths(paths, notes=(note,))

    folders = {folder for file in files for folder in folders_above(file)}
    missing = [path for path in paths if path not in changed and path not in folders]
    nearest = {path: next((above for above in folders_above(path) if above in folders), "") for path in missing}
    kept = {nearest.get(path, path) for path in paths} - {""}
    prefixes = tuple(f"{folder}/" for folder in kept & folders)
    neighbours = tuple(sorted(file for file in files if file.startswith(prefixes)))
    if not missing:
        return KnownPaths(paths, neighbours)

    others = f" or {counted(len(missing) - 1, 'other file')}" if len(missing) > 1 else ""
    message = f"No change to {name} in the store has touched {missing[0]}{others}."
    if not from_diff:
        message += did_you_mean(_similar(missing[0], files))
        if not kept:
            raise NotFoundError(message)
    if stand_ins := sorted(set(nearest.values()) - {""}):
        message += f" The folder {stand_ins[0]} stands in." if len(missing) == 1 else " The nearest folders stand in."
    elif not kept:
        message += " These are only the people who are most active."
    return KnownPaths(paths if from_diff and kept else tuple(sorted(kept)), neighbours, (message,))


def _similar(path: str, files: Collection[str]) -> list[str]:
    """Files that a path may be a slip for: it is their ending, or nearly their spelling."""
    same_ending = sorted(file for file in files if file.endswith(f"/{path}") or path.endswith(f"/{file}"))
    return same_ending[:3] or difflib.get_close_matches(path, files, cutoff=0.9)
