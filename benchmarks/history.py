"""Ingest a clone, beside Perceval dumping it as JSON: python benchmarks/history.py CLONE OWNER/NAME PERCEVAL

PERCEVAL is the path of that command. Install it from PyPI into an environment of its own.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import KG, measure, seconds, show

clone, repository, perceval = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    store = Path(scratch, "store")
    ingest = [KG, "ingest", clone, "--repo", repository, "--store", store]
    dump = [perceval, "git", "--git-path", clone, "--no-update", repository, "-o", Path(scratch, "dump.json")]
    for _ in range(2):
        peer = seconds(dump)
        show("kg ingest --no-diffs", seconds([*ingest, "--no-diffs"]), "perceval git", peer)
        shutil.rmtree(store)
        first, memory = measure([*ingest, "--ref", "HEAD~10"])
        show(f"kg ingest, in {memory:.1f} GB", first, "perceval git", peer)
        show("an update with ten new commits", seconds([*ingest, "--ref", "HEAD"]), "the first reading", first)
        log = ["git", "-C", clone, "log"]
        show("again, with nothing new", seconds(ingest), "git log --name-only", seconds([*log, "--name-only"]))
        history = seconds([KG, "history", "scatter_nd", "--store", store], 3)
        shutil.rmtree(store)
    # A mirror may lack its largest files, and then git stops early.
    searched = seconds([*log, "--oneline", "-G", "scatter_nd", "--", "*.cc", "*.h", "*.py"])
    show("kg history scatter_nd", history, "git log -G scatter_nd", searched)
