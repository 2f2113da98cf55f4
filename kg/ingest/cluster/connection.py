"""Connect to a Dask scheduler, and use its workers in place of this machine's processes."""

import logging
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from typing import Any
from uuid import uuid4

from extractors.errors import KgError
from kg.errors import UsageError
from kg.pool import Item, Pool, Result, in_order
from kg.progress import Progress
from kg.versions import shipped_version


class Cluster(Pool):
    """A pool whose tasks run on Dask's workers."""

    is_cluster = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client

    def map(self, function: Callable[[Item], Result], tasks: Iterable[Item]) -> Iterator[Result]:
        # Bound beforehand, a task is opaque to Dask, which would otherwise search its lists and tuples for keys.
        def submit(task: Item) -> Any:
            return self.client.submit(with_version_check(partial(function, task)), key=f"kg-{uuid4()}")

        with _explaining_faults():
            threads = max(1, sum(self.client.nthreads().values()))
            yield from in_order(submit, tasks, 4 * threads)


def with_version_check(function: Callable[..., Result]) -> Callable[..., Result]:
    """Wrap a function so that it refuses to run on a worker with another version of kg.

    Each task makes the check, since a worker may join at any time.
    """
    return partial(_run_if_same_version, shipped_version(), function)


def _run_if_same_version(version: str, function: Callable[..., Result], *arguments: object) -> Result:
    if shipped_version() != version:
        raise KgError("A worker has another version of kg than this machine. Install the same one everywhere.")
    return function(*arguments)


@contextmanager
def connect_to_cluster(address: str, progress: Progress) -> Iterator[Cluster]:
    """Connect to the scheduler at an address, and wait until it has a worker."""
    try:
        import distributed
    except ImportError as error:
        raise UsageError("--cluster needs an extra. In kg's clone, run: pip install '.[cluster]'") from error
    if not re.fullmatch(r"(?:(?:tcp|tls|ws|wss)://)?[\w.:\[\]-]+:\d{1,5}", address):
        raise UsageError(f'"{address}" is not the address of a scheduler, such as tcp://127.0.0.1:8786.')
    with _without_logging():
        try:
            client = distributed.Client(address, timeout=8, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            advice = 'Start one with "dask scheduler".'
            raise KgError(f"No Dask scheduler answers at {address} ({error}). {advice}") from error
        with _explaining_faults(), client:
            while not client.nthreads():
                progress(f'Waiting for a worker. Start one with "dask worker {address}"', 0, 0)
                time.sleep(0.2)
            _check_workers(client)
            yield Cluster(client)


@contextmanager
def _without_logging() -> Iterator[None]:
    """Silence the tracebacks that Dask logs. What matters comes as an error too, and is explained."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)


@contextmanager
def _explaining_faults() -> Iterator[None]:
    """Turn Dask's errors for dead workers and lost connections into a KgError that says what to do."""
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    again = "Run the command again when the cluster is sound."
    try:
        yield
    except KilledWorker as error:
        raise KgError(f"Several workers died on one task, perhaps for lack of memory. {again}") from error
    except (OSError, CancelledError, ClosedClientError) as error:
        raise KgError(f"The connection to the cluster was lost ({type(error).__name__}). {again}") from error


def _check_workers(client: Any) -> None:
    """Raise KgError if a worker lacks kg. It could not even unpack a task, and so not check its version."""
    if lacking := [worker for worker, spec in client.run(find_spec, "kg").items() if spec is None]:
        raise KgError(f"kg is not installed on the worker {lacking[0]}. Install the same version everywhere.")
