"""A zip or tar archive. Each file in it is read as if it stood alone, and nothing is written to disk."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, Literal, NamedTuple

from extractors.errors import KgError, NotTextError, SourceError
from extractors.model.record import Note
from extractors.model.safe_text import printable
from extractors.readers.source_file import SourceFile

MAX_MEMBER_BYTES = 64 * 2**20

_ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ENCRYPTED_FLAG = 1
_TAR_MAGIC_POSITION = slice(257, 262)


class ArchiveMember(NamedTuple):
    """One file of an archive, held in memory so that another process can read it."""

    archive: str
    path: str
    content: bytes
    encoding: str | None

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self.content))

    def as_source(self) -> SourceFile:
        return SourceFile(self, f"{self.archive}/{self.path}", self.encoding)


def fits(source: SourceFile) -> bool:
    is_tar = source.head[_TAR_MAGIC_POSITION] == b"ustar" and b"\0" in source.head[: tarfile.BLOCKSIZE]
    return is_tar or source.head.startswith(_ZIP_MAGIC)


def read(source: SourceFile) -> Iterator[ArchiveMember | Note]:
    members = _zip_members if source.head.startswith(_ZIP_MAGIC) else _tar_members
    with source.unpacked() as stream:
        try:
            for name, file in members(stream):
                path = PurePosixPath(printable(" ".join(name.splitlines())).lstrip("/"))
                is_hidden = any(part.startswith(".") and part != ".." for part in path.parts)
                if is_hidden:
                    continue
                content = file.read(MAX_MEMBER_BYTES + 1)
                if len(content) > MAX_MEMBER_BYTES:
                    reason = f"larger than the limit of {MAX_MEMBER_BYTES // 2**20} MB in an archive. Unpack it first."
                    yield Note("failed", reason, str(path))
                else:
                    yield ArchiveMember(source.name, str(path), content, source.named_encoding)
        except (KgError, MemoryError):
            raise
        except Exception as error:  # zipfile lets each decompressor's own errors through.
            raise SourceError(f"the archive is cut off or damaged, or packed in an unknown way ({error})") from error


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" in archive.namelist() or "content.xml" in archive.namelist():
            raise NotTextError("a spreadsheet or an office document. Save a table of pull requests as CSV.")
        for entry in archive.infolist():
            if entry.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise SourceError("the archive has a password. Unpack it first.")
            if not entry.filename.endswith("/"):
                with archive.open(entry) as file:
                    yield entry.filename, file


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=stream, mode="r|", tarinfo=_StrictTarInfo) as archive:
        for entry in archive:
            if entry.isfile() and (file := archive.extractfile(entry)):
                yield entry.name, file


class _StrictTarInfo(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictTarInfo":
        """Refuse a short header, since tarfile would take a cut between two files for the archive's end."""
        if len(buf) < tarfile.BLOCKSIZE:
            raise tarfile.ReadError("it ends early")
        return super().frombuf(buf, encoding, errors)
