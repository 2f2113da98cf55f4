"""A plain list of changes: those of a person, a repository, a release or an issue."""

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, link_cell
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.scope import Scope
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot


def list_changes(snapshot: Snapshot, changes: list[ChangeRow], which: str, scope: Scope, limit: int | None) -> Answer:
    """Those of some changes that are in scope, the latest first. `which` says in words what they are."""
    in_scope = scope.kept(snapshot, changes)
    latest_first = sorted(in_scope, key=lambda change: (change.day, change.merged_at, change.iri), reverse=True)
    rule = f"{which}, by the day of their merge, or else of their opening. The latest come first."
    answer = Answer(["day", "pull request", "title", "author", "release"], rule=rule)
    for change in latest_first[:limit]:
        about = [change.title or None, account_cell(snapshot, change.author) if change.author else None]
        name = link_cell(change.label, change.iri)
        answer.cells.append([day_cell(change.day), name, *about, _release(snapshot, change)])
    set_basis(answer, in_scope, snapshot)
    answer.note_limit(limit, len(in_scope))
    return answer


def _release(snapshot: Snapshot, change: ChangeRow) -> str | None:
    if change.state in ("open", "closed"):
        return f"not merged ({change.state})"
    if change.is_unreleased:
        return NOT_RELEASED
    return snapshot.value(change.first_release, "version") if change.first_release else None
