"""Files as people have them: compressed, in another encoding, or too large."""

import gzip
import io

import pytest
from helpers import column, read, story
from invent import lined
from xopen import xopen

import kg
from extractors.errors import SourceError
from extractors.readers.source_file import MAX_PAGE_CHARACTERS


@pytest.mark.parametrize("form", ["gz", "zst", "xz", "bz2"])
def test_compressed_file_is_read_by_its_content_and_a_cut_is_reported(store, write, form):
    output = io.BytesIO()
    with xopen(output, "wb", format=form, threads=0) as stream:
        stream.write(lined(story()).encode())
    content = output.getvalue()
    assert store.ingest(write("page.gz", content)).pull_requests == 1
    [failure] = store.ingest(write(f"cut.{form}", content[:-12])).failed
    assert "cut off or damaged" in failure.reason


def test_download_that_the_browser_has_unpacked_is_read(store, write):
    assert store.ingest(write("page.txt.gz", lined(story()))).pull_requests == 1


def test_named_encoding_is_used_and_remembered(store, write, cli):
    page = write("a.txt", lined(story(title="修复算子")).encode("gb18030"))
    assert "--encoding" in cli("ingest", page, status=1).stderr
    cli("ingest", page, "--encoding", "GB18030")
    assert store.ingest(write("a.txt", lined(story(title="新增算子")).encode("gb18030"))).failed == []
    assert column(store, "SELECT ?title { ?pr kg:title ?title }") == ["新增算子"]
    for name in ("klingon", "zip"):
        with pytest.raises(kg.KgError, match="not the name of an encoding"):
            store.ingest(page, encoding=name)


def test_page_above_the_limit_is_refused():
    with pytest.raises(SourceError, match="limit of 32 MB"):
        read(gzip.compress(b"a" * (MAX_PAGE_CHARACTERS + 1), 1))
