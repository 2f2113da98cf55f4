"""Page through a repository's pull requests, and through the lists inside each, keeping whatever GitHub gives."""

from collections.abc import Callable
from functools import partial

from kg.ingest.github.client import GraphqlClient, GraphqlReply, RefusedFieldError, TooHeavyError
from kg.ingest.github.page_size import PageSize
from kg.ingest.github.queries import (
    ENTERPRISE_TEAM_TYPE,
    NUMBERS,
    QUICK,
    TEAM_TYPE,
    THREAD_LIST,
    TIMELINE_LIST,
    QueryBuilder,
    Selection,
    alias_of,
)
from kg.ingest.github.replies import FetchedPull, Json, ResultBatch, ResultPage, is_given, parse_batch, parse_page

_ITEM_COUNTS_TO_TRY = (100, 30, 10)
"""How many items of one list are asked for, on each attempt."""
_ATTEMPTS_AT_ONE_PULL = 3
_MAX_STEPPED_OVER = 5
"""If more pull requests than this spoil every reply in one run, the fault is GitHub's and not theirs."""


class PullFetcher:
    """Fetches one repository's pull requests, and adapts the page size and the fields to what GitHub will answer."""

    def __init__(self, client: GraphqlClient, full_name: str) -> None:
        self._client = client
        self.page_size = PageSize(QUICK.page_size)
        self._page_size_of_numbers = PageSize(NUMBERS.page_size)
        self._stepped_over = 0
        self._queries = QueryBuilder()
        self._repository_variables = dict(zip(("owner", "name"), full_name.split("/"), strict=True))
        self.remarks: list[str] = []
        repository = self._ask_patiently(self._queries.repository).data["repository"]
        self.id: str = repository["id"]
        self.full_name: str = repository["nameWithOwner"]
        """The repository's present OWNER/NAME. GitHub follows a rename by itself."""

    def page(self, after: str | None, selection: Selection) -> ResultPage:
        """Fetch the page of pull requests after a cursor. Their lists may go on: see `complete`.

        One pull request's list may spoil every reply that has it. Then the page is fetched without lists, and
        `complete` fetches them one by one.
        """
        size_before = self.page_size.current
        try:
            page = self._page(after, selection, selection, self.page_size)
        except TooHeavyError:
            page = self._bare_page(after, selection)
            self.page_size.current = size_before  # The size was not at fault.
            return page
        if all(page.pulls):
            return page
        bare = self._bare_page(after, selection)
        whole = {pull.number: pull for pull in page.pulls if pull}
        return bare._replace(pulls=[whole.get(pull.number, pull) if pull else None for pull in bare.pulls])

    def numbers(self, after: str | None) -> ResultPage:
        """Fetch a page that has only the numbers and the times of the last updates."""
        return self._page(after, NUMBERS, NUMBERS, self._page_size_of_numbers)

    def _bare_page(self, after: str | None, selection: Selection) -> ResultPage:
        """Fetch a page without lists. If its first pull request spoils even that, step over it as withheld."""
        try:
            return self._page(after, selection.without_lists(), selection, self.page_size)
        except TooHeavyError:
            self._stepped_over += 1
            if self._stepped_over > _MAX_STEPPED_OVER:
                raise
            page = parse_page(self._ask(partial(self._queries.page, NUMBERS), after=after, size=1), NUMBERS)
            return page._replace(pulls=[None for _ in page.pulls])

    def _page(self, after: str | None, asked: Selection, wanted: Selection, page_size: PageSize) -> ResultPage:
        failures = 0
        while True:
            size = min(page_size.current, asked.page_size)
            try:
                reply = self._ask(partial(self._queries.page, asked), after=after, size=size, inner=min(100, 10 * size))
                page = parse_page(reply, wanted)
            except TooHeavyError as error:
                if size == 1:
                    failures += 1
                if failures == _ATTEMPTS_AT_ONE_PULL:
                    raise
                self._client.wait(2.0**failures, str(error))
                page_size.note_time_out(size)
            else:
                page_size.note_reply(size)
                return page

    def by_number(self, numbers: list[int], selection: Selection) -> ResultBatch:
        """Fetch some pull requests in one query. Those that it does not give are fetched alone and without lists."""
        try:
            reply = self._ask(partial(self._queries.by_number, numbers, selection), inner=100)
            batch = parse_batch(reply, numbers, selection)
        except TooHeavyError as error:
            self._client.wait(1, str(error))
            batch = self._in_halves(numbers, selection) if len(numbers) > 1 else ResultBatch([], set())
        for number in sorted(set(numbers) - batch.gone - {pull.number for pull in batch.pulls}):
            try:
                reply = self._ask(partial(self._queries.by_number, [number], selection.without_lists()))
            except TooHeavyError:
                continue  # The caller sees that it is withheld.
            batch.pulls.extend(parse_batch(reply, [number], selection).pulls)
        return batch

    def _in_halves(self, numbers: list[int], selection: Selection) -> ResultBatch:
        middle = len(numbers) // 2
        first, second = self.by_number(numbers[:middle], selection), self.by_number(numbers[middle:], selection)
        return ResultBatch(first.pulls + second.pulls, first.gone | second.gone)

    def authors_of_commits(self, hashes: list[str]) -> dict[str, Json]:
        """The account to which GitHub credits each commit, by hash. It credits none for an unknown address."""
        commits = self._ask_patiently(partial(self._queries.authors_of_commits, hashes)).data["repository"]
        authors = {each: (commits[alias_of(each)] or {}).get("author") for each in hashes}
        return {each: author["user"] for each, author in authors.items() if author and author["user"]}

    def complete(self, pull: FetchedPull, *, all_files: bool) -> None:
        """Fetch the rest of each list, and again those that failed or look too short.

        Without `all_files`, a list of files stays as the page gave it.
        """
        for name in self._queries.lists(pull.selection):
            listed = pull.fields.get(name)
            if name == "files" and not all_files and name in pull.fields and name not in pull.failed:
                continue
            if not is_given(listed):
                if name not in pull.forbidden:
                    self._fetch_list(pull, name, [], None)
            elif name in pull.failed or (name == TIMELINE_LIST and pull.lacks_an_event()):
                self._fetch_list(pull, name, [], None)
            elif listed and listed["pageInfo"]["hasNextPage"]:
                self._fetch_list(pull, name, listed["nodes"], listed["pageInfo"]["endCursor"])
        for thread in (pull.fields.get(THREAD_LIST) or {}).get("nodes") or ():
            if thread and not self._complete_thread(thread):
                pull.failed.add(THREAD_LIST)

    def _fetch_list(self, pull: FetchedPull, name: str, nodes: list[Json], after: str | None) -> None:
        """Page through one list of a pull request from the cursor `after`. `nodes` are the items before it."""
        pull.failed.discard(name)
        write_query = partial(self._queries.one_list, name, pull.selection)
        while True:
            try:
                reply = self._ask_patiently(write_query, number=pull.number, after=after)
            except TooHeavyError:
                pull.failed.add(name)
                return
            for error in reply.field_errors:
                pull.note_error(name, error)
            more: Json = (reply.data["repository"]["pullRequest"] or {}).get(name) or {}
            if not is_given(more):
                # GitHub never lists the files of a huge diff, and gives no error.
                if name not in pull.forbidden and (name != "files" or nodes):
                    pull.failed.add(name)
                return
            nodes = nodes + more["nodes"]
            pull.fields[name] = {"nodes": nodes, "pageInfo": more["pageInfo"]}
            if not more["pageInfo"]["hasNextPage"]:
                return
            if more["pageInfo"]["endCursor"] == after:
                pull.failed.add(name)
                return
            after = more["pageInfo"]["endCursor"]

    def _complete_thread(self, thread: Json) -> bool:
        """Fetch the rest of a thread's inline comments, and return whether GitHub gave them all."""
        comments = thread["comments"]
        while is_given(comments) and comments["pageInfo"]["hasNextPage"]:
            after = comments["pageInfo"]["endCursor"]
            try:
                reply = self._ask_patiently(self._queries.comments_of_thread, thread=thread["id"], after=after)
            except TooHeavyError:
                return False
            more: Json = (reply.data["node"] or {}).get("comments") or {}
            if not is_given(more) or more["pageInfo"]["endCursor"] == after:
                return False
            comments.update(nodes=comments["nodes"] + more["nodes"], pageInfo=more["pageInfo"])
        return is_given(comments)

    def _ask_patiently(self, write_query: Callable[[], str], **variables: object) -> GraphqlReply:
        """Send a query that is no page. When GitHub gives up, send it again for fewer items."""
        for failures, count in enumerate(_ITEM_COUNTS_TO_TRY[:-1]):
            try:
                return self._ask(write_query, inner=count, **variables)
            except TooHeavyError as error:
                self._client.wait(2.0**failures, str(error))
        return self._ask(write_query, inner=_ITEM_COUNTS_TO_TRY[-1], **variables)

    def _ask(self, write_query: Callable[[], str], **variables: object) -> GraphqlReply:
        """Send a query. It is written anew for each attempt, since fields may have been left out meanwhile."""
        while True:
            query = write_query()
            used = {name: value for name, value in variables.items() if f"${name}" in query}
            try:
                return self._client.ask(query, self._repository_variables | used)
            except RefusedFieldError as error:
                self._leave_out(error)

    def _leave_out(self, error: RefusedFieldError) -> None:
        """Leave the refused fields out of later queries. Raises the error if there is none to leave out."""
        # Both kinds of team have the same field, so only the scopes show which is meant.
        is_enterprise = any("enterprise" in scopes and ":org" not in scopes for scopes in error.needed_scopes)
        if error.lacks_scopes and not is_enterprise and self._queries.can_leave_out(TEAM_TYPE):
            self._queries.left_out.add(TEAM_TYPE)
            self.remarks.append('The token lacks the scope "read:org", so requests to teams are unknown.')
            return
        if error.lacks_scopes and self._queries.can_leave_out(ENTERPRISE_TEAM_TYPE):
            self._queries.left_out.add(ENTERPRISE_TEAM_TYPE)
            self.remarks.append("The token may not read enterprise teams, so requests to them are unknown.")
            return
        names = sorted(set(filter(self._queries.can_leave_out, error.names)))
        if not names:
            raise error
        self._queries.left_out.update(names)
        cause = "The token may not read" if error.lacks_scopes else "The server lacks"
        self.remarks.append(f"{cause} {', '.join(names)}. The sync went on without.")
