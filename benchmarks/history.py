"""Ingest a clone, beside Perceval dumping it as JSON: python benchmarks/history.py CLONE OWNER/NAME PERCEVAL

PERCEVAL is the path of that command. Install it from PyPI into an environment of its own.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from timing import KG, seconds, show

clone, repository, perceval = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    store = Path(scratch, "store")
    ingest = [KG, "ingest", clone, "--repo", repository, "--store", store]
    dump = [perceval, "git", "--git-path", clone, "--no-update", repository, "-o", Path(scratch, "dump.json")]
    for _ in range(3):
        ours = seconds(ingest, before=lambda: shutil.rmtree(store, ignore_errors=True))
        show("kg ingest", ours, "perceval git", seconds(dump))
    show(
        "kg ingest, with nothing new",
        seconds(ingest),
        "git log --name-only",
        seconds(["git", "-C", clone, "log", "--name-only"]),
    )
