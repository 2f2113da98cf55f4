"""The columns of `kg owners` that say whom CODEOWNERS names for each folder, and who of them has gone quiet."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from extractors.git.codeowners.ownership import DIALECTS, FileCounts, OwnerGroup, Ownership, count_files
from extractors.git.codeowners.rules import RuleSection
from extractors.git.layout import Layout
from extractors.model.addresses import Forge, forge_of, repository_at
from kg.answers.owners.listed_people import ListedOwner, ListedPeople
from kg.answers.parts.named_cells import NameCell, join_cells
from kg.query.cells import Cell
from kg.words import counted

LISTED_COLUMNS = ("in CODEOWNERS", "gone quiet")
SHARES_COLUMN = "owned files"
_MAX_LINES_NAMED = 10


class ListedCells(NamedTuple):
    """A folder's cells. They are None if its files, or the rules for them, are unknown."""

    owners: Cell = None
    quiet: Cell = None
    shares: Cell = None
    unowned: int = 0
    """How many of its files have no owner."""


def ownership_of(layout: Layout, repository: str, changed_files: Iterable[str]) -> Ownership | None:
    """What CODEOWNERS comes to. A layout that holds only the rules has them applied to the `changed_files`."""
    if layout.ownership or not layout.code_owners:
        return layout.ownership
    forge = forge_of(repository_at(repository).host) or Forge.GITHUB
    lines = [" @".join([pattern, *logins]) for pattern, logins in layout.code_owners]
    groups, counts = count_files(DIALECTS[forge].parse("\n".join(lines)), changed_files, {})
    remark = 'The store has only a summary of CODEOWNERS, and only the changed files; "kg ingest" reads both anew.'
    return Ownership(forge, "CODEOWNERS", groups, counts, remarks=[remark])


def listed_cells(ownership: Ownership, folders: Collection[str], people: ListedPeople) -> dict[str, ListedCells]:
    """The cells of each folder. They are about its files that have no row further down, or else about all in it."""
    nearest = defaultdict(list)
    below = defaultdict(list)
    for folder, counts in ownership.counts.items():
        rows = [each for each in _with_parents(folder) if each in folders]
        if rows:
            nearest[rows[-1]].append(counts)
        for row in rows:
            below[row].append(counts)
    return {folder: _cells(nearest[folder] or below[folder], ownership.groups, people) for folder in folders}


def listed_cells_of_file(ownership: Ownership, path: str, people: ListedPeople) -> ListedCells:
    """The cells of one file. They are unknown if the files beside it differ, and the store has no entry for it."""
    folder, _, name = path.rpartition("/")
    counts = ownership.counts.get(folder)
    if not counts:
        return ListedCells()
    if all(count == counts.total for count in counts.by_group.values()):
        groups = list(counts.by_group)
    elif name in counts.by_name:
        groups = counts.by_name[name]
    else:
        return ListedCells()
    only = FileCounts(total=1, unowned=0 if groups else 1, by_group=dict.fromkeys(groups, 1))
    return _cells([only], ownership.groups, people)


def _with_parents(folder: str) -> list[str]:
    """For "a/b", the root's "", "a" and "a/b"."""
    names = folder.split("/") if folder else []
    return ["/".join(names[:size]) for size in range(len(names) + 1)]


def _cells(counts: list[FileCounts], groups: list[OwnerGroup], people: ListedPeople) -> ListedCells:
    if not counts:
        return ListedCells()
    total = sum(each.total for each in counts)
    unowned = sum(each.unowned for each in counts)
    by_group: Counter[int] = Counter()
    for each in counts:
        by_group.update(each.by_group)

    owners: list[ListedOwner] = []
    shares = []
    for position in sorted(by_group, key=lambda position: (-by_group[position], position)):
        named = [people.find(owner) for owner in groups[position].owners]
        owners += named
        shares.append(_share(_names(named), by_group[position], total, groups[position].section))
    if unowned:
        shares.append(_share(NameCell("nobody"), unowned, total, RuleSection()))
    has_sections = any(groups[position].section.name for position in by_group)
    ending = " (some files)" if unowned else ""
    return ListedCells(
        owners=join_cells([_names(owners)], "", ending) if owners else "nobody",
        quiet=_names([owner for owner in owners if owner.is_quiet]),
        shares=join_cells(shares, "; ") if len(shares) > 1 or has_sections else "",
        unowned=unowned,
    )


def _names(owners: list[ListedOwner]) -> NameCell:
    """The names of some owners, each once."""
    names: dict[str, NameCell] = {}
    for owner in owners:
        names.setdefault(owner.key, owner.name)
    has_full_name = any(" " in name for name in names.values())
    return join_cells(list(names.values()), ", " if has_full_name else " ")


def _share(names: NameCell, count: int, total: int, section: RuleSection) -> NameCell:
    """Such as "ada bo: 2 of 3 [Docs, 2 approvals]"."""
    ending = f": {count:,} of {total:,}"
    if section.is_optional:
        ending += f" [{section.name}, optional]"
    elif section.approvals > 1:
        ending += f" [{section.name}, {section.approvals} approvals]"
    elif section.name:
        ending += f" [{section.name}]"
    return join_cells([names], "", ending)


def listed_notes(ownership: Ownership, folders: Collection[ListedCells]) -> list[str]:
    """Sentences on how the file was read, how many `folders` it leaves without an owner, and which lines are faulty."""
    if not ownership.counts:
        return []
    notes = [f"{ownership.place} is read by {DIALECTS[ownership.forge].name}'s rules."]
    if folders:
        notes[0] += " A row is about the folder's files that have no row further down, or else about all its files."
    if unowned := sum(each.unowned > 0 for each in folders):
        notes.append(f"CODEOWNERS names nobody for some or all files in {unowned:,} of these folders.")
    lines_by_problem = defaultdict(list)
    for problem in ownership.problems:
        lines_by_problem[problem.what].append(problem.line)
    for what, lines in lines_by_problem.items():
        notes.append(f"{ownership.place}, {_line_numbers(lines)}: {what}.")
    return notes


def _line_numbers(lines: list[int]) -> str:
    numbers = ", ".join(map(str, lines[:_MAX_LINES_NAMED]))
    if len(lines) > _MAX_LINES_NAMED:
        return f"{counted(len(lines), 'line')}, starting with {numbers}"
    return f"line {numbers}" if len(lines) == 1 else f"lines {numbers}"
