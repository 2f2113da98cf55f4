"""Time whole processes, and print each figure beside its floor or peer."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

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


def show(what: str, ours: float, beside: str, theirs: float) -> None:
    print(f"{what:44}{ours:8.2f} s   {beside:40}{theirs:8.2f} s   ratio {ours / theirs:.2f}")
