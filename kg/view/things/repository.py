"""The page of a repository: what is known of it, its releases, its owners, its map and its latest changes."""

from collections import Counter
from dataclasses import replace
from functools import partial

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import coverage_warnings
from kg.answers.parts.named_cells import link_cell, links_in
from kg.answers.parts.releases import KnownRelease, releases_in
from kg.answers.parts.scope import Scope
from kg.store.index.summaries.tallies import PULL_REQUESTS
from kg.store.snapshot import Snapshot
from kg.view.sections import AnswerFromCode, SectionStyle
from kg.view.things.builder import PageBuilder
from kg.view.things.change_list import list_changes
from kg.view.urls import page_url, thing_url

_FIRST_SHIPPED = """SELECT ?release (COUNT(*) AS ?count) {{
  ?release kg:releaseOf <{repository}> LATERAL {{ ?pr kg:firstRelease ?release }}
}} GROUP BY ?release"""


def fill_repository(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    builder.add_answer("What is known of it", "status", SectionStyle.CARD, partial(_own_row, snapshot, page.iri))
    if builder.brief:
        builder.add_answer("Who owns what", "owners", repo=page.iri, depth=1)
        return
    page.actions["Its report"] = page_url("report", repo=page.name)
    if snapshot.has(f"[] kg:implementedIn <{page.iri}>"):
        page.actions["Its operators"] = page_url("support", repo=page.name)
    if releases := [release for release in releases_in(snapshot) if release.repository == page.iri]:
        builder.add_scoped("Releases", partial(_list_releases, snapshot, releases))
        page.actions["Its releases"] = thing_url(page.iri, "releases", whole="releases")
    builder.add_answer("Who owns what", "owners", SectionStyle.FOLDED, repo=page.iri, depth=2)
    if any(coverage.repository == page.iri for coverage in snapshot.coverages):
        builder.add_answer("Map of its code", "project", SectionStyle.FOLDED, repo=page.iri)
        page.actions["Its map"] = thing_url(page.iri, "map-of-its-code")
        page.actions["Find suspects"] = page_url("suspects", repo=page.name)
    changes = snapshot.changes.in_repositories([page.iri])
    builder.add_scoped("Its changes", partial(list_changes, snapshot, changes, f"The changes of {page.name}"))
    builder.offer_dates()


def _own_row(snapshot: Snapshot, repository: str, status: Answer) -> Answer:
    own = [row for row in status.cells if repository in (link.iri for link in links_in(row[0]))]
    return replace(
        status,
        cells=own,
        rule="Its span of days, and how many of its pull requests have each fact.",
        basis=snapshot.tallies.facts_by_repository().get(repository, Counter())[PULL_REQUESTS],
        notes=coverage_warnings(snapshot, [repository]),
    )


def _list_releases(snapshot: Snapshot, releases: list[KnownRelease], scope: Scope, limit: int | None) -> Answer:
    rows = snapshot.select(_FIRST_SHIPPED.format(repository=scope.repository))
    first_shipped = Counter({row["release"]: int(row["count"]) for row in rows if "release" in row})
    rule = "Its releases, the latest first, with the number of changes that no earlier release had."
    answer = AnswerFromCode(["version", "day", "changes first shipped"], rule=rule)
    for release in sorted(releases, key=lambda release: release.when, reverse=True):
        day = snapshot.value(release.iri, "releasedOn") or release.when[:10]
        if scope.covers(release.repository, day, release.iri):
            answer.cells.append([link_cell(release.version, release.iri), day_cell(day), first_shipped[release.iri]])
    return answer.shortened(limit)
