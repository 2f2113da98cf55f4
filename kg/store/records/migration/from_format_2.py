"""Convert a store of format 2 to format 3, in which changes name a release of each line, and releases have an order.

Format 2 knew only each change's first release, and ordered releases by their dates. So that is what they get, until
their clone is read again.
"""

import sqlite3
from itertools import pairwise

from extractors.model.fields import Kind
from extractors.model.record import Fact, Record
from kg.progress import Progress
from kg.store.records.record_table import RecordTable
from kg.store.records.rows import decode, to_row


def convert(db: sqlite3.Connection, progress: Progress) -> None:
    table = RecordTable(db)
    for (source,) in db.execute("SELECT DISTINCT source FROM records WHERE kind = ?", (Kind.RELEASE,)).fetchall():
        rows = db.execute("SELECT id, body FROM records WHERE source = ?", (source,)).fetchall()
        releases: list[tuple[int, Record]] = []
        for done, (row, body) in enumerate(rows):
            progress("Upgrading the store", done, len(rows))
            record = decode(body)
            if record.kind is Kind.RELEASE:
                releases.append((row, record))
            elif first := record.fact("firstRelease"):
                table.rewrite(row, to_row(record.plus([Fact("inRelease", first.value, first.evidence)])))
        releases.sort(key=lambda each: (each[1].text("released"), each[1].text("version")))
        for (_, earlier), (row, later) in pairwise(releases):
            evidence = later.all("version")[0].evidence.infer("it was tagged next")
            table.rewrite(row, to_row(later.plus([Fact("follows", earlier.text("version"), evidence)])))
