"""`kg show`: what the graph knows about one thing, with the evidence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, NamedTuple

import pyoxigraph as ox

from extractors.model.fields import FIELDS, Kind, Type
from extractors.model.record import Evidence, Person
from kg.answers.parts.answer import Answer
from kg.answers.parts.parameters import About
from kg.answers.parts.releases import NOT_RELEASED
from kg.merge.entity import Citation, Entity, Finding, commit_label
from kg.merge.people.links import LINK_RULES
from kg.query.cells import Cell
from kg.query.lookup import CHANGE_CLASSES, describe_choice, find_thing
from kg.rdf import iris
from kg.rdf.triples import describe_event, iri_of
from kg.store.snapshot import Snapshot

ABOUT_THING = About(
    "THING",
    "A pull request (apache/tvm#9724), an issue, a commit's hash, a login, a repository, a release, an operator, "
    'or its code ("gelu in apache/tvm").',
)
ABOUT_WHY = About("", "Quote the evidence for each fact.")

_LINKING_PROPERTIES = ", ".join(f"kg:{name}" for name, about in FIELDS.items() if about.reverse)
_RELEASES = "releases"
_INFERRED = f"{iris.KG}inferred"
_NOT_SHOWN = (f"{iris.PREFIXES['rdf']}type", f"{iris.PREFIXES['rdfs']}label", _INFERRED)
_WORDS_FOR_PROPERTIES = {
    "taggedCommit": "commit",
    "descendsFrom": "descends from",
    "releaseOf": "release of",
    "releasedOn": "released on",
    "releasedAt": "released at",
    "issueNumber": "number",
    "issueOf": "repository",
    "issueTitle": "title",
    "fullName": "name",
    "forkOf": "fork of",
    "altLabel": "also spelled",
    "closeMatch": "same as",
    "meaning": "means",
}


class FactStatus(StrEnum):
    """Whether a source states a fact, `kg` inferred it, or another source overruled it."""

    STATED = "stated"
    INFERRED = "inferred"
    OVERRULED = "overruled"

    @classmethod
    def of(cls, inferred: bool) -> "FactStatus":
        return cls.INFERRED if inferred else cls.STATED


class FactLine(NamedTuple):
    """One line of `kg show`, such as "author: ada", with its evidence."""

    name: str
    value: str
    status: FactStatus = FactStatus.STATED
    citations: tuple[Citation, ...] = ()
    iri: str = ""
    """The thing that the value names, if it names one."""
    field: str = ""
    """The field in `FIELDS`, if the line shows a finding."""
    paths: tuple[str, ...] = ()
    """The old and the new path of a file that was moved."""


@dataclass
class Profile(Answer):
    """All that is known about one thing: as a table, and in `lines` for interfaces that lay it out themselves."""

    iri: str = ""
    label: str = ""
    kind: str = ""
    lines: list[FactLine] = field(default_factory=list)


def show_thing(
    snapshot: Snapshot, thing: Annotated[str, ABOUT_THING], *, why: Annotated[bool, ABOUT_WHY] = False
) -> Profile:
    """Print what is known about a pull request, an account, a repository or an operator."""
    iri = find_thing(snapshot, thing)
    kind = snapshot.kind(iri)
    profile = Profile(["property", "value", "status"], iri=iri, label=snapshot.label(iri), kind=kind)
    profile.rule = f"What the sources say of {profile.label}."
    if kind in (*CHANGE_CLASSES, Kind.IMPLEMENTATION):
        profile.lines += lines_with_links(snapshot, snapshot.entity(iri))
        profile.basis = 1
    else:
        profile.lines += triple_lines(snapshot, iri)
        if kind in ("Account", "Bot"):
            profile.lines += _identity_lines(snapshot, iri)
        naming = list(_changes_that_name(snapshot, iri, why))
        profile.lines += naming
        profile.basis = len({line.iri for line in naming})
    if why:
        profile.columns += ["source", "place", "quote", "rule"]
    profile.cells = [cells for line in profile.lines for cells in _cells(line, why)]
    return profile


def _cells(line: FactLine, why: bool) -> Iterator[list[Cell]]:
    """The table's rows for one line: a single row, or with `why` a row for each piece of evidence."""
    fact: list[Cell] = [line.name, line.value, line.status.value]
    if not why:
        yield fact
    elif not line.citations:
        yield [*fact, "", "", "", ""]
    else:
        for citation in line.citations:
            evidence = citation.evidence
            yield [*fact, citation.source, evidence.place, evidence.quote, evidence.rule]


