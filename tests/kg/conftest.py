import json
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

import crawl
import pytest
from helpers import story
from invent import lined


@pytest.fixture
def filled(store, write):
    store.ingest(write("first.txt", lined(story())))
    return store


@pytest.fixture
def started():
    """Start a command on a store, with an optional resource limit, and kill it at the end of the block."""

    @contextmanager
    def started(store, *arguments, limit=None):
        def restrict():
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell makes its background jobs ignore it.
            if limit:
                resource.setrlimit(limit[0], (limit[1], limit[1]))

        command = [sys.executable, "-m", "kg", *arguments, "--store", store.path]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, preexec_fn=restrict, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()

    return started


@pytest.fixture
def dump():
    """Make the text of a crawl's dump with so many pages."""

    def dump(count):
        return "".join(json.dumps({"text": crawl.page(each)}) + "\n" for each in crawl.stories(count))

    return dump
