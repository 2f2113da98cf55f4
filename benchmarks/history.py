"""Ingest a clone, beside Perceval dumping it as JSON: python benchmarks/history.py CLONE OWNER/NAME PERCEVAL [RUNS]

PERCEVAL is the path of that command. Install it from PyPI into an environment of its own.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import KG, measure, seconds, show

clone, repository, perceval = sys.argv[1:4]
runs = int(sys.argv[4]) if len(sys.argv) > 4 else 2
with tempfile.TemporaryDirectory() as scratch:
    store = Path(scratch, "store")
    ingest = [KG, "ingest", clone, "--repo", repository, "--store", store]
    dump = [perceval, "git", "--git-path", clone, "--no-update", repository, "-o", Path(scratch, "dump.json")]
    log = ["git", "-C", clone, "log"]
    for _ in range(runs):
        peer = seconds(dump)
        show("kg ingest --no-diffs", seconds([*ingest, "--no-diffs"]), "perceval git", peer)
        shutil.rmtree(store)
        first, memory = measure([*ingest, "--ref", "HEAD~10"])
        show(f"kg ingest, in {memory:.1f} GB", first, "perceval git", peer)
        show("an update with ten new commits", seconds([*ingest, "--ref", "HEAD"]), "the first reading", first)
        show("again, with nothing new", seconds(ingest), "git log --name-only", seconds([*log, "--name-only"]))
        history = seconds([KG, "history", "gather", "--store", store], 3)
        shutil.rmtree(store)
    # A mirror may lack its largest files, and then git stops early.
    searched = seconds([*log, "--oneline", "-G", "gather", "--", "*.cc", "*.h", "*.py"])
    show("kg history gather", history, "git log -G gather", searched)
