"""A zip or tar archive. Each file in it is read as if it stood alone, and nothing is written to disk."""

import bz2
import copy
import io
import lzma
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Literal, NamedTuple, cast

from extractors.errors import KgError, NotTextError, SourceError
from extractors.model.record import Note
from extractors.model.safe_text import printable
from extractors.readers.source_file import SourceFile

MAX_MEMBER_BYTES = 64 * 2**20
MAX_NAME_CHARACTERS = 4096
MAX_TAR_HEADER_BYTES = 64 * 2**10

_ZIP_MAGIC = b"PK\x03\x04"
_ZIP_ENCRYPTED_FLAG = 1
_ZIP_LZMA_HEADER = struct.Struct("<4xBI")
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
    entries = _zip_entries if source.head.startswith(_ZIP_MAGIC) else _tar_entries
    with source.unpacked() as stream:
        try:
            for entry in entries(stream):
                if len(entry.name) > MAX_NAME_CHARACTERS:
                    reason = f"its name is longer than the limit of {MAX_NAME_CHARACTERS:,} characters"
                    yield Note("failed", reason, f"{_path(entry.name[:60])}…")
                    continue
                path = _path(entry.name)
                is_hidden = any(part.startswith(".") and part != ".." for part in path.parts)
                if is_hidden:
                    continue
                if entry.size > MAX_MEMBER_BYTES:
                    reason = f"larger than the limit of {MAX_MEMBER_BYTES // 2**20} MB in an archive. Unpack it first."
                    yield Note("failed", reason, str(path))
                else:
                    yield ArchiveMember(source.name, str(path), entry.read(), source.named_encoding)
        except (KgError, MemoryError):
            raise
        except Exception as error:  # zipfile lets each decompressor's own errors through.
            raise SourceError(f"the archive is cut off or damaged, or packed in an unknown way ({error})") from error


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(printable(" ".join(name.splitlines())).lstrip("/"))


class _Entry(NamedTuple):
    """A file as its archive lists it. `read` gives no more than `size` bytes, whatever the packed data holds."""

    name: str
    size: int
    read: Callable[[], bytes]


def _zip_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    with zipfile.ZipFile(_ZipStream(stream)) as archive:
        if "xl/workbook.xml" in archive.namelist() or "content.xml" in archive.namelist():
            raise NotTextError("a spreadsheet or an office document. Save a table of pull requests as CSV.")
        for entry in archive.infolist():
            if entry.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise SourceError("the archive has a password. Unpack it first.")
            if not entry.filename.endswith("/"):
                yield _Entry(entry.filename, entry.file_size, partial(_unzip, archive, entry))


class _ZipStream(io.BufferedReader):
    """Refuses to read much at once, as zipfile does with an archive's list of files, however long that is."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(cast("io.RawIOBase", stream))

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > MAX_MEMBER_BYTES:
            limit = f"{MAX_MEMBER_BYTES // 2**20} MB"
            raise SourceError(f"the archive's list of files is larger than the limit of {limit}. Unpack it first.")
        return super().read(size)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """Unpack a file up to its listed size.

    zipfile keeps to such a limit only with Deflate. With the other methods it unpacks a few kilobytes to gigabytes.
    """
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(entry) as file:
            content = file.read(entry.file_size)
    elif entry.compress_type == zipfile.ZIP_BZIP2:
        content = bz2.BZ2Decompressor().decompress(_packed_bytes(archive, entry), entry.file_size)
    elif entry.compress_type == zipfile.ZIP_LZMA:
        packed = _as_lzma_file(_packed_bytes(archive, entry))
        content = lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(packed, entry.file_size)
    else:
        raise zipfile.BadZipFile(f"compression method {entry.compress_type}")
    if zlib.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile("a file's checksum is wrong")
    return content


def _packed_bytes(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """A file's bytes as they stand in the archive."""
    stored = copy.copy(entry)
    stored.compress_type = zipfile.ZIP_STORED
    stored.file_size = entry.compress_size
    del stored.CRC  # It is that of the unpacked bytes.
    with archive.open(stored) as file:
        return file.read(MAX_MEMBER_BYTES)


def _as_lzma_file(packed: bytes) -> bytes:
    """Replace a zip's LZMA header with that of an `.lzma` file, whose dictionary is no larger than a member may be."""
    properties, dictionary_size = _ZIP_LZMA_HEADER.unpack_from(packed)
    unknown_size = -1
    header = struct.pack("<BIq", properties, min(dictionary_size, MAX_MEMBER_BYTES), unknown_size)
    return header + packed[_ZIP_LZMA_HEADER.size :]


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    limited = _TarStream(stream)
    with tarfile.open(fileobj=limited, mode="r|", tarinfo=_StrictTarInfo) as archive:
        while entry := archive.next():
            limited.next_header = archive.offset
            if entry.isfile() and (file := archive.extractfile(entry)):
                yield _Entry(entry.name, entry.size, file.read)
            # tarfile would keep every header to the end.
            archive.members.clear()  # type: ignore[attr-defined]
            archive.pax_headers = {}


class _TarStream(io.BufferedReader):
    """Refuses to read far past the start of the next header. tarfile reads a long name or a pax header whole."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__(cast("io.RawIOBase", stream))
        self.next_header = 0
        self._position = 0

    def read(self, size: int | None = -1, /) -> bytes:
        if self._position > self.next_header + MAX_TAR_HEADER_BYTES:
            limit = f"{MAX_TAR_HEADER_BYTES // 2**10} kB"
            raise SourceError(f"a file's name or header in the archive is larger than the limit of {limit}")
        content = super().read(size)
        self._position += len(content)
        return content


class _StrictTarInfo(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictTarInfo":
        """Refuse a short header, since tarfile would take a cut between two files for the archive's end."""
        if len(buf) < tarfile.BLOCKSIZE:
            raise tarfile.ReadError("it ends early")
        return super().frombuf(buf, encoding, errors)
