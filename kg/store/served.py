"""A store that a server reads again for each request."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from kg.progress import Progress, silent
from kg.store.records.schema import DATABASE_FILE
from kg.store.snapshot import reading
from kg.versions import index_version


class _StandIn(NamedTuple):
    folder: Path
    made_from: object
    """The `_state_of` the store when it was copied."""


class ServedStore:
    """Keeps a store ready to be read without a repair.

    A read-only store that needs a new index gets it in a temporary copy, which stands in until the store changes.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._stand_in: _StandIn | None = None
        self._held = ExitStack()
        self._repairing = threading.Lock()

    def folder_to_read(self) -> Path:
        """The store's own folder, or that of a copy which is up to date."""
        stand_in = self._stand_in
        if stand_in and stand_in.made_from == _state_of(self.folder):
            return stand_in.folder
        return self.folder

    def repair(self, progress: Progress = silent) -> None:
        """Rebuild the index if it is stale. Raises StoreError if there is no store, or it cannot be read."""
        with self._repairing, ExitStack() as stack:
            if self.folder_to_read() != self.folder:  # Another request has had the copy made meanwhile.
                stack.enter_context(reading(self.folder_to_read(), progress))
                return
            state = _state_of(self.folder)
            with reading(self.folder, progress, copies=stack) as snapshot:
                copy = snapshot.copy
            self.close()
            self._stand_in = _StandIn(copy, state) if copy else None
            self._held = stack.pop_all()

    def close(self) -> None:
        """Delete the copy, if there is one."""
        self._stand_in = None
        self._held.close()


def _state_of(folder: Path) -> object:
    """A value that changes whenever the store's records or the user's lists do."""
    files = [folder / DATABASE_FILE, folder / f"{DATABASE_FILE}-wal"]
    stats = [file.stat() for file in files if file.is_file()]
    return index_version(folder), [(stat.st_size, stat.st_mtime_ns) for stat in stats if stat.st_size]
