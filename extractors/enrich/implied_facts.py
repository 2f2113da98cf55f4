"""Rules that add the facts which follow from the rest of a record, such as its state from its last event.

A fact that the source does not state outright is marked as inferred.
"""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from extractors.enrich.change_kinds import change_kinds
from extractors.enrich.links.own_words import sentences_of
from extractors.enrich.missing_repository import infer_repository
from extractors.enrich.tags import read_tags, without_html_comments
from extractors.enrich.targets import read_targets, without_output_formats
from extractors.model.people import signer
from extractors.model.record import Event, Evidence, Fact, Origin, Passage, Person, Record, Value
from extractors.model.safe_text import quote, title_key
from extractors.settings import Settings

_Rule = Callable[[Record, Settings], Iterator[Fact]]

_STATE_AFTER = {"merged": "merged", "closed": "closed", "reopened": "open"}
_LANDED = re.compile(r"(?:Landed|Merged) (?:in|as)\s([0-9a-f]{7,40})\.?")
_BOT_MERGED = re.compile(
    r"Pull request successfully merged into|(?:@\S+ merged this pull request|This pull request has been merged) in "
)
_BREAKING = r"(?:(?:bc|api|abi)[ _-]?)?breaking(?:[ _-]changes?)?"
_BREAKING_TITLE = re.compile(rf"(?i)^\w+(?:\([^()]*\))?!:|[\[(]{_BREAKING}[\])]|^{_BREAKING}:")
_BREAKING_LABEL = re.compile(rf"(?i)(?:^|[:/] ?){_BREAKING}$")
_BREAKING_NOTE = re.compile(
    rf"(?im)^(?:{_BREAKING}: *(?!(?:no|none|n/a|false)\b)\S|\[x\] {_BREAKING}\b"
    rf"|(?:note that )?this (?:pr )?is an? {_BREAKING}\b).*"
)
_CO_AUTHOR = re.compile(r"(?i)Co-authored-by: *([^<>\n:]{1,80}?) *<([^<>\n]{0,100})>")


def with_implied_facts(record: Record, settings: Settings) -> Record:
    """The record with the facts of every rule added. Each rule sees those of the rules before it."""
    if not record.kind.is_change:
        return record
    # The rules judge a change by all its files, and the first hundred of a larger one may well all be docs.
    set_aside = record.all("file") if is_cut(record, "file") else []
    if set_aside:
        record = replace(record, facts=tuple(fact for fact in record.facts if fact.field != "file"))
    for rule in _RULES:
        record = record.plus(list(rule(record, settings)))
    return without_output_formats(record).plus(set_aside)


def is_cut(record: Record, field: str) -> bool:
    """Whether a record may list only some of a field's values, such as the first hundred files."""
    return any(fact.value == field for fact in record.all("cutList"))


def stated_by_events(record: Record, _: Settings) -> Iterator[Fact]:
    """The facts that the opening and the merging event state, such as the author and the merge commit."""
    for event in record.events:
        facts: dict[str, Value | None] = {}
        if event.kind == "opened":
            facts = {"author": event.actor, "created": event.when}
        elif event.kind == "merged":
            facts = {"state": "merged", "mergedBy": event.actor, "merged": event.when}
            facts |= {"mergeCommit": event.details.get("commit"), "baseBranch": event.details.get("branch")}
        yield from (Fact(field, value, event.evidence) for field, value in facts.items() if value)


def state_from_events(record: Record, _: Settings) -> Iterator[Fact]:
    """The state and the closing date, from the last event that merged, closed or reopened the pull request."""
    changes = [event for event in record.events if event.kind in _STATE_AFTER]
    if not changes:
        return
    last = changes[-1]
    stated = next((fact.value for fact in record.all("state") if not fact.evidence.inferred), "")
    if not stated:
        evidence = last.evidence if last.kind == "closed" else last.evidence.infer("nothing closed it afterwards")
        yield Fact("state", _STATE_AFTER[last.kind], evidence)
    if last.kind == "closed" and last.when and stated in ("closed", ""):
        yield Fact("closed", last.when, last.evidence)


def merged_if_forks_have_it(record: Record, _: Settings) -> Iterator[Fact]:
    """The state "merged", if none is known and a fork has the commit that landed the pull request."""
    if not record.fact("state") and (landed := _landed_commits(record)):
        yield Fact("state", "merged", landed[0].evidence.infer("a fork carries the commit that landed it"))


def _landed_commits(record: Record) -> list[Passage]:
    """The referencing commits whose message has this number in the way that GitHub adds it on merging.

    The page may show only the end of a message.
    """
    title, number = title_key(record.text("title")), record.text("number")
    landed = []
    for passage in record.passages:
        if passage.role == "reference":
            squash = re.search(r"^…?(.{0,300}?)\((?:[\w./-]+)?#(\d+)\)", passage.text, re.MULTILINE)
            merge = re.search(r"Merge pull request (?:[\w./-]+)?#(\d+) from", passage.text)
            squashed = squash and squash[2] == number and title.endswith(title_key(squash[1]))
            if squashed or (merge and merge[1] == number):
                landed.append(passage)
    return landed


def commit_from_landing_comment(record: Record, _: Settings) -> Iterator[Fact]:
    """The merge commit, from a comment such as "Landed in 1a2b3c4"."""
    if record.text("state") == "merged" and not record.fact("mergeCommit"):
        for passage in record.passages:
            if passage.role == "comment" and (found := _LANDED.fullmatch(passage.text)):
                yield Fact("mergeCommit", found[1], passage.evidence.infer("a comment says only where it landed"))


