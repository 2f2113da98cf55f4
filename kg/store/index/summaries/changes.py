"""A row for each change, with the facts that answers read of many changes at once, and a table of their links."""

import sqlite3
from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from extractors.enrich.title_verbs import clauses
from kg.rdf import iris
from kg.rdf.terms import LABEL, TYPE, term
from kg.store.index.summaries.description import Description
from kg.store.listed import LISTED, listed

LINK_PROPERTIES = ("closes", "causedBy", "reverts", "backportedTo")


class ReviewRow(msgspec.Struct, array_like=True, gc=False):
    reviewer: str
    submitted: str
    is_before_ready: bool
    is_after_close: bool


class LandingRow(msgspec.Struct, array_like=True, gc=False):
    """A commit that landed or reverted a pull request. A merge bot may do either several times."""

    kind: str
    at: str
    commit: str
    actor: str


class ChangeRow(msgspec.Struct, array_like=True, gc=False):
    """One pull request or commit. People, releases and the repository are IRIs, and an unknown text is ""."""

    iri: str
    label: str
    is_commit: bool
    repository: str
    number: int | None
    title: str
    old_titles: tuple[str, ...]
    state: str
    is_draft: bool
    is_mechanical: bool
    labels: tuple[str, ...]

    day: str
    """That of its merge, or else of its opening."""
    created: str
    """This and the next three are instants or days."""
    ready: str
    merged: str
    closed: str
    days_to_first_review: float | None
    days_to_merge: float | None

    author: str
    co_authors: tuple[str, ...]
    reviewed_by: tuple[str, ...]
    reviews: tuple[ReviewRow, ...]
    are_reviews_known: bool

    merge_commit: str
    landings: tuple[LandingRow, ...]
    first_release: str
    is_release_inferred: bool
    is_unreleased: bool

    kinds: tuple[str, ...]
    operators: tuple[str, ...]
    """The names of those that it is about or touches."""
    touched_operators: tuple[str, ...]
    lines_changed: dict[str, int]
    """How many lines of each operator's code, where its diff was read."""
    frameworks: tuple[str, ...]
    """Whose names for operators it uses."""
    title_clauses: tuple[tuple[str, str], ...]
    """Each clause's kind and words. Only a change with operators has them."""

    @property
    def merged_at(self) -> str:
        """The instant of its merge, or "" if no more than the day is known."""
        return self.merged if "T" in self.merged else ""


class LinkRow(NamedTuple):
    change: str
    property: str
    other: str


_ROW = msgspec.json.Decoder(ChangeRow)


def change_row(change: Description) -> ChangeRow:
    title, created, merged = change.value("title"), change.moment("created"), change.moment("merged")
    touched = tuple(map(iris.operator_name, change.values("touchesOperator")))
    operators = tuple(sorted({*touched, *map(iris.operator_name, change.values("operator"))}))
    events = change.parts("event")
    [label] = change.objects(LABEL)
    return ChangeRow(
        iri=change.iri,
        label=label,
        is_commit=change.says(TYPE, "Commit"),
        repository=change.value("repository"),
        number=int(change.value("number")) if change.has("number") else None,
        title=title,
        old_titles=tuple(event.value("oldTitle") for event in events if event.has("oldTitle")),
        state=change.value("state"),
        is_draft=change.value("draft") == "true",
        is_mechanical=change.value("mechanical") == "true",
        labels=change.values("label"),
        day=(merged or created)[:10],
        created=created,
        ready=change.moment("ready"),
        merged=merged,
        closed=change.moment("closed"),
        days_to_first_review=_days(change, "daysToFirstReview"),
        days_to_merge=_days(change, "daysToMerge"),
        author=change.value("author"),
        co_authors=change.values("coAuthor"),
        reviewed_by=change.values("reviewedBy"),
        reviews=tuple(map(_review_row, change.parts("review"))),
        are_reviews_known=change.has("reviewsKnown"),
        merge_commit=change.value("mergeCommit"),
        landings=tuple(_landing_row(event) for event in events if _is_a_landing(event)),
        first_release=change.value("firstRelease"),
        is_release_inferred=change.says(term("inferred"), "firstRelease"),
        is_unreleased=change.has("unreleased"),
        kinds=change.values("changeKind"),
        operators=operators,
        touched_operators=touched,
        lines_changed=dict(map(_lines_of_edit, change.parts("operatorEdit"))),
        frameworks=change.values("operatorFramework"),
        title_clauses=tuple(clauses(title)) if operators else (),
    )


def _days(change: Description, name: str) -> float | None:
    return float(change.value(name)) if change.has(name) else None


def _lines_of_edit(edit: Description) -> tuple[str, int]:
    return iris.operator_name(edit.value("editOf")), int(edit.value("linesChanged"))


def _review_row(review: Description) -> ReviewRow:
    submitted = review.moment("submitted")
    return ReviewRow(review.value("reviewer"), submitted, review.has("beforeReady"), review.has("afterClose"))


def _is_a_landing(event: Description) -> bool:
    return event.value("kind") in ("landed", "reverted") and all(map(event.has, ("happenedAt", "commit", "actor")))


def _landing_row(event: Description) -> LandingRow:
    return LandingRow(*map(event.value, ("kind", "happenedAt", "commit", "actor")))


def link_rows(change: Description) -> list[LinkRow]:
    return [LinkRow(change.iri, name, other) for name in LINK_PROPERTIES for other in change.values(name)]


class ChangeTable:
    """Reads the rows of one snapshot. Each is decoded once, since a picture asks about the same changes many times."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._known: dict[str, ChangeRow] = {}

    def rows(self, changes: Collection[str]) -> list[ChangeRow]:
        """The rows of some IRIs, in their order. Whatever is no change of the store is left out."""
        known = self._known
        if unknown := [iri for iri in changes if iri not in known]:
            self._load(f"change IN {LISTED}", listed(unknown))
        return [known[iri] for iri in changes if iri in known]

    def was_read(self, iri: str) -> bool:
        return iri in self._known

    def in_repositories(self, repositories: Collection[str]) -> list[ChangeRow]:
        """The changes of these repositories, or all changes if none is given."""
        if repositories:
            return self._load(f"repository IN {LISTED}", listed(repositories))
        return self._load("true")

    def with_operators(self, names: Iterable[str]) -> list[ChangeRow]:
        """The changes that are about any of these operators, or touch it."""
        query = f"SELECT change FROM operator_changes WHERE operator IN {LISTED}"
        return self.rows(dict.fromkeys(change for (change,) in self._db.execute(query, (listed(names),))))

    def _load(self, condition: str, *values: str) -> list[ChangeRow]:
        rows = [_ROW.decode(row) for (row,) in self._db.execute(f"SELECT row FROM changes WHERE {condition}", values)]
        self._known |= {row.iri: row for row in rows}
        return rows

    def links_of(self, changes: Iterable[str]) -> list[LinkRow]:
        """The links that start or end at any of these changes."""
        query = f"""SELECT * FROM change_links WHERE change IN {LISTED}
                    UNION SELECT * FROM change_links WHERE other IN {LISTED}"""
        wanted = listed(changes)
        return list(map(LinkRow._make, self._db.execute(query, (wanted, wanted))))

    def reverts(self) -> list[LinkRow]:
        query = "SELECT * FROM change_links WHERE property = 'reverts' ORDER BY change, other"
        return list(map(LinkRow._make, self._db.execute(query)))
