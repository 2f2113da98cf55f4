import os

import pytest
from helpers import story, triples
from invent import lined

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_summary_says_what_was_found_skipped_and_unplaced(cli, write):
    write("pages/a.txt", lined(story()))
    write("pages/b.txt", "Fix softmax #7\nOpen\nConversation\n")
    write("pages/logo.png", b"\x89PNG\0\0")
    printed = cli("ingest", "pages").stdout
    assert "2 pull requests in 1 repository, with 2 people and 2 operators" in printed
    assert "Skipped 1 (a binary file, not text): pages/logo.png" in printed
    assert "No repository is known for pull requests in: pages/b.txt" in printed
    assert "kg view" in printed


def test_each_bad_file_gets_one_line_and_the_others_are_read(cli, store, write):
    bad = {"empty.txt": b"", "binary.txt": bytes(range(256)), "latin.txt": b"caf\xe9 #1", "notes.txt": b"Buy milk."}
    for name, content in bad.items():
        write(name, content)
    os.symlink("loop", store.path.parent / "loop")  # noqa: PTH211
    lines = cli("ingest", "absent.txt", "loop", *bad, write("good.txt", lined(story())), status=1).stderr.splitlines()
    causes = ["no such file", "cannot be read", "empty", "binary", "not UTF-8", "not the page of a pull request"]
    for line, name, cause in zip(lines, ["absent.txt", "loop", *bad], causes, strict=True):
        assert line.startswith(f"{name}: ")
        assert cause in line
    assert store.ask("ASK { ?pr kg:number 12 }")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_encoding_and_white_space_change_no_fact(store, write, encode):
    text = lined(story(title="修复 gather 算子", description="Two\nlines.", labels=["bug"]))
    store.ingest(write("a.txt", text))
    clean = triples(store)
    assert store.ingest(write("a.txt", encode(text))).read == 1
    assert triples(store) == clean


def test_odd_names_and_chinese_work_under_an_ascii_locale(cli, write):
    for number, name in enumerate(["页 [1] #%.txt", "-new\nline", os.fsdecode(b"caf\xe9.txt")], 1):
        write(f"pages/{name}", lined(story(number=number, title="修复 gather 算子")))
    assert "3 pull requests" in cli("ingest", "pages", env=ASCII).stdout
    assert "3 unchanged" in cli("ingest", "pages").stdout
    rows = cli("query", 'SELECT ?t { ?pr kg:title ?t FILTER(CONTAINS(?t, "算子")) }', env=ASCII).stdout
    assert rows.count("修复 gather 算子") == 3
    cli("view", env=ASCII)
    cli("forget", "pages/页 [1] #%.txt", env=ASCII)


def test_each_stream_on_standard_input_adds_to_the_store(cli):
    cli("ingest", "-", stdin=lined(story()))
    assert "2 pull requests" in cli("ingest", "-", stdin=lined(story(number=13))).stdout
