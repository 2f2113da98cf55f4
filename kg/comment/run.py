"""Decide which pull requests need a comment, and draft or post it."""

from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.reviewers.request import rank_reviewers
from kg.comment.diffs import DiffReader
from kg.comment.github import CommentClient, OpenPull
from kg.comment.markdown import TouchedOperators, comment_text, first_line
from kg.ingest.github.client import GitHubError
from kg.ingest.github.connection import connected
from kg.ingest.github.hosts import repository_to_sync
from kg.progress import Progress
from kg.store.snapshot import Snapshot


class CommentOptions(NamedTuple):
    numbers: list[int]
    """If there are none, the open pull requests that were updated `since` a day are meant."""
    since: date
    limit: int
    mention: bool
    post: bool


class Outcome(StrEnum):
    DRAFTED = "drafted"
    ADDED = "added the comment"
    UPDATED = "updated the comment"
    CURRENT = "the comment is up to date"
    NOTHING_TO_SAY = "no reviewer and no operator is known"
    NOT_SYNCED = 'the store does not have it yet; "kg sync" fetches it'
    FAILED = "failed"


class CommentResult(NamedTuple):
    number: int
    outcome: Outcome
    text: str = ""
    """The draft, or the reason for a failure."""


def comment_on_pulls(
    snapshot: Snapshot, repository: str, options: CommentOptions, progress: Progress
) -> Iterator[CommentResult]:
    """Yield what was done for each pull request. A failure with one of them does not stop the others."""
    asked = repository_to_sync(repository)
    with connected(asked.host, progress) as client:
        try:
            github = CommentClient(client, asked)
            # All are listed first, since a new comment moves its pull request to the top of the list.
            pulls = list(map(github.numbered, options.numbers)) or list(github.updated_since(str(options.since)))
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        commenter = _Commenter(snapshot, github, options)
        for done, pull in enumerate(pulls):
            progress("Pull requests", done, len(pulls))
            try:
                yield commenter.comment_on(pull)
            except KgError as error:
                yield CommentResult(pull.number, Outcome.FAILED, str(error))


class _Commenter:
    def __init__(self, snapshot: Snapshot, github: CommentClient, options: CommentOptions) -> None:
        self._snapshot, self._github, self._options = snapshot, github, options
        self._diffs = DiffReader.of(snapshot, github.repository)

    def comment_on(self, pull: OpenPull) -> CommentResult:
        snapshot, options = self._snapshot, self._options
        iri = self._github.repository.pull_url(pull.number)
        if snapshot.value(iri, "state") != "open":
            return CommentResult(pull.number, Outcome.NOT_SYNCED)
        title = snapshot.value(iri, "title") or ""
        files = sorted(row["file"] for row in snapshot.select(f"SELECT ?file {{ <{iri}> kg:file ?file }}"))
        commits = self._diffs.range_of(pull) if self._diffs else None
        marker = first_line(title, files, commits, options.limit, options.mention)
        earlier = self._github.own_comment(pull) if options.post else None
        # The ranking drifts with every review in the project. An edit for that would keep a pull request looking alive.
        if earlier and earlier.body.startswith(marker) and not options.numbers:
            return CommentResult(pull.number, Outcome.CURRENT)

        reviewers = rank_reviewers(snapshot, iri, limit=options.limit)
        if self._diffs and commits:
            operators = TouchedOperators(self._diffs.operators(commits, title), is_from_diff=True)
        else:
            rows = snapshot.select(f"SELECT DISTINCT ?operator {{ <{iri}> kg:operator|kg:touchesOperator ?operator }}")
            operators = TouchedOperators(sorted(snapshot.label(row["operator"]) for row in rows), is_from_diff=False)
        if not (reviewers or operators.names or earlier):
            return CommentResult(pull.number, Outcome.NOTHING_TO_SAY)
        text = comment_text(reviewers, operators, mention=options.mention)
        if not options.post:
            return CommentResult(pull.number, Outcome.DRAFTED, text)
        body = f"{marker}\n{text}"
        if earlier and earlier.body == body:
            return CommentResult(pull.number, Outcome.CURRENT)
        self._github.write(pull, earlier, body)
        return CommentResult(pull.number, Outcome.UPDATED if earlier else Outcome.ADDED)
