"""Work out what is new in a clone's history, and what that changes of the old. Only those become records."""

import hashlib
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import msgspec
from msgspec.structs import replace

from extractors.corrections import Corrections
from extractors.git.changes import Change
from extractors.git.clone import Clone
from extractors.git.code import CodeSettings, ProjectCode, may_have_operators
from extractors.git.code_reader import CodeReader, TaskRunner, run_here
from extractors.git.commits import CommitReader
from extractors.git.coverage import Coverage, Diffs
from extractors.git.division import Division
from extractors.git.home import find_home
from extractors.git.implementations import ImplementationRecords, PartialRecord
from extractors.git.layout import read_layout
from extractors.git.main_line import MainLine
from extractors.git.pulls.referents import Referents
from extractors.git.pulls.refs import PullRefs, pull_heads
from extractors.git.pulls.signs import Signs, listed_people
from extractors.git.records import UnreadChanges
from extractors.git.remotes import find_remote
from extractors.git.survey import CloneSurvey
from extractors.memory import Memory, PastChangedError, digest_of, replace_members
from extractors.model.fields import Kind
from extractors.model.record import Origin, Record
from extractors.settings import Settings, SourceOptions

CHANGES_PER_BATCH = 200
"""Changes whose diffs one git process reads."""


class History:
    """One reading. It raises PastChangedError if the memory is of no use, and then leaves that in no state to keep."""

    def __init__(
        self,
        surveyed: CloneSurvey,
        source: str,
        options: SourceOptions,
        settings: Settings,
        runner: TaskRunner,
        memory: Memory,
    ) -> None:
        self._surveyed, self._source, self._options, self._settings = surveyed, source, options, settings
        self.memory = memory
        self._clone = clone = Clone(surveyed.path, surveyed.mailmap_blob)
        self._reader = CodeReader(clone, runner)
        head = surveyed.main_line.head
        self._remote = find_remote(clone)
        self._home = find_home(clone, head, self._remote, options.repo)
        repository = self._home.repository
        diffs = self._diffs_to_read()
        memory.confirm("the options", surveyed.basis, self._home, diffs, options.skips_commits, clone.shallow_ends)

        self._line = line = MainLine(CommitReader(clone), head, repository, memory)
        division = Division(clone, line, repository, settings, memory)
        refs, code = self._divide_and_read(division, diffs)
        memory.confirm("whether there are operators", code is not None and code.has_operators)
        if code and not code.has_operators:
            code.history.keep()  # The next reading goes on from these answers, to see whether there are any by then.
            code, diffs = None, Diffs.NO_OPERATORS
        self._annotate(refs, code)

        drafts = [PartialRecord(Kind.RELEASE, facts) for facts in division.totals.releases]
        if code:
            drafts += ImplementationRecords(code, line)
        self._stamp(drafts)
        self.coverage = self._coverage(division, refs, code, diffs)
        layout = read_layout(clone, head, repository)
        self.layout = replace(layout, project_map=code.summary if code else None, tags=division.tags.families)

    def _diffs_to_read(self) -> Diffs:
        repository = self._home.repository
        is_declared = self._settings.is_deep_learning.get(repository.name.lower()) if repository else None
        if is_declared is False:
            return Diffs.NO_OPERATORS
        if not self._options.diffs:
            return Diffs.DECLINED
        if self._surveyed.is_partial:
            return Diffs.ABSENT
        if is_declared or may_have_operators(self._clone, self._surveyed.main_line.head):
            return Diffs.READ
        return Diffs.NO_OPERATORS

    def _divide_and_read(self, division: Division, diffs: Diffs) -> tuple[PullRefs, ProjectCode | None]:
        heads = pull_heads(self._surveyed.ref_listing, self._remote.name if self._remote else "")
        divide = partial(division.divide, heads, with_commits=not self._options.skips_commits)
        if self.memory.is_first_reading:
            with ThreadPoolExecutor(1) as thread:  # Reading all diffs is mostly waiting for workers.
                dividing = thread.submit(divide)
                code = self._read_code(division, diffs)
                refs = dividing.result()
            division.ship(refs, self._reader)
            return refs, code
        # These two are quick, and the likeliest to find that the past has changed.
        refs = divide()
        division.ship(refs, self._reader)
        return refs, self._read_code(division, diffs)

    def _read_code(self, division: Division, diffs: Diffs) -> ProjectCode | None:
        if diffs is not Diffs.READ:
            return None
        name = self._home.repository.name if self._home.repository else ""
        corrections = self._settings.corrections.get(name.lower(), Corrections())
        settings = CodeSettings(name, self._settings.catalogue, corrections, division.subtrees)
        return ProjectCode(self._clone, self._line, self._reader, settings, self.memory)

    def _annotate(self, refs: PullRefs, code: ProjectCode | None) -> None:
        """Say what the rest of the history shows about each new change, and about the old ones where that differs."""
        line, memory = self._line, self.memory
        referents = Referents(line, refs, not self._options.skips_commits, memory)
        signs = Signs(line, refs, listed_people(self._clone, line.head), self._home.repository, self._settings, memory)
        line.recall(
            [*referents.outdated_changes, *signs.outdated_changes, *(code.find_outdated_changes() if code else [])]
        )
        refs.load(change.number for change in line.changes if change.number)
        for change in line.changes:
            change.fork_owner, change.signs = signs.fork_owner(change), signs.of(change)
            if not change.is_on_release_branch:
                change.referents = referents.of(change)
        if code:
            code.describe([change for change in self._with_records() if not change.is_on_release_branch])

    def _with_records(self) -> list[Change]:
        return [change for change in self._line.changes if change.number or not self._options.skips_commits]

    def _stamp(self, drafts: list[PartialRecord]) -> None:
        basis = digest_of(self._surveyed.basis, self._home)
        self._changes: dict[str, bytes] = {}
        stamps = {}
        for change in self._with_records():
            encoded = msgspec.msgpack.encode(change)
            stamps[change.key] = _stamp(basis, encoded)
            self._changes[stamps[change.key]] = encoded
        self._line.keep(stamps)
        self._drafts = {_stamp(basis, msgspec.msgpack.encode(draft)): draft for draft in drafts}

        of_drafts = self.memory.state("stamps of operators and releases", set[str])
        self.old_stamps = self._line.old_stamps | of_drafts
        """Those that the last reading gave the records which this one has worked out again."""
        replace_members(of_drafts, self._drafts.keys())

    def _coverage(self, division: Division, refs: PullRefs, code: ProjectCode | None, diffs: Diffs) -> Coverage:
        repository, totals = self._home.repository, division.totals
        return Coverage(
            repository=repository.url if repository else "",
            ref=self._surveyed.main_line.ref,
            commits=totals.work,
            in_pull_requests=totals.work - totals.unclaimed,
            has_unclaimed=not self._options.skips_commits,
            pull_refs=len(refs.heads),
            never_landed=len(refs.heads.keys() - self._line.numbers - totals.numbers_on_branches),
            releases=len(totals.releases),
            is_shallow=division.is_shallow,
            is_partial=self._surveyed.is_partial,
            diffs=diffs,
            operators=len(code.history.today.operators) if code else 0,
            unread=code.unread_diffs if code else 0,
        )

    @property
    def stamps(self) -> set[str]:
        """Those of the records that it has worked out. With an empty memory, that is all."""
        return self._changes.keys() | self._drafts.keys()

    def parts(self, known: Container[str] = ()) -> Iterator[Record | UnreadChanges]:
        """Without the records whose stamps are `known`."""
        for stamp, draft in self._drafts.items():
            if stamp not in known:
                yield self._record(draft, stamp)
        new = [stamp for stamp in self._changes if stamp not in known]
        surveyed = self._surveyed
        for start in range(0, len(new), CHANGES_PER_BATCH):
            changes = {stamp: self._changes[stamp] for stamp in new[start : start + CHANGES_PER_BATCH]}
            yield UnreadChanges(
                self._source,
                surveyed.path,
                surveyed.mailmap_blob,
                surveyed.is_partial,
                self._home,
                self._settings,
                changes,
            )

    def _record(self, draft: PartialRecord, stamp: str) -> Record:
        facts = list(draft.facts)
        for fact in self._home.facts:
            facts.append(replace(fact, field=draft.kind.repository_field) if fact.field == "repository" else fact)
        return Record(self._source, tuple(facts), origin=Origin.GIT, kind=draft.kind, stamp=stamp)


def read_history(
    surveyed: CloneSurvey,
    source: str,
    options: SourceOptions,
    settings: Settings,
    runner: TaskRunner = run_here,
    memory: Memory | None = None,
) -> History:
    """Go on from the memory of the last reading, or read the whole history if that cannot give the same."""
    reading = partial(History, surveyed, source, options, settings, runner)
    try:
        return reading(memory or Memory())
    except PastChangedError:
        return reading(Memory())


def _stamp(basis: bytes, encoded: bytes) -> str:
    return hashlib.blake2b(encoded, key=basis, digest_size=10).hexdigest()
