import io
import lzma
import struct
import zipfile
import zlib

import pytest
from helpers import read, story
from invent import lined

from extractors.errors import SourceError

PAGE = lined(story()).encode()


def xz(content, dictionary_bits):
    """Only the block's header names the dictionary, so none that large is needed here."""
    packed = bytearray(lzma.compress(content, preset=0))
    packed[16] = 2 * (dictionary_bits - 12)
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[12:20]))
    return bytes(packed)


def zst(content, dictionary_bits):
    """A frame with one block, which is stored as it is."""
    header = b"\x28\xb5\x2f\xfd\0" + bytes([(dictionary_bits - 10) << 3])
    return header + (len(content) << 3 | 1).to_bytes(3, "little") + content


@pytest.mark.parametrize("pack", [xz, zst])
def test_dictionary_may_have_128_mb_in_every_stream_of_a_file(pack):
    [record], _ = read(pack(PAGE[:50], 20) + pack(PAGE[50:], 27))
    assert record.text("title") == "Add gather op"
    for content in (pack(PAGE, 28), pack(PAGE[:50], 20) + pack(PAGE[50:], 30)):
        with pytest.raises(SourceError, match="dictionary larger than the limit of 128 MB"):
            read(content)


@pytest.mark.parametrize("pack", [xz, zst])
def test_file_that_is_cut_off_is_told_so(pack):
    with pytest.raises(SourceError, match="cut off"):
        read(pack(PAGE, 20)[:-20])


def test_padded_xz_file_can_be_read_from_its_end_as_a_zip_is():
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        archive.writestr(".padding", bytes(200_000))
        archive.writestr("page.txt", PAGE)
    [record], _ = read(xz(output.getvalue()[:100], 20) + bytes(8) + xz(output.getvalue()[100:], 20))
    assert record.text("title") == "Add gather op"
