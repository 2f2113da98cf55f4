"""Sort a release's changes into the sections of its notes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from extractors.git.releases.tags import version_numbers
from extractors.model.people import is_distinctive_name, name_key
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.named_cells import account_cell, link_cell
from kg.answers.parts.parameters import About, Limit, OneRepo
from kg.answers.parts.releases import KnownRelease, ReleaseContents, named_release
from kg.answers.parts.scope import Scope
from kg.answers.release.changes import ReleaseChanges, ShippedChange
from kg.answers.release.operators import OperatorChanges, OperatorNews
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.rdf import iris
from kg.store.snapshot import Snapshot
from kg.words import counted

ABOUT_VERSION = About("VERSION", "A release's tag, or its numbers.")
ABOUT_SINCE = About("VERSION", "The release to compare with. By default, the one that it follows.")

_FIRST_WORK = """SELECT ?person ?name (MIN(?at) AS ?first) {{
  ?pr kg:repository <{repository}> ; kg:author|kg:coAuthor ?person ; kg:mergedAt ?at
  OPTIONAL {{ ?person kg:name ?name }}
}} GROUP BY ?person ?name"""


class NotesSection(StrEnum):
    BREAKING = "breaking"
    NEW_OPERATORS = "new operators"
    NEW_BACKENDS = "new back ends"
    ADDED = "added"
    FIXED = "fixed"
    FASTER = "faster"
    REMOVED = "removed"
    REVERTED = "reverted"
    OTHER = "other changes"
    BACKPORTED = "backported"
    FIRST_TIME = "first-time contributors"


_SECTION_BY_KIND = {
    "reverted": NotesSection.REVERTED,
    "fixed": NotesSection.FIXED,
    "optimised": NotesSection.FASTER,
    "added": NotesSection.ADDED,
    "removed": NotesSection.REMOVED,
}
"""A change of several kinds goes by the first of these."""


@dataclass
class ReleaseNotes(Answer):
    version: str = ""
    since: str = ""
    """The version that it is compared with, or "" for a project's first release."""
    unlisted: Counter[str] = field(default_factory=Counter)
    """How many changes are only counted, by words such as "dependency bump"."""

    @property
    def unlisted_words(self) -> str:
        counts = [counted(count, words) for words, count in self.unlisted.items() if count]
        return f"Not listed: {', '.join(counts)}." if counts else ""

    @property
    def in_place_of_rows(self) -> str:
        return f"{self.version} has nothing to list that {self.since or 'an empty project'} lacks."


def write_release_notes(
    snapshot: Snapshot,
    version: Annotated[str, ABOUT_VERSION],
    *,
    since: Annotated[str | None, ABOUT_SINCE] = None,
    repo: OneRepo = None,
    limit: Limit = None,
) -> ReleaseNotes:
    """Write the notes of a release: new operators and back ends, fixes, removals and first-time contributors."""
    release = named_release(snapshot, version, Scope.of(snapshot, repo, None, None).repositories)
    earlier = named_release(snapshot, since, (release.repository,)) if since else _previous(snapshot, release)
    up_to = ReleaseContents.of(snapshot, release)
    after = ReleaseContents.of(snapshot, earlier) if earlier else None
    if after and earlier and release.iri in (*after.ancestors, *after.followed):
        raise UsageError(f"{earlier.version} is not older than {release.version}. Give the older one as --since.")
    scope = Scope((release.repository,), after=after, up_to=up_to)
    changes = ReleaseChanges(snapshot, scope)
    operators = OperatorChanges(snapshot, scope, changes)

    compared = f" and {earlier.version} lacks" if earlier else ""
    rule = (
        f"What {snapshot.label(release.iri)} has{compared}. The changes that it reverts itself are left out. Operators "
        "come from the code. The kinds of change, and who is new, are inferred."
    )
    notes = ReleaseNotes(["section", "operator", "back ends", "pull request", "author", "title"], rule=rule)
    notes.version, notes.since = release.version, earlier.version if earlier else ""
    notes.queries = [changes.query, *operators.queries]
    rows = list(_Sections(snapshot, up_to, changes, operators, notes.unlisted).rows())
    notes.cells = sorted(rows, key=lambda row: list(NotesSection).index(NotesSection(str(row[0]))))
    notes.add_logins("author")
    notes.unlisted["reverted change"] = len(changes.all.keys() & changes.undone.keys())
    set_basis(notes, snapshot.changes.rows(changes.all), snapshot)
    notes.notes += filter(None, [notes.unlisted_words])
    if not operators.is_known:
        notes.notes.append("Its new operators are unknown, since the store has none from the project's code.")
    return notes.shortened(limit)


