import gzip
import resource

import pytest

pytestmark = pytest.mark.slow


def test_input_past_a_limit_is_refused_within_a_cap_on_memory(filled, write, started):
    """Each file unpacks to 4 GB."""
    starts = {"page": b"a", "string": b'{"text": "', "spaces": b'[{"a": 1},', "broken": b'{"a": }', "deep": b'{"a":'}
    fills = {"spaces": b" ", "deep": b"["}
    bombs = [
        write(name, gzip.compress(start) + gzip.compress(fills.get(name, b"a") * 2**24) * 256)
        for name, start in starts.items()
    ]
    with started(filled, "ingest", *bombs, limit=(resource.RLIMIT_DATA, 2**29)) as process:
        errors = process.communicate()[1]
    assert (errors.count("limit of 32 MB"), errors.count("limit of 64 MB"), process.returncode) == (1, 4, 1), errors
    assert "nested too deeply" in errors


def test_huge_object_of_small_parts_is_refused_within_the_cap_on_memory(filled, write, started):
    file = write("huge.json", b'{"number": 1, "comments": [' + b'{"a": []},' * 7_400_000 + b"{}]}")
    with started(filled, "ingest", file, limit=(resource.RLIMIT_DATA, 2**29)) as process:
        assert "limit of 64 MB" in process.communicate()[1]


def test_huge_row_of_a_table_is_refused_within_the_cap_on_memory(filled, write, started):
    """Each row has 200 MB: one cell, many cells, or many lines in quotes."""
    fills = {"cell": b"aaaa", "cells": b"abc,", "lines": b"a" * 1023 + b"\n"}
    files = []
    for name, fill in fills.items():
        start = b'number,title\n1,"' if name == "lines" else b"number,title\n1,"
        files.append(write(name, gzip.compress(start) + gzip.compress(fill * (2**20 // len(fill))) * 200))
    with started(filled, "ingest", *files, limit=(resource.RLIMIT_DATA, 2**29)) as process:
        assert process.communicate()[1].count("at line 2, a row is larger than the limit of 32 MB") == 3
