"""The queries of a sync. Each can be written without the fields that a server or a token refuses."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple


class GraphqlField(NamedTuple):
    """A field with the fields inside it, or an inline fragment such as `... on User { login }`."""

    name: str
    inner: "tuple[GraphqlField | str, ...]" = ()
    arguments: str = ""
    is_fragment: bool = False
    alias: str = ""


Fields = tuple[GraphqlField | str, ...]


class Selection(NamedTuple):
    """What a query asks of each pull request."""

    fields: Fields
    lists: dict[str, Fields]
    """The fields of each list's items, by the name of the list."""
    page_size: int

    def without_lists(self) -> "Selection":
        return self._replace(lists={})


def _on(name: str, *inner: GraphqlField | str) -> GraphqlField:
    return GraphqlField(name, inner, is_fragment=True)


def _account(name: str) -> GraphqlField:
    return GraphqlField(name, ("__typename", "login", _on("User", "databaseId")))


def _connection(name: str, inner: Fields, paging: str) -> GraphqlField:
    page_info = GraphqlField("pageInfo", ("hasNextPage", "endCursor"))
    return GraphqlField(name, (page_info, GraphqlField("nodes", inner)), paging)


TEAM_TYPE = "Team"
ENTERPRISE_TEAM_TYPE = "EnterpriseTeam"
_REQUESTED_REVIEWER = GraphqlField(
    "requestedReviewer",
    ("__typename", _on("Actor", "login"), _on(TEAM_TYPE, "combinedSlug"), _on(ENTERPRISE_TEAM_TYPE, "combinedSlug")),
)
_FIELDS_OF_EVENTS: dict[str, Fields] = {
    "ReviewRequestedEvent": (_REQUESTED_REVIEWER,),
    "ReviewRequestRemovedEvent": (_REQUESTED_REVIEWER,),
    "ReviewDismissedEvent": (GraphqlField("review", (_account("author"),)),),
    "LabeledEvent": (GraphqlField("label", ("name",)),),
    "UnlabeledEvent": (GraphqlField("label", ("name",)),),
    "RenamedTitleEvent": ("previousTitle", "currentTitle"),
    "ReferencedEvent": (GraphqlField("commitRepository", ("nameWithOwner",)),),
    "MergedEvent": (),
    "ClosedEvent": (),
    "ReopenedEvent": (),
    "ReadyForReviewEvent": (),
    "ConvertToDraftEvent": (),
    "HeadRefForcePushedEvent": (),
}
TIMELINE_LIST = "timelineItems"
THREAD_LIST = "reviewThreads"
ISSUE_LIST = "closingIssuesReferences"
_REVIEW: Fields = ("id", "fullDatabaseId", "state", "submittedAt", _account("author"))
_COMMENT: Fields = ("id", "fullDatabaseId", "createdAt", "body", _account("author"))
_INLINE_COMMENT: Fields = (*_COMMENT, "state")
FIELDS_OF_LISTS: dict[str, Fields] = {
    "reviews": (*_REVIEW, "body"),
    ISSUE_LIST: ("number", "url", "title", GraphqlField("repository", ("nameWithOwner",))),
    "comments": _COMMENT,
    THREAD_LIST: ("id", _connection("comments", _INLINE_COMMENT, "first: $inner")),
    "reviewRequests": (_REQUESTED_REVIEWER,),
    "files": ("path",),
    "labels": ("name",),
    "assignees": ("login",),
    TIMELINE_LIST: (
        "__typename",
        *(_on(name, "createdAt", _account("actor"), *own) for name, own in _FIELDS_OF_EVENTS.items()),
    ),
}
_THREADS_IN_A_PAGE = 10
"""GitHub charges for the comments of every thread that is asked for, whether it exists or not."""
_ESSENTIAL_FIELDS = ("number", "url", "updatedAt")
_PULL_FIELDS: Fields = (
    *_ESSENTIAL_FIELDS,
    *("title", "body", "state", "isDraft", "createdAt", "closedAt", "mergedAt", "baseRefName", "headRefName"),
    *("additions", "deletions"),
    *(_account("author"), _account("mergedBy"), GraphqlField("mergeCommit", ("oid",))),
)
_COMMIT_COUNT = GraphqlField("commits", ("totalCount",), "first: 1")

# A query costs a point for every hundred lists in it, rounded. So 74 pull requests with two lists each cost one
# point, and so do 49 with three.
QUICK = Selection(_PULL_FIELDS, {"reviews": _REVIEW, ISSUE_LIST: FIELDS_OF_LISTS[ISSUE_LIST]}, page_size=74)
QUICK_WITH_FILES = Selection(_PULL_FIELDS, QUICK.lists | {"files": ("path",)}, page_size=49)
FULL = Selection((*_PULL_FIELDS, _COMMIT_COUNT), FIELDS_OF_LISTS, page_size=25)
NUMBERS = Selection(("number", "updatedAt"), {}, page_size=100)

