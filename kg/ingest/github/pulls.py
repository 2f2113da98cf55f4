"""Page through a repository's pull requests, and through the lists inside each."""

from typing import Any

from kg.ingest.github.client import ATTEMPTS, Client, GitHubError, TooHeavyError

PAGE = 25

_ACCOUNT = "{ __typename login ... on User { databaseId } }"
_ASKED = "requestedReviewer { __typename ... on Actor { login } ... on Team { combinedSlug } }"
_EVENTS = {
    "ReviewRequestedEvent": _ASKED,
    "ReviewRequestRemovedEvent": _ASKED,
    "LabeledEvent": "label { name }",
    "UnlabeledEvent": "label { name }",
    "RenamedTitleEvent": "previousTitle currentTitle",
    "ReferencedEvent": "commitRepository { nameWithOwner }",
    "MergedEvent": "",
    "ClosedEvent": "",
    "ReopenedEvent": "",
    "ReadyForReviewEvent": "",
    "ConvertToDraftEvent": "",
    "HeadRefForcePushedEvent": "",
}
_TYPES = ", ".join("".join(f"_{c}" if c.isupper() else c for c in name)[1:].upper() for name in _EVENTS)
_LISTS = {
    "reviews": f"id fullDatabaseId state submittedAt body author {_ACCOUNT}",
    "comments": f"id fullDatabaseId createdAt body author {_ACCOUNT}",
    "reviewRequests": _ASKED,
    "files": "path",
    "labels": "name",
    "assignees": "login",
    "timelineItems": "__typename "
    + " ".join(f"... on {name} {{ createdAt actor {_ACCOUNT} {fields} }}" for name, fields in _EVENTS.items()),
}


def _list(name: str, paging: str) -> str:
    only = f", itemTypes: [{_TYPES}]" if name == "timelineItems" else ""
    return f"{name}({paging}{only}) {{ pageInfo {{ hasNextPage endCursor }} nodes {{ {_LISTS[name]} }} }}"


_REPOSITORY = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { id nameWithOwner } }"
PULLS = f"""query($owner: String!, $name: String!, $size: Int!, $inner: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(first: $size, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
      totalCount pageInfo {{ hasNextPage endCursor }}
      nodes {{
        number url title body state isDraft createdAt updatedAt closedAt mergedAt baseRefName headRefName
        author {_ACCOUNT} mergedBy {_ACCOUNT} mergeCommit {{ oid }} commits(first: 1) {{ totalCount }}
        {" ".join(_list(name, "first: $inner") for name in _LISTS)}
}} }} }} }}"""
_MORE = """query($owner: String!, $name: String!, $number: Int!, $inner: Int!, $after: String) {{
  repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {} }} }} }}"""


class Pulls:
    def __init__(self, client: Client, full_name: str) -> None:
        self._client, self._size, self._streak = client, PAGE, 0
        self._place = dict(zip(("owner", "name"), full_name.split("/"), strict=True))
        repository = self._ask(_REPOSITORY)
        self.id: str = repository["id"]
        self.full_name: str = repository["nameWithOwner"]
        """As it is today. GitHub follows a rename by itself."""

    def page(self, after: str | None) -> dict[str, Any]:
        """The most recently updated come first. Their inner lists may go on: see `complete`."""
        page: dict[str, Any] = self._ask(PULLS, after=after)["pullRequests"]
        if None in page["nodes"]:
            raise GitHubError("GitHub left a pull request out of its answer")
        return page

    def complete(self, pull: dict[str, Any]) -> None:
        for name in _LISTS:
            while (members := pull.get(name)) and members["pageInfo"]["hasNextPage"]:
                query, after = (
                    _MORE.format(_list(name, "first: $inner, after: $after")),
                    members["pageInfo"]["endCursor"],
                )
                more = (self._ask(query, number=pull["number"], after=after)["pullRequest"] or {}).get(name)
                if not more or (more["pageInfo"]["hasNextPage"] and more["pageInfo"]["endCursor"] == after):
                    raise GitHubError(f"GitHub broke off the {name} of #{pull['number']}")
                members.update(nodes=members["nodes"] + more["nodes"], pageInfo=more["pageInfo"])

    def _ask(self, query: str, **variables: object) -> dict[str, Any]:
        """Halve the page when GitHub gives up, and let it grow again after a run of answers."""
        failures = 0
        while True:
            sizes = {"size": self._size, "inner": min(100, 10 * self._size)}
            try:
                data = self._client.ask(
                    query, self._place | variables | {k: v for k, v in sizes.items() if f"${k}" in query}
                )
                break
            except TooHeavyError as error:
                if self._size == 1:
                    failures += 1
                if failures == ATTEMPTS // 2:
                    raise
                self._client.wait(2.0**failures, str(error))
                self._size, self._streak = max(1, self._size // 2), 0
        self._streak += 1
        if self._streak % 10 == 0:
            self._size = min(PAGE, 2 * self._size)
        if not isinstance(repository := data.get("repository"), dict):
            raise GitHubError("GitHub's answer has no repository")
        return repository
