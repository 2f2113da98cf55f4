"""Record how many changes an answer rests on, and warn where a repository's history is incomplete."""

from collections.abc import Collection

from kg.answers.parts.answer import Answer
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot


def set_basis(answer: Answer, changes: Collection[ChangeRow], snapshot: Snapshot) -> None:
    """Count these changes as the answer's basis.

    A repository whose history is only partly in the graph gets a note.
    """
    answer.basis = len(changes)
    answer.commits = sum(change.is_commit for change in changes)
    answer.notes += coverage_warnings(snapshot, {change.repository for change in changes})


def coverage_warnings(snapshot: Snapshot, repositories: Collection[str]) -> list[str]:
    """A warning for each of these repositories of which the store has only shallow clones."""
    coverages = [each for each in snapshot.coverages if each.repository in repositories]
    whole = {coverage.repository for coverage in coverages if not coverage.is_shallow}
    return list(dict.fromkeys(coverage.caveat() for coverage in coverages if coverage.repository not in whole))
