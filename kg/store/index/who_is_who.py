"""The tables of the signs of who is who, and of the joins that follow. They are rebuilt with the index.

Most commits only repeat a sign that an earlier one gave. So `signs` has each sign once, with a count, and `sightings`
has a row each time that an entity shows one. The cost of deciding then grows with the people, and not with the commits.
"""

import hashlib
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import msgspec

from extractors.model.addresses import repository_url_of
from extractors.settings import Settings
from kg.merge.people.current_logins import People
from kg.merge.people.joins import Join, SuggestedJoin
from kg.merge.people.links import Alias, AliasKind, IdentityLink, address_of, find_links
from kg.merge.people.overrules import Overrule, decide_with_overrules
from kg.store.listed import LISTED, listed
from kg.store.records.rows import StoredEntity

_TABLES = (
    *(f"DROP TABLE IF EXISTS {table}" for table in ("links", "signs", "sightings", "personal_homes", "people")),
    "CREATE TABLE signs (id INTEGER PRIMARY KEY, link BLOB NOT NULL)",
    "CREATE TABLE sightings (entity TEXT NOT NULL, sign INTEGER NOT NULL, time TEXT NOT NULL, place TEXT NOT NULL)",
    "CREATE INDEX sightings_of_entity ON sightings (entity)",
    "CREATE INDEX sightings_of_sign ON sightings (sign, time, place)",
    "CREATE TABLE personal_homes (home TEXT PRIMARY KEY)",
    "CREATE TABLE people (joins BLOB NOT NULL, doubts BLOB NOT NULL)",
    "INSERT INTO people VALUES ('[]', '[]')",
)
_LINK = msgspec.json.Decoder(IdentityLink)
_JOINS = msgspec.json.Decoder(list[tuple[Alias, Join]])


class FoundSigns(NamedTuple):
    """What some entities show about people."""

    signs: dict[int, bytes]
    """Each sign as a link in JSON, by its id."""
    sightings: list[tuple[str, int, str, str]]
    """Rows for that table."""


