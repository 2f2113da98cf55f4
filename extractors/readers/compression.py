"""Open a file that may be compressed, with a limit on the memory that its decompressor takes."""

import io
import lzma
import sys
from typing import Any, cast

from extractors.errors import SourceError

MAX_DICTIONARY_BITS = 27
"""128 MB, which is enough for every level of xz and zstd. A decompressor keeps that much of what it has unpacked."""
DICTIONARY_TOO_LARGE = (
    f"compressed with a dictionary larger than the limit of {2 ** (MAX_DICTIONARY_BITS - 20)} MB. Unpack it first."
)

_XZ_MAGIC = b"\xfd7zXZ\0"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE_FRAME = b"\x2a\x4d\x18"  # It follows the first byte. pzstd starts its files with such a frame.
_XZ_STATE_BYTES = 2**20
_CHUNK_BYTES = 2**16


def decompressed(file: io.BufferedReader) -> io.BufferedIOBase:
    """The file's content. xopen sets no limit on a dictionary, so it only gets the formats that have small ones."""
    start = file.peek(len(_XZ_MAGIC))
    if start.startswith(_XZ_MAGIC):
        return io.BufferedReader(_XzStream(file))
    if start.startswith(_ZSTD_MAGIC) or start.startswith(_ZSTD_SKIPPABLE_FRAME, 1):
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: MAX_DICTIONARY_BITS})
    from xopen import xopen

    return cast("io.BufferedIOBase", xopen(file, "rb", threads=0))


def decompression_error(error: Exception) -> SourceError:
    """Explain why a decompressor failed. Only the wording of its error tells the limit from damage."""
    if "memory" in str(error).lower():
        return SourceError(DICTIONARY_TOO_LARGE)
    return SourceError("the compressed file is cut off or damaged. Download it again.")


class _XzStream(io.RawIOBase):
    """The content of an xz file, which may be several joined together. `lzma.open` takes no limit on memory."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._file = file
        self._decompressor = _xz_decompressor()
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        content = b""
        while not content:
            packed = b""
            if self._decompressor.eof:
                packed = self._start_of_next_stream()
                if not packed:
                    return 0
                self._decompressor = _xz_decompressor()
            elif self._decompressor.needs_input:
                packed = self._file.read(_CHUNK_BYTES)
                if not packed:
                    raise EOFError
            content = self._decompressor.decompress(packed, len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _start_of_next_stream(self) -> bytes:
        """The bytes after a stream's end and the zeros that may pad it. There are none at the end of the file."""
        packed = self._decompressor.unused_data.lstrip(b"\0")
        while not packed and (chunk := self._file.read(_CHUNK_BYTES)):
            packed = chunk.lstrip(b"\0")
        return packed

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """Go to a position by unpacking up to it, from the start if it lies behind."""
        if whence == io.SEEK_END:
            self._skip_to(sys.maxsize)
        if whence != io.SEEK_SET:
            offset += self._position
        if offset < self._position:
            self._file.seek(0)
            self._decompressor, self._position = _xz_decompressor(), 0
        self._skip_to(offset)
        return self._position

    def _skip_to(self, position: int) -> None:
        while self._position < position:
            if not self.read(min(_CHUNK_BYTES, position - self._position)):
                return


def _xz_decompressor() -> lzma.LZMADecompressor:
    return lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=2**MAX_DICTIONARY_BITS + _XZ_STATE_BYTES)
