import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import ROOT, story, triples
from invent import lined


def overwrite(content, start, stop):
    return content[:start] + b"\xee" * (stop - start) + content[stop:]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: overwrite(content, 0, 100),
        lambda content: overwrite(content, 4096 * 3, len(content) // 2),
    ],
    ids=["emptied", "cut off", "header", "pages"],
)
def test_damaged_file_is_named_and_the_advice_works(samples, store, cli, damage):
    shutil.copytree(samples.path, store.path)
    store.status()
    file = store.path / "kg.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert "kg.sqlite is damaged" in cli("check", status=1).stderr
    assert "kg.sqlite is damaged" in cli("status", "--sources", status=1).stderr
    file.unlink()
    store.ingest(ROOT / "data/samples")
    assert triples(store) == triples(samples)


def test_one_changed_byte_in_a_record_fails_the_check_until_its_source_is_read_again(store, write, cli):
    page = write("a.txt", lined(story()))
    store.ingest(page, write("b.txt", lined(story(number=13, title="Other"))))
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db, db:
        [(row, body)] = db.execute("SELECT id, body FROM records WHERE name = '12'")
        db.execute("UPDATE records SET body = ? WHERE id = ?", (overwrite(body, 50, 51), row))
    assert "kg.sqlite is damaged" in cli("show", "12", status=1).stderr
    assert f"damaged records of these sources:\n  {page} (1)\n" in cli("check", status=1).stderr
    cli("forget", page)
    cli("ingest", page)
    assert "valid" in cli("check").stdout
