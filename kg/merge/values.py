"""Merge the records of one entity by the table of fields. Their order makes no difference, and losers stay visible."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from extractors.enrich.implied_facts import is_cut
from extractors.enrich.targets import Axis
from extractors.model.addresses import Forge, repository_url_of
from extractors.model.dates import is_instant
from extractors.model.fields import FIELDS, MOMENT_FIELDS, OPERATOR_FIELDS, Policy, fields_with
from extractors.model.record import Event, Fact, Origin, Person, Record, Value
from extractors.model.safe_text import title_key
from extractors.operators.catalogue import MAIN_LISTS
from extractors.operators.equivalents import NAMES_FOLLOW_FRAMEWORK
from kg.merge.context import MergeContext
from kg.merge.entity import Entity, Finding
from kg.merge.findings import Statement, group_into_findings, latest_moment, loose_key
from kg.merge.labels_and_assignees import replay
from kg.merge.links import linked_facts
from kg.merge.people.current_logins import apply_joins
from kg.merge.rival_commits import choose_commit
from kg.merge.timeline import merge_timelines

_FIELDS_BY_POLICY = {policy: [field.name for field in fields_with(policy)] for policy in Policy}
_SAYS_LESS_THAN = {"coAuthor": ["author"], "mentionsOperator": ["operator"], "mentions": ["reverts", "causedBy"]}
"""A value of the first field is left out where one of the others has it."""

_ONLY_IN_DEEP_LEARNING = OPERATOR_FIELDS | {axis.value for axis in Axis}
_ONLY_IF_MERGED = {"merged", "mergedBy", "mergeCommit", "firstRelease", "unreleased", "inRelease", "backportedTo"}

Statements = dict[str, list[Statement]]
"""All statements by their field. In each list, those of the best record come first."""


def merge(iri: str, records: Iterable[Record], context: MergeContext) -> Entity:
    """Merge the records of one entity. Each field's policy says how its values are chosen or gathered."""
    chosen, rivals = choose_commit(list(records))
    ranked = [apply_joins(record, repository_url_of(iri), context.people) for record in chosen]
    if len(ranked) > 1:
        ranked.sort(key=_precedence, reverse=True)
    said = _by_field(ranked)
    if not _is_about_deep_learning(iri, said, context):
        said = {name: statements for name, statements in said.items() if name not in _ONLY_IN_DEEP_LEARNING}
    said = _keep_best_informed(said)
    entity = Entity(iri, ranked[0].kind, sorted({record.source for record in ranked}), timeline=merge_timelines(ranked))
    if "host" in said:
        entity.host = str(said["host"][0].fact.value)
    if "forge" in said:
        entity.forge = Forge(str(said["forge"][0].fact.value))
    if "showsFirstReview" in said and "reviewsKnown" not in said:
        entity.may_lack_first_review = not any(each.fact.value for each in said["showsFirstReview"])
    entity.renames = next((record.renames for record in ranked if record.renames), ())
    entity.operator_edits = next((record.operator_edits for record in ranked if record.operator_edits), ())

    for name in _FIELDS_BY_POLICY[Policy.ONE]:
        if name in said:
            _choose_value(entity, said[name])
    for statement in linked_facts(entity, ranked, context.pulls):
        said.setdefault(statement.fact.field, []).append(statement)
    for name in _FIELDS_BY_POLICY[Policy.CURRENT]:
        if name in said or entity.timeline:
            _bring_up_to_date(entity, name, said.get(name, []), has_all_events="incomplete" not in said)
    entity.findings += _from_title(entity, said)
    for name in _FIELDS_BY_POLICY[Policy.GATHERED]:
        if name in said:
            entity.findings += _from_all_records(entity, name, said[name])
    entity.findings += _own_framework(entity)
    entity.findings += _from_timeline(entity)
    entity.findings += _marked_ready(entity)
    for name in _FIELDS_BY_POLICY[Policy.LISTED]:
        if name in said:
            entity.findings += _listed_values(said[name])
    if rivals:
        entity.conflicts += group_into_findings(_by_field(rivals)["mergeCommit"])
    return entity


