"""A plain list of changes: those of a person, a repository, a release or an issue."""

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, label_cell
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.scope import Scope
from kg.store.snapshot import Snapshot

_QUERY = """SELECT DISTINCT ?pr ?day ?at ?title ?author ?state ?release ?unreleased {{
  {pattern}
  {scope}
  OPTIONAL {{ ?pr kg:mergedAt ?at }} OPTIONAL {{ ?pr kg:title ?title }} OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:state ?state }} OPTIONAL {{ ?pr kg:unreleased ?unreleased }}
  OPTIONAL {{ ?pr kg:firstRelease ?first . ?first kg:version ?release }}
}}"""


def list_changes(snapshot: Snapshot, pattern: str, which: str, scope: Scope) -> Answer:
    """The `?pr` of a SPARQL pattern that are in scope, the latest first. `which` says in words what they are."""
    rows = snapshot.select(_QUERY.format(pattern=pattern, scope=scope.pattern()))
    rows.sort(key=lambda row: (row.get("day", ""), row.get("at", ""), row["pr"]), reverse=True)
    rule = f"{which}, by the day of their merge, or else of their opening. The latest come first."
    answer = Answer(["day", "pull request", "title", "author", "release"], rule=rule)
    for row in rows:
        author = account_cell(snapshot, row["author"]) if "author" in row else None
        change = label_cell(snapshot, row["pr"])
        answer.cells.append([day_cell(row.get("day")), change, row.get("title"), author, _release(row)])
    set_basis(answer, [row["pr"] for row in rows], snapshot)
    return answer


def _release(row: dict[str, str]) -> str | None:
    if row.get("state") in ("open", "closed"):
        return f"not merged ({row['state']})"
    return NOT_RELEASED if "unreleased" in row else row.get("release")
