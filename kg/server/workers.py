"""Answer requests in processes that can be killed, since nothing else stops a query that Oxigraph has begun."""

import json
import os
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import anyio
import anyio.to_process
import anyio.to_thread
import psutil

from extractors.errors import KgError
from extractors.model.safe_text import without_deceptive_marks
from kg.errors import StoreError, UsageError
from kg.pool import set_up_worker
from kg.store.served import ServedStore
from kg.store.snapshot import Snapshot, StaleIndexError, reading

MAX_WORKERS = 6
"""How many requests run at once. Others wait, and their time starts when they do."""
MAX_WORKER_BYTES = 2 * 2**30
"""The memory at which a worker ends itself."""


class Reply(NamedTuple):
    body: bytes | str
    media_type: str = "text/plain"
    status: int = 200


def json_reply(value: object) -> Reply:
    return Reply(json.dumps(value, ensure_ascii=False, default=str), "application/json")


Task = Callable[[Snapshot], Reply]
"""What a worker does for one request. It is sent to another process, so it must survive pickling."""


class TooLargeError(KgError):
    """A result has passed its size limit."""


@dataclass
class Workers:
    """The processes that answer from a store. A task that takes more than `seconds` is killed."""

    store: ServedStore
    seconds: float

    def __post_init__(self) -> None:
        self._turns = anyio.Semaphore(MAX_WORKERS)
        self._processes = anyio.CapacityLimiter(MAX_WORKERS)
        self._running: set[anyio.CancelScope] = set()

    def cancel_all(self) -> None:
        for scope in self._running:
            scope.cancel()

    async def answer(self, task: Task, abandoned: Callable[[], Awaitable[object]]) -> Reply:
        """Run a task in a worker, on the store as it is now. The worker is killed if `abandoned` returns first."""
        reply = Reply("The request was given up.", status=503)
        async with anyio.create_task_group() as group:

            async def watch() -> None:
                await abandoned()
                group.cancel_scope.cancel()

            group.start_soon(watch)
            self._running.add(group.cancel_scope)
            try:
                reply = await self._answer_with_retries(task)
            finally:
                self._running.remove(group.cancel_scope)
            group.cancel_scope.cancel()
        return reply

    async def _answer_with_retries(self, task: Task) -> Reply:
        """Run a task, and again after a rebuild if the index was stale. Each failure becomes a reply."""
        try:
            for _ in range(3):
                if reply := await self._attempt(task):
                    return reply
                # Not in a worker, since a rebuild may take longer than a query may.
                await anyio.to_thread.run_sync(self.store.repair)
        except TimeoutError:
            return Reply(f"Stopped at the limit of {self.seconds:g} s. --timeout sets it.", status=503)
        except anyio.BrokenWorkerProcess:
            gigabytes = MAX_WORKER_BYTES >> 30
            return Reply(f"The worker ended, most likely at its limit of {gigabytes} GB of memory.", status=507)
        except KgError as error:
            return Reply(str(error), status=503)
        return Reply("The index stays stale. If kg was upgraded, start it again.", status=503)

    async def _attempt(self, task: Task) -> Reply | None:
        async with self._turns:
            with anyio.fail_after(self.seconds):
                arguments = self.store.folder, self.store.folder_to_read(), task, os.getpid()
                return await anyio.to_process.run_sync(_run_task, *arguments, cancellable=True, limiter=self._processes)


def _run_task(folder: Path, folder_to_read: Path, task: Task, server_pid: int) -> Reply | None:
    """Run a task inside a worker. Returns None if the index has to be rebuilt first."""
    _start_watchdogs(server_pid)
    try:
        with reading(folder_to_read, repair=False) as snapshot:
            reply = task(replace(snapshot, folder=folder))
    except StaleIndexError:
        return None
    except KgError as error:
        reply = Reply(str(error), status=_http_status(error))
    if isinstance(reply.body, str):  # Pages, their JSON and MCP's results. Those of SPARQL are bytes, and stay exact.
        return reply._replace(body=without_deceptive_marks(reply.body))
    return reply


def _http_status(error: KgError) -> int:
    if isinstance(error, UsageError):
        return 400
    if isinstance(error, TooLargeError):
        return 507
    if isinstance(error, StoreError):
        return 503
    return 404


@cache
def _start_watchdogs(server_pid: int) -> None:
    """Make this worker end with the server, or at its memory limit. The cache makes it happen once."""
    set_up_worker(server_pid)
    threading.Thread(target=_watch_memory, daemon=True).start()


def _watch_memory() -> None:
    """End the process at its memory limit. Sorting a cross product fills any machine well within the time limit."""
    process = psutil.Process()
    while process.memory_info().rss < MAX_WORKER_BYTES:
        time.sleep(0.1)
    os._exit(1)
