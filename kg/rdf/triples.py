"""The one place where a merged entity becomes RDF. The table of fields says what each value is."""

import re
from collections import Counter
from collections.abc import Iterator

from extractors.model.dates import is_instant
from extractors.model.fields import DETAILS, FIELDS, Type
from extractors.model.record import Event, Person, Value
from extractors.settings import Settings
from kg.merge.entity import Entity, Finding
from kg.rdf import iris
from kg.rdf.shared_things import SharedTriples, naming_triples
from kg.rdf.terms import LABEL, TYPE, Triple, literal, term, typed
from kg.rdf.waiting import WaitingPeriod

_LITERALS = (Type.TEXT, Type.INTEGER, Type.BOOLEAN)
_VERDICTS = {
    "approved": "approved",
    "changes_requested": "requested changes",
    "commented": "reviewed",
    "dismissed": "reviewed (dismissed)",
}
_VERBS = {
    "review_requested": "asked for a review from",
    "review_request_removed": "withdrew the request for",
    "review_dismissed": "dismissed the review of",
    "force_pushed": "force-pushed",
    "branch_deleted": "deleted the branch",
    "referenced": "referenced it",
    "mentioned": "mentioned it",
    "renamed": "changed the title",
}


def iri_of(finding: Finding, entity: Entity) -> str | None:
    """The IRI that a finding points at. None for a literal, and for a number whose repository is unknown."""
    value, value_type = finding.value, FIELDS[finding.field].type
    if isinstance(value, Person):
        return iris.person(value, entity.iri, entity.host)
    if value_type is Type.OPERATOR:
        return iris.operator(str(value))
    if value_type is Type.REPOSITORY:
        return entity.repository_named(str(value)).url
    if value_type is Type.RELEASE and entity.repository.name:
        return entity.repository.release_url(str(value))
    if value_type not in (Type.CHANGE, Type.ISSUE):
        return None
    repository, key = entity.locate(value)
    if not repository.name:
        return None
    if value_type is Type.ISSUE:
        return repository.issue_url(key)
    is_a_commit = isinstance(value, str) and "#" not in value
    return repository.commit_url(key) if is_a_commit else repository.pull_url(key)


