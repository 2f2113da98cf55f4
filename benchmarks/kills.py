"""Kill writers at random moments while readers run: python benchmarks/kills.py [KILLS] [PAGES] [SEED]

The store goes back and forth between three states. After each kill it must be, triple for triple, the state before the
command or the one after, and whatever a reader sees meanwhile must be one of the three.
"""

import hashlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import crawl

from kg.store.snapshot import reading

KG = [sys.executable, "-m", "kg"]


def state(store: Path) -> tuple[str, int]:
    """A digest of all triples, and the number of published sources."""
    with reading(store) as snapshot:
        lines = sorted(map(str, snapshot.graph))
        return hashlib.sha256("\n".join(lines).encode()).hexdigest(), len(snapshot.records.paths())


def torture(folder: Path, kills: int, pages: int, seed: int) -> Counter[str]:
    """Raises AssertionError at the first torn or lost state. Returns how the commands ended."""
    base, few, many, store = (folder / name for name in ("base", "few", "many", "store"))
    for story in crawl.stories(pages):
        # A few pages patch the index, and many rebuild it.
        place = few if story.number <= 2 else base if story.number % 2 else many
        place.mkdir(exist_ok=True)
        (place / f"{story.number}.txt").write_text(crawl.page(story), encoding="utf-8")

    def start(*arguments: object) -> subprocess.Popen[bytes]:
        command = [*KG, *map(str, arguments), "--store", store]
        return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True)

    def finish(*arguments: object) -> tuple[str, int]:
        process = start(*arguments)
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
        return state(store)

    states, seconds = {None: finish("ingest", base)}, {}
    for extra in (few, many):
        for verb in ("ingest", "forget"):
            began = time.monotonic()
            states.setdefault(extra, finish(verb, extra))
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
                process = start(verb, extra)
                try:
                    # Towards the end, where the index is written and published.
                    errors = process.communicate(timeout=1.3 * seconds[verb, extra] * dice.random() ** 0.5)[1]
                    assert process.returncode == 0, errors
                except subprocess.TimeoutExpired:
                    os.killpg(process.pid, signal.SIGKILL if dice.random() < 0.8 else signal.SIGINT)
                    process.communicate()
                found = state(store)
                assert found in ([states[goal]] if process.returncode == 0 else [states[now], states[goal]])
                now = goal if found == states[goal] else now
                killed = "killed after it" if now == goal else "killed before the commit"
                endings[killed if process.returncode else "finished"] += 1
        finally:
            over.set()
        endings["whole reads"] = sum(reader.result() for reader in readers)
    assert finish("ingest", base, few, many) != states[None]
    assert finish("forget", few, many) == states[None]
    assert len(list(store.glob("kg-index-*"))) == 1
    return endings


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as scratch:
        print(dict(torture(Path(scratch), *given, *[100, 300, 1][len(given) :])))
