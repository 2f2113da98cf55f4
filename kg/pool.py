"""Spread batches of work over processes, once there are enough of them to pay for starting those."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import chain, islice
from typing import TypeVar

from extractors.errors import KgError

Item = TypeVar("Item")
Result = TypeVar("Result")

WORTHWHILE = 8
"""Batches, each of which should be about a tenth of a second of work."""


def batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """If the items end in an error, those before it are still given."""
    batch: list[Item] = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    except KgError:
        yield batch
        raise
    if batch:
        yield batch


class Pool:
    def __init__(self, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or min(8, cores or 1)
        self._executor: Executor | None = None

    def map(self, function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        """Results in order. Only a few tasks are ahead at any time, so that memory stays flat."""
        failure: list[KgError] = []
        stream = _until_failure(tasks, failure)
        first = list(islice(stream, WORTHWHILE))
        if self.jobs == 1 or len(first) < WORTHWHILE:
            yield from map(function, chain(first, stream))
        else:
            yield from self._spread(function, chain(first, stream))
        if failure:
            raise failure[0]

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]

    def _spread(self, function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
        from loky import ProcessPoolExecutor

        self._executor = self._executor or ProcessPoolExecutor(self.jobs, initializer=follow, initargs=(os.getpid(),))
        running: deque[Future[Result]] = deque()
        try:
            for task in tasks:
                running.append(self._executor.submit(function, task))
                if len(running) > 8 * self.jobs or running[0].done():
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor as error:
            raise KgError(
                "A worker process died, perhaps for lack of memory. The store is as it was. "
                "Run the command again to go on, with --jobs 1 if it happens again."
            ) from error


def _until_failure(tasks: Iterable[Item], failure: list[KgError]) -> Iterator[Item]:
    try:
        yield from tasks
    except KgError as error:
        failure.append(error)


def follow(parent: int) -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)
    threading.Thread(target=watch, daemon=True).start()