def _previous(snapshot: Snapshot, release: KnownRelease) -> KnownRelease | None:
    """The highest of the releases that it directly follows."""
    rows = snapshot.select(f"SELECT ?version {{ <{release.iri}> (kg:follows|kg:descendsFrom)/kg:version ?version }}")
    versions = sorted((row["version"] for row in rows), key=lambda version: (version_numbers(version), version))
    return named_release(snapshot, versions[-1], (release.repository,)) if versions else None


class _Sections:
    def __init__(
        self,
        snapshot: Snapshot,
        release: ReleaseContents,
        changes: ReleaseChanges,
        operators: OperatorChanges,
        unlisted: Counter[str],
    ) -> None:
        self._snapshot, self._release, self._changes, self._operators = snapshot, release, changes, operators
        self._unlisted = unlisted

    def rows(self) -> Iterator[list[Cell]]:
        operators = self._operators
        news_by_section = {
            NotesSection.NEW_OPERATORS: operators.added,
            NotesSection.NEW_BACKENDS: operators.ported,
            NotesSection.REMOVED: operators.removed,
        }
        for section, all_news in news_by_section.items():
            yield from (self._operator_row(section, news) for news in all_news)
        told = {news.change for all_news in news_by_section.values() for news in all_news}
        backported = self._backported()
        for change in self._changes.net.values():
            if change.is_breaking:
                yield self._row(NotesSection.BREAKING, change)
            section = next(
                (each for kind, each in _SECTION_BY_KIND.items() if kind in change.kinds), NotesSection.OTHER
            )
            if change.iri not in told and not change.is_breaking and (chore := _kind_of_chore(change)):
                self._unlisted[chore] += 1
                continue
            if change.iri not in told or section in (NotesSection.FIXED, NotesSection.FASTER):
                yield self._row(section, change)
            if change.iri in backported:
                yield self._row(NotesSection.BACKPORTED, change)
        yield from (self._row(NotesSection.FIRST_TIME, change) for change in self._first_contributions())

    def _backported(self) -> set[str]:
        rows = self._snapshot.select("SELECT ?pr ?release { ?pr kg:backportedTo ?release }")
        return {row["pr"] for row in rows if row["release"] in self._release.ancestors}

    def _first_contributions(self) -> Iterator[ShippedChange]:
        """The first change of each person who had none before. A namesake's counts too, since it may be theirs."""
        first_by_key: dict[str, str] = {}
        keys: dict[str, list[str]] = {}
        for row in self._snapshot.select(_FIRST_WORK.format(repository=self._release.repository)):
            name = row.get("name", "")
            keys[row["person"]] = [row["person"], name_key(name)] if is_distinctive_name(name) else [row["person"]]
            for key in keys[row["person"]]:
                first_by_key[key] = min(row["first"], first_by_key.get(key, row["first"]))
        seen = set()
        for change in self._changes.all.values():
            if not change.author or change.is_by_a_bot or change.author in seen:
                continue
            seen.add(change.author)
            if all(first_by_key[key] >= change.at for key in keys.get(change.author, [])):
                yield from self._first_standing(change.author)

    def _first_standing(self, author: str) -> list[ShippedChange]:
        return [change for change in self._changes.net.values() if change.author == author][:1]

    def _operator_row(self, section: NotesSection, news: OperatorNews) -> list[Cell]:
        operator = link_cell(news.operator, iris.operator(news.operator))
        change = self._changes.all.get(news.change)
        about = self._row(section, change)[3:] if change else [news.label, None, None]
        return [section.value, operator, ", ".join(news.backends), *about]

    def _row(self, section: NotesSection, change: ShippedChange) -> list[Cell]:
        author = account_cell(self._snapshot, change.author) if change.author else None
        name = link_cell(self._snapshot.label(change.iri), change.iri)
        return [section.value, "", "", name, author, change.title or None]


def _kind_of_chore(change: ShippedChange) -> str:
    """What to count a change as, if it is not worth a line."""
    if change.is_a_dependency_bump:
        return "dependency bump"
    if change.is_a_version_bump:
        return "version bump"
    if change.kinds and change.kinds <= {"tested", "built"}:
        return "build or CI change" if "built" in change.kinds else "test change"
    return ""
