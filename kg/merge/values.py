"""Merge the records of one entity by the table of fields. Their order makes no difference, and losers stay visible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from extractors.enrich.targets import Axis
from extractors.model.addresses import Forge, home_of
from extractors.model.dates import is_instant
from extractors.model.fields import FIELDS, MOMENTS, OPERATOR_FIELDS, Policy, fields_with
from extractors.model.record import Event, Fact, Origin, Person, Record, Value
from extractors.model.safe_text import title_key
from extractors.operators.catalogue import MAIN_LISTS
from extractors.operators.equivalents import FAMILIES
from kg.merge.context import MergeContext
from kg.merge.entity import Entity, Finding
from kg.merge.findings import Statement, group, latest_moment, loose_key
from kg.merge.labels_and_assignees import replay
from kg.merge.people.current_logins import identify_people
from kg.merge.rival_commits import choose_commit
from kg.merge.timeline import fold

_NAMES = {policy: [field.name for field in fields_with(policy)] for policy in Policy}
_SAYS_LESS_THAN = {"coAuthor": "author", "mentionsOperator": "operator"}
"""A value of the first field is left out where the second has it."""

_ONLY_IN_DEEP_LEARNING = OPERATOR_FIELDS | {axis.value for axis in Axis}

Statements = dict[str, list[Statement]]
"""By field, those of the best record first."""


def merge(iri: str, records: Iterable[Record], context: MergeContext) -> Entity:
    chosen, rivals = choose_commit(list(records))
    ranked = [identify_people(record, home_of(iri), context.people) for record in chosen]
    if len(ranked) > 1:
        ranked.sort(key=_precedence, reverse=True)
    said = _by_field(ranked)
    if not _is_about_deep_learning(iri, said, context):
        said = {name: statements for name, statements in said.items() if name not in _ONLY_IN_DEEP_LEARNING}
    said = _by_the_best_informed(said)
    entity = Entity(iri, ranked[0].kind, sorted({record.source for record in ranked}), timeline=fold(ranked))
    if "host" in said:
        entity.host = str(said["host"][0].fact.value)
    if "forge" in said:
        entity.forge = Forge(str(said["forge"][0].fact.value))
    entity.renames = next((record.renames for record in ranked if record.renames), ())

    for name in _NAMES[Policy.ONE]:
        if name in said:
            _choose(entity, said[name])
    for name in _NAMES[Policy.CURRENT]:
        if name in said or entity.timeline:
            _bring_up_to_date(entity, name, said.get(name, []), has_all_events="incomplete" not in said)
    entity.findings += _from_title(entity, said)
    for name in _NAMES[Policy.GATHERED]:
        if name in said:
            entity.findings += _gathered(entity, name, said[name])
    entity.findings += _own_framework(entity)
    entity.findings += _implied(entity)
    entity.findings += _ready(entity)
    for name in _NAMES[Policy.LISTED]:
        if name in said:
            entity.findings += _one_list(said[name])
    if rivals:
        entity.conflicts += group(_by_field(rivals)["mergeCommit"])
    return entity


def _by_field(records: list[Record]) -> Statements:
    said = defaultdict(list)
    for record in records:
        for fact in record.facts:
            said[fact.field].append(Statement(record, fact))
    return {FIELDS[name].name: statements for name, statements in said.items()}  # It raises on an unknown field.


def _by_the_best_informed(said: Statements) -> Statements:
    """A record that has the diff, or at least the paths, knows better than one that has only words."""
    said = dict(said)
    if "diffRead" in said and "touchesOperator" in said:
        said["touchesOperator"] = [each for each in said["touchesOperator"] if each.record.fact("diffRead")]
    if len(said.get("changeKind", ())) > 1:
        for sign in ("diffRead", "file"):
            informed = [each for each in said["changeKind"] if each.record.fact(sign)]
            title = said["title"][0].record.text("title") if "title" in said else ""
            if any(_is_same_title(each.record.text("title"), title) for each in informed):
                said["changeKind"] = informed
                break
    return said


def _is_about_deep_learning(iri: str, said: Statements, context: MergeContext) -> bool:
    verdict = context.domains.get(home_of(iri))
    if verdict is None:
        return "showsDeepLearning" in said or "suggestsDeepLearning" in said
    return verdict


def _precedence(record: Record) -> tuple[object, ...]:
    """The latest first. Git comes last: a commit's title and author are only copies."""
    ended = record.text("state") in ("merged", "closed")
    place = record.facts[0].evidence.place
    return (
        record.origin is Origin.FORGE,
        latest_moment(record),
        ended,
        len(record.events),
        record.source,
        len(place),
        place,
    )


