"""Say how much of the work an answer rests on."""

from collections.abc import Collection

from extractors.model.addresses import home_of, split_pull_url
from kg.answers.parts.answer import Answer
from kg.store.snapshot import Snapshot


def rest_on(answer: Answer, changes: Collection[str], snapshot: Snapshot) -> None:
    """The changes are IRIs. A history that is only partly in the graph gets a note."""
    answer.basis = len(changes)
    answer.commits = sum(split_pull_url(change) is None and snapshot.kind(change) == "Commit" for change in changes)
    answer.notes += caveats(snapshot, {home_of(change) for change in changes})


def caveats(snapshot: Snapshot, repositories: Collection[str]) -> list[str]:
    coverages = [each for each in snapshot.records.sources.coverages() if each.repository in repositories]
    whole = {coverage.repository for coverage in coverages if coverage.is_whole}
    return list(dict.fromkeys(coverage.caveat() for coverage in coverages if coverage.repository not in whole))
