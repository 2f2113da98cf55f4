"""`kg work`: what one person has worked on, and when."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, NamedTuple

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, label_cell
from kg.answers.parts.parameters import About, Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import quarter_of
from kg.errors import UsageError
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot

_FOLDER_DEPTH = 3

_QUERY = """SELECT DISTINCT ?pr ?role ?day ?known ?home ?value {{
  {{ SELECT ?pr ?role {{ VALUES ?role {{ kg:author kg:reviewedBy }} ?pr ?role <{person}> }} }}
  LATERAL {{
    {scope}
    OPTIONAL {{ ?pr kg:reviewsKnown ?known }}
    OPTIONAL {{ ?pr kg:repository ?home }}
    {pattern}
  }}
}}"""
_NO_SWEEP = "FILTER NOT EXISTS { ?pr kg:mechanical true }"

_QueryRow = dict[str, str]


class _Grouping(NamedTuple):
    """One way to group a person's changes, as chosen with `--by`."""

    pattern: str
    """SPARQL that keeps the changes which have a group, and binds `?value` if `name` needs it."""
    name: Callable[[Snapshot, _QueryRow], str]
    """Returns the name of a row's group."""


def _thing_label(snapshot: Snapshot, row: _QueryRow) -> str:
    return label_cell(snapshot, row["value"])


def _folder_label(snapshot: Snapshot, row: _QueryRow) -> str:
    *folders, _file = row["value"].split("/")
    folder = "".join(f"{name}/" for name in folders[:_FOLDER_DEPTH]) or "/"
    return f"{folder} in {snapshot.label(row['home'])}" if "home" in row else folder


def _quarter_label(snapshot: Snapshot, row: _QueryRow) -> str:
    return quarter_of(row["day"])


_GROUPINGS = {
    "operator": _Grouping(f"?pr kg:operator|kg:touchesOperator ?value {_NO_SWEEP}", _thing_label),
    "folder": _Grouping(f"?pr kg:file ?value {_NO_SWEEP}", _folder_label),
    "repository": _Grouping("?pr kg:repository ?value", _thing_label),
    "quarter": _Grouping("FILTER(BOUND(?day))", _quarter_label),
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
    query = _QUERY.format(person=account, scope=scope.pattern(), pattern=grouping.pattern)
    rows = snapshot.select(query)
    groups: dict[str, list[_QueryRow]] = defaultdict(list)
    for row in rows:
        groups[grouping.name(snapshot, row)].append(row)

    rule = f"The changes that {account_cell(snapshot, account).marked} wrote or reviewed, by {by}."
    answer = Answer([by, "wrote", "reviewed", "last active"], rule=rule, queries=[query])
    changes = {name: {row["pr"] for row in group} for name, group in groups.items()}
    names = sorted(groups)
    if by != "quarter":
        names.sort(key=lambda name: len(changes[name]), reverse=True)
    are_reviews_known = all("known" in row for row in rows)
    for name in names:
        wrote = {row["pr"] for row in groups[name] if row["role"].endswith("#author")}
        reviewed = changes[name] - wrote
        last = day_cell(max(row.get("day", "") for row in groups[name]))
        answer.cells.append([name, len(wrote), len(reviewed) if reviewed or are_reviews_known else None, last])
    set_basis(answer, {row["pr"] for row in rows}, snapshot)
    return answer.shortened(limit)