def _choose(entity: Entity, statements: list[Statement]) -> None:
    if len(statements) == 1:  # The usual case, and the quick way.
        best, others = statements[0].as_finding(), []
    else:
        ranked = sorted(statements, key=lambda each: _strength(each, entity), reverse=True)
        if reopened := _reopened_since_it_landed(statements):
            ranked.insert(0, reopened)
        best, *others = group(ranked)
    if best.field == "state" and best.value == "merged" and _only_git_says_merged(statements):
        rule = "GitHub calls it closed, but a commit landed it"
        best = replace(best, citations=[citation.infer(rule) for citation in best.citations])
    if _still_holds(best, entity):
        entity.findings.append(best)
    else:
        entity.conflicts.append(best)
    if best.field != "description":  # Each format lays the same text out in its own way.
        entity.conflicts += others


def _reopened_since_it_landed(statements: list[Statement]) -> Statement | None:
    """The forge's word that it is open, if that is newer than the commit which alone says that it is merged."""
    latest = statements[0]
    if latest.fact.field != "state" or latest.fact.value != "open" or latest.fact.evidence.inferred:
        return None
    merged = [each.record for each in statements if each.fact.value == "merged"]
    if all(record.origin is Origin.GIT and record.text("merged") < latest_moment(latest.record) for record in merged):
        return latest
    return None


def _only_git_says_merged(states: list[Statement]) -> bool:
    origins = {each.record.origin for each in states if each.fact.value == "merged"}
    return origins == {Origin.GIT} and any(each.fact.value == "closed" for each in states)


def _strength(statement: Statement, entity: Entity) -> tuple[bool, bool]:
    """Stated beats inferred, and exact beats rough. A tie goes to the latest record."""
    record, fact = statement.record, statement.fact
    stated = not fact.evidence.inferred
    if fact.field == "state":  # Merged is final. Otherwise the latest record decides, by its best fact.
        states_one = any(other.field == "state" and not other.evidence.inferred for other in record.facts)
        return fact.value == "merged", stated or not states_one
    if fact.field == "repository":  # It may have had other names.
        return entity.repository_named(str(fact.value)).url == home_of(entity.iri), stated
    return stated, _is_exact(fact)


def _is_exact(fact: Fact) -> bool:
    """An instant beats a day, a login beats a name, and a whole hash beats its start."""
    if isinstance(fact.value, Person):
        return bool(fact.value.login)
    if fact.field in MOMENTS:
        return is_instant(str(fact.value))
    return fact.field == "mergeCommit" and len(str(fact.value)) >= 40


def _still_holds(finding: Finding, entity: Entity) -> bool:
    if finding.field == "repository":  # Other records may have contradicted the inference.
        return bool(home_of(entity.iri))
    if finding.field in ("merged", "mergeCommit", "firstRelease"):  # A merge bot may have reverted it.
        return entity.text("state") not in ("open", "closed")
    if finding.field == "closed":
        return entity.text("state") != "open"
    if finding.field == "draft" and finding.value:
        return entity.text("state") != "merged"
    return True


