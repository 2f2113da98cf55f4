"""Spread batches of work over processes, once there are enough of them to pay for starting those."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

from extractors.errors import KgError

Item = TypeVar("Item")
Result = TypeVar("Result")

MIN_BATCHES_FOR_WORKERS = 8
"""With fewer batches than this, no workers are started. A batch should be about a tenth of a second of work."""


def batches(items: Iterable[Item], size: int, weigh: Callable[[Item], int] = lambda _: 1) -> Iterator[list[Item]]:
    """Cut items into lists. A list ends as soon as it weighs `size`, and by default each item weighs 1."""
    batch: list[Item] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if weight >= size:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch


def in_order(submit: Callable[[Item], "Future[Result]"], tasks: Iterable[Item], ahead: int) -> Iterator[Result]:
    """Submit tasks and yield their results in order. At most `ahead` are left waiting, so that memory stays flat."""
    running: deque[Future[Result]] = deque()
    for task in tasks:
        running.append(submit(task))
        if len(running) > ahead or running[0].done():
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


class Pool:
    """Worker processes, which start when they are first needed. By default there is one a core, up to eight."""

    is_cluster = False

    def __init__(self, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or min(8, cores or 1)
        self._executor: Executor | None = None
        self._prepared: Executor | None = None
        """One worker beside the others, which has been warmed up for a few tasks."""

    def map(self, function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        """Yield the function's result for each task, in order. A few tasks are done in this process."""
        return self._map(function, tasks, use_prepared=False)

    def map_prepared(self, function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, for the tasks that `prepare` is meant for. It may be called while the first is being made."""
        return self.map(function, tasks) if self.is_cluster else self._map(function, tasks, use_prepared=True)

    def _map(self, function: Callable[[Item], Result], tasks: Iterable[Item], use_prepared: bool) -> Iterator[Result]:
        tasks = iter(tasks)
        first = list(islice(tasks, MIN_BATCHES_FOR_WORKERS))
        if self.jobs > 1 and len(first) == MIN_BATCHES_FOR_WORKERS:
            self._executor = self._executor or _start_workers(self.jobs)
        executor = self._executor or (self._prepared if use_prepared else None)
        if not executor:
            yield from map(function, chain(first, tasks))
            return
        try:
            yield from in_order(lambda task: executor.submit(function, task), chain(first, tasks), 8 * self.jobs)
        except BrokenExecutor as error:
            raise KgError(
                "A worker process died, perhaps for lack of memory. The store is as it was. "
                "Run the command again to go on, with --jobs 1 if it happens again."
            ) from error

    def prepare(self, function: Callable[[], None], *, for_few_tasks: bool) -> None:
        """Start workers, and have them run a function that warms them up. Nothing waits for it or needs it."""
        if self.jobs == 1 or self.is_cluster:
            return
        if for_few_tasks and not self._executor:
            self._prepared = self._prepared or _start_workers(1)
            self._prepared.submit(function)
            return
        self._executor = self._executor or _start_workers(self.jobs)
        for _ in range(self.jobs):
            self._executor.submit(function)

    def close(self) -> None:
        for executor in filter(None, (self._executor, self._prepared)):
            executor.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]


def _start_workers(count: int) -> Executor:
    # Unlike multiprocessing, loky neither forks threads nor runs the caller's script again.
    from loky import ProcessPoolExecutor

    executor: Executor = ProcessPoolExecutor(count, initializer=set_up_worker, initargs=(os.getpid(),))
    # The first task starts the workers. Ctrl-C only stops the main thread, so they are never half started.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(executor.submit, os.getpid).result()
    return executor


def set_up_worker(parent: int) -> None:
    """Set up a worker process: it ignores Ctrl-C, which its parent handles, and exits when the parent is gone."""

    def watch() -> None:
        import psutil

        # On Windows, an environment's python.exe is a launcher that stands between the two.
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)
    threading.Thread(target=watch, daemon=True).start()
