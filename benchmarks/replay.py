"""Replay a real history as updates, and compare each with a whole reading.

python benchmarks/replay.py CLONE OWNER/NAME [UPDATES] [COMMITS LEFT OUT]

Each update brings ten commits of the first-parent line, with the tags and pull refs of that moment. A pull ref stands
at the last commit that its branch had by then. The last update ends so many commits before the clone's head.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from extractors.git.clone import Clone
from extractors.git.code_reader import CodeTask
from extractors.git.commits import DAY, Commit, first_parents, read_commits
from extractors.git.history import History
from extractors.git.pulls.refs import pull_heads
from extractors.git.survey import survey
from extractors.memory import Memory, PastChangedError
from extractors.model.addresses import Repository
from extractors.settings import RepoOption, SourceOptions, load_settings

COMMITS_PER_UPDATE = 10


class DifferenceError(Exception):
    """An update does not give what a whole reading does."""


class PastClone:
    """A clone that borrows another's objects, and has its refs as they were at some time."""

    def __init__(self, original: Path, path: Path) -> None:
        self.path, clone = path, Clone(original)
        head, heads = clone.commit_at("HEAD"), pull_heads(clone.list_refs(), "")
        main = read_commits(clone, [head])
        self.line = list(first_parents(main, head))[::-1]
        elsewhere = read_commits(clone, heads.values(), without=[head])
        self._pushes = {
            number: [main[tip]] if tip in main else list(first_parents(elsewhere, tip)) for number, tip in heads.items()
        }
        # A late pull request may have old commits. The numbers around it show when it was opened.
        numbers = sorted(number for number in heads if self._pushes[number])
        times = [self._pushes[number][0].time for number in numbers]
        self._opened = {number: median(times[max(0, at - 10) : at + 1]) - 7 * DAY for at, number in enumerate(numbers)}
        self._tags = {name: ref for name, ref in clone.refs.items() if name.startswith("refs/tags/")}
        for folder in ("refs", "objects/info"):
            (path / folder).mkdir(parents=True)
        (path / "HEAD").write_text("ref: refs/heads/main\n")
        (path / "objects/info/alternates").write_text(f"{original.resolve()}/objects\n")

    def go_to(self, head: Commit) -> None:
        refs = {"refs/heads/main": head.hash}
        refs |= {name: tag.commit for name, tag in self._tags.items() if tag.time <= head.time}
        for number, opened in self._opened.items():
            pushed = next((commit for commit in self._pushes[number] if commit.time <= head.time), None)
            if pushed and opened <= head.time:
                refs[f"refs/pull/{number}/head"] = pushed.hash
        (self.path / "packed-refs").write_text("".join(f"{commit} {name}\n" for name, commit in refs.items()))


class Reader:
    """Reads as an ingest does, with dictionaries for a store."""

    def __init__(self, path: Path, repository: str, *, skips_commits: bool = False) -> None:
        self._path, self._settings = path, load_settings()
        self._options = SourceOptions(RepoOption(Repository(repository), named=True), skips_commits=skips_commits)
        self._cache: dict[tuple[str, str], bytes] = {}
        self._rows: dict[tuple[str, str], bytes | None] = {}
        self.stamps: set[str] = set()

    def read(self, *, as_update: bool) -> History:
        memory = Memory(lambda table, key: self._rows.get((table, key))) if as_update else Memory()
        return History(survey(self._path, self._options, ""), "", self._options, self._settings, self._run, memory)

    def update(self) -> History:
        """Go on from the memory. Raises PastChangedError, or DifferenceError if a whole reading gives something else.

        In either case, the whole reading is kept for the next update.
        """
        whole = self.read(as_update=False)
        try:
            update = self.read(as_update=True)
            self.keep(update)
            if (self.stamps, update.coverage, update.layout) != (whole.stamps, whole.coverage, whole.layout):
                raise DifferenceError(f"{len(self.stamps ^ whole.stamps)} stamps")
        except (PastChangedError, DifferenceError):
            self.keep(whole)
            raise
        return update

    def keep(self, history: History) -> None:
        if history.memory.is_first_reading:
            self._rows, self.stamps = {}, set()
        self._rows |= {(row.table, row.key): row.body for row in history.memory.changed_rows()}
        self.stamps = (self.stamps - history.old_stamps) | history.stamps

    def _run(self, task: CodeTask, keys: list[str]) -> list[bytes]:
        if new := [key for key in keys if (task.what, key) not in self._cache]:
            self._cache |= zip(((task.what, key) for key in new), task.run(new), strict=True)
        return [self._cache[task.what, key] for key in keys]


def replay(original: Path, repository: str, updates: int = 20, left_out: int = 0) -> Counter[str]:
    """How many updates had each outcome."""
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        clone, reader = PastClone(original, Path(scratch)), Reader(Path(scratch), repository)
        first, *later = clone.line[::-1][left_out::COMMITS_PER_UPDATE][: updates + 1][::-1]
        clone.go_to(first)
        reader.keep(reader.read(as_update=False))
        for head in later:
            clone.go_to(head)
            try:
                reader.update()
                outcomes["went on from the memory, and equals a whole reading"] += 1
            except PastChangedError as cause:
                outcomes[f"read whole: {cause}"] += 1
            except DifferenceError as difference:
                outcomes[f"DIFFERS at {head.hash}: {difference}"] += 1
    return outcomes


if __name__ == "__main__":
    found = replay(Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
    for outcome, count in found.most_common():
        print(f"{count:4}  {outcome}")
    sys.exit(any(outcome.startswith("DIFFERS") for outcome in found))
