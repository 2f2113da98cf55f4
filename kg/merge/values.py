"""Merge the records of one pull request. Their order makes no difference, and losing values stay visible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from extractors.clean import title_key
from extractors.dates import days_between, is_instant
from extractors.model import Fact, Person, Record, Value
from extractors.operators import FIELDS as OPERATOR_FIELDS
from extractors.operators.catalogue import MAIN_LISTS
from extractors.operators.equivalents import FAMILIES
from kg.merge.current import CURRENT, replay
from kg.merge.entity import Citation, Context, Finding, Happening, Pull
from kg.merge.people import identify_people
from kg.merge.rivals import choose_commit, is_from_git
from kg.merge.timeline import fold
from kg.rdf import iris

DATES = ("created", "merged", "closed")
SINGLE = (
    *("number", "repository", "title", "state", "draft", "author", "mergedBy", *DATES),
    *("baseBranch", "headBranch", "mergeCommit", "commitCount", "description"),
)
FROM_TITLE = ("operator", "operatorFramework", "changeKind", "tag")
GATHERED = ("coAuthor", "mentionsOperator", "touchesOperator", "reverts")

Sourced = tuple[Record, Fact]


def merge(iri: str, records: Iterable[Record], context: Context = Context()) -> Pull:  # noqa: B008
    chosen, rivals = choose_commit(list(records))
    ranked = [identify_people(record, context.people) for record in chosen]
    if len(ranked) > 1:
        ranked.sort(key=_precedence, reverse=True)
    facts: dict[str, list[Sourced]] = defaultdict(list)
    for record in ranked:
        for fact in record.facts:
            facts[fact.field].append((record, fact))
    pull = Pull(iri, sorted({record.source for record in ranked}), happenings=fold(ranked))
    pull.host = next((str(fact.value) for _, fact in facts["host"]), iris.GITHUB)
    if not context.domains.get(iris.repository_of(iri), bool(facts["deepLearning"])):
        facts.update({field: [] for field in OPERATOR_FIELDS})

    for field in SINGLE:
        if facts[field]:
            _choose(pull, field, facts[field])
    for field in CURRENT if pull.happenings or facts["label"] or facts["assignee"] else ():
        _bring_up_to_date(pull, field, facts[field], complete=not facts["incomplete"])
    for field in FROM_TITLE:
        pull.findings += _group(_under_title(facts[field], pull.text("title")))
    taken = {("coAuthor", _key(pull.value("author") or ""))}
    taken |= {("mentionsOperator", _key(found.value)) for found in pull.findings if found.field == "operator"}
    for field in GATHERED:
        pull.findings += [found for found in _group(facts[field]) if (field, _key(found.value)) not in taken]
    pull.findings += [*_own_framework(pull), *_shortcuts(pull)]
    # Git has the files that landed. An export may have an earlier list, or one that is cut off.
    listers = [record for record in ranked if record.fact("file")]
    lister = next(filter(is_from_git, listers), listers[0] if listers else None)
    files = {fact.value: Citation(record.source, fact.evidence) for record, fact in facts["file"] if record is lister}
    pull.findings += [Finding("file", path, [citation]) for path, citation in files.items()]
    pull.conflicts += _group(
        (record, fact) for record in rivals for fact in record.facts if fact.field == "mergeCommit"
    )
    return pull


def _latest(record: Record) -> str:
    dates = [str(fact.value) for fact in record.facts if fact.field in (*DATES, "updated")]
    return max([*dates, *(event.when for event in record.events)], default="")


def _precedence(record: Record) -> tuple[object, ...]:
    """The latest first. Git comes last: a commit's title and author are only copies."""
    ended = record.text("state") in ("merged", "closed")
    place = record.facts[0].evidence.place
    return not is_from_git(record), _latest(record), ended, len(record.events), record.source, len(place), place


def _choose(pull: Pull, field: str, facts: list[Sourced]) -> None:
    if len(facts) == 1 and field not in ("repository", "closed", "draft"):  # The usual case, and the quick way.
        [(record, fact)] = facts
        pull.findings.append(Finding(field, fact.value, [Citation(record.source, fact.evidence)]))
        return
    findings = _group(sorted(facts, key=lambda each: _strength(each[0], each[1], pull), reverse=True))
    best = findings[0]
    if field == "state" and _only_git_says_merged(facts):
        rule = "GitHub calls it closed, but a commit landed it"
        findings[0] = best._replace(citations=[Citation(source, seen.infer(rule)) for source, seen in best.citations])
    wins = int(_still_holds(field, best.value, pull))
    pull.findings += findings[:wins]
    pull.conflicts += findings[wins:] if field != "description" else []


def _only_git_says_merged(states: list[Sourced]) -> bool:
    merged = [is_from_git(record) for record, fact in states if fact.value == "merged"]
    return bool(merged) and all(merged) and any(fact.value == "closed" for _, fact in states)


def _strength(record: Record, fact: Fact, pull: Pull) -> tuple[bool, ...]:
    """Stated beats inferred, an instant beats a day, and a login beats a name. A tie goes to the latest record."""
    value, stated = fact.value, not fact.evidence.inferred
    if fact.field == "state":  # Merged is final. Otherwise the latest record decides, by its best fact.
        return value == "merged", stated or not any(
            f.field == "state" and not f.evidence.inferred for f in record.facts
        )
    if fact.field == "repository":  # It may have had other names.
        return pull.iri.startswith(f"{iris.repository(str(value), pull.host)}/"), stated
    exact = is_instant(str(value)) if fact.field in DATES else isinstance(value, Person) and bool(value.login)
    return stated, exact or (fact.field == "mergeCommit" and len(str(value)) >= 40)


def _bring_up_to_date(pull: Pull, field: str, facts: list[Sourced], complete: bool) -> None:
    """The latest list, and the events since. Hidden events may have undone those in sight."""
    lister = facts[0][0] if facts else None
    findings = _group(each for each in facts if each[1].value)
    listed = {_key(fact.value) for record, fact in facts if record is lister}
    now = [finding for finding in findings if _key(finding.value) in listed]
    if complete and pull.happenings:
        now = list(replay(field, now, _latest(lister) if lister else None, pull.happenings))
    pull.findings += now
    pull.conflicts += [finding for finding in findings if all(_key(finding.value) != _key(kept.value) for kept in now)]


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
        elif citation not in findings[key].citations[-5:]:
            known = findings[key].value
            if isinstance(known, Person) and isinstance(fact.value, Person):  # Git has the name, and GitHub the login.
                known = replace(known, name=known.name or fact.value.name, bot=known.bot or fact.value.bot)
            findings[key] = findings[key]._replace(value=known)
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


def _own_framework(pull: Pull) -> Iterator[Finding]:
    """Where the title names no other framework, a framework's own pull requests use its own names."""
    name = pull.text("repository").partition("/")[2].lower()
    if name in MAIN_LISTS and pull.value("operator") and not pull.value("operatorFramework"):
        source, evidence = next(found for found in pull.findings if found.field == "repository").citations[0]
        yield Finding(
            "operatorFramework", FAMILIES.get(name, name), [Citation(source, evidence.infer("the repository's own"))]
        )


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
