"""What happened to an operator, across repositories."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from extractors.changes import clauses
from extractors.operators.catalogue import key
from kg.answers.answer import Answer, day_cell
from kg.answers.basis import rest_on
from kg.answers.names import name_of
from kg.answers.parameters import About, Day, Framework, Repo
from kg.answers.scope import Scope
from kg.answers.subject import operator_subject
from kg.store.snapshot import Snapshot

# A revert's title may not name the operator, so whatever undoes or redoes a change about it is included.
_QUERY = """SELECT ?pr ?day ?at ?state ?title ?author ?release ?commit
  (GROUP_CONCAT(DISTINCT ?operator) AS ?operators) (GROUP_CONCAT(DISTINCT ?kind) AS ?kinds) {{
  {{ SELECT ?pr ?operator {{
    {{ SELECT (?pr AS ?about) ?operator {{ {subject} }} }}
    LATERAL {{ ?pr kg:reverts* ?about }}
  }} }}
  {scope}
  OPTIONAL {{ ?pr kg:title ?title }}
  OPTIONAL {{ ?pr kg:state ?state }}
  OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:changeKind ?kind }}
  OPTIONAL {{ ?pr kg:mergedAt ?at }}
  OPTIONAL {{ ?pr kg:mergeCommit ?commit }}
  OPTIONAL {{ ?pr kg:firstRelease/kg:version ?release }}
  FILTER NOT EXISTS {{ ?pr kg:author/a kg:Bot MINUS {{ ?pr kg:reverts [] }} }}
}}
GROUP BY ?pr ?day ?at ?state ?title ?author ?release ?commit"""
_REVERTS = "SELECT ?pr ?target { ?pr kg:reverts ?target }"
_UPS_AND_DOWNS = """SELECT ?pr ?kind ?day ?at ?commit ?author {
  VALUES ?kind { "landed" "reverted" }
  ?event kg:kind ?kind ; kg:happenedOn ?day ; kg:happenedAt ?at ; kg:commit ?commit ; kg:actor ?author .
  ?pr kg:event ?event
}"""

Row = dict[str, str]


class _Entry(NamedTuple):
    row: Row
    change: str

    def order(self) -> tuple[bool, str, str, str]:
        return "day" not in self.row, self.row.get("day", ""), self.row.get("at", ""), self.row["pr"]


def trace_history(
    snapshot: Snapshot,
    operator: Annotated[str, About("OPERATOR", "An operator, in any spelling.")],
    *,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    framework: Framework = None,
) -> Answer:
    """List what added, fixed, reverted and removed an operator, in order."""
    scope = Scope.of(snapshot, repo, since, until)
    subject = operator_subject(snapshot, operator, framework)
    query = _QUERY.format(subject=subject.pattern, scope=scope.pattern())
    changes = {row["pr"]: row for row in snapshot.select(query) if "pr" in row}
    reverts = {row["pr"]: row["target"] for row in snapshot.select(_REVERTS)}
    entries = [*_entries(snapshot, changes, reverts)]

    rule = (
        f"The pull requests about {subject.name}, by the day of their merge, or else of their opening. "
        "The change is inferred from the title. Bots are left out, unless they revert."
    )
    columns = ["day", "pull request", "change", "author", "title", "release"]
    answer = Answer(columns, rule=rule, queries=[query], notes=subject.notes)
    rest_on(answer, changes, snapshot)
    for row, change in sorted(entries, key=_Entry.order):
        author = name_of(snapshot, row["author"]) if "author" in row else None
        label = snapshot.label(row["pr"])
        answer.cells.append(
            [day_cell(row.get("day")), label, change or None, author, row.get("title"), row.get("release")]
        )
    answer.add_logins("author")
    return answer


def _entries(snapshot: Snapshot, changes: dict[str, Row], reverts: dict[str, str]) -> Iterator[_Entry]:
    """A pull request that a merge bot reverted and landed again has a row for each step."""
    listed = {row.get("commit") for row in changes.values()}
    relanded = set()
    for event in snapshot.select(_UPS_AND_DOWNS):
        change = changes.get(event["pr"])
        if not change or event["commit"] in listed:
            continue
        if event["kind"] == "landed":
            relanded.add(event["pr"])
            first = {name: value for name, value in change.items() if name not in ("release", "state")} | event
            yield _Entry(first, _change(first, reverts))
        else:
            yield _Entry(event | {"title": f"Reverted by {event['commit'][:10]}"}, "reverted")
    for iri, row in changes.items():
        yield _Entry(row, "relanded" if iri in relanded else _change(row, reverts))


def _change(row: Row, reverts: dict[str, str]) -> str:
    change = _undoing(row["pr"], reverts) or ", ".join(_kinds(row))
    if row.get("state") in ("open", "closed"):
        change += f" ({row['state']})"
    return change.strip()


def _undoing(iri: str, reverts: dict[str, str]) -> str:
    """The revert of a revert lands the change again. Empty for what reverts nothing."""
    chain = [iri]
    while chain[-1] in reverts and reverts[chain[-1]] not in chain:
        chain.append(reverts[chain[-1]])
    if len(chain) == 1:
        return ""
    return "reverted" if len(chain) % 2 == 0 else "relanded"


def _kinds(row: Row) -> list[str]:
    """In "test relu, remove gelu", only one of the two changes is gelu's."""
    names = [key(name) for name in row.get("operators", "").split()]
    own = [
        kind
        for kind, words in clauses(row.get("title", ""))
        if any(name in key(words).replace(" ", "") for name in names)
    ]
    return list(dict.fromkeys(own)) or sorted(row.get("kinds", "").split())
