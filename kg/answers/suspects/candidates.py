"""The changes that the bad version has and the good one lacks."""

import re
from collections import defaultdict
from dataclasses import dataclass

from extractors.git.clone import Clone, lines_of
from extractors.git.commits import Commit, Commits, in_order, instant, read_commits
from extractors.git.conventions import claims_in, split, without_machine_lines
from extractors.model.safe_text import prose
from kg.answers.parts.releases import ReleaseContents
from kg.answers.parts.scope import Scope
from kg.answers.release.changes import ReleaseChanges
from kg.answers.suspects.diffs import Diffs, FileDiff, read_diffs
from kg.answers.suspects.ends import Ends
from kg.answers.suspects.landings import Landing, Landings
from kg.errors import UsageError
from kg.store.snapshot import Snapshot
from kg.words import counted

_LAST_NUMBER = re.compile(r"\s*\(#\d+\)$")


@dataclass
class Candidate:
    """A change of the range, as it stood at the bad end."""

    iri: str
    title: str
    description: str
    day: str
    files: list[FileDiff]
    author_name: str = ""
    """As git has it, for a change that the store has not read."""


@dataclass
class ChangeRange:
    candidates: list[Candidate]
    """The latest first."""
    until: str
    """The instant of the bad end."""
    notes: list[str]
    queries: list[str]


def range_in_clone(snapshot: Snapshot, ends: Ends, clone: Clone) -> ChangeRange:
    """The good version may be on a branch of its own. What that has copied is left out, and what it reverted is in."""
    good, bad = ends.good, ends.bad
    in_bad = _latest_first(read_commits(clone, [bad.commit], without=[good.commit]), bad.commit)
    if not in_bad:
        raise _empty_range(ends)
    if not clone.ask("merge-base", good.commit, bad.commit) and not clone.shallow_ends:
        raise UsageError(f"{good.name} and {bad.name} have no commit in common.")
    in_good = _latest_first(read_commits(clone, [good.commit], without=[bad.commit]), good.commit)
    landings = Landings(snapshot, ends, clone, until=max(commit.time for commit in in_bad[:1] + in_good[:1]))
    of_good = landings.standing(landings.of(in_good), files={})
    withdrawn = _withdrawn(clone, ends, [start for each in of_good for start in landings.commits_reverted_by(each)])
    # The commits that a merge brings in are in the range themselves.
    diffs = read_diffs(clone, [commit for commit in in_bad if not commit.is_merge] + withdrawn)
    of_bad = landings.of(in_bad + withdrawn)
    standing = landings.standing(of_bad, diffs.by_commit)
    copied = _copied(standing, of_good)
    kept = [landing for landing in standing if landing.change not in copied]
    candidates = _candidates(clone, landings, kept, diffs)
    notes = _notes_on_reverts(len({each.change for each in of_bad} - {each.change for each in standing}))
    if copied:
        notes.append(f"Left out, as {good.name} has a copy: {counted(len(copied), 'change')}.")
    if lost := {each.change for each in of_good if not each.commit.is_merge} - _copied(of_good, of_bad):
        notes.append(f"{bad.name} lacks {counted(len(lost), 'change')} of {good.name}, so a fix may also be missing.")
    notes += _notes_on_the_clone(clone, in_bad, diffs)
    return ChangeRange(candidates, instant(in_bad[0].time), notes, landings.queries)


def range_in_store(snapshot: Snapshot, ends: Ends) -> ChangeRange:
    """The store knows what each release has, and no commit's parents. So both ends are releases."""
    assert ends.good.release
    assert ends.bad.release
    good, bad = ReleaseContents.of(snapshot, ends.good.release), ReleaseContents.of(snapshot, ends.bad.release)
    changes = ReleaseChanges(snapshot, Scope((ends.project.repository,), after=good, up_to=bad))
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
        *_notes_on_reverts(len(changes.all) - len(changes.net)),
    ]
    return ChangeRange(candidates, bad.when, notes, [changes.query])


