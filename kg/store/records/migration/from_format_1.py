"""Convert a store of format 1 to format 2, which has other tables and other fields."""

import sqlite3
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from extractors.model.addresses import Repository, repository_url_of
from extractors.model.record import Event, Fact, Origin, Person, Record
from extractors.settings import RepoOption, SourceOptions
from kg.progress import Progress
from kg.store.records import schema
from kg.store.records.rows import checksum, to_row
from kg.store.records.source_table import Replaces, SourceState

_STATES = {"": SourceState.UNFINISHED, "synced": SourceState.SYNCED, "read in part": SourceState.IN_PART}
_REPLACES = {"all": Replaces.ALL, "none": Replaces.OUTDATED, "same number": Replaces.SAME_KEY}
_SUMMARY_RULES = ("sidebar", "status", "summary")
_RECORD = msgspec.json.Decoder(Record)


def convert(db: sqlite3.Connection, progress: Progress) -> None:
    db.execute("ALTER TABLE records RENAME TO old_records")
    db.execute("ALTER TABLE sources RENAME TO old_sources")
    for statement in schema.TABLES:
        db.execute(statement)
    _convert_sources(db)
    _convert_records(db, progress)
    db.execute("DROP TABLE old_records")
    db.execute("DROP TABLE old_sources")
    db.execute("DROP TABLE IF EXISTS pulls")  # It belonged to the index, which is rebuilt.


def _convert_sources(db: sqlite3.Connection) -> None:
    query = "SELECT id, path, staged, fingerprint, repository, position, replaces, notes FROM old_sources"
    insert = """INSERT INTO sources (id, path, staged, state, fingerprint, position, options, replaces, notes)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""
    for source, path, staged, fingerprint, repository, position, replaces, notes in db.execute(query).fetchall():
        # Format 1 kept the state in the place of the fingerprint, and marked a named source with "!".
        state = _STATES.get(fingerprint, SourceState.WHOLE)
        if state is not SourceState.WHOLE:
            fingerprint = ""
        repo = RepoOption(Repository(repository.removesuffix("!")), repository.endswith("!")) if repository else None
        options = msgspec.json.encode(SourceOptions(repo))
        db.execute(insert, (source, path, staged, state, fingerprint, position, options, _REPLACES[replaces], notes))


def _convert_records(db: sqlite3.Connection, progress: Progress) -> None:
    [total] = db.execute("SELECT count(*) FROM old_records").fetchone()
    insert = """INSERT INTO records (source, kind, name, entity, home, personal, topical, identity, body, checksum)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
    for done, (source, entity, body) in enumerate(db.execute("SELECT source, pull, body FROM old_records ORDER BY id")):
        progress("Upgrading the store", done, total)
        row = to_row(_convert(_RECORD.decode(body)))
        repository_url = None if entity is None else repository_url_of(entity)
        content = (row.identity, row.body, checksum(row.identity, row.body))
        db.execute(insert, (source, *row.key, entity, repository_url, row.personal, row.topical, *content))


def _convert(record: Record) -> Record:
    is_from_git = any(fact.field == "rank" for fact in record.facts)
    facts = [new for fact in record.facts for new in _convert_fact(fact)]
    # Format 1 did not note an empty list of reviews. A page shows them all, and so does an export that has any.
    is_export = any(fact.evidence.rule == "export" for fact in record.facts)
    shows_reviews = any(event.kind == "reviewed" for event in record.events) or not is_export
    if shows_reviews and record.events and not is_from_git and not record.fact("incomplete"):
        facts.append(Fact("reviewsKnown", True, record.events[0].evidence))
    return replace(
        record,
        facts=tuple(facts),
        events=tuple(map(_convert_event, record.events)),
        origin=Origin.GIT if is_from_git else Origin.FORGE,
    )


def _convert_fact(fact: Fact) -> Iterator[Fact]:
    if fact.field == "rank":
        by_somebody_else, off_the_line, _when, _hash = str(fact.value).split()
        if by_somebody_else == "0":
            yield Fact("committedByForge", True, fact.evidence)
        if off_the_line == "0":
            yield Fact("onFirstParentLine", True, fact.evidence)
    elif fact.field == "deepLearning":
        yield Fact("showsDeepLearning" if fact.value else "suggestsDeepLearning", True, fact.evidence)
    elif fact.field == "operator" and not fact.evidence.rule.startswith("title"):
        yield replace(fact, field="describedOperator")
    elif isinstance(fact.value, Person) and fact.value.address.startswith("id:"):
        yield replace(fact, value=replace(fact.value, address="", id=fact.value.address.removeprefix("id:")))
    else:
        yield fact


def _convert_event(event: Event) -> Event:
    return replace(event, summary=event.evidence.rule in _SUMMARY_RULES)
