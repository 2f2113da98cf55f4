"""The changes that the bad version has and the good one lacks."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.git.clone import Clone, lines_of
from extractors.git.commits import Commit, Commits, in_order, instant, read_commits
from extractors.git.conventions import claims_in, named_in, split, without_machine_lines
from extractors.model.addresses import repository_at
from extractors.model.safe_text import prose
from kg.answers.parts.links import Reverts
from kg.answers.parts.releases import ReleaseContents
from kg.answers.parts.scope import Scope
from kg.answers.release.changes import ReleaseChanges
from kg.answers.suspects.diffs import FileDiff, read_diffs
from kg.answers.suspects.ends import Ends
from kg.errors import UsageError
from kg.store.snapshot import Snapshot
from kg.words import counted

_LANDED_BY = """SELECT ?pr ?commit {{
  {{ ?pr kg:mergeCommit ?commit }} UNION {{ ?pr kg:includesCommit ?commit }} {in_repository}
}}"""
_COPIED_BY = """SELECT ?pr ?commit ?landed {{
  ?event kg:kind "backported" ; kg:commit ?commit . ?pr kg:event ?event ; kg:mergedAt ?landed . {in_repository}
}}"""
_LAST_NUMBER = re.compile(r"\s*\(#\d+\)$")


@dataclass
class Candidate:
    """A change of the range, as it stood at the bad end."""

    iri: str
    """The store need not have it, since the clone may be ahead. Without a repository, it is then the commit's hash."""
    title: str
    description: str
    day: str
    files: list[FileDiff]
    commit: str = ""
    """The one that brought it into the range."""
    author_name: str = ""


@dataclass
class ChangeRange:
    candidates: list[Candidate]
    """The latest first."""
    until: str
    """The instant of the bad end."""
    notes: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)


class _Landings(NamedTuple):
    commits: dict[str, list[Commit]]
    """The commits of each change, the latest first."""
    undone: set[str]
    """The changes that the range's own reverts undo, and those reverts."""


def range_in_clone(snapshot: Snapshot, ends: Ends, clone: Clone) -> ChangeRange:
    good, bad = ends.good, ends.bad
    commits = read_commits(clone, [bad.commit], without=[good.commit])
    if not commits:
        raise _empty_range(ends)
    if not clone.ask("merge-base", good.commit, bad.commit) and not clone.shallow_ends:
        raise UsageError(f"{good.name} and {bad.name} have no commit in common.")
    only_in_good = read_commits(clone, [good.commit], without=[bad.commit])
    last = commits[bad.commit]
    owners = _Owners(snapshot, ends, clone, until=max(commit.time for commit in (last, *only_in_good.values())))
    landings = _landings(snapshot, commits, last, owners)
    already = _already_in_good(landings.commits, only_in_good, owners)
    kept = {iri: its for iri, its in landings.commits.items() if iri not in landings.undone and iri not in already}
    diffs = read_diffs(clone, list({c.hash: c for its in kept.values() for c in its if not c.is_merge}.values()))
    candidates = []
    for iri, its in kept.items():
        if files := [file for commit in its for file in diffs.by_commit.get(commit.hash, [])]:
            candidates.append(_candidate(iri, its, files))
    found = ChangeRange(candidates, instant(last.time), _notes_on_left_out(len(landings.undone)), owners.queries)
    if already:
        found.notes.append(f"Left out, as {good.name} has a backport: {counted(len(already), 'change')}.")
    if diffs.incomplete:
        found.notes.append(
            f"The clone lacks the content of files in {counted(len(diffs.incomplete), 'commit')}, "
            'so only their paths count. "kg clone" fetches the whole.'
        )
    if not commits.keys().isdisjoint(lines_of(clone.shallow_ends)):
        found.notes.append('The clone is shallow, and ends within the range. "git fetch --unshallow" gets the rest.')
    return found


def range_in_store(snapshot: Snapshot, ends: Ends) -> ChangeRange:
    """The store knows what each release has, and no commit's parents. So both ends are releases."""
    assert ends.good.release
    assert ends.bad.release
    good, bad = ReleaseContents.of(snapshot, ends.good.release), ReleaseContents.of(snapshot, ends.bad.release)
    scope = Scope((ends.project.repository,), after=good, up_to=bad)
    changes = ReleaseChanges(snapshot, scope)
    if not changes.all:
        raise _empty_range(ends)
    candidates = []
    for change in reversed(changes.net.values()):
        paths = snapshot.select(f"SELECT ?path {{ <{change.iri}> kg:file ?path }} ORDER BY ?path")
        description = snapshot.value(change.iri, "description") or ""
        files = [FileDiff(row["path"]) for row in paths]
        candidates.append(Candidate(change.iri, change.title, description, change.at[:10], files))
    notes = [
        f"The clone of {snapshot.label(ends.project.repository)} is gone, so only the store's titles, descriptions and "
        'paths count, and no code. "kg clone" makes a new one.',
        *_notes_on_left_out(len(changes.all) - len(changes.net)),
    ]
    return ChangeRange(candidates, bad.when, notes, [changes.query])


