"""Choose among commits that claim one number, as happens after histories were imported. They are never blended."""

from typing import NamedTuple

from extractors.model.dates import days_between
from extractors.model.fields import Kind
from extractors.model.record import Origin, Record
from extractors.model.safe_text import title_key

_DAYS_FROM_CLOSING = 30
"""A pull request that landed was closed within so many days of that."""


class CommitChoice(NamedTuple):
    chosen: list[Record]
    """The records to merge."""
    rivals: list[Record]
    """The records of the commits that lose."""


class _ReasonsAgainst(NamedTuple):
    """The reasons against a commit, the weightiest first. Of equals, the earliest wins."""

    other_commit: bool
    other_title: bool
    only_inferred: bool
    not_by_the_forge: bool
    off_the_first_parent_line: bool
    when: str
    hash: str


def choose_commit(records: list[Record]) -> CommitChoice:
    """Split one entity's records into those to merge, and those of other commits that claim its number."""
    claims = [record for record in records if record.origin is Origin.GIT]
    if not claims or len(records) == 1 or claims[0].kind is not Kind.PULL_REQUEST:
        return CommitChoice(records, [])
    others = [record for record in records if record.origin is not Origin.GIT]
    commits = {_short_hash(record) for record in others} - {""}
    titles = {title_key(record.text("title")) for record in others} - {""}

    def reasons_against(claim: Record) -> _ReasonsAgainst:
        return _ReasonsAgainst(
            other_commit=_short_hash(claim) not in commits,
            other_title=title_key(claim.text("title")) not in titles,
            only_inferred=any(fact.field == "number" and fact.evidence.inferred for fact in claim.facts),
            not_by_the_forge=not claim.fact("committedByForge"),
            off_the_first_parent_line=not claim.fact("onFirstParentLine"),
            when=claim.text("merged"),
            hash=claim.text("mergeCommit"),
        )

    best = min(claims, key=reasons_against)
    against = reasons_against(best)
    # With another title, and no fitting commit or days, the number is that of a fork or of an imported project.
    is_out_of_place = bool(commits) or any(_cannot_have_landed(record, best) for record in others)
    if titles and against.other_title and against.other_commit and is_out_of_place:
        return CommitChoice(others, claims)
    winners = [claim for claim in claims if _short_hash(claim) == _short_hash(best)]
    return CommitChoice(others + winners, [claim for claim in claims if _short_hash(claim) != _short_hash(best)])


def _cannot_have_landed(forge: Record, claim: Record) -> bool:
    """Whether the forge's record rules out that this commit landed its pull request. A bot lands what it closes."""
    landed, created, closed = claim.text("merged"), forge.text("created"), forge.text("closed")
    if created and days_between(landed, created) > 1:
        return True
    if closed and abs(days_between(closed, landed)) > _DAYS_FROM_CLOSING:
        return True
    return forge.text("state") in ("open", "closed") and not claim.fact("onFirstParentLine")


def _short_hash(record: Record) -> str:
    return record.text("mergeCommit")[:7]
