"""Tell whether a list in an export is whole. GitHub gives lists a page at a time, and many tools stop at the first."""

from enum import Enum, auto
from typing import NamedTuple

from extractors.readers.github_json.json_node import JsonNode

GH_PAGE_SIZE = 100
REST_PAGE_SIZES = (30, 100)
"""The default, and the largest."""
MAX_LISTED_FILES = 3000
"""GitHub lists no more files of a pull request, however many pages are asked for."""
_ROUND_NUMBER = 5


class Extent(Enum):
    """How much of a list an export has."""

    WHOLE = auto()
    START = auto()
    """Its first items. More may follow."""
    PART = auto()
    """Some of its items, from anywhere in it."""


class Listing(NamedTuple):
    """The items of one list, with those of its earlier pages."""

    items: list[JsonNode]
    extent: Extent
    cursor: str = ""
    """Where its next page starts, if GraphQL says that there is one."""
    is_presumed: bool = False
    """Nothing but its length suggests that it is whole, and its query may have asked for just so many items."""


def read_listing(node: JsonNode, *, total: int | None = None, earlier: Listing | None = None) -> Listing:
    """Read an array or a GraphQL connection.

    `total` is its length, if another field gives that. `earlier` is the same list in the object before, which
    `gh api graphql --paginate` continues in this one.
    """
    items = list(node.items())
    members = (node.get("nodes", "edges") or node).value
    if not isinstance(members, list) or len(items) < len(members):  # GraphQL gives null for what a token may not see.
        return Listing(items, Extent.PART)
    page = node.get("pageInfo")
    has_next, cursor = page.get("hasNextPage").value, page.get("endCursor").text
    if earlier and earlier.cursor and cursor and cursor != earlier.cursor:
        items = earlier.items + items
        lacks_start = earlier.extent is Extent.PART
    else:
        lacks_start = page.get("hasPreviousPage").value is True
    if has_next is True:
        return Listing(items, Extent.PART if lacks_start else Extent.START, cursor)
    if lacks_start:
        return Listing(items, Extent.PART)
    if total is None:
        total = node.get("totalCount").count
    if total is not None:
        return Listing(items, Extent.WHOLE if len(items) >= total else Extent.PART)
    if has_next is False:
        return Listing(items, Extent.WHOLE)
    return Listing(items, _extent_by_length(node, items), is_presumed=bool(items) and node.has("nodes", "edges"))


def _extent_by_length(node: JsonNode, items: list[JsonNode]) -> Extent:
    """Judge a list that says nothing of its pages. One that is exactly as long as a page may go on."""
    if not items:
        return Extent.WHOLE
    if node.has("nodes", "edges"):  # Its query chose the page's size, and whether it is the first or the last.
        return Extent.WHOLE if len(items) % _ROUND_NUMBER else Extent.PART
    is_from_rest = items[0].has("user", "filename", "event", "node_id")
    page_sizes = REST_PAGE_SIZES if is_from_rest else (GH_PAGE_SIZE,)
    return Extent.START if len(items) in page_sizes else Extent.WHOLE
