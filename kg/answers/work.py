"""`kg work`: what one person has worked on, and when."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, NamedTuple

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, label_cell, path_cell
from kg.answers.parts.parameters import About, Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import quarter_of
from kg.errors import UsageError
from kg.query.contributions import (
    CHANGE_TO_OPERATOR,
    CO_WROTE,
    FRAMEWORK_OF_CHANGE,
    NO_SWEEP,
    REVIEWED,
    WROTE,
    changes_by_operator,
    changes_by_role,
    roles_pattern,
    written_or_reviewed_by,
)
from kg.query.lookup import find_thing
from kg.rdf import iris
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot

_FOLDER_DEPTH = 3

_QUERY = """SELECT DISTINCT ?pr ?role ?day ?known ?home ?value ?operator ?framework {{
  {changes}
  LATERAL {{
    {scope}
    OPTIONAL {{ ?pr kg:reviewsKnown ?known }}
    OPTIONAL {{ ?pr kg:repository ?home }}
    {pattern}
  }}
}}"""
_CHANGES = '{{ SELECT ?pr ?role {{ {roles} FILTER(?role != "{co_wrote}") }} }}'

_Groups = dict[str, list[ChangeRow]]
"""The changes of each group, by its name."""


class _Grouping(NamedTuple):
    """One way to group a person's changes, as chosen with `--by`."""

    group: Callable[[Snapshot, list[ChangeRow]], _Groups]
    has_group: Callable[[Snapshot, ChangeRow], bool]
    pattern: str
    """For `--sparql`: it keeps the changes that have a group, and binds what they are grouped by."""


def _by_operator(snapshot: Snapshot, changes: list[ChangeRow]) -> _Groups:
    by_name = changes_by_operator(snapshot, changes)
    return {label_cell(snapshot, iris.operator(name)): by_name[name] for name in by_name}


def _by_folder(snapshot: Snapshot, changes: list[ChangeRow]) -> _Groups:
    by_place = defaultdict(list)
    for change in changes:
        for folder in set(map(_top_folders, snapshot.values(change.iri, "file"))):
            by_place[change.repository, folder].append(change)
    groups: _Groups = {}
    for (home, folder), its_changes in by_place.items():
        name = f"{folder} in {snapshot.label(home)}" if home else folder
        groups.setdefault(path_cell(home, folder, name), []).extend(its_changes)
    return groups


def _top_folders(path: str) -> str:
    *folders, _file = path.split("/")
    return "".join(f"{name}/" for name in folders[:_FOLDER_DEPTH]) or "/"


def _by_repository(snapshot: Snapshot, changes: list[ChangeRow]) -> _Groups:
    groups: _Groups = defaultdict(list)
    for change in changes:
        groups[label_cell(snapshot, change.repository)].append(change)
    return groups


def _by_quarter(snapshot: Snapshot, changes: list[ChangeRow]) -> _Groups:
    groups = defaultdict(list)
    for change in changes:
        groups[quarter_of(change.day)].append(change)
    return groups


_GROUPINGS = {
    "operator": _Grouping(
        _by_operator,
        lambda _, change: bool(change.operators) and not change.is_mechanical,
        f"?pr {CHANGE_TO_OPERATOR} ?operator {FRAMEWORK_OF_CHANGE} {NO_SWEEP}",
    ),
    "folder": _Grouping(
        _by_folder,
        lambda snapshot, change: bool(snapshot.value(change.iri, "file")) and not change.is_mechanical,
        f"?pr kg:file ?value {NO_SWEEP}",
    ),
    "repository": _Grouping(_by_repository, lambda _, change: bool(change.repository), "?pr kg:repository ?value"),
    "quarter": _Grouping(_by_quarter, lambda _, change: bool(change.day), "FILTER(BOUND(?day))"),
}


def sum_up_work(
    snapshot: Snapshot,
    person: Annotated[str, About("PERSON", "A login or a name.")],
    *,
    by: Annotated[str, About("WHAT", f"What to count by: {', '.join(_GROUPINGS)}.")] = "operator",
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    limit: Limit = None,
) -> Answer:
    """Say what a person knows, and when they were active."""
    if by not in _GROUPINGS:
        raise UsageError(f'Work cannot be counted by "{by}". Choose one of: {", ".join(_GROUPINGS)}.')
    account, grouping = find_thing(snapshot, person, "Account"), _GROUPINGS[by]
    scope = Scope.of(snapshot, repo, since, until)
    theirs = _CHANGES.format(roles=roles_pattern(f"<{account}>"), co_wrote=CO_WROTE)
    query = _QUERY.format(changes=theirs, scope=scope.pattern(), pattern=grouping.pattern)
    in_scope = scope.kept(snapshot, written_or_reviewed_by(snapshot, account))
    changes = [change for change in in_scope if grouping.has_group(snapshot, change)]
    groups = grouping.group(snapshot, changes)
    did = {role: {change.iri for change in its} for role, its in changes_by_role(snapshot, account).items()}

    rule = f"The changes that {account_cell(snapshot, account).marked} wrote or reviewed, by {by}."
    if by == "operator":
        rule += " Equivalent names share a row, and mechanical changes are left out."
    answer = Answer([by, "wrote", "reviewed", "last active"], rule=rule, queries=[query])
    names = sorted(groups)
    if by != "quarter":
        names.sort(key=lambda name: len(groups[name]), reverse=True)
    are_reviews_known = all(change.are_reviews_known for change in changes)
    for name in names:
        members = {change.iri for change in groups[name]}
        wrote, reviewed = members & did[WROTE], members & did[REVIEWED]
        last = day_cell(max(change.day for change in groups[name]))
        answer.cells.append([name, len(wrote), len(reviewed) if reviewed or are_reviews_known else None, last])
    set_basis(answer, changes, snapshot)
    return answer.shortened(limit)
