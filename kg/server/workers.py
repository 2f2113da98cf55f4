"""Answer requests in processes that can be killed, since nothing else stops a query that Oxigraph has begun."""

import json
import os
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.to_process
import anyio.to_thread
import psutil

from extractors.errors import KgError
from kg.errors import StoreError, UsageError
from kg.pool import follow
from kg.store.snapshot import Snapshot, StaleIndexError, reading

WORKERS = 6
"""Requests that run at once. Others wait, and their time starts when they do."""
MEMORY = 2 * 2**30
"""Bytes that one worker may hold."""


class Reply(NamedTuple):
    body: bytes | str
    media_type: str = "text/plain"
    status: int = 200


def json_reply(value: object) -> Reply:
    return Reply(json.dumps(value, ensure_ascii=False, default=str), "application/json")


Task = Callable[[Snapshot], Reply]
"""It must survive pickling."""


class TooLargeError(KgError):
    """A result has passed its limit."""


@dataclass
class Workers:
    folder: Path
    seconds: float

    def __post_init__(self) -> None:
        self._turns, self._processes = anyio.Semaphore(WORKERS), anyio.CapacityLimiter(WORKERS)
        self._running: set[anyio.CancelScope] = set()

    def give_up(self) -> None:
        for scope in self._running:
            scope.cancel()

    async def answer(self, task: Task, abandoned: Callable[[], Awaitable[object]]) -> Reply:
        """Each task sees the store as it is now. It is killed when `abandoned` returns."""
        reply = Reply("The request was given up.", status=503)
        async with anyio.create_task_group() as group:

            async def watch() -> None:
                await abandoned()
                group.cancel_scope.cancel()

            group.start_soon(watch)
            self._running.add(group.cancel_scope)
            try:
                reply = await self._answer(task)
            finally:
                self._running.remove(group.cancel_scope)
            group.cancel_scope.cancel()
        return reply

    async def _answer(self, task: Task) -> Reply:
        try:
            for _ in range(3):
                if reply := await self._attempt(task):
                    return reply
                await anyio.to_thread.run_sync(_refresh, self.folder)  # A rebuild may take longer than a query may.
        except TimeoutError:
            return Reply(f"Stopped at the limit of {self.seconds:g} s. --timeout sets it.", status=503)
        except anyio.BrokenWorkerProcess:
            return Reply(f"The worker ended, most likely at its limit of {MEMORY >> 30} GB of memory.", status=507)
        except KgError as error:
            return Reply(str(error), status=503)
        return Reply("The index stays stale. If kg was upgraded, start it again.", status=503)

    async def _attempt(self, task: Task) -> Reply | None:
        async with self._turns:
            with anyio.fail_after(self.seconds):
                arguments = self.folder, task, os.getpid()
                return await anyio.to_process.run_sync(_work, *arguments, cancellable=True, limiter=self._processes)


def _refresh(folder: Path) -> None:
    with reading(folder):
        pass


def _work(folder: Path, task: Task, server: int) -> Reply | None:
    """None if the index has to be rebuilt first."""
    _guard(server)
    try:
        with reading(folder, repair=False) as snapshot:
            return task(snapshot)
    except StaleIndexError:
        return None
    except KgError as error:
        statuses = {UsageError: 400, TooLargeError: 507, StoreError: 503, KgError: 404}
        return Reply(str(error), status=next(status for kind, status in statuses.items() if isinstance(error, kind)))


@cache
def _guard(server: int) -> None:
    follow(server)
    threading.Thread(target=_watch_memory, daemon=True).start()


def _watch_memory() -> None:
    """Sorting a cross product fills any machine well within the time limit."""
    process = psutil.Process()
    while process.memory_info().rss < MEMORY:
        time.sleep(0.1)
    os._exit(1)