def _bring_up_to_date(entity: Entity, name: str, statements: list[Statement], has_all_events: bool) -> None:
    """The latest list, and the events since. Hidden events may have undone those in sight."""
    lister = statements[0].record if statements else None
    ever = group(statement for statement in statements if statement.fact.value)
    listed = {loose_key(each.fact.value) for each in statements if each.record is lister}
    now = [finding for finding in ever if loose_key(finding.value) in listed]
    if has_all_events and entity.timeline:
        now = replay(name, now, latest_moment(lister) if lister else None, entity.timeline)
    kept = {loose_key(finding.value) for finding in now}
    entity.findings += now
    entity.conflicts += [finding for finding in ever if loose_key(finding.value) not in kept]


def _from_title(entity: Entity, said: Statements) -> Iterator[Finding]:
    title = entity.text("title")

    def under_the_title(name: str) -> list[Finding]:
        if name not in said:
            return []
        return group(each for each in said[name] if _is_same_title(each.record.text("title"), title))

    for name in _NAMES[Policy.FROM_TITLE]:
        findings = under_the_title(name)
        if name == "operator" and not findings:
            findings = [replace(finding, field=name) for finding in under_the_title("describedOperator")]
        yield from findings


def _is_same_title(own: str, latest: str) -> bool:
    return own in ("", latest) or title_key(own) == title_key(latest)


def _gathered(entity: Entity, name: str, statements: list[Statement]) -> list[Finding]:
    stronger = _SAYS_LESS_THAN.get(name)
    taken = {loose_key(finding.value) for finding in entity.findings if finding.field == stronger}
    return [finding for finding in group(statements) if loose_key(finding.value) not in taken]


def _one_list(statements: list[Statement]) -> list[Finding]:
    """Git has what landed. An export may have an earlier list, or one that is cut off."""
    from_git = (statement for statement in statements if statement.record.origin is Origin.GIT)
    lister = next(from_git, statements[0]).record
    by_value = {statement.fact.value: statement for statement in statements if statement.record is lister}
    return [statement.as_finding() for statement in by_value.values()]


def _own_framework(entity: Entity) -> Iterator[Finding]:
    """Where the title names no other framework, a framework's own pull requests use its own names."""
    project = entity.home.project.lower()
    if project in MAIN_LISTS and entity.value("operator") and not entity.value("operatorFramework"):
        repository = next(finding for finding in entity.findings if finding.field == "repository")
        citation = repository.citations[0].infer("the repository's own")
        yield Finding("operatorFramework", FAMILIES.get(project, project), [citation])


def _implied(entity: Entity) -> list[Finding]:
    """What the timeline says about people and repositories, one step from the pull request."""
    findings: dict[tuple[str, object], Finding] = {}
    author = loose_key(entity.value("author") or "")
    for cited in entity.timeline:
        for name, value in _implied_by(cited.event):
            if not value:
                continue
            is_own_review = cited.event.kind == "reviewed" and loose_key(value) == author
            if not is_own_review:
                finding = findings.setdefault((name, loose_key(value)), Finding(name, value, []))
                finding.citations.extend(cited.citations)
    return sorted(findings.values(), key=lambda finding: finding.field)


def _ready(entity: Entity) -> list[Finding]:
    """When the wait for a review began, if it was a draft: the last time that it was marked ready before one came."""
    author = loose_key(entity.value("author") or "")
    ready: list[Finding] = []
    for cited in entity.timeline:
        event = cited.event
        if event.kind == "marked_ready" and event.when:
            ready = [Finding("ready", event.when, list(cited.citations))]
        elif ready and event.kind == "reviewed" and loose_key(event.actor or "") != author:
            break
    return ready


def _implied_by(event: Event) -> Iterator[tuple[str, Value | None]]:
    if event.kind == "reviewed":
        yield "reviewedBy", event.actor
        if event.details["verdict"] == "approved":
            yield "approvedBy", event.actor
    elif event.kind == "commented":
        yield "commenter", event.actor
    elif event.kind in ("review_requested", "review_request_removed"):
        yield "requestedReviewer", event.target
    elif event.kind == "referenced":
        yield "referencedFrom", event.details.get("repository")
