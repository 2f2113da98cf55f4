"""Fetch who wrote and reviewed the changes of each folder, or of one file. Files are followed through renames."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from extractors.git.codeowners.ownership import stored_folder
from extractors.git.layout import Layout
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope
from kg.query.contributions import without_sweeps, workers_on
from kg.rdf.terms import literal
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot

_DEFAULT_PERIOD = timedelta(365)
_MIN_CHANGES_TO_A_FILE = 5
"""Many a file rests for years. If the default period has fewer changes to it than this, all the years count."""

_WORK = """SELECT DISTINCT ?pr ?day ?file ?person {{{files}
  {{ SELECT ?pr ?day {{ {scope} MINUS {{ ?pr kg:mechanical true }} }} }}
  ?pr kg:file ?file .
  {{ ?pr kg:author|kg:reviewedBy ?person }} UNION {{ ?pr kg:coAuthor ?person ; kg:author/a kg:Bot }}
  MINUS {{ ?person a kg:Bot }}
}}"""
"""What `--sparql` shows. The answer reads the same from the rows of changes."""
_LATEST_CHANGE = """SELECT (MAX(?at) AS ?latest) {{
  ?pr kg:file {path} LATERAL {{ ?pr kg:repository <{repository}> ; kg:mergedOn ?at }}
}}"""

_Work = dict[str, set[tuple[str, str]]]
"""For each path, the pairs of a change and a person who wrote or reviewed it."""


class WorkFound(NamedTuple):
    scope: Scope
    """With the period that was used."""
    query: str
    top: str
    """The path that was asked for, as it is called today."""
    by_row: _Work
    files: Collection[str]
    """The files that were changed."""
    notes: tuple[str, ...] = ()


def names_a_file(snapshot: Snapshot, repository: str, path: str, layout: Layout | None) -> bool:
    """Whether a change has touched a file of this path, and no folder has taken its place."""
    if layout and path in layout.folders:
        return False
    return snapshot.has(f"?pr kg:file {literal(path)} LATERAL {{ ?pr kg:repository <{repository}> }}")


def work_in_folders(snapshot: Snapshot, asked: Scope, top: str, depth: int, layout: Layout | None) -> WorkFound:
    """The work in `top` and `depth` levels below it. With a layout, the rows are the folders that exist today."""
    changes = asked.changes(snapshot)
    scope = _latest_year(asked, changes)
    query = _WORK.format(scope=scope.pattern(), files="")
    changes_by_file = defaultdict(list)
    for change in without_sweeps(scope.kept(snapshot, changes)):
        for file in snapshot.values(change.iri, "file"):
            changes_by_file[file].append(change)
    by_file = _by_file(snapshot, changes_by_file, Renames(snapshot, scope.repository))
    work = _by_folder(by_file, top, depth)
    if layout:
        work = {folder: work[folder] for folder in ["", *layout.folders] if _is_listed(folder, top, depth)}
    return WorkFound(scope, query, top, work, by_file)


def work_on_file(snapshot: Snapshot, asked: Scope, path: str) -> WorkFound:
    """The work on one file, under all its names."""
    renames = Renames(snapshot, asked.repository)
    [row] = snapshot.select(_LATEST_CHANGE.format(path=literal(path), repository=asked.repository))
    current = renames.latest_name(path, since=row.get("latest", ""))
    changes_by_file = {name: _changes_to(snapshot, name) for name in renames.with_former_names((current,))}
    files = f"\n  VALUES ?file {{ {' '.join(map(literal, changes_by_file))} }}"
    for scope in (_latest_year(asked, asked.changes(snapshot)), asked):
        query = _WORK.format(scope=scope.pattern(), files=files)
        in_scope = {name: without_sweeps(scope.kept(snapshot, changes)) for name, changes in changes_by_file.items()}
        work = _by_file(snapshot, in_scope, renames)[current]
        if len({change for change, _ in work}) >= _MIN_CHANGES_TO_A_FILE:
            break
    notes = (f"{path} has been renamed to {current}.",) if current != path else ()
    return WorkFound(scope, query, current, {current: work}, [current], notes)


def _changes_to(snapshot: Snapshot, file: str) -> list[ChangeRow]:
    return snapshot.changes.rows(
        [row["pr"] for row in snapshot.select(f"SELECT ?pr {{ ?pr kg:file {literal(file)} }}")]
    )


def _latest_year(scope: Scope, changes: list[ChangeRow]) -> Scope:
    """A scope that has no start is given the year up to the latest of its changes."""
    latest = max((change.day for change in changes), default="")
    if scope.since or scope.after or not latest:
        return scope
    return scope._replace(since=date.fromisoformat(latest) - _DEFAULT_PERIOD)


def _by_file(snapshot: Snapshot, changes_by_file: Mapping[str, list[ChangeRow]], renames: Renames) -> _Work:
    """The work on each file, under the path that the file has today."""
    renames.load_moves(changes_by_file)
    work = defaultdict(set)
    for file, changes in changes_by_file.items():
        for change in changes:
            for person in workers_on(change, snapshot.bots):
                work[renames.latest_name(file, since=change.day)].add((change.iri, person))
    return work


def _by_folder(by_file: _Work, top: str, depth: int) -> _Work:
    """The work in each listed folder, with that of the folders inside it."""
    work: _Work = defaultdict(set)
    for path, pairs in by_file.items():
        names = stored_folder(path.rpartition("/")[0]).split("/")
        for size in range(len(names) + 1):
            folder = "/".join(names[:size])
            if _is_listed(folder, top, depth):
                work[folder] |= pairs
    return work


def _is_listed(folder: str, top: str, depth: int) -> bool:
    """Whether a folder is `top`, or at most `depth` levels below it."""
    prefix = f"{top}/" if top else ""
    return folder == top or (folder.startswith(prefix) and folder.removeprefix(prefix).count("/") < depth)
