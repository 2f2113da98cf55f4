"""A plain list of changes: those of a person, a repository, a release or an issue."""

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, label_cell
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.scope import Scope
from kg.store.snapshot import Snapshot

_QUERY = """SELECT DISTINCT ?pr ?day ?at {{
  {pattern}
  {scope}
  OPTIONAL {{ ?pr kg:mergedAt ?at }}
}}"""


def list_changes(snapshot: Snapshot, pattern: str, which: str, scope: Scope, limit: int | None) -> Answer:
    """The `?pr` of a SPARQL pattern that are in scope, the latest first. `which` says in words what they are."""
    rows = snapshot.select(_QUERY.format(pattern=pattern, scope=scope.pattern()))
    rows.sort(key=lambda row: (row.get("day", ""), row.get("at", ""), row["pr"]), reverse=True)
    rule = f"{which}, by the day of their merge, or else of their opening. The latest come first."
    answer = Answer(["day", "pull request", "title", "author", "release"], rule=rule)
    for row in rows[:limit]:
        change = row["pr"]
        author = snapshot.value(change, "author")
        about = [snapshot.value(change, "title"), account_cell(snapshot, author) if author else None]
        answer.cells.append(
            [day_cell(row.get("day")), label_cell(snapshot, change), *about, _release(snapshot, change)]
        )
    set_basis(answer, [row["pr"] for row in rows], snapshot)
    answer.note_limit(limit, len(rows))
    return answer


def _release(snapshot: Snapshot, change: str) -> str | None:
    if (state := snapshot.value(change, "state")) in ("open", "closed"):
        return f"not merged ({state})"
    if snapshot.value(change, "unreleased"):
        return NOT_RELEASED
    release = snapshot.value(change, "firstRelease")
    return snapshot.value(release, "version") if release else None