def _empty_range(ends: Ends) -> UsageError:
    if ends.good.commit == ends.bad.commit:
        return UsageError(f"{ends.good.name} and {ends.bad.name} are the same commit.")
    return UsageError(f"{ends.good.name} has all that {ends.bad.name} has. Are --good and --bad swapped?")


def _notes_on_left_out(undone: int) -> list[str]:
    return (
        [f"Left out, as reverted within the range or as such a revert: {counted(undone, 'change')}."] if undone else []
    )


class _Owners:
    """Which changes a commit belongs to. A batch of backports has several."""

    def __init__(self, snapshot: Snapshot, ends: Ends, clone: Clone, until: int) -> None:
        home = ends.project.repository
        self._repository = repository_at(home) if home else None
        in_repository = f"?pr kg:repository <{home}>" if home else "FILTER NOT EXISTS { ?pr kg:repository [] }"
        self.queries = [query.format(in_repository=in_repository) for query in (_LANDED_BY, _COPIED_BY)]
        landed, copied = map(snapshot.select, self.queries)
        self._known: dict[str, list[str]] = defaultdict(list)
        # A fix may reach the main line only after the branch, and the range knows nothing of that.
        for row in [row for row in copied if row["landed"] <= instant(until)]:
            self._known[row["commit"]].append(row["pr"])
        # A commit that a pull request only gathered is a change of its own.
        for row in sorted(landed, key=lambda row: (not row["pr"].endswith(row["commit"]), row["pr"])):
            self._known.setdefault(row["commit"], [row["pr"]])
        if ends.bad.unmerged_pull and self._repository:
            main_line = clone.commit_at(ends.project.main_ref)
            for commit in read_commits(clone, [ends.bad.commit], without=filter(None, [main_line, ends.good.commit])):
                self._known.setdefault(commit, [self._repository.pull_url(ends.bad.unmerged_pull)])

    def of(self, commit: Commit) -> list[str]:
        """The store may not have read the commit: it may be new, or only on the branch of a candidate."""
        for known in (commit.hash, *named_in(commit.message, "picks", "commit")):
            if known in self._known:
                return sorted(set(self._known[known]))
        if not self._repository:
            return [commit.hash]
        if claims := claims_in(commit.message, self._repository):
            return [self._repository.pull_url(claim.number) for claim in claims]
        return [self._repository.commit_url(commit.hash)]


def _landings(snapshot: Snapshot, commits: Commits, last: Commit, owners: _Owners) -> _Landings:
    latest_first = [step.commit for step in reversed(in_order(commits, last.hash))]
    cancelled = _cancelled_commits(latest_first)
    standing: dict[str, list[Commit]] = defaultdict(list)
    everything = set()
    for commit in latest_first:
        for iri in owners.of(commit):
            everything.add(iri)
            if commit.hash not in cancelled:
                standing[iri].append(commit)
    undone = everything - standing.keys()
    reverts = Reverts(snapshot)
    undone |= reverts.undone(by=everything).keys() & everything
    undone |= {iri for iri in everything if (targets := reverts.targets_of(iri)) and everything.issuperset(targets)}
    return _Landings(standing, undone)


def _cancelled_commits(latest_first: list[Commit]) -> set[str]:
    """The commits that a later one reverts by their hashes, and those reverts.

    The store has one landing of each pull request, and a merge bot may have landed it again after the bad end.
    """
    cancelled: set[str] = set()
    for commit in latest_first:
        if commit.hash in cancelled or "revert" not in commit.subject.lower():
            continue
        starts = tuple(named_in(commit.message, "reverts", "commit"))
        targets = {other.hash for other in latest_first if other.hash.startswith(starts)}
        cancelled |= targets
        if targets and len(targets) == len(set(starts)):
            cancelled.add(commit.hash)
    return cancelled


def _already_in_good(landed: dict[str, list[Commit]], only_in_good: Commits, owners: _Owners) -> set[str]:
    """The changes of which the good version's own branch has a copy."""
    cancelled = _cancelled_commits(list(only_in_good.values()))
    copies = [commit for commit in only_in_good.values() if commit.hash not in cancelled]
    named = {iri for commit in copies for iri in owners.of(commit)}
    signatures = {commit.signature for commit in copies}
    return {iri for iri, its in landed.items() if iri in named or all(each.signature in signatures for each in its)}


def _candidate(iri: str, commits: list[Commit], files: list[FileDiff]) -> Candidate:
    """Its words are those of its commits. The store's title may have been changed after the bad end."""
    landing = commits[0]
    claims = claims_in(landing.message, None)
    claim = next((each for each in claims if iri.endswith(f"/{each.number}")), None)
    title = claim.title if claim and claim.title else _LAST_NUMBER.sub("", split(landing.message).subject)
    description = "\n".join(without_machine_lines(commit.message) for commit in commits)
    day = instant(landing.time)[:10]
    return Candidate(iri, prose(title), description, day, files, landing.hash, prose(commits[-1].name))
