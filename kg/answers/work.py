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
    Contributions,
    changes_by_operator,
    roles_pattern,
)
from kg.query.lookup import find_thing
from kg.rdf import iris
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

_QueryRow = dict[str, str]
_Groups = dict[str, set[str]]
"""The changes of each group, by its name."""


class _Grouping(NamedTuple):
    """One way to group a person's changes, as chosen with `--by`."""

    pattern: str
    """SPARQL that keeps the changes which have a group, and binds what `group` needs."""
    group: Callable[[Snapshot, list[_QueryRow]], _Groups]


def _by_operator(snapshot: Snapshot, rows: list[_QueryRow]) -> _Groups:
    changes = changes_by_operator(snapshot, rows)
    return {label_cell(snapshot, iris.operator(name)): changes[name] for name in changes}


def _by_name(name: Callable[[Snapshot, _QueryRow], str]) -> Callable[[Snapshot, list[_QueryRow]], _Groups]:
    """Make a grouping in which each row belongs to the one group that `name` gives it."""

    def group(snapshot: Snapshot, rows: list[_QueryRow]) -> _Groups:
        groups = defaultdict(set)
        for row in rows:
            groups[name(snapshot, row)].add(row["pr"])
        return groups

    return group


def _thing_label(snapshot: Snapshot, row: _QueryRow) -> str:
    return label_cell(snapshot, row["value"])


def _folder_label(snapshot: Snapshot, row: _QueryRow) -> str:
    *folders, _file = row["value"].split("/")
    folder = "".join(f"{name}/" for name in folders[:_FOLDER_DEPTH]) or "/"
    name = f"{folder} in {snapshot.label(row['home'])}" if "home" in row else folder
    return path_cell(row.get("home", ""), folder, name)


def _quarter_label(snapshot: Snapshot, row: _QueryRow) -> str:
    return quarter_of(row["day"])


_GROUPINGS = {
    "operator": _Grouping(f"?pr {CHANGE_TO_OPERATOR} ?operator {FRAMEWORK_OF_CHANGE} {NO_SWEEP}", _by_operator),
    "folder": _Grouping(f"?pr kg:file ?value {NO_SWEEP}", _by_name(_folder_label)),
    "repository": _Grouping("?pr kg:repository ?value", _by_name(_thing_label)),
    "quarter": _Grouping("FILTER(BOUND(?day))", _by_name(_quarter_label)),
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
    changes = _CHANGES.format(roles=roles_pattern(f"<{account}>"), co_wrote=CO_WROTE)
    query = _QUERY.format(changes=changes, scope=scope.pattern(), pattern=grouping.pattern)
    rows = snapshot.select(query)
    groups = grouping.group(snapshot, rows)
    days = {row["pr"]: row.get("day", "") for row in rows}
    did = Contributions()
    for row in rows:
        did.add(row["pr"], row["role"])

    rule = f"The changes that {account_cell(snapshot, account).marked} wrote or reviewed, by {by}."
    if by == "operator":
        rule += " Equivalent names share a row, and mechanical changes are left out."
    answer = Answer([by, "wrote", "reviewed", "last active"], rule=rule, queries=[query])
    names = sorted(groups)
    if by != "quarter":
        names.sort(key=lambda name: len(groups[name]), reverse=True)
    are_reviews_known = all("known" in row for row in rows)
    for name in names:
        wrote, reviewed = groups[name] & did.wrote, groups[name] & did.reviewed
        last = day_cell(max(days[change] for change in groups[name]))
        answer.cells.append([name, len(wrote), len(reviewed) if reviewed or are_reviews_known else None, last])
    set_basis(answer, days, snapshot)
    return answer.shortened(limit)