def head_from_events(record: Record, _: Settings) -> Iterator[Fact]:
    if not record.fact("headBranch"):
        for event in record.events:
            if event.kind in ("force_pushed", "branch_deleted", "branch_restored") and "branch" in event.details:
                yield Fact("headBranch", event.details["branch"], event.evidence.infer("the branch that was changed"))
                return


def base_from_events(record: Record, _: Settings) -> Iterator[Fact]:
    changes = [event for event in record.events if event.kind == "base_changed" and "branch" in event.details]
    if changes and not record.fact("baseBranch"):
        yield Fact("baseBranch", changes[-1].details["branch"], changes[-1].evidence.infer("the last change of base"))


def author_from_events(record: Record, settings: Settings) -> Iterator[Fact]:
    """The author, if exactly one person does what authors do, such as marking the pull request as ready.

    Maintainers push too, so reviewers and the merger are ruled out.
    """
    if record.fact("author") or record.fact("updated"):  # An export that names no author has a deleted one.
        return
    reviewers = {event.actor for event in record.events if event.kind == "reviewed"}
    merger = record.fact("mergedBy")
    signs: dict[str, Callable[[Event], bool]] = {
        "GitHub asks code owners in the name of whoever opened or pushed": lambda event: "codeOwner" in event.details,
        "only they marked it as draft or ready": lambda event: event.kind in ("marked_ready", "marked_draft"),
        "only they pushed to its branch": lambda event: (
            (event.kind == "force_pushed" or (event.kind == "review_dismissed" and "commit" in event.details))
            and not (merger and event.actor == merger.value)
        ),
    }
    for rule, shows in signs.items():
        people: dict[Person, Evidence] = {}
        for event in record.events:
            if event.actor and shows(event) and event.actor not in reviewers and not settings.is_bot(event.actor):
                people.setdefault(event.actor, event.evidence)
        if len(people) == 1:
            yield from (Fact("author", person, evidence.infer(rule)) for person, evidence in people.items())
        if people:
            return


def merged_by_a_bot(record: Record, settings: Settings) -> Iterator[Fact]:
    """The state "merged", if a bot landed the change by pushing it. GitHub calls such a pull request closed."""
    if record.text("state") != "closed":
        return
    if sign := next(_signs_of_a_merge_bot(record, settings), None):
        yield Fact("state", "merged", sign.infer("a merge bot landed it"))
        if closed := record.fact("closed"):
            yield Fact("merged", closed.value, closed.evidence.infer("the merge bot closed it on landing it"))


def _signs_of_a_merge_bot(record: Record, settings: Settings) -> Iterator[Evidence]:
    for fact in record.facts:
        if fact.field == "title" and str(fact.value).startswith("[Merged by Bors]"):
            yield fact.evidence
    labels = {fact.value: fact.evidence for fact in record.facts if fact.field == "label"}
    if "Merged" in labels and "Reverted" not in labels:
        yield labels["Merged"]
    for passage in record.passages:
        if passage.author and settings.is_bot(passage.author) and _BOT_MERGED.match(passage.text):
            yield passage.evidence


def breaking(record: Record, _: Settings) -> Iterator[Fact]:
    """Whether its author says that it breaks compatibility: in the title, with a label, or in the description."""
    for fact in (*record.all("title"), *record.all("label")):
        marks = _BREAKING_TITLE if fact.field == "title" else _BREAKING_LABEL
        if marks.search(str(fact.value)):
            yield Fact("breaking", True, fact.evidence)
    for passage in record.passages:
        if passage.role == "description" and "breaking" in passage.text.lower():
            found = _BREAKING_NOTE.search("\n".join(sentences_of(passage.text)))
            if found:
                yield Fact("breaking", True, Evidence(passage.evidence.place, quote(found[0]), "description"))


def co_authors(record: Record, _: Settings) -> Iterator[Fact]:
    """The co-authors in the trailers of the pull request's commits, or of a fork's copy of its landing commit."""
    if record.origin is Origin.GIT or record.fact("coAuthor"):
        return
    author = record.text("author").lower()
    for passage in (*(passage for passage in record.passages if passage.role == "commit"), *_landed_commits(record)):
        for trailer in _CO_AUTHOR.finditer(passage.text):
            evidence = Evidence(passage.evidence.place, " ".join(trailer[0].split()), "commit trailer")
            if passage.role == "reference":
                evidence = evidence.infer("a trailer in a fork's copy of the commit that landed it")
            if trailer[1].lower() != author:
                yield Fact("coAuthor", signer(trailer[1], trailer[2]), evidence)


def description(record: Record, _: Settings) -> Iterator[Fact]:
    for passage in record.passages:
        if passage.role == "description" and (text := without_html_comments(passage.text).strip()):
            yield Fact("description", text, passage.evidence)


_RULES: list[_Rule] = [
    stated_by_events,
    state_from_events,
    merged_if_forks_have_it,
    commit_from_landing_comment,
    head_from_events,
    base_from_events,
    author_from_events,
    merged_by_a_bot,
    breaking,
    co_authors,
    description,
    infer_repository,
    lambda record, _: read_tags(record),
    lambda record, _: read_targets(record),
    lambda record, _: change_kinds(record),
]
