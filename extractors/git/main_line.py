"""The commits of the main line, and the change that each belongs to."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from extractors.git.changes import Change, ChangeKey
from extractors.git.commits import Commit, CommitReader, MainLineCommit, first_parents, in_order
from extractors.git.conventions import claims_in
from extractors.memory import Memory, PastChangedError
from extractors.model.addresses import Repository

_SHORTEST_HASH = 7


class Place(Struct, frozen=True, array_like=True, gc=False):
    """Where a commit stands on the main line."""

    position: int
    """Parents come first, and the commits that a merge brings in right before it."""
    time: int
    on_first_parent_line: bool
    strand: int
    """The position of its roots in `MainLine.strands`."""


class _KeptChange(Struct, array_like=True):
    sketch: Change
    """Its commits are blank, and it lacks what each reading works out anew."""
    stamp: str


class _KeptLine(Struct):
    head: str = ""
    length: int = 0
    strands: list[frozenset[str]] = []
    numbers: set[int] = set()
    looked_up: set[str] = set()
    """The starts of the hashes that messages name."""


class MainLine:
    """`commits`, `steps` and `imported` have only the commits that are new to the memory, and `changes` begins with
    theirs. An old change joins those when something asks for it, and is then worked out again like a new one.
    """

    def __init__(self, reader: CommitReader, head: str, home: Repository | None, memory: Memory) -> None:
        self.reader, self._home = reader, home
        self._kept = kept = memory.state("line", _KeptLine)
        self._places = memory.table("places", Place)
        self._by_start = memory.table("starts of hashes", list[str])
        self._kept_keys = memory.table("changes of commits", ChangeKey)
        self._kept_changes = memory.table("changes", _KeptChange)
        self._kept_numbers = memory.table("changes of numbers", set[ChangeKey])
        self._successors = memory.table("landed again", ChangeKey)

        found = reader.history([head], without=[kept.head] if kept.head else [])
        self.commits = {name: commit for name, commit in found.items() if name not in self._places}
        self.steps = in_order(self.commits, head) if self.commits else []
        self.first_parent_line = {commit.hash for commit in first_parents(self.commits, head)}
        self._check_that_it_only_grew(head)
        self.old_strand_count = len(kept.strands)
        for commit, _ in self.steps:
            self._place(commit)
        self.head = kept.head = head

        self.imported: set[str] = set()
        """The commits that were made in another repository."""
        self.changes: list[Change] = []
        self.superseded: list[Change] = []
        """Those that were reverted, and have now landed again as another change."""
        self.assigned: dict[str, Change] = {}
        """The change of each commit to which this reading has given one."""
        self.old_stamps: set[str] = set()
        """Those that the old changes among `changes` and `superseded` had."""
        self._by_key: dict[ChangeKey, Change] = {}

    def _check_that_it_only_grew(self, head: str) -> None:
        new = list(first_parents(self.commits, head))
        below = new[-1].parents[:1] if new else (head,)
        if self._kept.head and below != (self._kept.head,):
            raise PastChangedError("the main line was rewritten")
        if any(name[:_SHORTEST_HASH] in self._kept.looked_up for name in self.commits):
            raise PastChangedError("an old message names a new commit")

    def _place(self, commit: Commit) -> None:
        kept = self._kept
        inherited = {place.strand for place in map(self._places.get, commit.parents) if place}
        if len(inherited) == 1:
            [strand] = inherited
        else:
            roots = frozenset(root for each in inherited for root in kept.strands[each]) or frozenset([commit.hash])
            if roots not in kept.strands:
                kept.strands.append(roots)
            strand = kept.strands.index(roots)
        self._places[commit.hash] = Place(kept.length, commit.time, commit.hash in self.first_parent_line, strand)
        self._by_start.setdefault(commit.hash[:_SHORTEST_HASH], []).append(commit.hash)
        kept.length += 1

    def __contains__(self, commit: str) -> bool:
        return commit in self._places

    def place_of(self, commit: str) -> Place:
        return self._places[commit]

    @property
    def strands(self) -> list[frozenset[str]]:
        """Each set of first commits that some commit descends from. The first has the project's own alone."""
        return self._kept.strands

    def roots_of(self, commit: str) -> frozenset[str]:
        """The first commits that it descends from. There are several once another history was merged in."""
        return self.strands[self._places[commit].strand]

    def has_own_root(self, roots: frozenset[str]) -> bool:
        return self.strands[0] <= roots

    def commit_named(self, start: str) -> str | None:
        """The one hash that starts with these seven digits or more."""
        self._kept.looked_up.add(start[:_SHORTEST_HASH])
        fitting = [name for name in self._by_start.get(start[:_SHORTEST_HASH]) or [] if name.startswith(start)]
        return fitting[0] if len(fitting) == 1 else None

    def add(self, landing: Commit, commits: list[Commit]) -> Change:
        change = Change(landing, commits, landing.hash in self.first_parent_line)
        change.is_imported = landing.hash in self.imported
        self.changes.append(change)
        self.assign([landing, *commits], change)
        return change

    def assign(self, commits: list[Commit], change: Change) -> None:
        self.assigned.update((commit.hash, change) for commit in commits)

    def is_free(self, commit: Commit) -> bool:
        """Whether a new commit has no change yet."""
        return commit.hash not in self.assigned

    def brought_in(self, *branches: range) -> list[Commit]:
        """The work on some branches of a merge that no change inside them has claimed."""
        commits = (self.steps[position].commit for branch in branches for position in branch)
        return [commit for commit in commits if self.is_free(commit) and not commit.is_merge]

    def work_of(self, step: MainLineCommit) -> list[Commit]:
        return self.brought_in(*step.branches) if step.branches else [step.commit]

    def finish_dividing(self) -> None:
        """Make a change of each commit that is left. A merge holds no work of its own. From now on, keys stay."""
        for commit, _ in self.steps:
            if self.is_free(commit) and not commit.is_merge:
                self.add(commit, [commit])
        self._by_key = {change.key: change for change in self.changes}
        self._kept.numbers.update(change.number for change in self.changes if change.number)

    @property
    def numbers(self) -> set[int]:
        """Those of all pull requests that have landed on it."""
        return self._kept.numbers

    def key_of(self, commit: str) -> ChangeKey | None:
        change = self.assigned.get(commit)
        return change.key if change else self._kept_keys.get(commit)

    def sketch_of(self, commit: str) -> Change | None:
        """A commit's change, only to be looked at. An old one has blank commits, and so costs no call of git."""
        if commit in self.assigned:
            return self.assigned[commit]
        key = self._kept_keys.get(commit)
        return self.sketch_at(key) if key else None

    def sketch_at(self, key: ChangeKey) -> Change:
        return self._by_key.get(key) or self._kept_changes[key].sketch

    def change_of(self, commit: str) -> Change | None:
        key = self.key_of(commit)
        return self.change_at(key) if key else None

    def change_at(self, key: ChangeKey) -> Change:
        if key not in self._by_key:
            self.recall([key])
        return self._by_key[key]

    def old_keys_of(self, numbers: Iterable[int]) -> list[ChangeKey]:
        return [key for number in numbers for key in self._kept_numbers.get(str(number)) or []]

    def recall(self, keys: Iterable[ChangeKey]) -> None:
        """Add some old changes to `changes`, with their commits."""
        wanted = [self._kept_changes[key] for key in sorted(set(keys)) if key not in self._by_key]
        self.reader.load(name for kept in wanted for name in _hashes_in(kept.sketch))
        for kept in wanted:
            change = _with_commits(kept.sketch, lambda blank: self.reader[blank.hash])
            if change.claimed_in:
                claims = claims_in(self.reader[change.claimed_in].message, self._home)
                change.claim = next(claim for claim in claims if claim.number == change.number)
            self._by_key[change.key] = change
            if change.key not in self._successors:
                self.changes.append(change)
            if kept.stamp:
                self.old_stamps.add(kept.stamp)

    def supersede(self, earlier: Change, again: Change) -> None:
        """One pull request, and so one change, whose last landing counts."""
        self._successors[earlier.key] = again.key
        self.assign([earlier.landing, *earlier.commits], again)
        self.superseded.append(earlier)
        earlier.shipped = []

    @property
    def old_superseded(self) -> list[Change]:
        """Those of `superseded` that the last reading had among its changes."""
        return [change for change in self.superseded if change.landing.hash not in self.commits]

    def last_landing_of(self, change: Change) -> Change:
        while key := self._successors.get(change.key):
            change = self.change_at(key)
        return change

    def drop_superseded(self) -> None:
        self.changes = [change for change in self.changes if change.key not in self._successors]

    def keep(self, stamps: Mapping[ChangeKey, str]) -> None:
        """Put the changes into the memory. One that gives no record has no stamp."""
        for change in (*self.changes, *self.superseded):
            self._kept_changes[change.key] = _KeptChange(_sketch(change), stamps.get(change.key, ""))
            if change.number:
                self._kept_numbers.setdefault(str(change.number), set()).add(change.key)
        for commit, change in self.assigned.items():
            self._kept_keys[commit] = change.key

    def first_parents(self, tip: str, goes_on: Callable[[str], bool] = lambda _: True) -> Iterator[Commit]:
        """From the tip down, old commits too, as long as their hashes pass a test."""
        at = tip
        while at in self and goes_on(at):
            commit = self.reader[at]
            yield commit
            at = commit.parents[0] if commit.parents else ""


def _sketch(change: Change) -> Change:
    blank = _with_commits(change, lambda commit: Commit(commit.hash))
    return replace(blank, claim=None, referents={}, fork_owner=None, signs=[], from_code=[], operator_edits=[])


def _with_commits(change: Change, convert: Callable[[Commit], Commit]) -> Change:
    """A copy in which each commit is converted."""
    shipped = [
        replace(each, backport=replace(each.backport, commit=convert(each.backport.commit))) if each.backport else each
        for each in change.shipped
    ]
    return replace(
        change,
        landing=convert(change.landing),
        commits=list(map(convert, change.commits)),
        shipped=shipped,
        reverts=[replace(revert, commit=convert(revert.commit)) for revert in change.reverts],
        reverted_by=list(map(convert, change.reverted_by)),
        earlier_landings=list(map(convert, change.earlier_landings)),
    )


def _hashes_in(change: Change) -> Iterator[str]:
    commits = [change.landing, *change.commits, *change.reverted_by, *change.earlier_landings]
    commits += [revert.commit for revert in change.reverts]
    commits += [each.backport.commit for each in change.shipped if each.backport]
    return (commit.hash for commit in commits)
