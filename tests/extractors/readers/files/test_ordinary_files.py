"""Files as people have them: compressed, archived, in another encoding, as a table, or something else altogether."""

import io
import json
import tarfile
import zipfile

import pytest
from helpers import ROOT, column, node, pull, read, story, timeline, values
from invent import lined
from xopen import xopen

import kg
from extractors.data_files import load_table

NUMBERS = "SELECT ?number { ?pr kg:number ?number }"
URL = "https://github.com/acme/engine/pull/12"
T = "2022-03-02T09:00:00Z"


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


@pytest.mark.parametrize("form", ["gz", "zst", "xz", "bz2"])
def test_compressed_file_is_read_by_its_content_and_a_cut_is_reported(store, write, form):
    content = packed(lined(story()).encode(), form)
    assert store.ingest(write("page.gz", content)).pull_requests == 1
    [failure] = store.ingest(write(f"cut.{form}", content[:-12])).failed
    assert "cut off or damaged" in failure.reason


def test_download_that_the_browser_has_unpacked_is_read(store, write):
    assert store.ingest(write("page.txt.gz", lined(story()))).pull_requests == 1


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


def test_page_that_chrome_saves_as_mhtml_gives_what_its_html_gives(browser):
    html = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")
    page = browser.new_page()
    page.route("**", lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8"))
    page.goto("http://127.0.0.1/")
    saved = page.context.new_cdp_session(page).send("Page.captureSnapshot")["data"]
    page.close()
    assert "quoted-printable" in saved
    for field in ("title", "author", "state"):
        assert values(pull(saved), field) == values(pull(html), field) != []
    assert timeline(pull(saved)) == timeline(pull(html))


def test_mhtml_from_a_phone_has_binary_parts():
    html = (ROOT / "tests/pages/invented.html").read_bytes()
    saved = (
        b'From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="B"\r\n\r\n'
        b"--B\r\nContent-Type: text/html\r\nContent-Transfer-Encoding: binary\r\n\r\n" + html + b"\r\n"
        b"--B\r\nContent-Type: image/png\r\nContent-Transfer-Encoding: binary\r\n\r\n\x89PNG\0\0\r\n--B--\r\n"
    )
    assert values(pull(saved), "title") == values(pull(html), "title") != []


def test_named_encoding_is_used_and_remembered(store, write, cli):
    page = write("a.txt", lined(story(title="修复算子")).encode("gb18030"))
    assert "--encoding" in cli("ingest", page, status=1).stderr
    cli("ingest", page, "--encoding", "GB18030")
    assert store.ingest(write("a.txt", lined(story(title="新增算子")).encode("gb18030"))).failed == []
    assert column(store, "SELECT ?title { ?pr kg:title ?title }") == ["新增算子"]
    for name in ("klingon", "zip"):
        with pytest.raises(kg.KgError, match="not the name of an encoding"):
            store.ingest(page, encoding=name)


def test_one_bad_byte_costs_only_its_line(store, write):
    lines = [json.dumps(node(number, "Cafe", "ada", 1)).encode() for number in range(1, 2001)]
    lines[1499] = lines[1499].replace(b"Cafe", b"Caf\xe9")
    summary = store.ingest(write("prs.jsonl", b"\n".join(lines)))
    [failure] = summary.failed
    assert (summary.pull_requests, failure.place, "--encoding" in failure.reason) == (1999, "line 1500", True)


def remark(login, **more):
    return {"user": {"login": login}, "body": "Fine.", "created_at": T} | more


def test_backup_gives_its_reviews_and_both_kinds_of_comment():
    lists = {"comment_data": [remark("bo")], "comment_regular_data": [remark("cy")]}
    lists["review_data"] = [remark("di", state="APPROVED", submitted_at=T)]
    found = pull(json.dumps({"html_url": URL, "title": "Add relu"} | lists))
    assert {(str(each.event.actor), each.event.kind) for each in found.timeline} == {
        ("bo", "commented"),
        ("cy", "commented"),
        ("di", "reviewed"),
    }


def test_bigquery_has_its_payload_as_a_string_and_its_own_dates():
    payload = json.dumps({"action": "opened", "pull_request": {"html_url": URL}})
    row = {"payload": payload, "actor": {"login": "ada"}, "created_at": "2022-03-02 09:00:00 UTC"}
    assert timeline(pull(json.dumps(row))) == [f"{T} ada opened"]


def test_reviews_are_placed_by_a_comments_address_or_else_ask_for_the_url():
    reviews = {"reviews": [{"author": {"login": "bo"}, "state": "APPROVED", "submittedAt": T}]}
    comments = {"comments": [{"author": {"login": "cy"}, "createdAt": T, "url": f"{URL}#issuecomment-1"}]}
    assert len(timeline(pull(json.dumps(reviews | comments)))) == 2
    for alone in (reviews, reviews["reviews"]):
        records, [note] = read(json.dumps(alone))
        assert (records, 'Export "url"' in note.reason) == ([], True)


@pytest.mark.parametrize(
    "table",
    [
        f'url,title,author,merged_at,labels\n{URL},"Add relu, at last",ada,{T},"bug, op"\n',
        f"\ufeffPR Number\tRepo\tTitle\tUser\tMerged At\tLabels\r\n"
        f"#12\tacme/engine\tAdd relu, at last\t@ada\t{T}\tbug;op",
        "Our work\n\nnumber;repository;title;user.login;mergedAt;labels\n"
        "12.0;acme/engine;Add relu, at last;ada;2022-03-02 09:00:00+00:00;['bug', 'op']\n;;;;;\n",
    ],
    ids=["csv", "tsv", "spreadsheet"],
)
def test_table_gives_its_pull_requests(table):
    found = pull(table)
    expected = {"title": ["Add relu, at last"], "author": ["ada"], "merged": [T], "label": ["bug", "op"]}
    assert {field: values(found, field) for field in expected} == expected


def test_table_names_each_row_that_it_cannot_trust():
    issue = "https://github.com/acme/engine/issues/5"
    table = f'url,title,created\n{URL},"Two\nlines",01/02/2022\n{issue},An issue,\n{URL},Stray, comma,2022-01-02\n{URL}'
    records, notes = read(table)
    assert [record.text("created") for record in records] == [""]
    assert [(note.kind, note.place) for note in notes] == [
        ("failed", "line 2"),
        ("passed", ""),
        ("failed", "line 5"),
        ("failed", "line 6"),
    ]


def test_number_may_be_written_as_a_spreadsheet_does_and_a_bad_one_is_named():
    records, [note] = read("number;title;created\n1.476;A;2024/04/02\n1 477;B;\n４７８;C;\n479.0;D;\n4.8E+02;E;\n")
    assert [record.text("number") for record in records] == ["1476", "1477", "478", "479"]
    assert (records[0].text("created"), note.kind, note.place) == ("2024-04-02", "failed", "line 6")


@pytest.mark.parametrize("row", load_table("refusals.toml")["refusal"], ids=lambda row: row["reason"][:12])
def test_other_kinds_are_refused_as_what_they_are(store, write, row):
    file = write("in/file", row["example"].replace("\n", "\r\n"))
    assert [problem.reason for problem in store.ingest(file).failed] == [row["reason"]]
    assert store.ingest(file.parent).failed == []


@pytest.mark.parametrize(
    ("content", "word"),
    [
        (f"From {'a' * 40} Mon Sep 17 00:00:00 2001\nFrom: Ada <ada@example.org>\nSubject: [PATCH] Add\n", "a patch"),
        ("1a2b3c4 Add relu (#12)\n5d6e7f8 Fix relu (#13)\n", "git log"),
        (zipped({"xl/workbook.xml": ""}), "as CSV"),
    ],
    ids=["format-patch", "oneline", "xlsx"],
)
def test_refusal_knows_the_other_forms(store, write, content, word):
    assert word in store.ingest(write("file", content)).failed[0].reason
