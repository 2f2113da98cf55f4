import gzip
import io
import json

import pytest
from helpers import column, node

from extractors.readers.files.json_values import json_values

NUMBERS = "SELECT ?n { ?pr kg:number ?n }"


def pull_lines(count):
    pulls = ({"url": f"https://github.com/acme/engine/pull/{n}", "title": f"Fix {n}"} for n in range(1, count + 1))
    return [json.dumps(pull) + "\n" for pull in pulls]


def test_broken_line_is_reported_and_the_others_are_read(cli, store, write):
    first, second, third = pull_lines(3)
    write("a.jsonl", first + second[:40] + "\n" + third)
    assert cli("ingest", "a.jsonl", status=1).stderr.startswith("a.jsonl:2: not valid JSON")
    assert column(store, NUMBERS) == [1, 3]


def test_cut_off_gzip_gives_what_it_has_but_never_replaces_the_whole(store, write):
    whole = gzip.compress("".join(pull_lines(4000)).encode())
    report = store.ingest(write("a.gz", whole[:-200]))
    assert "cut off" in report.failed[0].reason
    assert 0 < report.pull_requests < 4000
    assert store.ingest(write("a.gz", whole)).pull_requests == 4000
    for broken in (whole[:-200], b'{"message": "API rate limit exceeded"}'):
        report = store.ingest(write("a.gz", broken))
        assert ("is kept" in report.failed[0].reason, report.pull_requests) == (True, 4000)


def test_one_bad_byte_costs_only_its_line(store, write):
    lines = [json.dumps(node(number, "Cafe", "ada", 1)).encode() for number in range(1, 2001)]
    lines[1499] = lines[1499].replace(b"Cafe", b"Caf\xe9")
    summary = store.ingest(write("prs.jsonl", b"\n".join(lines)))
    [failure] = summary.failed
    assert (summary.pull_requests, failure.place, "--encoding" in failure.reason) == (1999, "line 1500", True)


class TricklingStream(io.StringIO):
    """Gives seven characters at a time, however many are asked for."""

    def read(self, size=-1):
        return super().read(7)


@pytest.mark.parametrize("stream", [io.StringIO, TricklingStream])
def test_objects_and_their_lines_do_not_depend_on_where_a_read_ends(stream):
    text = '{"text": "A recipe."}\n{"text": "cut off", \n{"number": 123456789,\n "draft": false}\n'
    first, broken, last = json_values(stream(text), "wrong encoding")
    assert (first.value, first.place) == ({"text": "A recipe."}, "line 1")
    assert (broken.kind, broken.place) == ("failed", "line 2")
    assert (last.value, last.place) == ({"number": 123456789, "draft": False}, "lines 3-4")
