"""`kg owners`: who owns each folder, judged by recent work, beside those whom the project's CODEOWNERS names."""

import posixpath
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated

from extractors.git.codeowners.ownership import Ownership, stored_folder
from kg.answers.owners.draft import MAX_OWNERS_NAMED, draft_codeowners
from kg.answers.owners.listed import LISTED_COLUMNS, SHARES_COLUMN, listed_cells, listed_notes, ownership_of
from kg.answers.owners.listed_people import ListedPeople
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import accounts_cell
from kg.answers.parts.parameters import About, Day, Limit, OneRepo
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.parts.statistics import absence_factor, core_contributors
from kg.errors import NotFoundError, UsageError
from kg.store.snapshot import Snapshot

ABOUT_FOLDER = About("[PATH]", "Only this folder. By default, the whole repository.")
ABOUT_DEPTH = About("N", "How many levels of folders to list.", minimum=1)
_DEFAULT_PERIOD = timedelta(365)

_WORK = """SELECT DISTINCT ?pr ?day ?file ?person {{
  {{ SELECT ?pr ?day {{ {scope} MINUS {{ ?pr kg:mechanical true }} }} }}
  ?pr kg:file ?file ; kg:author|kg:reviewedBy ?person .
  MINUS {{ ?person a kg:Bot }}
}}"""

_Work = dict[str, set[tuple[str, str]]]
"""For each path, the pairs of a change and a person who wrote or reviewed it."""


@dataclass
class Owners(Answer):
    draft: str = ""
    """The text of a suggested CODEOWNERS file."""
    draft_notes: list[str] = field(default_factory=list)
    """What the draft leaves to be finished by hand, such as owners who have no login."""


def find_owners(
    snapshot: Snapshot,
    path: Annotated[str, ABOUT_FOLDER] = "",
    *,
    repo: OneRepo = None,
    since: Day = None,
    until: Day = None,
    depth: Annotated[int, ABOUT_DEPTH] = 2,
    limit: Limit = None,
) -> Owners:
    """Say who owns each folder, and draft a CODEOWNERS file."""
    scope = _with_defaults(snapshot, Scope.of(snapshot, repo, since, until))
    repository = scope.repository
    top = stored_folder(posixpath.normpath(f"/{path}").strip("/"))
    layout = snapshot.records.sources.layout_of(repository)
    query = _WORK.format(scope=scope.pattern())
    by_file = _by_file(snapshot.select(query), Renames(snapshot, repository))
    work = _by_folder(by_file, top, depth)
    if layout:
        work = {folder: work[folder] for folder in ["", *layout.folders] if _is_listed(folder, top, depth)}
    if not top and not work:
        name = snapshot.label(repository)
        raise NotFoundError(f"No change to {name} in this period lists its files. Only clones and some exports do.")
    if top not in work:
        raise NotFoundError(f"{snapshot.label(repository)} has no folder {top} with changes in this period.")

    rule = (
        f"The folders of {scope.describe(snapshot)}. The owners are the fewest people who wrote or reviewed half of a "
        "folder's changes, and the absence factor is their number. Bots and sweeps are left out."
    )
    answer = Owners(["folder", "changes", "owners", "absence factor"], rule=rule, queries=[query])
    in_tree_order = sorted(work, key=lambda folder: folder.split("/"))
    counts = {folder: Counter(person for _, person in work[folder]) for folder in in_tree_order}
    for folder, people in counts.items():
        core = core_contributors(people)
        owners = accounts_cell(snapshot, core, at_most=MAX_OWNERS_NAMED) if core else "nobody active"
        changes = len({change for change, _ in work[folder]})
        answer.cells.append([f"/{folder}/" if folder else "/", changes, owners, absence_factor(people.values())])
    answer.add_logins("owners")
    if layout and (ownership := ownership_of(layout, repository, by_file)):
        if ownership.place:
            listed_people = ListedPeople(snapshot, repository, ownership.forge, scope.pattern())
            _add_codeowners(answer, list(counts), ownership, listed_people)
        answer.notes += ownership.remarks
    all_folders = layout.folders if layout else counts
    answer.draft, answer.draft_notes = draft_codeowners(snapshot, scope.describe(snapshot), counts, all_folders)
    set_basis(answer, {change for change, _ in work[top]}, snapshot)
    return answer.shortened(limit)


def _with_defaults(snapshot: Snapshot, scope: Scope) -> Scope:
    """The scope with its gaps filled: the store's only repository, and the year up to its latest change."""
    if not scope.repositories:
        repositories = repositories_in(snapshot)
        if len(repositories) != 1:
            raise UsageError("Owners are those of one repository. Name it with --repo.")
        scope = scope.within(repositories[0])
    if scope.since or scope.after:
        return scope
    [row] = snapshot.select(f"SELECT (MAX(?day) AS ?latest) {{ {scope.pattern()} FILTER(BOUND(?day)) }}")
    if "latest" not in row:
        return scope
    return scope._replace(since=date.fromisoformat(row["latest"]) - _DEFAULT_PERIOD)


def _by_file(rows: list[dict[str, str]], renames: Renames) -> _Work:
    """The work on each file, under the path that the file has today."""
    work = defaultdict(set)
    for row in rows:
        path = renames.latest_name(row["file"], since=row.get("day", ""))
        work[path].add((row["pr"], row["person"]))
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


def _add_codeowners(answer: Owners, folders: list[str], ownership: Ownership, people: ListedPeople) -> None:
    """Add whom CODEOWNERS names for each folder. Two of the columns go before the last one, which has the logins."""
    listed = listed_cells(ownership, set(folders), people)
    answer.columns[-1:-1] = LISTED_COLUMNS
    answer.columns.append(SHARES_COLUMN)
    for folder, cells in zip(folders, answer.cells, strict=True):
        cells[-1:-1] = [listed[folder].owners, listed[folder].quiet]
        cells.append(listed[folder].shares)
    answer.notes += listed_notes(ownership, listed.values())
    if any(cells.quiet for cells in listed.values()):
        answer.notes.append(people.meaning_of_quiet)
