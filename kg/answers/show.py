"""What the graph knows about one thing, with the evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from extractors.model import Evidence, Person
from kg.merge.entity import Citation, Finding, Pull
from kg.rdf import iris
from kg.rdf.triples import describe_event, iri_of, literal
from kg.store import links
from kg.store.snapshot import Snapshot

# A field's name from the side of the pull request, and from the side of the thing that it points at.
WORDS = {
    "repository": ("repository", "pull request"),
    "author": ("author", "wrote"),
    "coAuthor": ("co-author", "co-wrote"),
    "approvedBy": ("approved by", "approved"),
    "reviewedBy": ("reviewed by", "reviewed"),
    "mergedBy": ("merged by", "merged"),
    "requestedReviewer": ("asked to review", "asked to review"),
    "commenter": ("commenter", "commented on"),
    "assignee": ("assignee", "assigned to"),
    "operator": ("operator", "subject of"),
    "mentionsOperator": ("mentions", "mentioned in"),
    "touchesOperator": ("touches", "touched by"),
    "changeKind": ("change", ""),
    "operatorFramework": ("names as in", ""),
    "referencedFrom": ("referenced from", "references"),
    "reverts": ("reverts", "reverted by"),
    "baseBranch": ("base branch", ""),
    "headBranch": ("head branch", ""),
    "mergeCommit": ("merge commit", ""),
    "commitCount": ("commits", ""),
}


class Line(NamedTuple):
    name: str
    value: str
    status: str = ""
    """"inferred", "overruled", or nothing for what a source states."""
    citations: tuple[Citation, ...] = ()
    iri: str = ""
    field: str = ""


def describe(snapshot: Snapshot, iri: str, *, why: bool) -> list[Line]:
    if snapshot.kind(iri) == "PullRequest":
        return list(pull_lines(snapshot.pull(iri)))
    joins = _joins(snapshot, iri) if snapshot.kind(iri) in ("Account", "Bot") else ()
    return [*own_lines(snapshot, iri), *joins, *_pulls_that_name(snapshot, iri, why)]


def pull_lines(pull: Pull) -> Iterator[Line]:
    yield from (_line(finding, pull, "inferred" * finding.inferred) for finding in pull.findings)
    yield from (_line(finding, pull, "overruled") for finding in pull.conflicts)
    for happening in pull.happenings:
        event = happening.event
        text = f"{event.when[:10] or 'undated':10} {describe_event(event)}"
        if "oldTitle" in event.details:
            text += f' from "{event.details["oldTitle"]}"'
        yield Line("timeline", text, citations=tuple(happening.citations))
    yield from (Line("source", source) for source in pull.sources)


def _line(finding: Finding, pull: Pull, status: str) -> Line:
    value = ("yes" if finding.value else "no") if isinstance(finding.value, bool) else str(finding.value)
    value = f"#{value}" if finding.field == "reverts" else value
    name = WORDS.get(finding.field, (finding.field,))[0]
    return Line(name, value, status, tuple(finding.citations), iri_of(finding, pull) or "", finding.field)


def own_lines(snapshot: Snapshot, iri: str) -> Iterator[Line]:
    rows = snapshot.select(f"""SELECT ?property ?value (isIRI(?value) AS ?thing) ?inferred {{
        <{iri}> ?property ?value FILTER(?property NOT IN (rdf:type, rdfs:label, kg:inferred))
        BIND(EXISTS {{ <{iri}> kg:inferred ?property }} AS ?inferred) }} ORDER BY ?property ?value""")
    names = {
        "fullName": "name",
        "forkOf": "fork of",
        "altLabel": "also spelled",
        "closeMatch": "same as",
        "meaning": "means",
    }
    for row in rows:
        name, thing = iris.shorten(row["property"]).partition(":")[2], row["value"] * (row["thing"] == "true")
        value = snapshot.label(thing) if thing else row["value"]
        yield Line(names.get(name, name), value, "inferred" * (row["inferred"] == "true"), iri=thing)


def namesakes(snapshot: Snapshot, account: str) -> list[str]:
    """Other accounts that go by its name, or that signed a commit with it. A name alone never joins two."""
    name = snapshot.label(account)
    labelled = (row["other"] for row in snapshot.select(f"SELECT ?other {{ ?other rdfs:label {literal(name)} }}"))
    signers = (iris.person(Person(address=address), "") for address in links.signing_as(snapshot.records.db, name))
    return sorted(other for other in {*labelled, *signers} - {account} if snapshot.kind(other) == "Account")


def _joins(snapshot: Snapshot, iri: str) -> Iterator[Line]:
    """The addresses in commits that count as this account. They go by the name that stood beside them."""
    for other in namesakes(snapshot, iri):
        yield Line("namesake", f"{snapshot.label(other)}, {other} (nothing joins them; people.txt can)", iri=other)
    for link in sorted(snapshot.context.people.values()):
        if iri.endswith(f"/{link.login.lower()}"):
            evidence = Evidence(link.place, link.name, link.rule, inferred=link.weight > "1")
            yield Line(
                "signs as",
                link.name or "an address",
                "inferred" * evidence.inferred,
                (Citation(link.source, evidence),),
            )


def _pulls_that_name(snapshot: Snapshot, iri: str, why: bool) -> Iterator[Line]:
    rows = snapshot.select(f"""SELECT ?pr ?property ?title ?inferred {{
        ?pr ?property <{iri}> ; kg:number ?number OPTIONAL {{ ?pr kg:title ?title }}
        BIND(EXISTS {{ ?pr kg:inferred ?property }} AS ?inferred) }} ORDER BY DESC(?number) ?pr""")
    order = list(WORDS)
    for row in sorted(rows, key=lambda row: order.index(row["property"].removeprefix(iris.KG))):
        field, citations, inferred = row["property"].removeprefix(iris.KG), [], row["inferred"] == "true"
        if why or inferred:
            pull = snapshot.pull(row["pr"])
            finding = next(found for found in pull.findings if found.field == field and iri_of(found, pull) == iri)
            citations, inferred = finding.citations, finding.inferred
        text = f"{snapshot.label(row['pr'])}  {row.get('title', '')}".strip()
        yield Line(WORDS[field][1], text, "inferred" * inferred, tuple(citations), row["pr"])
    events = snapshot.select(f"SELECT ?pr ?event {{ ?event kg:actor <{iri}> . ?pr kg:event ?event }} ORDER BY ?pr")
    named = {row["pr"] for row in rows}
    for pull_iri in dict.fromkeys(row["pr"] for row in events if row["pr"] not in named):
        pull = snapshot.pull(pull_iri)
        for happening in pull.happenings:
            if happening.event.actor and iris.person(happening.event.actor, pull.iri, pull.host) == iri:
                text = f"{pull.label}  {describe_event(happening.event)}"
                yield Line("took part in", text, citations=tuple(happening.citations), iri=pull_iri)
