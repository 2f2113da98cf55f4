"""Merge the records of one pull request. Their order makes no difference, and losing values stay visible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from extractors.clean import title_key
from extractors.dates import days_between, is_instant
from extractors.model import Fact, Person, Record, Value
from kg.ingest.fold import fold
from kg.ingest.pull import Citation, Finding, Happening, Pull
from kg.store import iris

DATES = ("created", "merged", "closed")
SINGLE = (
    *("number", "repository", "title", "state", "draft", "author", "mergedBy", *DATES),
    *("baseBranch", "headBranch", "mergeCommit", "commitCount", "description"),
)
CURRENT = ("label", "assignee")
"""Sets that change, of which only the latest view counts."""
FROM_TITLE = ("operator", "tag")
GATHERED = ("coAuthor", "mentionsOperator")

Sourced = tuple[Record, Fact]


def merge(iri: str, records: Iterable[Record]) -> Pull:
    ranked = sorted(records, key=_recency, reverse=True)
    facts: dict[str, list[Sourced]] = defaultdict(list)
    for record in ranked:
        for fact in record.facts:
            facts[fact.field].append((record, fact))
    pull = Pull(iri, sorted({record.source for record in ranked}), happenings=fold(ranked))
    pull.host = next((str(fact.value) for _, fact in facts["host"]), iris.GITHUB)

    for field in SINGLE:
        findings = _group(sorted(facts[field], key=lambda each: _strength(each[1]), reverse=True))
        wins = int(_still_holds(field, findings[0].value, pull)) if findings else 0
        pull.findings += findings[:wins]
        pull.conflicts += findings[wins:] if field != "description" else []
    for field in CURRENT:
        stated = [each for each in facts[field] if not each[1].evidence.inferred] or facts[field]
        current = {_key(fact.value) for record, fact in stated if record is stated[0][0]}
        for finding in _group(each for each in facts[field] if each[1].value):
            (pull.findings if _key(finding.value) in current else pull.conflicts).append(finding)
    for field in FROM_TITLE:
        pull.findings += _group(_under_title(facts[field], pull.text("title")))
    taken = {("coAuthor", _key(pull.value("author") or ""))}
    taken |= {("mentionsOperator", _key(found.value)) for found in pull.findings if found.field == "operator"}
    for field in GATHERED:
        pull.findings += [found for found in _group(facts[field]) if (field, _key(found.value)) not in taken]
    pull.findings += _shortcuts(pull)
    return pull


def _recency(record: Record) -> tuple[object, ...]:
    dates = [str(fact.value) for fact in record.facts if fact.field in (*DATES, "updated")]
    latest = max([*dates, *(event.when for event in record.events)], default="")
    ended = record.text("state") in ("merged", "closed")
    return latest, ended, len(record.events), record.source, record.facts[0].evidence.place


def _strength(fact: Fact) -> tuple[bool, ...]:
    """Merged is final, stated beats inferred, an instant beats a day, and a login beats a name."""
    value = fact.value
    exact = is_instant(str(value)) if fact.field in DATES else isinstance(value, Person) and bool(value.login)
    whole_hash = fact.field == "mergeCommit" and len(str(value)) == 40
    return fact.field == "state" and value == "merged", not fact.evidence.inferred, exact or whole_hash


def _still_holds(field: str, value: Value, pull: Pull) -> bool:
    state = pull.text("state")
    if field == "repository":  # Other records have contradicted the inference.
        return iris.is_address(pull.iri)
    if field == "closed":
        return state != "open"
    return field != "draft" or state != "merged" or not value


def _group(facts: Iterable[Sourced]) -> list[Finding]:
    """One finding for each value, in the order of their first facts."""
    findings: dict[object, Finding] = {}
    for record, fact in facts:
        key = _key(fact.value, fact.field)
        if fact.field in DATES:
            key = next((other for other in findings if _is_same_moment(str(other), str(fact.value))), fact.value)
        citation = Citation(record.source, fact.evidence)
        if key not in findings:
            findings[key] = Finding(fact.field, fact.value, [citation])
        elif citation not in findings[key].citations:
            findings[key].citations.append(citation)
    return list(findings.values())


def _key(value: Value, field: str = "") -> object:
    if isinstance(value, Person):
        return value.login.lower() or (value.address or value.name,)
    if field == "title":
        return title_key(str(value))
    if field == "mergeCommit":
        return str(value)[:7]
    return str(value).lower() if field in ("", "repository", "label", "tag") else value


def _is_same_moment(one: str, other: str) -> bool:
    return abs(days_between(one, other)) <= (0.001 if is_instant(one) and is_instant(other) else 1)


def _under_title(facts: list[Sourced], title: str) -> list[Sourced]:
    """Leave out what came from an older title, and from a description where the title says enough."""
    facts = [each for each in facts if title_key(each[0].text("title") or title) == title_key(title)]
    titled = [each for each in facts if each[1].field == "operator" and each[1].evidence.rule.startswith("title")]
    return titled or facts


def _shortcuts(pull: Pull) -> Iterator[Finding]:
    """What the timeline says about people and repositories, one step from the pull request."""
    found: dict[tuple[str, object], Finding] = {}
    author = _key(pull.value("author") or "")
    for happening in pull.happenings:
        for field, value in _implied(happening):
            if value and not (field in ("reviewedBy", "approvedBy") and _key(value) == author):
                finding = found.setdefault((field, _key(value)), Finding(field, value, []))
                finding.citations.extend(happening.citations)
    yield from sorted(found.values(), key=lambda finding: finding.field)


def _implied(happening: Happening) -> Iterator[tuple[str, Value | None]]:
    event = happening.event
    if event.kind == "reviewed":
        yield "reviewedBy", event.actor
        yield "approvedBy", event.actor if event.details["verdict"] == "approved" else None
    elif event.kind == "commented":
        yield "commenter", event.actor
    elif event.kind in ("review_requested", "review_request_removed"):
        yield "requestedReviewer", event.target
    elif event.kind == "referenced":
        yield "referencedFrom", event.details.get("repository")