def _by_field(records: list[Record]) -> Statements:
    said = defaultdict(list)
    for record in records:
        for fact in record.facts:
            said[fact.field].append(Statement(record, fact))
    return {FIELDS[name].name: statements for name, statements in said.items()}  # It raises on an unknown field.


def _keep_best_informed(said: Statements) -> Statements:
    """Keep only the best-informed records' statements on the touched operators and the kind of change.

    A record that has the diff, or at least the paths, knows better than one that has only words.
    """
    said = dict(said)
    if "diffRead" in said and "touchesOperator" in said:
        said["touchesOperator"] = [each for each in said["touchesOperator"] if each.record.fact("diffRead")]
    if len(said.get("changeKind", ())) > 1:
        for detail in ("diffRead", "file"):
            informed = [each for each in said["changeKind"] if _has_all(each.record, detail)]
            title = said["title"][0].record.text("title") if "title" in said else ""
            if any(_is_same_title(each.record.text("title"), title) for each in informed):
                said["changeKind"] = informed
                break
    return said


def _has_all(record: Record, field: str) -> bool:
    return bool(record.fact(field)) and not is_cut(record, field)


def _is_about_deep_learning(iri: str, said: Statements, context: MergeContext) -> bool:
    verdict = context.domains.get(repository_url_of(iri))
    if verdict is None:
        return "showsDeepLearning" in said or "suggestsDeepLearning" in said
    return verdict


def _precedence(record: Record) -> tuple[object, ...]:
    """Sort key under which the latest record is greatest. Git is least: a commit's title and author are copies."""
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


def _choose_value(entity: Entity, statements: list[Statement]) -> None:
    """Add the best value of a single-valued field to the entity's findings, and the others to its conflicts."""
    if len(statements) == 1:  # The usual case, and the quick way.
        best, others = statements[0].as_finding(), []
    else:
        ranked = sorted(statements, key=lambda each: _strength(each, entity), reverse=True)
        if reopened := _reopened_since_it_landed(statements):
            ranked.insert(0, reopened)
        best, *others = group_into_findings(ranked)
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
    """Find the forge's statement that the state is open, if only git says "merged" and its commit is older."""
    latest = statements[0]
    if latest.fact.field != "state" or latest.fact.value != "open" or latest.fact.evidence.inferred:
        return None
    merged = [each.record for each in statements if each.fact.value == "merged"]
    if all(record.origin is Origin.GIT and record.text("merged") < latest_moment(latest.record) for record in merged):
        return latest
    return None


def _has_doubtful_merge(record: Record) -> bool:
    """Whether a page shows a merge that may be only a comment's quote."""
    return any(event.kind == "merged" and event.evidence.inferred for event in record.events)


def _only_git_says_merged(states: list[Statement]) -> bool:
    """Whether only git says "merged", while another record says "closed"."""
    origins = {each.record.origin for each in states if each.fact.value == "merged"}
    return origins == {Origin.GIT} and any(each.fact.value == "closed" for each in states)


def _strength(statement: Statement, entity: Entity) -> tuple[bool, ...]:
    """Sort key for rival values: stated beats inferred, and exact beats rough. A tie goes to the latest record."""
    record, fact = statement.record, statement.fact
    stated = not fact.evidence.inferred
    if fact.field == "state":  # Merged is final. Otherwise the latest record decides, by its best fact.
        states_one = any(other.field == "state" and not other.evidence.inferred for other in record.facts)
        is_final = fact.value == "merged" and (stated or not _has_doubtful_merge(record))
        return is_final, stated or not states_one
    if fact.field == "repository":  # It may have had other names.
        return entity.repository_named(str(fact.value)).url == repository_url_of(entity.iri), stated
    return stated, _is_exact(fact), fact.field != record.last_field


def _is_exact(fact: Fact) -> bool:
    """Whether a value has its precise form: a time and not a day, a login and not a name, or a whole hash."""
    if isinstance(fact.value, Person):
        return bool(fact.value.login)
    if fact.field in MOMENT_FIELDS:
        return is_instant(str(fact.value))
    return fact.field == "mergeCommit" and len(str(fact.value)) >= 40


