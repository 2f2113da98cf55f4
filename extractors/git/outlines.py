"""List the source files of a tree, and outline files straight from a clone's objects."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from extractors.code.languages import is_source, language_named, language_of, unread_language_of
from extractors.code.outline.model import Outline
from extractors.git.clone import Clone, lines_of
from extractors.model.safe_text import printable

LARGEST_FILE = 1_500_000
"""Bytes. A larger source file is a table of data, or generated."""


class SourceTree(NamedTuple):
    blobs: dict[str, str]
    """The blob of each source file that kg can read, by its path."""
    other_languages: dict[str, str]
    """The language of each source file that it cannot."""


def list_sources(clone: Clone, commit: str) -> SourceTree:
    tree = SourceTree({}, {})
    for entry in clone.read("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]:
        about, _, listed_path = entry.partition("\t")
        mode, _, blob = about.split()
        path = printable(listed_path)
        if not mode.startswith("100"):  # A link or a submodule.
            continue
        if is_source(path):
            tree.blobs[path] = blob
        elif language := unread_language_of(path):
            tree.other_languages[path] = language
    return tree


def outline_key(path: str, blob: str) -> str:
    """What an outline is cached under. The same content gives another outline in another language."""
    language = language_of(path)
    assert language
    return f"{language.name}:{blob}"


def read_outlines(path: Path, keys: list[str]) -> list[Outline | None]:
    """The outline for each `outline_key`, or None where the clone lacks the file or it is too large."""
    from extractors.code.outline.files import outline_of  # No query should wait for tree-sitter to load.

    languages, blobs = zip(*(key.split(":") for key in keys), strict=True)
    contents = dict(_read_blobs(Clone(path), blobs))
    return [
        outline_of(contents[blob], language_named(language)) if blob in contents else None
        for language, blob in zip(languages, blobs, strict=True)
    ]


def _read_blobs(clone: Clone, blobs: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Each blob with its content, but for those that are absent or too large."""
    answers = (line.split() for line in lines_of(clone.read("cat-file", "--batch-check", lines=blobs)))
    sizes = {blob: int(size[1]) for blob, *size in answers if size[0] == "blob" and int(size[1]) <= LARGEST_FILE}
    output = b"".join(clone.stream(["cat-file", "--batch"], list(sizes)))
    start = 0
    for blob, size in sizes.items():
        start = output.index(b"\n", start) + 1
        yield blob, output[start : start + size]
        start += size + 1
