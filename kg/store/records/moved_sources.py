"""Follow the sources that have moved, or were copied, together with their store."""

import os
from pathlib import Path

from msgspec.structs import replace

from extractors.model.safe_text import printable
from kg.store.records import memory_table
from kg.store.records.record_table import RecordTable
from kg.store.records.rows import decode, to_row


def printable_path(path: str) -> str:
    """Turn a path into a source's name, which is the same under every locale. Bytes that are not UTF-8 are escaped."""
    text = os.fsencode(path).decode("utf-8", "backslashreplace")
    return printable(text.replace("\n", "\\n").replace("\r", "\\r"))


def _location(folder: Path) -> str:
    return printable_path(os.path.realpath(folder))


def has_moved(folder: Path, records: RecordTable) -> bool:
    """Whether the store is in another folder than when it was last written."""
    return records.meta("location") not in ("", _location(folder))


def follow_move(folder: Path, records: RecordTable) -> None:
    """Rename the sources that came along, and note where the store is now."""
    before, now = records.meta("location"), _location(folder)
    if before == now:
        return
    with records.transaction():
        paths = records.sources.all_paths() if before else set()
        for path in sorted(paths):
            new = str(_place_now(Path(path), Path(before), Path(now)))
            if Path(path).is_absolute() and new not in paths:
                _rename(records, path, new)
        records.set_meta(location=now)


def _place_now(source: Path, store_before: Path, store_now: Path) -> Path:
    """Work out where a source is after its store has moved or was copied.

    It may have come along with the store. A store may also move alone, and leave its sources where they are.
    """
    beside = Path(os.path.normpath(store_now / os.path.relpath(source, store_before)))
    is_in_project = source.is_relative_to(store_before.parent)
    if _is_there(source):
        was_copied = is_in_project and _is_there(store_before) and _is_there(beside)
        return beside if was_copied else source
    project_has_moved = is_in_project and not _is_there(store_before.parent)
    return beside if _is_there(beside) or project_has_moved else source


def _is_there(path: Path) -> bool:
    """Whether a path exists. `Path.exists` would raise in a folder that is another user's."""
    return os.access(path, os.F_OK)


def _rename(records: RecordTable, old: str, new: str) -> None:
    for row, body in records.bodies_of(old):
        record = decode(body)
        # A file in an archive is named below the archive.
        records.rewrite(row, to_row(replace(record, source=new + record.source.removeprefix(old))))
    memory_table.drop_orphans(records.db)
    for table in ("sources", "patches", "memories"):
        records.db.execute(f"UPDATE {table} SET path = ? WHERE path = ?", (new, old))
    records.set_meta(index_version="")
