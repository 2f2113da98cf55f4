"""Page through a repository's pull requests, and through the lists inside each. It takes whatever can be had."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from kg.ingest.github.client import ATTEMPTS, Client, GraphqlReply, Hole, TooHeavyError, UnaskableError
from kg.ingest.github.queries import TEAM, TIMELINE, Queries

PAGE = 25
GROWTH = 10
"""Answers in a row after which a page that was halved is doubled again."""

Json = dict[str, Any]


@dataclass
class FetchedPull:
    fields: Json
    forbidden: set[str] = field(default_factory=set)
    """Its lists of which the token may not see all."""
    failed: set[str] = field(default_factory=set)
    """Those that GitHub did not give whole, and may give another time."""

    @property
    def number(self) -> int:
        return int(self.fields["number"])

    @property
    def updated(self) -> str:
        return str(self.fields["updatedAt"])

    def note(self, name: str, hole: Hole) -> None:
        (self.forbidden if hole.is_forbidden else self.failed).add(name)


class ResultPage(NamedTuple):
    pulls: list[FetchedPull]
    """The most recently updated come first. Their lists may go on: see `Pulls.complete`."""
    cursor: str | None
    is_last: bool
    total: int
    withheld: int
    """Pull requests of which GitHub gave nothing, not even the number."""


class Pulls:
    def __init__(self, client: Client, full_name: str) -> None:
        self._client, self._size, self._streak = client, PAGE, 0
        self._queries = Queries()
        self._place = dict(zip(("owner", "name"), full_name.split("/"), strict=True))
        self.remarks: list[str] = []
        repository = self._ask(self._queries.repository).data["repository"]
        self.id: str = repository["id"]
        self.full_name: str = repository["nameWithOwner"]
        """As it is today. GitHub follows a rename by itself."""

    def page(self, after: str | None) -> ResultPage:
        """One pull request's list may spoil every answer that has it. Then the lists are fetched one by one."""
        try:
            page = _page_in(self._ask(self._queries.page, after=after))
        except TooHeavyError:
            page = None
        if page and not page.withheld:
            return page
        bare = _page_in(self._ask(self._queries.page_without_lists, after=after))
        whole = {pull.number: pull for pull in page.pulls} if page else {}
        return bare._replace(pulls=[whole.get(pull.number, pull) for pull in bare.pulls])

    def one(self, number: int) -> FetchedPull | None:
        """Without its lists. None if it is gone."""
        fields = self._ask(self._queries.pull_without_lists, number=number).data["repository"]["pullRequest"]
        return FetchedPull(fields) if fields else None

    def complete(self, pull: FetchedPull) -> None:
        """Fetch the rest of each list, and again those that failed or look too short."""
        for name in self._queries.lists:
            listed = pull.fields.get(name)
            is_doubtful = name == TIMELINE and listed and _is_too_short(pull.fields)
            if (not listed and name not in pull.forbidden) or name in pull.failed or is_doubtful:
                pull.failed.discard(name)
                self._fetch_list(pull, name, [], None)
            elif listed and listed["pageInfo"]["hasNextPage"]:
                self._fetch_list(pull, name, listed["nodes"], listed["pageInfo"]["endCursor"])

    def _fetch_list(self, pull: FetchedPull, name: str, nodes: list[Json], after: str | None) -> None:
        while True:
            try:
                reply = self._ask(partial(self._queries.one_list, name), number=pull.number, after=after)
            except TooHeavyError:
                pull.failed.add(name)
                return
            for hole in reply.holes:
                pull.note(name, hole)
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
        """Halve the page when GitHub gives up, and let it grow again after a run of answers."""
        failures = 0
        while True:
            query = write_query()
            sizes = {"size": self._size, "inner": min(100, 10 * self._size)}
            used = {name: size for name, size in sizes.items() if f"${name}" in query}
            try:
                reply = self._client.ask(query, self._place | variables | used)
                break
            except UnaskableError as error:
                self._leave_out(error)
            except TooHeavyError as error:
                if self._size == 1:
                    failures += 1
                if failures == ATTEMPTS // 2:
                    raise
                self._client.wait(2.0**failures, str(error))
                self._size, self._streak = max(1, self._size // 2), 0
        self._streak += 1
        if self._streak % GROWTH == 0:
            self._size = min(PAGE, 2 * self._size)
        return reply

    def _leave_out(self, error: UnaskableError) -> None:
        """Raises the error if there is nothing left to leave out."""
        if error.lacks_scopes and self._queries.can_leave_out(TEAM):
            self._queries.left_out.add(TEAM)
            self.remarks.append('The token lacks the scope "read:org", so requests to teams are unknown.')
            return
        names = sorted(set(filter(self._queries.can_leave_out, error.names)))
        if not names:
            raise error
        self._queries.left_out.update(names)
        cause = "The token may not read" if error.lacks_scopes else "The server lacks"
        self.remarks.append(f"{cause} {', '.join(names)}. The sync went on without.")


def _page_in(reply: GraphqlReply) -> ResultPage:
    listing = reply.data["repository"]["pullRequests"]
    if not listing:
        raise TooHeavyError("GitHub gave no pull requests")
    pulls = {position: FetchedPull(fields) for position, fields in enumerate(listing["nodes"]) if fields}
    for hole in reply.holes:
        match hole.path:
            case ["repository", "pullRequests", "nodes", int(position), str(name), *_] if position in pulls:
                pulls[position].note(name, hole)
    info = listing["pageInfo"]
    withheld = len(listing["nodes"]) - len(pulls)
    return ResultPage(list(pulls.values()), info["endCursor"], not info["hasNextPage"], listing["totalCount"], withheld)


def _is_too_short(pull: Json) -> bool:
    """In a large answer, GitHub may cut a timeline short and still say that it has no next page."""
    if pull[TIMELINE]["pageInfo"]["hasNextPage"]:
        return False
    happened = {item["__typename"] for item in pull[TIMELINE]["nodes"] if item}
    must_have = {
        "MergedEvent": pull.get("state") == "MERGED",
        "ClosedEvent": pull.get("state") == "CLOSED",
        "LabeledEvent": bool((pull.get("labels") or {}).get("nodes")),
        "ReviewRequestedEvent": bool((pull.get("reviewRequests") or {}).get("nodes")),
    }
    return any(is_needed and event not in happened for event, is_needed in must_have.items())
