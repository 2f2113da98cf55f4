"""Time whole processes, and print each figure beside its floor or peer."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

KG = str(Path(sys.executable).with_name("kg"))


def seconds(command: list[str | Path], runs: int = 1, before: Callable[[], object] = lambda: None) -> float:
    """The median wall time."""
    times = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(command: list[str | Path]) -> tuple[float, float]:
    """The wall time, and the most gigabytes that the process and its workers held together."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            time.sleep(0.2)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 1e9


def show(what: str, ours: float, beside: str, theirs: float) -> None:
    print(f"{what:44}{ours:8.2f} s   {beside:40}{theirs:8.2f} s   ratio {ours / theirs:.2f}", flush=True)


def show_beside_empty_query(command: str, store: str | Path, runs: int = 5) -> None:
    """Show the medians of a `kg` command and of an empty query. They take turns, since a machine's speed drifts."""
    ours, floors = [], []
    for _ in range(runs):
        ours.append(seconds([KG, *command.split(), "--store", store]))
        floors.append(seconds([KG, "query", "ASK {}", "--store", store], 3))
    show(f"kg {command}"[:43], statistics.median(ours), "kg query 'ASK {}'", statistics.median(floors))
