"""Clone into a store, or only open it, and die at a certain report of progress: kill_at.py TASK DONE STORE [URL]"""

import os
import signal
import sys
from pathlib import Path

from kg.ingest.cloning import clone
from kg.ingest.planning import IngestOptions, parse_repo_option
from kg.store.snapshot import reading


def main(fatal_task, fatal_done, store, url=None):
    def progress(task, done, total):
        if task.startswith(fatal_task) and done == int(fatal_done):
            os.kill(os.getpid(), signal.SIGKILL)

    if url:
        clone(Path(store), url, IngestOptions(parse_repo_option("acme/engine")), progress)
    else:
        with reading(Path(store), progress):
            pass


if __name__ == "__main__":
    main(*sys.argv[1:])
