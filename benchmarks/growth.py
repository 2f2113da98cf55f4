"""Read and update an invented history of 100,000 commits, beside one of 10,000: python benchmarks/growth.py FOLDER

The folder keeps the histories for the next run. Two short ones stand beside the long one: the first has as many
operators, so that only the length differs, and the second is a tenth in every way.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from invent_history import REPOSITORY, go_back, invent
from timing import KG, measure, seconds, show

UPDATES = 5


class Costs(NamedTuple):
    """In seconds."""

    first_reading: float
    update: float
    """The median of some, each with ten commits and their pull refs."""


def read(folder: Path, commits: int, operators: int) -> Costs:
    clone = folder / f"{commits}-commits-{operators}-operators"
    if not clone.exists():
        invent(clone, commits, operators)
    print(f"{commits:,} commits, {operators:,} operators")
    with tempfile.TemporaryDirectory() as store:
        ingest = [KG, "ingest", clone, "--repo", REPOSITORY, "--store", store]
        go_back(clone, 10 * UPDATES)
        first, memory = measure(ingest)
        print(f"  first reading {first:.1f} s, in {memory:.2f} GB")
        updates = []
        for left in reversed(range(UPDATES)):
            go_back(clone, 10 * left)
            updates.append(seconds(ingest))
        print("  updates", *(f"{update:.1f} s" for update in updates))
        print(f"  nothing new {seconds(ingest):.1f} s")
        subprocess.run(["git", "-C", clone, "tag", "v2.0.0", "main"], check=True)
        try:
            print(f"  a new release {seconds(ingest):.1f} s", flush=True)
        finally:
            (clone / "refs/tags/v2.0.0").unlink()
    return Costs(first, statistics.median(updates))


if __name__ == "__main__":
    histories = Path(sys.argv[1])
    short = {operators: read(histories, 10_000, operators) for operators in (3000, 300)}
    long = read(histories, 100_000, 3000)
    for operators, costs in short.items():
        beside = f"on 10,000 with {operators:,} operators"
        show("ten new commits on 100,000", long.update, beside, costs.update)
        show("1,000 commits of the first reading", long.first_reading / 100, beside, costs.first_reading / 10)
