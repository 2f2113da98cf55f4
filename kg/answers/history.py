"""What happened to an operator, across repositories."""

from typing import Annotated

from extractors.changes import clauses
from extractors.operators.catalogue import key
from kg.answers.answer import Answer, day_cell
from kg.answers.parameters import About, Day, Framework, Repo
from kg.answers.scope import Scope
from kg.answers.subject import operator_subject
from kg.store.snapshot import Snapshot

_QUERY = """SELECT ?pr ?day ?state ?title ?author
  (GROUP_CONCAT(DISTINCT ?operator) AS ?operators) (GROUP_CONCAT(DISTINCT ?kind) AS ?kinds) {{
  {subject}
  {scope}
  OPTIONAL {{ ?pr kg:title ?title }}
  OPTIONAL {{ ?pr kg:state ?state }}
  OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:changeKind ?kind }}
  FILTER NOT EXISTS {{ ?pr kg:author/a kg:Bot }}
}}
GROUP BY ?pr ?day ?state ?title ?author
ORDER BY (!BOUND(?day)) ?day ?pr"""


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
    rows = [row for row in snapshot.select(query) if "pr" in row]
    rule = (
        f"The pull requests about {subject.name}, by the day of their merge, or else of their opening. "
        "The change is inferred from the title. Bots are left out."
    )
    columns = ["day", "pull request", "change", "author", "title"]
    answer = Answer(columns, rule=rule, basis=len(rows), queries=[query], notes=subject.notes)
    for row in rows:
        author = snapshot.label(row["author"]) if "author" in row else None
        answer.cells.append(
            [day_cell(row.get("day")), snapshot.label(row["pr"]), _change(row), author, row.get("title")]
        )
    return answer


def _change(row: dict[str, str]) -> str | None:
    change = ", ".join(_kinds(row))
    if row.get("state") in ("open", "closed"):
        change += f" ({row['state']})"
    return change.strip() or None


def _kinds(row: dict[str, str]) -> list[str]:
    """In "test relu, remove gelu", only one of the two changes is gelu's."""
    names = [key(name) for name in row.get("operators", "").split()]
    own = [
        kind
        for kind, words in clauses(row.get("title", ""))
        if any(name in key(words).replace(" ", "") for name in names)
    ]
    return list(dict.fromkeys(own)) or sorted(row.get("kinds", "").split())
