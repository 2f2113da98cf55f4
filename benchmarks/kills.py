"""Kill writers at random moments: python benchmarks/kills.py [KILLS] [PAGES] [SEED]

After each kill the store must be, triple for triple, the state before the command or the one after. With ingest and
forget it goes back and forth between three states, and whatever a reader sees meanwhile must be one of the three.
A first clone, its update and the upgrade of an old store must also end as they would have, when they are run again.
"""

import hashlib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Protocol

import crawl

from kg.store.snapshot import reading

KG = [sys.executable, "-m", "kg"]
OLD_STORE = Path(__file__).parent.parent / "tests/stores/format-1"


def state(store: Path) -> tuple[str, int]:
    """A digest of all triples, and the number of published sources."""
    with reading(store) as snapshot:
        lines = sorted(map(str, snapshot.graph))
        return hashlib.sha256("\n".join(lines).encode()).hexdigest(), len(snapshot.records.paths())


def start(store: Path, *arguments: object) -> subprocess.Popen[bytes]:
    command = [*KG, *map(str, arguments), "--store", store]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True)


def finish(store: Path, *arguments: object) -> tuple[str, int]:
    process = start(store, *arguments)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return state(store)


def kill_at_random(process: subprocess.Popen[bytes], seconds: float, dice: random.Random) -> None:
    """More often towards the end, where the index is written and published. It may also finish."""
    try:
        errors = process.communicate(timeout=1.3 * seconds * dice.random() ** 0.5)[1]
        assert process.returncode == 0, errors
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL if dice.random() < 0.8 else signal.SIGINT)
        process.communicate()


def torture(folder: Path, kills: int, pages: int, seed: int) -> Counter[str]:
    """Raises AssertionError at the first torn or lost state. Returns how the commands ended."""
    base, few, many, store = (folder / name for name in ("base", "few", "many", "store"))
    for story in crawl.stories(pages):
        # A few pages patch the index, and many rebuild it.
        place = few if story.number <= 2 else base if story.number % 2 else many
        place.mkdir(exist_ok=True)
        (place / f"{story.number}.txt").write_text(crawl.page(story), encoding="utf-8")

    states, seconds = {None: finish(store, "ingest", base)}, {}
    for extra in (few, many):
        for verb in ("ingest", "forget"):
            began = time.monotonic()
            states.setdefault(extra, finish(store, verb, extra))
            seconds[verb, extra] = time.monotonic() - began

    def keep_reading() -> int:
        reads = 0
        while not over.wait(0.1):
            assert state(store) in states.values(), "a reader saw a torn state"
            reads += 1
        return reads

    dice, endings, now, over = random.Random(seed), Counter[str](), None, Event()
    with ThreadPoolExecutor() as threads:
        readers = [threads.submit(keep_reading) for _ in range(2)]
        try:
            while endings["killed before the commit"] + endings["killed after it"] < kills:
                extra = now or dice.choice([few, many])
                verb, goal = ("forget", None) if now else ("ingest", extra)
                process = start(store, verb, extra)
                kill_at_random(process, seconds[verb, extra], dice)
                found = state(store)
                assert found in ([states[goal]] if process.returncode == 0 else [states[now], states[goal]])
                now = goal if found == states[goal] else now
                killed = "killed after it" if now == goal else "killed before the commit"
                endings[killed if process.returncode else "finished"] += 1
        finally:
            over.set()
        endings["whole reads"] = sum(reader.result() for reader in readers)
    assert finish(store, "ingest", base, few, many) != states[None]
    assert finish(store, "forget", few, many) == states[None]
    assert len(list(store.glob("kg-index-*"))) == 1
    return endings


class Job(Protocol):
    store: Path
    command: list[str]

    def reset(self) -> None: ...


class Cloning:
    """Of an invented history. With `updating`, the store has its first half already."""

    def __init__(self, folder: Path, commits: int, updating: bool = False) -> None:
        home = Path(tempfile.mkdtemp(dir=folder))
        self.store, self._before, self._origin = home / "store", home / "before", home / "origin.git"
        self.command = ["clone", self._origin.as_uri(), "--repo", "acme/engine"]
        subprocess.run(["git", "init", "--quiet", "--bare", "-b", "main", self._origin], check=True)
        finish(self.store, "ingest", Path(__file__).parent.parent / "tests/pages")
        self._write_history(commits // 2)
        if updating:
            finish(self.store, *self.command)
        self._write_history(commits)
        shutil.copytree(self.store, self._before)

    def _write_history(self, commits: int) -> None:
        stream = "".join(
            f"commit refs/heads/main\ncommitter Ada <ada@work.test> {1_650_000_000 + 3600 * n} +0000\n"
            f"data <<END\nFix part {n} (#{n})\nEND\nM 644 inline src/part{n % 50}.cc\ndata <<END\nint a{n};\nEND\n\n"
            f"reset refs/pull/{n}/head\nfrom refs/heads/main\n\n"
            for n in range(1, commits + 1)
        )
        subprocess.run(["git", "-C", self._origin, "fast-import", "--quiet"], input=stream.encode(), check=True)

    def reset(self) -> None:
        shutil.rmtree(self.store)
        shutil.copytree(self._before, self.store)


class Upgrading:
    def __init__(self, folder: Path) -> None:
        self.store, self.command = folder / "upgraded", ["query", "ASK {}"]

    def reset(self) -> None:
        shutil.rmtree(self.store, ignore_errors=True)
        shutil.copytree(OLD_STORE, self.store)


def kill_and_repeat(job: Job, kills: int, seed: int) -> Counter[str]:
    """Raises AssertionError at the first torn or lost state. Returns how the commands ended."""
    job.reset()
    before = state(job.store)
    job.reset()
    began = time.monotonic()
    after = finish(job.store, *job.command)
    seconds = time.monotonic() - began
    dice, endings = random.Random(seed), Counter[str]()
    while endings["killed"] < kills:
        job.reset()
        process = start(job.store, *job.command)
        kill_at_random(process, seconds, dice)
        assert state(job.store) in (before, after)
        assert finish(job.store, *job.command) == after
        endings["killed" if process.returncode else "finished"] += 1
    return endings


def main(kills: int = 100, pages: int = 300, seed: int = 1) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print("ingest and forget", dict(torture(folder, kills, pages, seed)), flush=True)
        print("first clone", dict(kill_and_repeat(Cloning(folder, pages), kills // 2, seed)), flush=True)
        print("its update", dict(kill_and_repeat(Cloning(folder, pages, updating=True), kills // 2, seed)), flush=True)
        print("upgrade", dict(kill_and_repeat(Upgrading(folder), kills, seed)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
