"""The page of a release: its notes, for the range since any older release."""

from itertools import groupby

from extractors.errors import KgError
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import NameCell, join_cells, link_cell
from kg.answers.parts.releases import KnownRelease, ReleaseContents, releases_in
from kg.answers.parts.scope import Scope
from kg.answers.questions import QUESTIONS
from kg.answers.release.notes import ReleaseNotes
from kg.store.snapshot import Snapshot
from kg.view.sections import Section, SectionStyle
from kg.view.things.builder import KeyFact, PageBuilder
from kg.view.things.change_list import list_changes
from kg.view.urls import page_url, thing_url
from kg.words import counted


def fill_release(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    releases = {release.version: release for release in releases_in(snapshot) if release.repository == page.repository}
    release = releases[snapshot.value(page.iri, "version") or ""]
    contents = ReleaseContents.of(snapshot, release)
    page.key_facts.append(KeyFact("Released", [day_cell(snapshot.value(page.iri, "releasedOn"))]))
    if commit := snapshot.value(page.iri, "taggedCommit"):
        page.key_facts.append(KeyFact("Commit", [commit[:10]]))
    if builder.brief:
        return
    page.takes.add("since")
    page.choices["since"] = _older_versions(contents, list(releases.values()), release)
    page.actions["All releases"] = thing_url(page.repository, "releases", whole="releases")
    if later := _followers(snapshot, release):
        page.key_facts.append(KeyFact("Followed by", [join_cells(later, ", ")]))
    values = {"version": release.version, "repo": page.repository, "since": builder.filters.get("since")}
    try:
        notes: ReleaseNotes = QUESTIONS["release"].answer(snapshot, values)
    except KgError as error:
        page.sections.append(Section("Notes", None, error=str(error)))
        return
    earlier = releases.get(notes.since)
    compared = link_cell(earlier.version, earlier.iri) if earlier else "nothing: it is the first release"
    page.key_facts.append(KeyFact("Compared with", [compared]))
    page.actions["Find suspects"] = page_url("suspects", repo=str(page.within), good=notes.since, bad=release.version)
    _add_notes(builder, notes)
    _add_every_change(builder, contents, earlier)


def _older_versions(contents: ReleaseContents, releases: list[KnownRelease], release: KnownRelease) -> list[str]:
    """What it can be compared with, the latest first: what it builds on, and the older patches of other lines."""
    built_on = {*contents.ancestors, *contents.followed} - {release.iri}
    older = [
        each
        for each in releases
        if each.iri in built_on or (each.when < release.when and each.package == release.package)
    ]
    return [each.version for each in sorted(older, key=lambda each: each.when, reverse=True)]


def _followers(snapshot: Snapshot, release: KnownRelease) -> list[NameCell]:
    rows = snapshot.select(f"""SELECT DISTINCT ?later ?version {{
        ?later kg:follows|kg:descendsFrom <{release.iri}> ; kg:version ?version }} ORDER BY ?version""")
    return [link_cell(row["version"], row["later"]) for row in rows]


def _add_notes(builder: PageBuilder, notes: ReleaseNotes) -> None:
    """A section of the page for each section of the notes."""
    page = builder.page
    readable = builder.linker.linked(notes.for_reading())
    page.rule = " ".join(notes.explanation)
    if not notes:
        page.sections.append(Section("Notes", notes, is_explained=False))
    for name, group in groupby(readable, key=lambda row: str(row["section"])):
        part = Answer(readable.columns[1:], [list(row.values())[1:] for row in group])
        page.sections.append(Section(name.capitalize(), part, SectionStyle.FOLDED, is_explained=False))
    page.key_facts.append(KeyFact("Has", [counted(notes.basis, "change")]))


def _add_every_change(builder: PageBuilder, contents: ReleaseContents, earlier: KnownRelease | None) -> None:
    """The notes only count the chores and what was reverted, so this list is where to find those."""
    snapshot, heading = builder.snapshot, "Every change"
    after = ReleaseContents.of(snapshot, earlier) if earlier else None
    scope = Scope((contents.repository,), after=after, up_to=contents)
    which = "The changes of this range, with those that the notes leave out"
    changes = snapshot.changes.in_repositories(scope.repositories)
    shown = builder.linker.linked(list_changes(snapshot, changes, which, scope, builder.limit_for(heading)))
    builder.add_section(heading, lambda _filters: shown, takes=("since",))