def _still_holds(finding: Finding, entity: Entity) -> bool:
    """Whether a value fits what is already chosen. For example, an open pull request has no date of closing."""
    if finding.field == "repository":  # Other records may have contradicted the inference.
        return bool(repository_url_of(entity.iri))
    if finding.field == "unreleased" and entity.value("firstRelease"):  # Another clone has the later tags.
        return False
    if finding.field in _ONLY_IF_MERGED:  # A merge bot may have reverted it.
        return entity.text("state") not in ("open", "closed")
    if finding.field == "closed":
        return entity.text("state") != "open"
    if finding.field == "draft" and finding.value:
        return entity.text("state") != "merged"
    return True


def _bring_up_to_date(entity: Entity, name: str, statements: list[Statement], has_all_events: bool) -> None:
    """Add the current labels or assignees: the latest list, with the events since then applied to it.

    If some events are hidden, none is applied, since the hidden ones may have undone those in sight.
    """
    lister = statements[0].record if statements else None
    ever = group_into_findings(statement for statement in statements if statement.fact.value)
    listed = {loose_key(each.fact.value) for each in _latest_list(statements)}
    now = [finding for finding in ever if loose_key(finding.value) in listed]
    if has_all_events and entity.timeline:
        now = replay(name, now, latest_moment(lister) if lister else None, entity.timeline)
    kept = {loose_key(finding.value) for finding in now}
    entity.findings += now
    entity.conflicts += [finding for finding in ever if loose_key(finding.value) not in kept]


def _from_title(entity: Entity, said: Statements) -> Iterator[Finding]:
    """Yield the values that were read from the title, leaving out records that have an older title."""
    title = entity.text("title")

    def under_the_title(name: str) -> list[Finding]:
        if name not in said:
            return []
        return group_into_findings(each for each in said[name] if _is_same_title(each.record.text("title"), title))

    for name in _FIELDS_BY_POLICY[Policy.FROM_TITLE]:
        findings = under_the_title(name)
        if name == "operator" and not findings:
            findings = [replace(finding, field=name) for finding in under_the_title("describedOperator")]
        yield from findings


def _is_same_title(own: str, latest: str) -> bool:
    return own in ("", latest) or title_key(own) == title_key(latest)


def _from_all_records(entity: Entity, name: str, statements: list[Statement]) -> list[Finding]:
    """The values of a field from all records together, but for those that a stronger field already has."""
    stronger = _SAYS_LESS_THAN.get(name, [])
    taken = {loose_key(finding.value) for finding in entity.findings if finding.field in stronger}
    findings = [finding for finding in group_into_findings(statements) if loose_key(finding.value) not in taken]
    return [finding for finding in findings if _still_holds(finding, entity)]


def _listed_values(statements: list[Statement]) -> list[Finding]:
    """The values of a list, such as the files: git's, or else the latest.

    Git has what landed. An export may have an earlier list, or one that is cut off.
    """
    from_git = [statement for statement in statements if statement.record.origin is Origin.GIT]
    by_value = {statement.fact.value: statement for statement in _latest_list(from_git or statements)}
    return [statement.as_finding() for statement in by_value.values()]


def _latest_list(statements: list[Statement]) -> Iterator[Statement]:
    """Yield the best record's statements. If its list is cut off, go on with the next records, up to a whole list."""
    lister = None
    for statement in statements:
        if statement.record is not lister:
            if lister and not is_cut(lister, statement.fact.field):
                return
            lister = statement.record
        yield statement


def _own_framework(entity: Entity) -> Iterator[Finding]:
    """Infer the framework from the repository, if it is a framework itself and the title names no other."""
    project = entity.repository.project.lower()
    if project in MAIN_LISTS and entity.value("operator") and not entity.value("operatorFramework"):
        repository = next(finding for finding in entity.findings if finding.field == "repository")
        citation = repository.citations[0].infer("the repository's own")
        yield Finding("operatorFramework", NAMES_FOLLOW_FRAMEWORK.get(project, project), [citation])


def _from_timeline(entity: Entity) -> list[Finding]:
    """The reviewers, commenters and referring repositories in the timeline, as findings of the entity itself."""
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


def _marked_ready(entity: Entity) -> list[Finding]:
    """Find when a draft began to wait for a review: the last time that it was marked ready before one came."""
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
    """Yield each field that an event gives a value to, with that value."""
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
