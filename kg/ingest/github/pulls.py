"""Page through a repository's pull requests, and through the lists inside each, keeping whatever GitHub gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from kg.ingest.github.client import (
    MAX_ATTEMPTS,
    FieldError,
    GraphqlClient,
    GraphqlReply,
    RefusedFieldError,
    TooHeavyError,
)
from kg.ingest.github.queries import TEAM_TYPE, TIMELINE_LIST, QueryBuilder

PULLS_PER_PAGE = 25
REPLIES_BEFORE_GROWTH = 10
"""Replies in a row after which a page that was halved is doubled again."""

Json = dict[str, Any]


@dataclass
class FetchedPull:
    """A pull request as GitHub gave it, with the names of the lists that have gaps."""

    fields: Json
    forbidden: set[str] = field(default_factory=set)
    """The lists of which the token may not see all."""
    failed: set[str] = field(default_factory=set)
    """The lists that GitHub did not give whole, and may give another time."""

    @property
    def number(self) -> int:
        return int(self.fields["number"])

    @property
    def updated(self) -> str:
        return str(self.fields["updatedAt"])

    def note_error(self, name: str, error: FieldError) -> None:
        if error.is_forbidden:
            self.forbidden.add(name)
        else:
            self.failed.add(name)


class ResultPage(NamedTuple):
    pulls: list[FetchedPull]
    """The most recently updated come first. Their lists may go on: see `PullFetcher.complete`."""
    cursor: str | None
    is_last: bool
    total: int
    withheld: int
    """How many of the page's pull requests came back empty, without even a number."""


