"""`kg owners`: who owns each folder or a file, judged by recent work, beside those whom CODEOWNERS names."""

import posixpath
from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from extractors.git.codeowners.ownership import Ownership, stored_folder
from kg.answers.owners.draft import MAX_OWNERS_NAMED, draft_codeowners, shown_path
from kg.answers.owners.listed import (
    LISTED_COLUMNS,
    SHARES_COLUMN,
    listed_cells,
    listed_cells_of_file,
    listed_notes,
    ownership_of,
)
from kg.answers.owners.listed_people import ListedPeople
from kg.answers.owners.people import PathOwners, owners_of
from kg.answers.owners.work_by_path import names_a_file, work_in_folders, work_on_file
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.last_seen import last_day_of
from kg.answers.parts.named_cells import account_cell, accounts_cell
from kg.answers.parts.parameters import About, Day, Limit, OneRepo
from kg.answers.parts.quiet import meaning_of_quiet, rhythm_of
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.parts.statistics import absence_factor
from kg.errors import NotFoundError, UsageError
from kg.query.cells import Cell
from kg.store.snapshot import Snapshot, layout_of

ABOUT_FOLDER = About("[PATH]", "Only this folder or file. By default, the whole repository.")
ABOUT_DEPTH = About("N", "How many levels of folders to list.", minimum=1)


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
    """Say who owns each folder or a file, and draft a CODEOWNERS file."""
    asked = _in_one_repository(snapshot, Scope.of(snapshot, repo, since, until))
    repository = asked.repository
    top = stored_folder(posixpath.normpath(f"/{path}").strip("/"))
    layout = layout_of(snapshot, repository)
    is_file = names_a_file(snapshot, repository, top, layout)
    found = work_on_file(snapshot, asked, top) if is_file else work_in_folders(snapshot, asked, top, depth, layout)
    scope, top, work = found.scope, found.top, found.by_row
    if top not in work:
        name = snapshot.label(repository)
        if top:
            raise NotFoundError(f"{name} has no file or folder {top} with changes in this period.")
        raise NotFoundError(f"No change to {name} in this period lists its files. Only clones and some exports do.")

    rhythm = rhythm_of(snapshot, repository)
    attendance = rhythm.attendance(last_day_of(scope))
    in_tree_order = sorted(work, key=lambda folder: folder.split("/"))
    owners = {each: owners_of(Counter(person for _, person in work[each]), attendance) for each in in_tree_order}
    rule = (
        f"{'A file' if is_file else 'The folders'} of {scope.describe(snapshot)}. The owners are the fewest people who "
        "wrote or reviewed half of the changes, and the absence factor is their number. If one has gone quiet, they "
        "are chosen again from the others, and the quiet come last. Bots and sweeps are left out."
    )
    answer = Owners(["folder", "changes", "owners", "absence factor"], rule=rule, queries=[found.query])
    answer.notes += found.notes
    for each, people in owners.items():
        changes = len({change for change, _ in work[each]})
        factor = absence_factor(people.changes.values())
        answer.cells.append([shown_path(each, is_file=is_file), changes, _owners_cell(snapshot, people), factor])
    answer.add_logins("owners")
    lists_quiet_people = False
    if layout and (ownership := ownership_of(layout, repository, found.files)):
        if ownership.place:
            listed_people = ListedPeople(snapshot, rhythm, ownership, last_day_of(scope))
            lists_quiet_people = _add_codeowners(answer, list(owners), ownership, listed_people, is_file=is_file)
        answer.notes += ownership.remarks
    _add_whom_to_ask(snapshot, answer, list(owners.values()))
    if lists_quiet_people or any(people.quiet for people in owners.values()):
        answer.notes.append(meaning_of_quiet(snapshot, [attendance]))
    all_folders = layout.folders if layout else owners
    about = scope.describe(snapshot)
    answer.draft, answer.draft_notes = draft_codeowners(snapshot, about, owners, all_folders, is_file=is_file)
    set_basis(answer, snapshot.changes.rows({change for change, _ in work[top]}), snapshot)
    return answer.shortened(limit)


def _in_one_repository(snapshot: Snapshot, scope: Scope) -> Scope:
    if scope.repositories:
        return scope
    repositories = repositories_in(snapshot)
    if len(repositories) != 1:
        raise UsageError("Owners are those of one repository. Name it with --repo.")
    return scope.within(repositories[0])


def _owners_cell(snapshot: Snapshot, people: PathOwners) -> Cell:
    if not people.present and not people.quiet:
        return "nobody active"
    return accounts_cell(snapshot, people.present + people.quiet, at_most=MAX_OWNERS_NAMED)


def _add_codeowners(
    answer: Owners, paths: list[str], ownership: Ownership, people: ListedPeople, *, is_file: bool
) -> bool:
    """Add whom CODEOWNERS names for each path, and say whether any of them has gone quiet.

    Two of the columns go before the last one, which has the logins.
    """
    if is_file:
        listed = {path: listed_cells_of_file(ownership, path, people) for path in paths}
    else:
        listed = listed_cells(ownership, set(paths), people)
    answer.columns[-1:-1] = LISTED_COLUMNS
    answer.columns.append(SHARES_COLUMN)
    for path, cells in zip(paths, answer.cells, strict=True):
        cells[-1:-1] = [listed[path].owners, listed[path].quiet]
        cells.append(listed[path].shares)
    answer.notes += listed_notes(ownership, [] if is_file else listed.values())
    return any(cells.quiet for cells in listed.values())


def _add_whom_to_ask(snapshot: Snapshot, answer: Owners, owners: list[PathOwners]) -> None:
    """Add the owners who have gone quiet, and somebody with a login where no active owner has one."""
    answer.columns += ["quiet owners", "contact"]
    for people, cells in zip(owners, answer.cells, strict=True):
        cells.append(accounts_cell(snapshot, people.quiet, at_most=MAX_OWNERS_NAMED))
        cells.append(account_cell(snapshot, people.contact) if people.contact else "")
    if any(people.contact for people in owners):
        answer.notes.append("Where no active owner has a known login, the contact is the busiest person who has.")