def lines_with_links(snapshot: Snapshot, entity: Entity) -> list[FactLine]:
    """An entity's lines, with those for the changes that link to it right after its own links."""
    lines = [_with_target(snapshot, line) for line in entity_lines(entity)]
    backward = list(_changes_that_name(snapshot, entity.iri, why=True)) if entity.kind.is_change else []
    later = [at for at, line in enumerate(lines) if line.field in ("includesCommit", "file") or not line.field]
    at = min(later, default=len(lines))
    return [*lines[:at], *backward, *lines[at:]]


def _with_target(snapshot: Snapshot, line: FactLine) -> FactLine:
    """Add the title of the change or the issue that a line links to. One that the store lacks has no page to link."""
    if not line.field or FIELDS[line.field].type not in (Type.CHANGE, Type.ISSUE) or not line.iri:
        return line
    if not snapshot.kind(line.iri):
        return line._replace(iri="")
    title = snapshot.value(line.iri, "title") or snapshot.value(line.iri, "issueTitle") or ""
    return line._replace(value=f"{line.value}  {title}".strip())


def entity_lines(entity: Entity) -> Iterator[FactLine]:
    """The lines for an entity: its findings, overruled values, moved files, timeline and sources."""
    for finding in entity.findings:
        line = _finding_line(finding, entity, FactStatus.of(finding.inferred))
        if finding.field == "unreleased":
            yield line._replace(name=_RELEASES, value=NOT_RELEASED)
        elif finding.field != "inRelease":
            yield line
        if finding.field == "firstRelease":
            yield _releases_line(entity)
    for finding in entity.conflicts:
        yield _finding_line(finding, entity, FactStatus.OVERRULED)
    for rename in entity.renames:
        yield FactLine("moved", f"{rename.old} → {rename.new}", paths=(rename.old, rename.new))
    for cited in entity.timeline:
        event = cited.event
        text = f"{event.when[:10] or 'undated':10} {describe_event(event)}"
        if "oldTitle" in event.details:
            text += f' from "{event.details["oldTitle"]}"'
        yield FactLine("timeline", text, citations=tuple(cited.citations))
    for source in entity.sources:
        yield FactLine("source", source)


def _releases_line(entity: Entity) -> FactLine:
    """All its releases in one line, such as "v1.16.2 (backport #6238), v1.17.0"."""
    backports = {}
    for details in (cited.event.details for cited in entity.timeline if cited.event.kind == "backported"):
        carrier = f"#{details['pullRequest']}" if "pullRequest" in details else commit_label("", details["commit"])
        backports[details["release"]] = f" (backport {carrier})"
    findings = [finding for finding in entity.findings if finding.field == "inRelease"]
    value = ", ".join(f"{finding.value}{backports.get(str(finding.value), '')}" for finding in findings)
    status = FactStatus.of(any(finding.inferred for finding in findings))
    citations = tuple(citation for finding in findings for citation in finding.citations)
    return FactLine(_RELEASES, value, status, citations, field="inRelease")


def _finding_line(finding: Finding, entity: Entity, status: FactStatus) -> FactLine:
    about = FIELDS[finding.field]
    value = str(finding.value)
    if about.type is Type.BOOLEAN:
        value = "yes" if finding.value else "no"
    elif about.type in (Type.CHANGE, Type.ISSUE) and "#" not in value:
        value = f"#{value}" if isinstance(finding.value, int) else commit_label("", value)
    return FactLine(about.words, value, status, tuple(finding.citations), iri_of(finding, entity) or "", finding.field)


def triple_lines(snapshot: Snapshot, iri: str) -> Iterator[FactLine]:
    """The lines for a thing that has no records, such as a repository: one for each of its triples."""
    quads = snapshot.graph.quads_for_pattern(ox.NamedNode(iri), None, None)
    values = [
        (quad.predicate.value, quad.object) for quad in quads if isinstance(quad.object, ox.NamedNode | ox.Literal)
    ]
    inferred = {value.value for predicate, value in values if predicate == _INFERRED}
    for predicate, value in sorted(values, key=lambda pair: (pair[0], pair[1].value)):
        if predicate in _NOT_SHOWN:
            continue
        name = iris.shorten(predicate).partition(":")[2]
        words, status = _WORDS_FOR_PROPERTIES.get(name, name), FactStatus.of(predicate in inferred)
        if isinstance(value, ox.NamedNode):
            yield FactLine(words, snapshot.label(value.value), status, iri=value.value)
        else:
            yield FactLine(words, value.value, status)


