"""Pick the saved pages out of a clone's work tree, nearly all of whose files are something else."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from extractors.errors import SourceError
from extractors.git.clone import is_clone
from extractors.model.addresses import match_pull_in_export
from extractors.readers.files import own_output, table
from extractors.readers.source_file import SourceFile
from kg.store.records.schema import DATABASE_FILE

_PAGE_SUFFIXES = (".txt", ".md", ".html", ".htm", ".mhtml", ".mht")
_EXPORT_SUFFIXES = (".json", ".jsonl", ".csv", ".tsv")
_COMPRESSED = re.compile(r"\.(?:gz|zst|xz|bz2)$")
_PAGE_WORDING = re.compile(r"(?m)Pull\sRequest\s#\d|(?:merged|to\s+merge)\s+\d+\s+commit|^[#\s]{0,4}Conversation\s*$")
_ADDRESS = re.compile(r"https?://[^\s\"',;]{1,300}")
_OWN_ADDRESS_WITHIN = 200
"""Characters within which a saved page may give its own address."""


class LikelyContent(Enum):
    PAGE = auto()
    EXPORT = auto()


def find_in_work_tree(top: str) -> Iterator[tuple[str, LikelyContent]]:
    """Yield the path of each file under `top` that looks like a saved page or an export, and which of the two.

    This only glances at the start of each file. The readers decide what it is.
    """
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if _is_project_folder(Path(folder, name)))
        for name in sorted(names):
            plain_name = _COMPRESSED.sub("", name.lower())
            path = Path(folder, name)
            if name.startswith(".") or not plain_name.endswith(_PAGE_SUFFIXES + _EXPORT_SUFFIXES) or not path.is_file():
                continue
            if content := _likely_content(SourceFile(path, name), plain_name):
                yield str(path), content


def _likely_content(source: SourceFile, plain_name: str) -> LikelyContent | None:
    start = _start_of(source)
    if plain_name.endswith(_PAGE_SUFFIXES):
        if not (_PAGE_WORDING.search(start) or _names_a_pull(start[:_OWN_ADDRESS_WITHIN])):
            return None
        return LikelyContent.EXPORT if table.fits(source) else LikelyContent.PAGE
    if start and (_names_a_pull(start) or table.fits(source)) and not own_output.fits(source):
        return LikelyContent.EXPORT
    return None


def _is_project_folder(folder: Path) -> bool:
    """Whether to look in a folder: not if it is hidden, or holds dependencies, another clone or a store."""
    if folder.name.startswith(".") or folder.name == "node_modules" or not os.access(folder, os.X_OK):
        return False
    return not (is_clone(folder) or (folder / DATABASE_FILE).exists() or (folder / "pyvenv.cfg").exists())


def _start_of(source: SourceFile) -> str:
    try:
        return source.head.decode(source.encoding, "replace")
    except SourceError:  # It is one of the project's own files, which the user has not asked for.
        return ""


def _names_a_pull(text: str) -> bool:
    return any(map(match_pull_in_export, _ADDRESS.findall(text)))