def reset(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def links_of(entity: StoredEntity, settings: Settings) -> list[IdentityLink]:
    return list(find_links(entity.records(), repository_url_of(entity.iri), settings))


def find_signs(settings: Settings, entities: Iterable[StoredEntity]) -> FoundSigns:
    """It needs no store, so that a worker can do it."""
    found = FoundSigns({}, [])
    for entity in entities:
        for link in links_of(entity, settings):
            sign = msgspec.json.encode(link._replace(when="", place=""))
            sign_id = int.from_bytes(hashlib.blake2b(sign, digest_size=8).digest(), signed=True)
            found.signs[sign_id] = sign
            found.sightings.append((entity.iri, sign_id, link.when, link.place))
    return found


class SignTable:
    """The signs during one write: `renew` those of some entities, `add` them, and then `decide`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._changed: set[int] = set()

    def renew(self, entities: Collection[str]) -> list[str]:
        """Drop the signs of some entities that have changed. Returns the entities whose signs have to be added.

        Only repositories with a record from git or with ids need signs. There, even a page's logins may join somebody.
        """
        db = self._db
        renewed = {*entities, *self._update_personal_homes(entities)}
        values = (listed(sorted(renewed)),)
        self._changed.update(
            sign for (sign,) in db.execute(f"SELECT sign FROM sightings WHERE entity IN {LISTED}", values)
        )
        db.execute(f"DELETE FROM sightings WHERE entity IN {LISTED}", values)
        query = f"""SELECT DISTINCT entity FROM records
                    WHERE entity IN {LISTED} AND (personal OR home IN personal_homes) ORDER BY entity"""
        return [entity for (entity,) in db.execute(query, values)]

    def _update_personal_homes(self, entities: Collection[str]) -> list[str]:
        """Note which of these entities' repositories need signs. Returns all entities of those that differ."""
        db = self._db
        before = {home for (home,) in db.execute("SELECT home FROM personal_homes")}
        query = f"SELECT DISTINCT home FROM records WHERE entity IN {LISTED} AND personal AND home != ''"
        gained = {home for (home,) in db.execute(query, (listed(entities),))} - before
        query = "SELECT 1 FROM records WHERE home = ? AND personal"
        touched = before.intersection(map(repository_url_of, entities))
        lost = {home for home in touched if not db.execute(query, (home,)).fetchone()}
        db.executemany("INSERT INTO personal_homes VALUES (?)", [(home,) for home in gained])
        db.execute(f"DELETE FROM personal_homes WHERE home IN {LISTED}", (listed(lost),))
        query = f"SELECT entity FROM records WHERE home IN {LISTED}"
        return [entity for (entity,) in db.execute(query, (listed(gained | lost),))]

    def add(self, found: FoundSigns) -> None:
        self._db.executemany("INSERT OR IGNORE INTO signs VALUES (?, ?)", found.signs.items())
        self._db.executemany("INSERT INTO sightings VALUES (?, ?, ?, ?)", found.sightings)
        self._changed.update(found.signs)

    def decide(self, overrules: Sequence[Overrule]) -> set[str] | None:
        """Decide the joins again. Returns the entities in which somebody has changed, or None if that may be any."""
        db = self._db
        for sign in self._changed:
            self._count(sign)
        old = load_people(db)
        signs = _load_signs(db)
        new, suggestions = decide_with_overrules(overrules, sorted(signs.values()))
        encoded = msgspec.json.encode(list(new.items())), msgspec.json.encode(suggestions)
        db.execute("UPDATE people SET joins = ?, doubts = ?", encoded)
        changed = {alias for alias in old.keys() | new.keys() if _outcome(old.get(alias)) != _outcome(new.get(alias))}
        if any(alias.kind is AliasKind.LOGIN for alias in changed):  # Pages name logins too, and have no signs.
            return None
        changed |= {address_of(alias) for alias in changed if alias.kind is AliasKind.BORROWED}
        affected = [sign for sign, link in signs.items() if link.alias in changed]
        query = "SELECT entity FROM sightings WHERE sign = ?"
        return {entity for sign in affected for (entity,) in db.execute(query, (sign,))}

    def _count(self, sign: int) -> None:
        """Give a sign the count of its sightings, and the time and place of the latest."""
        db = self._db
        (times,) = db.execute("SELECT count(*) FROM sightings WHERE sign = ?", (sign,)).fetchone()
        if not times:
            db.execute("DELETE FROM signs WHERE id = ?", (sign,))
            return
        query = """SELECT link, time, place FROM signs JOIN sightings ON sign = id
                   WHERE id = ? ORDER BY time DESC, place DESC LIMIT 1"""
        encoded, time, place = db.execute(query, (sign,)).fetchone()
        link = _LINK.decode(encoded)._replace(when=time, place=place, times=times)
        db.execute("UPDATE signs SET link = ? WHERE id = ?", (msgspec.json.encode(link), sign))


def _load_signs(db: sqlite3.Connection) -> dict[int, IdentityLink]:
    return {sign: _LINK.decode(link) for sign, link in db.execute("SELECT id, link FROM signs")}


def load_links(db: sqlite3.Connection) -> list[IdentityLink]:
    """One for each sign, with its count."""
    return sorted(_load_signs(db).values())


def load_people(db: sqlite3.Connection) -> People:
    return dict(_JOINS.decode(db.execute("SELECT joins FROM people").fetchone()[0]))


def load_suggestions(db: sqlite3.Connection) -> list[SuggestedJoin]:
    """The joins that the signs suggest, but do not settle."""
    return msgspec.json.decode(db.execute("SELECT doubts FROM people").fetchone()[0], type=list[SuggestedJoin])


def _outcome(join: Join | None) -> tuple[str, str, bool] | None:
    """The parts of a join that show in the triples."""
    return (join.login, join.address, join.link.inferred) if join else None
