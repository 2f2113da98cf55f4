"""Which change each commit lands, and which landings undo each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.git.commits import Commit, instant, read_commits
from extractors.git.conventions import claims_in, named_in
from extractors.model.addresses import repository_at
from kg.answers.parts.links import Reverts
from kg.answers.suspects.diffs import FileDiff
from kg.answers.suspects.ends import Ends
from kg.store.snapshot import Snapshot

_LANDED_BY = """SELECT ?pr ?commit {{
  {{ ?pr kg:mergeCommit ?commit }} UNION {{ ?pr kg:includesCommit ?commit }} {in_repository}
}}"""
_COPIED_BY = """SELECT ?pr ?commit ?landed {{
  ?event kg:kind "backported" ; kg:commit ?commit . ?pr kg:event ?event ; kg:mergedAt ?landed . {in_repository}
}}"""


class Landing(NamedTuple):
    """A commit with the change that it belongs to. A batch of backports is several landings."""

    commit: Commit
    change: str
    """Its IRI, which the store need not have. Where the repository is unknown too, it is the commit's hash."""


class Landings:
    """Names the commits of a range as the store does. `until` is the time of the range's later end."""

    def __init__(self, snapshot: Snapshot, ends: Ends, clone: Clone, until: int) -> None:
        home = ends.project.repository
        self._snapshot, self._reverts = snapshot, Reverts(snapshot)
        self._repository = repository_at(home) if home else None
        in_repository = f"?pr kg:repository <{home}>" if home else "FILTER NOT EXISTS { ?pr kg:repository [] }"
        self.queries = [query.format(in_repository=in_repository) for query in (_LANDED_BY, _COPIED_BY)]
        landed, copied = map(snapshot.select, self.queries)
        self._changes: dict[str, list[str]] = defaultdict(list)
        for row in copied:
            if row["landed"] <= instant(until):  # A fix may reach the main line only after the branch.
                self._changes[row["commit"]].append(row["pr"])
        # A commit that a pull request only gathered is a change of its own.
        for row in sorted(landed, key=lambda row: (not row["pr"].endswith(row["commit"]), row["pr"])):
            self._changes.setdefault(row["commit"], [row["pr"]])
        if ends.bad.unmerged_pull and self._repository:
            older = [ends.good.commit, clone.commit_at(ends.project.main_ref)]
            for commit in read_commits(clone, [ends.bad.commit], without=filter(None, older)):
                self._changes.setdefault(commit, [self._repository.pull_url(ends.bad.unmerged_pull)])

    def of(self, commits: Iterable[Commit]) -> list[Landing]:
        return [Landing(commit, change) for commit in commits for change in self._changes_of(commit)]

    def _changes_of(self, commit: Commit) -> list[str]:
        """The store may not have read the commit: it may be new, or only on the branch of a release candidate."""
        for known in (commit.hash, *named_in(commit.message, "picks", "commit")):
            if known in self._changes:
                return sorted(set(self._changes[known]))
        return self.named_by(commit)

    def named_by(self, commit: Commit) -> list[str]:
        """The changes that a commit is by its own message."""
        if not self._repository:
            return [commit.hash]
        if claims := claims_in(commit.message, self._repository):
            return [self._repository.pull_url(claim.number) for claim in claims]
        return [self._repository.commit_url(commit.hash)]

    def standing(self, latest_first: list[Landing], files: Mapping[str, list[FileDiff]]) -> list[Landing]:
        """Those that no later one reverts, without the reverts that do nothing else. `files` are by commit.

        Messages count beside the store's links, since a merge bot may land a pull request again after the bad end.
        """
        cancelled: set[Landing] = set()
        for position, landing in enumerate(latest_first):
            hashes, changes = _hashes_reverted_by(landing.commit), self._reverts.targets_of(landing.change)
            if not (hashes or changes) or landing in cancelled:  # A revert that was reverted undoes nothing.
                continue
            earlier = latest_first[position + 1 :]
            targets = [each for each in earlier if each.commit.hash.startswith(hashes) or each.change in changes]
            cancelled.update(targets)
            if targets and _paths([landing], files) <= _paths(targets, files):
                cancelled.add(landing)
        return [landing for landing in latest_first if landing not in cancelled]

    def original_of(self, landing: Landing) -> str | None:
        """If a commit copies several changes at once, the commit that first landed this one."""
        if len(self._changes.get(landing.commit.hash, [])) > 1:
            return self._snapshot.value(landing.change, "mergeCommit")
        return None

    def commits_reverted_by(self, landing: Landing) -> list[str]:
        """Their hashes, or the starts of them."""
        landed = (self._snapshot.value(change, "mergeCommit") for change in self._reverts.targets_of(landing.change))
        return [*_hashes_reverted_by(landing.commit), *filter(None, landed)]


def _hashes_reverted_by(commit: Commit) -> tuple[str, ...]:
    """A squash lists the messages of its commits, and one of those may have reverted something on the way."""
    if "\n* " in commit.message and "revert" not in commit.subject.lower():
        return ()
    return tuple(named_in(commit.message, "reverts", "commit"))


def _paths(landings: list[Landing], files: Mapping[str, list[FileDiff]]) -> set[str]:
    return {file.path for landing in landings for file in files.get(landing.commit.hash, [])}
