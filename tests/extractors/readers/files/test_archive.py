import io
import struct
import tarfile
import tracemalloc
import zipfile

import pytest
from helpers import column, read, story
from invent import lined
from xopen import xopen

from extractors.errors import SourceError

NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def packed(content, form):
    output = io.BytesIO()
    with xopen(output, "wb", format=form, threads=0) as stream:
        stream.write(content)
    return output.getvalue()


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def tarred(files, form=tarfile.PAX_FORMAT):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w", format=form) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return output.getvalue()


PAGES = {
    "pages/1.txt": lined(story(number=1)).encode(),
    "../2.txt.gz": packed(lined(story(number=2)).encode(), "gz"),
    "pages/logo.png": b"\x89PNG\0\0",
    "__MACOSX/pages/._1.txt": b"\0\5",
    "inner.zip": zipped({"3.txt": lined(story(number=3))}),
}


@pytest.mark.parametrize(
    "content", [zipped(PAGES), tarred(PAGES), packed(tarred(PAGES), "zst")], ids=["zip", "tar", "zst"]
)
def test_archive_gives_its_pages_and_counts_the_rest(store, write, content):
    file = write("in/pages.bin", content)
    summary = store.ingest(file)
    assert (column(store, NUMBERS), summary.failed) == ([1, 2], [])
    assert sum(problem.count for problem in summary.skipped) == 2
    assert column(store, "SELECT ?path { ?pr kg:number 1 ; kg:source/kg:path ?path }") == [f"{file}/pages/1.txt"]
    store.forget(file)
    assert column(store, NUMBERS) == []


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_archive_that_is_cut_off_never_replaces_the_whole(store, write, pack):
    whole = pack({f"{number}.txt": lined(story(number=number)).encode().ljust(2048) for number in (1, 2)})
    store.ingest(write("pages", whole))
    [failure] = store.ingest(write("pages", whole[: min(2560, len(whole) // 2)])).failed
    assert "cut off" in failure.reason
    assert column(store, NUMBERS) == [1, 2]


def test_spreadsheet_is_refused_though_it_is_a_zip(store, write):
    [failure] = store.ingest(write("file", zipped({"xl/workbook.xml": ""}))).failed
    assert "as CSV" in failure.reason


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_zip_of_any_method_is_read(method):
    records, _ = read(zipped({"empty": "", "1.txt": lined(story(number=1))}, method))
    assert [record.text("number") for record in records] == ["1"]


def memory_to_refuse(content, cause):
    tracemalloc.start()
    try:
        with pytest.raises(SourceError, match=cause):
            read(content)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_zip_is_not_unpacked_past_the_size_that_it_lists(method):
    size = 2**24
    lying = zipped({"a": bytes(size)}, method).replace(struct.pack("<I", size), struct.pack("<I", 10))
    assert memory_to_refuse(lying, "damaged") < size  # LZMA's dictionary takes half of that.


def test_file_that_is_listed_as_too_large_is_passed_over():
    content = zipped({"large": bytes(54321), "1.txt": lined(story(number=1))}, zipfile.ZIP_BZIP2)
    [_], [note] = read(content.replace(struct.pack("<I", 54321), struct.pack("<I", 2**31)))
    assert (note.place, "limit of 64 MB" in note.reason) == ("large", True)


@pytest.mark.parametrize("form", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_tar_header_is_not_read_past_the_limit(form):
    size = 2**23
    assert memory_to_refuse(tarred({"first": b"", "a" * size: b""}, form), "limit of 64 kB") < size / 4
    [_], [note] = read(tarred({"a" * 5000: b"", "b" * 4000: lined(story()).encode().ljust(2**17)}, form))
    assert "limit of 4,096 characters" in note.reason
