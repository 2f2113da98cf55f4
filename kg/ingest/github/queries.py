"""The queries of a sync. Each can be written without the fields that a server or a token refuses."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple


class GraphqlField(NamedTuple):
    """A field, or with `on` a fragment."""

    name: str
    inner: "tuple[GraphqlField | str, ...]" = ()
    arguments: str = ""
    on: bool = False


def _on(name: str, *inner: GraphqlField | str) -> GraphqlField:
    return GraphqlField(name, inner, on=True)


def _account(name: str) -> GraphqlField:
    return GraphqlField(name, ("__typename", "login", _on("User", "databaseId")))


TEAM = "Team"
_ASKED = GraphqlField("requestedReviewer", ("__typename", _on("Actor", "login"), _on(TEAM, "combinedSlug")))
_EVENTS: dict[str, tuple[GraphqlField | str, ...]] = {
    "ReviewRequestedEvent": (_ASKED,),
    "ReviewRequestRemovedEvent": (_ASKED,),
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
TIMELINE = "timelineItems"
LISTS: dict[str, tuple[GraphqlField | str, ...]] = {
    "reviews": ("id", "fullDatabaseId", "state", "submittedAt", "body", _account("author")),
    "comments": ("id", "fullDatabaseId", "createdAt", "body", _account("author")),
    "reviewRequests": (_ASKED,),
    "files": ("path",),
    "labels": ("name",),
    "assignees": ("login",),
    TIMELINE: ("__typename", *(_on(name, "createdAt", _account("actor"), *own) for name, own in _EVENTS.items())),
}
_OWN: tuple[GraphqlField | str, ...] = (
    *("number", "url", "title", "body", "state", "isDraft", "createdAt", "updatedAt", "closedAt", "mergedAt"),
    *("baseRefName", "headRefName", _account("author"), _account("mergedBy")),
    GraphqlField("mergeCommit", ("oid",)),
    GraphqlField("commits", ("totalCount",), "first: 1"),
)
_PAGE_INFO = GraphqlField("pageInfo", ("hasNextPage", "endCursor"))
_ESSENTIAL = ("number", "url", "updatedAt")
_TYPES = {"owner": "String!", "name": "String!", "size": "Int!", "inner": "Int!", "after": "String", "number": "Int!"}


class Queries:
    def __init__(self) -> None:
        self.left_out: set[str] = set()
        """Fields and types."""

    def can_leave_out(self, name: str) -> bool:
        fields = (*_OWN, *(GraphqlField(listed, inner) for listed, inner in LISTS.items()))
        return name in set(_names(fields)) and name not in (*_ESSENTIAL, *self.left_out)

    @property
    def lists(self) -> list[str]:
        return [name for name in LISTS if name not in self.left_out]

    def repository(self) -> str:
        return self._query("id", "nameWithOwner")

    def page(self) -> str:
        return self._page((*_OWN, *(self._list(name, "first: $inner") for name in LISTS)))

    def page_without_lists(self) -> str:
        return self._page(_OWN)

    def pull_without_lists(self) -> str:
        return self._query(GraphqlField("pullRequest", _OWN, "number: $number"))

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
        if name == TIMELINE:
            events = (event for event in _EVENTS if event not in self.left_out)
            paging += f", itemTypes: [{', '.join(re.sub(r'(?<=.)(?=[A-Z])', '_', event).upper() for event in events)}]"
        return GraphqlField(name, (_PAGE_INFO, GraphqlField("nodes", LISTS[name])), paging)

    def _query(self, *fields: GraphqlField | str) -> str:
        body = _written(GraphqlField("repository", fields, "owner: $owner, name: $name"), self.left_out)
        declared = ", ".join(f"${name}: {kind}" for name, kind in _TYPES.items() if f"${name}" in body)
        return f"query({declared}) {{ {body} }}"


def _written(field: GraphqlField | str, left_out: Container[str]) -> str:
    """Empty if it is left out, or if all that is inside it is."""
    if isinstance(field, str):
        return "" if field in left_out else field
    inner = " ".join(filter(None, (_written(each, left_out) for each in field.inner)))
    if field.name in left_out or not inner:
        return ""
    if field.on:
        return f"... on {field.name} {{ {inner} }}"
    return f"{field.name}({field.arguments}) {{ {inner} }}" if field.arguments else f"{field.name} {{ {inner} }}"


def _names(fields: tuple[GraphqlField | str, ...]) -> Iterator[str]:
    for field in fields:
        if isinstance(field, str):
            yield field
        else:
            yield field.name
            yield from _names(field.inner)