def namesakes(snapshot: Snapshot, account: str) -> list[str]:
    """The other accounts that share a name with this one, and that nothing joins to it."""
    rows = snapshot.select(f"""SELECT DISTINCT ?other {{
        <{account}> rdfs:label|kg:name ?name . ?other rdfs:label|kg:name ?name ; a kg:Account }}""")
    return sorted({row["other"] for row in rows} - {account})


def _identity_lines(snapshot: Snapshot, iri: str) -> Iterator[FactLine]:
    """The lines for an account's namesakes, and for the signatures in commits that count as this account.

    A signature is shown by the name that stood beside its address.
    """
    for other in namesakes(snapshot, iri):
        yield FactLine(
            "namesake", f"{describe_choice(snapshot, other)}; nothing joins them, but people.txt can", iri=other
        )
    for _, join in sorted(snapshot.context.people.items()):
        has_login = join.login and iri.endswith(f"/{join.login.lower()}")
        if has_login or (join.address and iri == iris.person(Person(address=join.address), "")):
            link = join.link
            citation = Citation(link.source, Evidence(link.place, link.name, LINK_RULES[link.kind], link.inferred))
            yield FactLine("signs as", link.name or join.login, FactStatus.of(link.inferred), (citation,))


def _changes_that_name(snapshot: Snapshot, iri: str, why: bool) -> Iterator[FactLine]:
    """A line for each change that names this thing, for example as its author or its operator."""
    if snapshot.kind(iri) in CHANGE_CLASSES and not snapshot.tallies.changes_naming([iri]):
        return  # Nothing names most changes, and a picture asks about hundreds.
    rows = snapshot.select(f"""SELECT ?pr (STRAFTER(STR(?property), "#") AS ?field) ?title ?state ?inferred {{
        ?pr ?property <{iri}> FILTER(?property IN ({_LINKING_PROPERTIES}))
        OPTIONAL {{ ?pr kg:number ?number }} OPTIONAL {{ ?pr kg:title ?title }} OPTIONAL {{ ?pr kg:state ?state }}
        BIND(EXISTS {{ ?pr kg:inferred ?property }} AS ?inferred) }} ORDER BY DESC(?number) ?pr""")
    order = list(FIELDS)
    said_better = {row["pr"] for row in rows if row["field"] in ("firstRelease", "backportedTo")}
    for row in sorted(rows, key=lambda row: order.index(row["field"])):
        if row["field"] == "inRelease" and row["pr"] in said_better:
            continue
        text = f"{snapshot.label(row['pr'])}  {row.get('title', '')}".strip()
        if FIELDS[row["field"]].type in (Type.CHANGE, Type.ISSUE) and row.get("state") in ("open", "closed"):
            text += f" ({row['state']})"
        line = FactLine(FIELDS[row["field"]].reverse, text, iri=row["pr"])
        if why or row["inferred"] == "true":  # The mark in the graph may be for another value of the same field.
            finding = _finding(snapshot.entity(row["pr"]), row["field"], iri)
            line = line._replace(status=FactStatus.of(finding.inferred), citations=tuple(finding.citations))
        yield line
    yield from _other_events(snapshot, iri, leave_out={row["pr"] for row in rows})


def _finding(entity: Entity, name: str, iri: str) -> Finding:
    """The entity's finding for the field `name` whose value is the thing `iri`."""
    return next(finding for finding in entity.findings if finding.field == name and iri_of(finding, entity) == iri)


def _other_events(snapshot: Snapshot, actor: str, leave_out: set[str]) -> Iterator[FactLine]:
    """A line for each event by this actor, except in the changes `leave_out`."""
    rows = snapshot.select(f"SELECT DISTINCT ?pr {{ ?event kg:actor <{actor}> . ?pr kg:event ?event }} ORDER BY ?pr")
    for row in rows:
        if row["pr"] in leave_out:
            continue
        entity = snapshot.entity(row["pr"])
        for cited in entity.timeline:
            if cited.event.actor and iris.person(cited.event.actor, entity.iri, entity.host) == actor:
                text = f"{entity.label}  {describe_event(cited.event)}"
                yield FactLine("took part in", text, citations=tuple(cited.citations), iri=entity.iri)