class EntityTriples:
    """The triples of one entity, its reviews and its events, and apart from those the shared triples that it gives."""

    def __init__(self, entity: Entity, settings: Settings) -> None:
        self._entity, self._settings = entity, settings
        self._node = f"<{entity.iri}>"
        self._waiting = WaitingPeriod.of(entity)
        self._accounts: dict[Person, str] = {}
        self.shared = SharedTriples(set(), set())
        self.triples: list[Triple] = [
            *dict.fromkeys(self._facts()),
            *self._durations(),
            *dict.fromkeys(self._events()),
            *self._renames(),
            *self._operator_edits(),
        ]

    def _facts(self) -> Iterator[Triple]:
        node, entity = self._node, self._entity
        yield node, TYPE, term(entity.kind.value)
        yield node, LABEL, literal(entity.label)
        for finding in entity.findings:
            inferred = finding.inferred
            for predicate, value in self._values(finding):
                yield node, predicate, value
                if inferred and entity.kind.is_change:
                    yield node, term("inferred"), predicate
        if entity.kind.is_change:
            yield from self._sources()

    def _sources(self) -> Iterator[Triple]:
        node = self._node
        for path in self._entity.sources:
            file_name = re.split(r"[\\/]", path)[-1]
            yield node, term("source"), self._thing(iris.source(path), "Source", file_name or path, path=path)

    def _values(self, finding: Finding) -> list[tuple[str, str]]:
        """Return the predicate and the object of each triple that a finding gives."""
        name, value = finding.field, finding.value
        value_type = FIELDS[name].type
        if isinstance(value, Person):
            return [(term(name), self._account(value))]
        if value_type in _LITERALS:
            return [(term(name), literal(value))]
        if value_type is Type.MOMENT:
            return _dates(name, str(value))
        if value_type is Type.OPERATOR:
            return [(term(name), self._operator(str(value)))]
        if value_type is Type.REPOSITORY:
            return [(term(name), self._repository(str(value)))]
        iri = iri_of(finding, self._entity)
        if iri and value_type is Type.ISSUE:
            self._describe_issue(iri, value)
        return [(term(name), f"<{iri}>")] if iri else []

    def _durations(self) -> Iterator[Triple]:
        waits = {
            "daysToMerge": self._waiting.days_to_merge(),
            "daysToFirstReview": self._waiting.days_to_first_review(self._moments_of_reviews()),
        }
        for name, days in waits.items():
            if days is not None:
                value = literal(int(days)) if days == int(days) else typed(f"{days:.4f}", "decimal")
                yield self._node, term(name), value

    def _moments_of_reviews(self) -> list[str]:
        """When people other than the author reviewed it. An undated review gives ""."""
        reviewers = {str(finding.value).lower() for finding in self._entity.findings if finding.field == "reviewedBy"}
        moments = [""] if self._entity.may_lack_first_review else []
        for cited in self._entity.timeline:
            reviewer = cited.event.actor
            if cited.event.kind != "reviewed" or not reviewer:
                continue
            if str(reviewer).lower() in reviewers and not self._settings.is_bot(reviewer):
                moments.append(cited.event.when)
        return moments

    def _events(self) -> Iterator[Triple]:
        seen: Counter[object] = Counter()
        for cited in self._entity.timeline:
            event = cited.event
            what = (event.kind, event.when, str(event.actor), str(event.target), *sorted(event.details.items()))
            seen[what] += 1
            kind = "review" if event.kind == "reviewed" else "event"
            node = f"<{iris.digest(kind, self._entity.iri, what, seen[what])}>"
            yield self._node, term(kind), node
            if cited.inferred:
                yield self._node, term("inferred"), term(kind)
            yield node, TYPE, term(kind.title())
            yield node, LABEL, literal(describe_event(event))
            for predicate, value in self._event_values(event):
                yield node, predicate, value

    def _renames(self) -> Iterator[Triple]:
        for rename in dict.fromkeys(self._entity.renames):
            node = f"<{iris.digest('rename', self._entity.iri, rename.old, rename.new)}>"
            yield self._node, term("rename"), node
            yield node, TYPE, term("Rename")
            yield node, LABEL, literal(f"{rename.old} → {rename.new}")
            yield node, term("oldPath"), literal(rename.old)
            yield node, term("newPath"), literal(rename.new)
            yield node, term("edited"), literal(rename.edited)

    def _operator_edits(self) -> Iterator[Triple]:
        touched = {finding.value for finding in self._entity.findings if finding.field == "touchesOperator"}
        for edit in self._entity.operator_edits:
            if edit.operator in touched:
                node = f"<{iris.digest('edit', self._entity.iri, edit.operator)}>"
                yield self._node, term("operatorEdit"), node
                yield node, TYPE, term("OperatorEdit")
                yield node, LABEL, literal(f"{edit.lines} of the lines of {edit.operator}")
                yield node, term("editOf"), f"<{iris.operator(edit.operator)}>"
                yield node, term("linesChanged"), literal(edit.lines)

    def _event_values(self, event: Event) -> Iterator[tuple[str, str]]:
        is_review = event.kind == "reviewed"
        if not is_review:
            yield term("kind"), literal(event.kind)
        if event.actor:
            yield term("reviewer" if is_review else "actor"), self._account(event.actor)
        if event.target:
            yield term("target"), self._account(event.target)
        if event.when:
            yield from _dates("submitted" if is_review else "happened", event.when)
        if is_review and self._waiting.is_before_ready(event.when):
            yield term("beforeReady"), literal(True)
        if is_review and self._waiting.is_after_close(event.when):
            yield term("afterClose"), literal(True)
        for name, text in event.details.items():
            detail = DETAILS[name]
            yield term(detail.term), self._detail(detail.type, text)

    def _detail(self, value_type: Type, text: str) -> str:
        if value_type is Type.REPOSITORY:
            return self._repository(text)
        if value_type is Type.RELEASE:
            return f"<{self._entity.repository.release_url(text)}>"
        if value_type is Type.INTEGER:
            return literal(int(text))
        if value_type is Type.BOOLEAN:
            return typed(text, "boolean")
        return literal(text)

    def _thing(self, iri: str, kind: str, label: str, **properties: str) -> str:
        """Note the shared triples that name a thing, and return its node."""
        self.shared.triples.update(naming_triples(iri, kind, label, **properties))
        return f"<{iri}>"

    def _account(self, who: Person) -> str:
        if who not in self._accounts:
            iri = iris.person(who, self._entity.iri, self._entity.host)
            node = self._thing(iri, "Account", str(who), login=who.login, name=who.name)
            self._accounts[who] = node
            if who.is_team:
                self.shared.triples.add((node, TYPE, term("Team")))
            elif self._settings.is_bot(who):
                self.shared.triples.add((node, TYPE, term("Bot")))
        return self._accounts[who]

    def _repository(self, name: str) -> str:
        repository = self._entity.repository_named(name)
        node = self._thing(repository.url, "Repository", name, fullName=name)
        own = self._entity.repository
        if repository.url != own.url and repository.project.lower() == own.project.lower():
            self.shared.triples.add((node, term("forkOf"), f"<{own.url}>"))
            self.shared.triples.add((node, term("inferred"), term("forkOf")))
        return node

    def _describe_issue(self, iri: str, value: Value) -> None:
        repository, number = self._entity.locate(value)
        title = self._entity.issue_titles.get(value, "")
        node = self._thing(iri, "Issue", f"{repository.name}#{number}", issueTitle=title)
        home = self._thing(repository.url, "Repository", repository.name, fullName=repository.name)
        self.shared.triples.update([(node, term("issueNumber"), literal(int(number))), (node, term("issueOf"), home)])

    def _operator(self, name: str) -> str:
        self.shared.operators.add(name)
        return self._thing(iris.operator(name), "Operator", name, name=name)


def describe_event(event: Event) -> str:
    """Put an event into words, such as "ada approved" or "ada labelled bug"."""
    details = event.details
    if event.kind == "reviewed":
        verb = _VERDICTS[details["verdict"]]
    else:
        verb = _VERBS.get(event.kind, event.kind.replace("_", " "))
    what = event.target or details.get("label") or details.get("milestone")
    if "repository" in details:
        what = f"in {details['repository']}"
    if "release" in details:
        what = f"to {details['release']}"
    return " ".join(str(part) for part in (event.actor, verb, what) if part)


def _dates(name: str, when: str) -> list[tuple[str, str]]:
    """The predicates and objects for a moment: `mergedOn` with its day, and `mergedAt` if the time is known too."""
    day = term(f"{name}On"), typed(when[:10], "date")
    if is_instant(when):
        return [day, (term(f"{name}At"), typed(when, "dateTime"))]
    return [day]
