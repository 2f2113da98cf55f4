import io
import tarfile
import zipfile

import pytest
from helpers import column, story
from invent import lined
from xopen import xopen

NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def packed(content, form):
    output = io.BytesIO()
    with xopen(output, "wb", format=form, threads=0) as stream:
        stream.write(content)
    return output.getvalue()


def zipped(files):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return output.getvalue()


def tarred(files):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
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
