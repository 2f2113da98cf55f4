"""What one person has worked on, and when."""

from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, NamedTuple

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import rest_on
from kg.answers.parts.named_cells import label_of, name_of
from kg.answers.parts.parameters import About, Day, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.errors import UsageError
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot

FOLDER_DEPTH = 3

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

Row = dict[str, str]


class _Grouping(NamedTuple):
    pattern: str
    """It binds `?value`."""
    name: Callable[[Snapshot, Row], str]


def _thing(snapshot: Snapshot, row: Row) -> str:
    return label_of(snapshot, row["value"])


def _folder(snapshot: Snapshot, row: Row) -> str:
    folder = "".join(f"{name}/" for name in row["value"].split("/")[:-1][:FOLDER_DEPTH]) or "/"
    return f"{folder} in {snapshot.label(row['home'])}" if "home" in row else folder


def _quarter(snapshot: Snapshot, row: Row) -> str:
    return f"{row['day'][:4]} Q{(int(row['day'][5:7]) + 2) // 3}"


_GROUPINGS = {
    "operator": _Grouping(f"?pr kg:operator|kg:touchesOperator ?value {_NO_SWEEP}", _thing),
    "folder": _Grouping(f"?pr kg:file ?value {_NO_SWEEP}", _folder),
    "repository": _Grouping("?pr kg:repository ?value", _thing),
    "quarter": _Grouping("FILTER(BOUND(?day))", _quarter),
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
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[grouping.name(snapshot, row)].append(row)

    rule = f"The changes that {name_of(snapshot, account).marked} wrote or reviewed, by {by}."
    answer = Answer([by, "wrote", "reviewed", "last active"], rule=rule, queries=[query])
    busiest_first = sorted(groups, key=lambda name: (-len({row["pr"] for row in groups[name]}), name))
    are_reviews_known = all("known" in row for row in rows)
    for name in sorted(groups) if by == "quarter" else busiest_first:
        wrote = {row["pr"] for row in groups[name] if row["role"].endswith("#author")}
        reviewed = {row["pr"] for row in groups[name]} - wrote
        last = day_cell(max(row.get("day", "") for row in groups[name]))
        answer.cells.append([name, len(wrote), len(reviewed) if reviewed or are_reviews_known else None, last])
    rest_on(answer, {row["pr"] for row in rows}, snapshot)
    return answer.shortened(limit)
