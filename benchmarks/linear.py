"""Whether the time to read a page grows in step with its size: python benchmarks/linear.py

Each page is read at a quarter of its size and whole. Linear time gives a ratio near 4, and quadratic time 16.
"""

import html
import tempfile
import time
from datetime import date
from pathlib import Path

from invent import Story, lined
from timing import show

import kg

HEAD = "Fix it #1\nOpen\nConversation\n@ada ada commented Mar 1, 2022\n"
MARKDOWN = "# Fix it #1\n\nOpen\n\n## Conversation\n"
HTML = "<!doctype html><title>Fix it by ada · Pull Request #1 · acme/engine</title><div class=comment-body>"
MB = 10**6


def thread(comments: int) -> str:
    remarks = [(f"user{n % 97}", f"Remark {n} about gather, in a few more words.") for n in range(comments)]
    return lined(Story("acme/engine", 1, "Fix it", "ada", date(2022, 3, 1), comments=remarks))


def html_thread(comments: int) -> str:
    comment = (
        '<a href="/u{0}">u{0}</a> commented <time datetime="2022-03-01T10:00:00Z"></time><p class=comment-body>{1}'
    )
    return HTML + "</div>" + "\n".join(comment.format(n, html.escape("Words & more")) + "</p>" for n in range(comments))


def run_of(head: str, unit: str):
    return lambda size: head + unit * (size // len(unit)) + "x"


CASES = {
    "10,000 comments": (thread, 10_000),
    "10,000 comments in HTML": (html_thread, 10_000),
    "one line of 5 MB, in words": (run_of(HEAD, "ada added more words "), 5 * MB),
    "one line of 5 MB, with no space": (run_of(HEAD, "a"), 5 * MB),
    "5 MB of spaces": (run_of(HEAD + "ada requested review from", " "), 5 * MB),
    "5 MB of commas": (run_of(HEAD + "ada requested review from bo", ","), 5 * MB),
    "1 MB of listed names": (run_of(HEAD + "ada requested review from ", "bo,\n"), MB),
    "1 MB of unfinished events": (run_of(HEAD, "ada added\n"), MB),
    "5 MB of brackets": (run_of(HEAD, "[("), 5 * MB),
    "1 MB of brackets in Markdown": (run_of(MARKDOWN, "[[a]("), MB),
    "5 MB of angle brackets in HTML": (run_of(HTML, "<>"), 5 * MB),
    "100,000 nested elements": (run_of(HTML, "<div>"), MB // 2),
    "1 MB of elements that end in the wrong order": (run_of(HTML, "<span><div></span>"), MB),
    "1 MB of headings and bars": (run_of(HEAD, "Labels\n|\nA #2\n"), MB),
}


def ingest(text: str) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        (page := Path(scratch, "page")).write_text(text, encoding="utf-8")
        start = time.perf_counter()
        report = kg.open(Path(scratch, "store")).ingest(page)
        assert report.pull_requests == 1, report
        return time.perf_counter() - start


ingest(thread(1))  # Loads spaCy.
for name, (make, size) in CASES.items():
    show(name, ingest(make(size)), "a quarter of it", ingest(make(size // 4)))
