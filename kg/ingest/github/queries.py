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


def _on(name: str, *inner: GraphqlField | str) -> GraphqlField:
    return GraphqlField(name, inner, is_fragment=True)


def _account(name: str) -> GraphqlField:
    return GraphqlField(name, ("__typename", "login", _on("User", "databaseId")))


TEAM_TYPE = "Team"
_REQUESTED_REVIEWER = GraphqlField(
    "requestedReviewer", ("__typename", _on("Actor", "login"), _on(TEAM_TYPE, "combinedSlug"))
)
_FIELDS_OF_EVENTS: dict[str, tuple[GraphqlField | str, ...]] = {
    "ReviewRequestedEvent": (_REQUESTED_REVIEWER,),
    "ReviewRequestRemovedEvent": (_REQUESTED_REVIEWER,),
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
FIELDS_OF_LISTS: dict[str, tuple[GraphqlField | str, ...]] = {
    "reviews": ("id", "fullDatabaseId", "state", "submittedAt", "body", _account("author")),
    "comments": ("id", "fullDatabaseId", "createdAt", "body", _account("author")),
    "reviewRequests": (_REQUESTED_REVIEWER,),
    "files": ("path",),
    "labels": ("name",),
    "assignees": ("login",),
    TIMELINE_LIST: (
        "__typename",
        *(_on(name, "createdAt", _account("actor"), *own) for name, own in _FIELDS_OF_EVENTS.items()),
    ),
}
_PULL_FIELDS: tuple[GraphqlField | str, ...] = (
    *("number", "url", "title", "body", "state", "isDraft", "createdAt", "updatedAt", "closedAt", "mergedAt"),
    *("baseRefName", "headRefName", _account("author"), _account("mergedBy")),
    GraphqlField("mergeCommit", ("oid",)),
    GraphqlField("commits", ("totalCount",), "first: 1"),
)
_PAGE_INFO = GraphqlField("pageInfo", ("hasNextPage", "endCursor"))
_ESSENTIAL_FIELDS = ("number", "url", "updatedAt")
_VARIABLE_TYPES = {
    "owner": "String!",
    "name": "String!",
    "size": "Int!",
    "inner": "Int!",
    "after": "String",
    "number": "Int!",
}


class QueryBuilder:
    """Writes the text of each query, without the fields that have been refused so far."""

    def __init__(self) -> None:
        self.left_out: set[str] = set()
        """The names of the fields and types that no query asks for any more."""

    def can_leave_out(self, name: str) -> bool:
        """Whether the queries still ask for a field or type, and a sync can do without it."""
        fields = (*_PULL_FIELDS, *(GraphqlField(listed, inner) for listed, inner in FIELDS_OF_LISTS.items()))
        return name in set(_names(fields)) and name not in (*_ESSENTIAL_FIELDS, *self.left_out)

    @property
    def lists(self) -> list[str]:
        """The names of a pull request's lists that are still asked for, such as "reviews"."""
        return [name for name in FIELDS_OF_LISTS if name not in self.left_out]

    def repository(self) -> str:
        return self._query("id", "nameWithOwner")

    def page(self) -> str:
        return self._page((*_PULL_FIELDS, *(self._list(name, "first: $inner") for name in FIELDS_OF_LISTS)))

    def page_without_lists(self) -> str:
        return self._page(_PULL_FIELDS)

    def pull_without_lists(self) -> str:
        return self._query(GraphqlField("pullRequest", _PULL_FIELDS, "number: $number"))

    def one_list(self, name: str) -> str:
        return self._query(
            GraphqlField("pullRequest", (self._list(name, "first: $inner, after: $after"),), "number: $number")
        )

    def _page(self, fields: tuple[GraphqlField | str, ...]) -> str:
        paging = "first: $size, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}"
        return self._query(
            GraphqlField("pullRequests", ("totalCount", _PAGE_INFO, GraphqlField("nodes", fields)), paging)
        )

    def _list(self, name: str, paging: str) -> GraphqlField:
        if name == TIMELINE_LIST:
            item_types = [_item_type(event) for event in _FIELDS_OF_EVENTS if event not in self.left_out]
            paging += f", itemTypes: [{', '.join(item_types)}]"
        return GraphqlField(name, (_PAGE_INFO, GraphqlField("nodes", FIELDS_OF_LISTS[name])), paging)

    def _query(self, *fields: GraphqlField | str) -> str:
        body = _render(GraphqlField("repository", fields, "owner: $owner, name: $name"), self.left_out)
        declared = ", ".join(f"${name}: {kind}" for name, kind in _VARIABLE_TYPES.items() if f"${name}" in body)
        return f"query({declared}) {{ {body} }}"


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
    if field.arguments:
        return f"{field.name}({field.arguments}) {{ {inner} }}"
    return f"{field.name} {{ {inner} }}"


def _names(fields: tuple[GraphqlField | str, ...]) -> Iterator[str]:
    for field in fields:
        if isinstance(field, str):
            yield field
        else:
            yield field.name
            yield from _names(field.inner)
