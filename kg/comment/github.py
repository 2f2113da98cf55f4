"""Find a repository's open pull requests on GitHub, and write kg's one comment on each."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from extractors.model.addresses import Repository
from kg.comment.markdown import MARKER
from kg.ingest.github.client import GitHubError, GraphqlClient
from kg.ingest.github.replies import Json, is_given

_PULL = "id number state isDraft locked updatedAt headRefOid baseRefName baseRefOid"
_NAME = "query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { nameWithOwner } }"
_OPEN_PULLS = f"""query($owner: String!, $name: String!, $after: String) {{ repository(owner: $owner, name: $name) {{
  pullRequests(states: [OPEN], first: 100, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
    pageInfo {{ hasNextPage endCursor }} nodes {{ {_PULL} }}
  }}
}} }}"""
_ONE_PULL = f"""query($owner: String!, $name: String!, $number: Int!) {{ repository(owner: $owner, name: $name) {{
  pullRequest(number: $number) {{ {_PULL} }}
}} }}"""
_COMMENTS = """query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    comments(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { id body viewerDidAuthor } }
  } }
}"""
_ADD = "mutation($id: ID!, $body: String!) { addComment(input: {subjectId: $id, body: $body}) { clientMutationId } }"
_UPDATE = (
    "mutation($id: ID!, $body: String!) { updateIssueComment(input: {id: $id, body: $body}) { clientMutationId } }"
)


class OpenPull(NamedTuple):
    id: str
    number: int
    head_commit: str
    base_branch: str
    base_commit: str


class OwnComment(NamedTuple):
    id: str
    body: str


class CommentClient:
    def __init__(self, client: GraphqlClient, asked: Repository) -> None:
        self._client = client
        self._variables: dict[str, object] = {"owner": asked.owner, "name": asked.project}
        self._has_written = False
        self.repository = asked._replace(name=self._ask(_NAME)["nameWithOwner"])
        """It has its present name, as the store does after a sync."""

    def updated_since(self, day: str) -> Iterator[OpenPull]:
        """The open pull requests that have been updated since a day, but for drafts and locked ones."""
        after = None
        while True:
            page = self._ask(_OPEN_PULLS, after=after)["pullRequests"]
            if not is_given(page):
                raise GitHubError("GitHub did not list the open pull requests")
            for fields in filter(None, page["nodes"]):
                if fields["updatedAt"] < day:
                    return
                if not fields["isDraft"] and not fields["locked"]:
                    yield _open_pull(fields)
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def numbered(self, number: int) -> OpenPull:
        fields = self._ask(_ONE_PULL, number=number)["pullRequest"]
        if not fields or fields["state"] != "OPEN":
            raise GitHubError(f"GitHub has no open pull request #{number}")
        return _open_pull(fields)

    def own_comment(self, pull: OpenPull) -> OwnComment | None:
        """The comment that kg has written with this token's account. Anybody else can copy its marker."""
        after = None
        while True:
            page: Json = (self._ask(_COMMENTS, number=pull.number, after=after)["pullRequest"] or {}).get(
                "comments", {}
            )
            if not is_given(page) or None in page["nodes"]:  # A guess might add a second comment.
                raise GitHubError("GitHub did not give its comments")
            for comment in page["nodes"]:
                if comment["viewerDidAuthor"] and comment["body"].startswith(MARKER):
                    return OwnComment(comment["id"], comment["body"])
            if not page["pageInfo"]["hasNextPage"]:
                return None
            after = page["pageInfo"]["endCursor"]

    def write(self, pull: OpenPull, earlier: OwnComment | None, body: str) -> None:
        if self._has_written:
            time.sleep(1)  # GitHub asks for this pause between two writes.
        self._has_written = True
        if earlier:
            self._client.ask(_UPDATE, {"id": earlier.id, "body": body})
        else:
            self._client.ask(_ADD, {"id": pull.id, "body": body})

    def _ask(self, query: str, **variables: object) -> Json:
        repository: Json = self._client.ask(query, self._variables | variables).data["repository"]
        return repository


def _open_pull(fields: Json) -> OpenPull:
    return OpenPull(fields["id"], fields["number"], fields["headRefOid"], fields["baseRefName"], fields["baseRefOid"])
