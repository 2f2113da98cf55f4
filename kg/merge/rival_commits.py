"""Choose among commits that claim one number, as happens after histories were imported. They are never blended."""

from typing import NamedTuple

from extractors.model.fields import Kind
from extractors.model.record import Origin, Record
from extractors.model.safe_text import title_key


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
    # Where the forge gives another commit and another title, the number is that of an imported project.
    if commits and titles and reasons_against(best).other_commit and reasons_against(best).other_title:
        return CommitChoice(others, claims)
    winners = [claim for claim in claims if _short_hash(claim) == _short_hash(best)]
    return CommitChoice(others + winners, [claim for claim in claims if _short_hash(claim) != _short_hash(best)])


def _short_hash(record: Record) -> str:
    return record.text("mergeCommit")[:7]