_VARIABLE_TYPES = {
    "owner": "String!",
    "name": "String!",
    "size": "Int!",
    "inner": "Int!",
    "after": "String",
    "number": "Int!",
    "thread": "ID!",
}


class QueryBuilder:
    """Writes the text of each query, without the fields that have been refused so far."""

    def __init__(self) -> None:
        self.left_out: set[str] = set()
        """The names of the fields and types that no query asks for any more."""

    def can_leave_out(self, name: str) -> bool:
        """Whether the queries still ask for a field or type, and a sync can do without it."""
        fields = (*FULL.fields, *(GraphqlField(listed, inner) for listed, inner in FULL.lists.items()))
        return name in set(_names(fields)) and name not in (*_ESSENTIAL_FIELDS, *self.left_out)

    def lists(self, selection: Selection) -> list[str]:
        """The names of a selection's lists that are still asked for, such as "reviews"."""
        return [name for name in selection.lists if name not in self.left_out]

    def repository(self) -> str:
        return self._query(_repository("id", "nameWithOwner"))

    def page(self, selection: Selection) -> str:
        paging = "first: $size, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}"
        pulls = _connection("pullRequests", self._pull(selection), paging)
        return self._query(_repository(pulls._replace(inner=("totalCount", *pulls.inner))))

    def by_number(self, numbers: list[int], selection: Selection) -> str:
        fields = self._pull(selection)
        pulls = [GraphqlField("pullRequest", fields, f"number: {each}", alias=alias_of(each)) for each in numbers]
        return self._query(_repository(*pulls))

    def one_list(self, name: str, selection: Selection) -> str:
        listed = self._list(name, selection, "first: $inner, after: $after")
        return self._query(_repository(GraphqlField("pullRequest", (listed,), "number: $number")))

    def comments_of_thread(self) -> str:
        comments = _connection("comments", _INLINE_COMMENT, "first: $inner, after: $after")
        thread = GraphqlField("node", (_on("PullRequestReviewThread", comments),), "id: $thread")
        return self._query(_repository("id"), thread)

    def authors_of_commits(self, hashes: list[str]) -> str:
        author = _on("Commit", GraphqlField("author", (_account("user"),)))
        commits = [GraphqlField("object", (author,), f'oid: "{each}"', alias=alias_of(each)) for each in hashes]
        return self._query(_repository(*commits))

    def _pull(self, selection: Selection) -> Fields:
        lists = []
        for name in selection.lists:
            paging = f"first: {_THREADS_IN_A_PAGE}" if name == THREAD_LIST else "first: $inner"
            lists.append(self._list(name, selection, paging))
        return (*selection.fields, *lists)

    def _list(self, name: str, selection: Selection, paging: str) -> GraphqlField:
        if name == TIMELINE_LIST:
            item_types = [_item_type(event) for event in _FIELDS_OF_EVENTS if event not in self.left_out]
            paging += f", itemTypes: [{', '.join(item_types)}]"
        return _connection(name, selection.lists[name], paging)

    def _query(self, *fields: GraphqlField) -> str:
        body = " ".join(_render(field, self.left_out) for field in fields)
        declared = ", ".join(f"${name}: {kind}" for name, kind in _VARIABLE_TYPES.items() if f"${name}" in body)
        return f"query({declared}) {{ {body} }}"


def alias_of(key: int | str) -> str:
    """The name under which a reply has the pull request with this number, or the commit with this hash."""
    return f"item{key}"


def _repository(*fields: GraphqlField | str) -> GraphqlField:
    return GraphqlField("repository", fields, "owner: $owner, name: $name")


def _item_type(event: str) -> str:
    """The enum value that selects a type of event: MERGED_EVENT for MergedEvent."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).upper()


def _render(field: GraphqlField | str, left_out: Container[str]) -> str:
    """A field as GraphQL text, or "" if it is left out or everything inside it is."""
    if isinstance(field, str):
        return "" if field in left_out else field
    inner = " ".join(filter(None, (_render(each, left_out) for each in field.inner)))
    if field.name in left_out or not inner:
        return ""
    if field.is_fragment:
        return f"... on {field.name} {{ {inner} }}"
    name = f"{field.alias}: {field.name}" if field.alias else field.name
    if field.arguments:
        return f"{name}({field.arguments}) {{ {inner} }}"
    return f"{name} {{ {inner} }}"


def _names(fields: Fields) -> Iterator[str]:
    for field in fields:
        if isinstance(field, str):
            yield field
        else:
            yield field.name
            yield from _names(field.inner)