def _latest_first(commits: Commits, tip: str) -> list[Commit]:
    return [step.commit for step in reversed(in_order(commits, tip))] if commits else []


def _withdrawn(clone: Clone, ends: Ends, reverted: list[str]) -> list[Commit]:
    """Those of the commits that the good version's branch reverts which both versions descend from."""
    commits = {commit.hash: commit for name in reverted if (commit := _read_one(clone, name))}
    return [
        commit
        for commit in commits.values()
        if all(clone.ask("merge-base", commit.hash, end.commit) == commit.hash for end in (ends.good, ends.bad))
    ]


def _read_one(clone: Clone, name: str) -> Commit | None:
    """The commit with a hash that starts so. None if the clone lacks it."""
    commit = clone.commit_at(name)
    return read_commits(clone, [commit], without=[f"{commit}^@"])[commit] if commit else None


def _copied(landings: list[Landing], others: list[Landing]) -> set[str]:
    """The changes of one side that the other side has too."""
    changes = {each.change for each in others}
    signatures = {each.commit.signature for each in others}
    lacking = {each.change for each in landings if each.commit.signature not in signatures} - changes
    return {each.change for each in landings} - lacking


def _candidates(clone: Clone, landings: Landings, kept: list[Landing], diffs: Diffs) -> list[Candidate]:
    """A batch of backports is taken apart into the changes that it copies, and itself keeps only its other files."""
    hashes = {landing: landings.original_of(landing) for landing in kept}
    originals = {landing: each for landing, name in hashes.items() if name and (each := _read_one(clone, name))}
    files = diffs.by_commit | (read_diffs(clone, list(originals.values())).by_commit if originals else {})
    commits_by_change: dict[str, list[Commit]] = defaultdict(list)
    for landing in kept:
        commits_by_change[landing.change].append(originals.get(landing, landing.commit))
        if landing in originals:
            batch = landing.commit
            explained = {file.path for file in files[originals[landing].hash]}
            files[batch.hash] = [file for file in files.get(batch.hash, []) if file.path not in explained]
            commits_by_change.setdefault(landings.named_by(batch)[0], [batch])
    candidates = (_candidate(change, commits, files) for change, commits in commits_by_change.items())
    return [candidate for candidate in candidates if candidate.files]


def _candidate(iri: str, commits: list[Commit], files: dict[str, list[FileDiff]]) -> Candidate:
    """Its words are those of its commits. The store's title may have been changed after the bad end."""
    last = commits[0]
    claim = next((each for each in claims_in(last.message, None) if iri.endswith(f"/{each.number}")), None)
    title = claim.title if claim and claim.title else _LAST_NUMBER.sub("", split(last.message).subject)
    description = "\n".join(without_machine_lines(commit.message) for commit in commits)
    own_files = [file for commit in commits for file in files.get(commit.hash, [])]
    return Candidate(iri, prose(title), description, instant(last.time)[:10], own_files, prose(commits[-1].name))


def _empty_range(ends: Ends) -> UsageError:
    if ends.good.commit == ends.bad.commit:
        return UsageError(f"{ends.good.name} and {ends.bad.name} are the same commit.")
    return UsageError(f"{ends.good.name} has all that {ends.bad.name} has. Are --good and --bad swapped?")


def _notes_on_reverts(count: int) -> list[str]:
    return [f"Left out, as reverted within the range or as such a revert: {counted(count, 'change')}."] if count else []


def _notes_on_the_clone(clone: Clone, commits: list[Commit], diffs: Diffs) -> list[str]:
    notes = []
    if diffs.incomplete:
        notes.append(
            f"The clone lacks the content of files in {counted(len(diffs.incomplete), 'commit')}, "
            'so only their paths count. "kg clone" fetches the whole.'
        )
    if {commit.hash for commit in commits} & set(lines_of(clone.shallow_ends)):
        notes.append('The clone is shallow, and ends within the range. "git fetch --unshallow" gets the rest.')
    return notes