class PullFetcher:
    """Fetches one repository's pull requests, and adapts the page size and the fields to what GitHub will answer."""

    def __init__(self, client: GraphqlClient, full_name: str) -> None:
        self._client = client
        self._page_size = PULLS_PER_PAGE
        self._replies_in_a_row = 0
        self._queries = QueryBuilder()
        self._repository_variables = dict(zip(("owner", "name"), full_name.split("/"), strict=True))
        self.remarks: list[str] = []
        repository = self._ask(self._queries.repository).data["repository"]
        self.id: str = repository["id"]
        self.full_name: str = repository["nameWithOwner"]
        """The repository's present OWNER/NAME. GitHub follows a rename by itself."""

    def page(self, after: str | None) -> ResultPage:
        """Fetch the page of pull requests after a cursor.

        One pull request's list may spoil every reply that has it. Then the page is fetched without lists, and
        `complete` fetches them one by one.
        """
        try:
            page = _parse_page(self._ask(self._queries.page, after=after))
        except TooHeavyError:
            page = None
        if page and not page.withheld:
            return page
        bare = _parse_page(self._ask(self._queries.page_without_lists, after=after))
        whole = {pull.number: pull for pull in page.pulls} if page else {}
        return bare._replace(pulls=[whole.get(pull.number, pull) for pull in bare.pulls])

    def one(self, number: int) -> FetchedPull | None:
        """Fetch one pull request without its lists. Returns None if it is gone."""
        fields = self._ask(self._queries.pull_without_lists, number=number).data["repository"]["pullRequest"]
        return FetchedPull(fields) if fields else None

    def complete(self, pull: FetchedPull) -> None:
        """Fetch the rest of each list, and again those that failed or look too short."""
        for name in self._queries.lists:
            listed = pull.fields.get(name)
            is_doubtful = name == TIMELINE_LIST and listed and _is_too_short(pull.fields)
            if (not listed and name not in pull.forbidden) or name in pull.failed or is_doubtful:
                pull.failed.discard(name)
                self._fetch_list(pull, name, [], None)
            elif listed and listed["pageInfo"]["hasNextPage"]:
                self._fetch_list(pull, name, listed["nodes"], listed["pageInfo"]["endCursor"])

    def _fetch_list(self, pull: FetchedPull, name: str, nodes: list[Json], after: str | None) -> None:
        """Page through one list of a pull request from the cursor `after`. `nodes` are the items before it."""
        while True:
            try:
                reply = self._ask(partial(self._queries.one_list, name), number=pull.number, after=after)
            except TooHeavyError:
                pull.failed.add(name)
                return
            for error in reply.field_errors:
                pull.note_error(name, error)
            more = (reply.data["repository"]["pullRequest"] or {}).get(name)
            if not more:
                return
            nodes = nodes + (more["nodes"] or [])
            pull.fields[name] = {"nodes": nodes, "pageInfo": more["pageInfo"]}
            if not more["pageInfo"]["hasNextPage"]:
                return
            if more["pageInfo"]["endCursor"] == after:
                pull.failed.add(name)
                return
            after = more["pageInfo"]["endCursor"]

    def _ask(self, write_query: Callable[[], str], **variables: object) -> GraphqlReply:
        """Send a query. Halve the page size when GitHub gives up, and let it grow again after a run of replies.

        The query is written anew for each attempt, since fields may have been left out meanwhile.
        """
        failures = 0
        while True:
            query = write_query()
            sizes = {"size": self._page_size, "inner": min(100, 10 * self._page_size)}
            used = {name: size for name, size in sizes.items() if f"${name}" in query}
            try:
                reply = self._client.ask(query, self._repository_variables | variables | used)
                break
            except RefusedFieldError as error:
                self._leave_out(error)
            except TooHeavyError as error:
                if self._page_size == 1:
                    failures += 1
                if failures == MAX_ATTEMPTS // 2:
                    raise
                self._client.wait(2.0**failures, str(error))
                self._page_size = max(1, self._page_size // 2)
                self._replies_in_a_row = 0
        self._replies_in_a_row += 1
        if self._replies_in_a_row % REPLIES_BEFORE_GROWTH == 0:
            self._page_size = min(PULLS_PER_PAGE, 2 * self._page_size)
        return reply

    def _leave_out(self, error: RefusedFieldError) -> None:
        """Leave the refused fields out of later queries. Raises the error if there is none to leave out."""
        if error.lacks_scopes and self._queries.can_leave_out(TEAM_TYPE):
            self._queries.left_out.add(TEAM_TYPE)
            self.remarks.append('The token lacks the scope "read:org", so requests to teams are unknown.')
            return
        names = sorted(set(filter(self._queries.can_leave_out, error.names)))
        if not names:
            raise error
        self._queries.left_out.update(names)
        cause = "The token may not read" if error.lacks_scopes else "The server lacks"
        self.remarks.append(f"{cause} {', '.join(names)}. The sync went on without.")


def _parse_page(reply: GraphqlReply) -> ResultPage:
    listing = reply.data["repository"]["pullRequests"]
    if not listing:
        raise TooHeavyError("GitHub gave no pull requests")
    pulls = {position: FetchedPull(fields) for position, fields in enumerate(listing["nodes"]) if fields}
    for error in reply.field_errors:
        match error.path:
            case ["repository", "pullRequests", "nodes", int(position), str(name), *_] if position in pulls:
                pulls[position].note_error(name, error)
    info = listing["pageInfo"]
    withheld = len(listing["nodes"]) - len(pulls)
    return ResultPage(list(pulls.values()), info["endCursor"], not info["hasNextPage"], listing["totalCount"], withheld)


def _is_too_short(pull: Json) -> bool:
    """Whether a timeline lacks an event that it must have, such as the merge of a merged pull request.

    In a large reply, GitHub may cut a timeline short and still say that it has no next page.
    """
    if pull[TIMELINE_LIST]["pageInfo"]["hasNextPage"]:
        return False
    happened = {item["__typename"] for item in pull[TIMELINE_LIST]["nodes"] if item}
    must_have = {
        "MergedEvent": pull.get("state") == "MERGED",
        "ClosedEvent": pull.get("state") == "CLOSED",
        "LabeledEvent": bool((pull.get("labels") or {}).get("nodes")),
        "ReviewRequestedEvent": bool((pull.get("reviewRequests") or {}).get("nodes")),
    }
    return any(is_needed and event not in happened for event, is_needed in must_have.items())
