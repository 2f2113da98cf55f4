"""The tables of the signs of who is who, and of the joins that follow. They are rebuilt with the index."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec

from extractors.model.addresses import repository_url_of
from extractors.settings import Settings
from kg.merge.people.current_logins import People
from kg.merge.people.joins import Join, SuggestedJoin
from kg.merge.people.links import Alias, AliasKind, IdentityLink, address_of, find_links
from kg.merge.people.overrules import Overrule, decide_with_overrules
from kg.store.records.rows import StoredEntity

_TABLES = (
    "DROP TABLE IF EXISTS links",
    "DROP TABLE IF EXISTS people",
    "CREATE TABLE links (entity TEXT PRIMARY KEY, links BLOB NOT NULL)",
    "CREATE TABLE people (joins BLOB NOT NULL, doubts BLOB NOT NULL)",
    "INSERT INTO people VALUES ('[]', '[]')",
)
_LINKS = msgspec.json.Decoder(list[IdentityLink])
_JOINS = msgspec.json.Decoder(list[tuple[Alias, Join]])


def reset(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def find_encoded_links(settings: Settings, entities: Iterable[StoredEntity]) -> dict[str, bytes]:
    """Find each entity's links, and return them as JSON by its IRI. It needs no store, so that a worker can do it."""
    return {
        entity.iri: msgspec.json.encode(list(find_links(entity.records(), repository_url_of(entity.iri), settings)))
        for entity in entities
    }


def decode(links: bytes) -> list[IdentityLink]:
    return _LINKS.decode(links)


def add(db: sqlite3.Connection, found: dict[str, bytes]) -> None:
    db.executemany("INSERT INTO links VALUES (?, ?)", found.items())


def remove(db: sqlite3.Connection, entities: Iterable[str]) -> None:
    db.executemany("DELETE FROM links WHERE entity = ?", ((entity,) for entity in entities))


def load_links(db: sqlite3.Connection) -> dict[str, list[IdentityLink]]:
    return {entity: decode(links) for entity, links in db.execute("SELECT * FROM links ORDER BY entity")}


def load_people(db: sqlite3.Connection) -> People:
    return dict(_JOINS.decode(db.execute("SELECT joins FROM people").fetchone()[0]))


def load_suggestions(db: sqlite3.Connection) -> list[SuggestedJoin]:
    """The joins that the signs suggest, but do not settle."""
    return msgspec.json.decode(db.execute("SELECT doubts FROM people").fetchone()[0], type=list[SuggestedJoin])


def update_people(db: sqlite3.Connection, overrules: Sequence[Overrule]) -> set[str] | None:
    """Decide the joins again. Returns the entities in which somebody has changed, or None if that may be any."""
    old = load_people(db)
    by_entity = load_links(db)
    new, suggestions = decide_with_overrules(overrules, [link for links in by_entity.values() for link in links])
    encoded = msgspec.json.encode(list(new.items())), msgspec.json.encode(suggestions)
    db.execute("UPDATE people SET joins = ?, doubts = ?", encoded)
    changed = {alias for alias in old.keys() | new.keys() if _outcome(old.get(alias)) != _outcome(new.get(alias))}
    if any(alias.kind is AliasKind.LOGIN for alias in changed):  # Pages name logins too, and have no links.
        return None
    changed |= {address_of(alias) for alias in changed if alias.kind is AliasKind.BORROWED}
    return {entity for entity, links in by_entity.items() if any(link.alias in changed for link in links)}


def _outcome(join: Join | None) -> tuple[str, str, bool] | None:
    """The parts of a join that show in the triples."""
    return (join.login, join.address, join.link.inferred) if join else None
