"""What happened to an operator, across repositories."""

from extractors.changes import clauses
from extractors.operators.catalogue import key
from kg.answers.scope import Answer, Scope, operator_subject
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


def history(snapshot: Snapshot, text: str, scope: Scope, framework: str | None = None) -> Answer:
    subject = operator_subject(snapshot, text, framework)
    query = _QUERY.format(subject=subject.pattern, scope=scope.pattern())
    rows: list[list[str | int | float | None]] = []
    for row in (row for row in snapshot.select(query) if "pr" in row):
        change = ", ".join(_kinds(row)) + f" ({row.get('state')})" * (row.get("state") in ("open", "closed"))
        author = snapshot.label(row["author"]) if "author" in row else None
        rows.append([row.get("day"), snapshot.label(row["pr"]), change.strip() or None, author, row.get("title")])
    rule = (
        f"The pull requests about {subject.name}, by the day of their merge, or else of their opening. "
        "The change is inferred from the title. Bots are left out."
    )
    return Answer(["day", "pull request", "change", "author", "title"], rows, rule, len(rows), [query], subject.notes)


def _kinds(row: dict[str, str]) -> list[str]:
    """In "test relu, remove gelu", only one of the two changes is gelu's."""
    names = [key(name) for name in row.get("operators", "").split()]
    own = [
        kind
        for kind, words in clauses(row.get("title", ""))
        if any(name in key(words).replace(" ", "") for name in names)
    ]
    return list(dict.fromkeys(own)) or sorted(row.get("kinds", "").split())
