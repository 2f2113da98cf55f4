"""Take the pull requests out of GitHub's replies, and note what is missing from them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kg.ingest.github.client import FieldError, GraphqlReply, TooHeavyError
from kg.ingest.github.queries import TIMELINE_LIST, Selection, alias_of

Json = dict[str, Any]


@dataclass
class FetchedPull:
    """A pull request as GitHub gave it, with the names of the lists that have gaps."""

    fields: Json
    selection: Selection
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
        if error.kind == "FORBIDDEN":
            self.forbidden.add(name)
        else:
            self.failed.add(name)

    def drop_files(self) -> None:
        """Make it as if its files had not been asked for."""
        lists = {name: fields for name, fields in self.selection.lists.items() if name != "files"}
        self.selection = self.selection._replace(lists=lists)
        self.fields.pop("files", None)
        self.failed.discard("files")
        self.forbidden.discard("files")

    def lacks_an_event(self) -> bool:
        """Whether the timeline lacks an event that it must have, such as the merge of a merged pull request.

        In a large reply, GitHub may cut a timeline short and still say that it has no next page.
        """
        timeline = self.fields[TIMELINE_LIST]
        if timeline["pageInfo"]["hasNextPage"]:
            return False
        happened = {item["__typename"] for item in timeline["nodes"] if item}
        must_have = {
            "MergedEvent": self.fields.get("state") == "MERGED",
            "ClosedEvent": self.fields.get("state") == "CLOSED",
            "LabeledEvent": has_items(self.fields.get("labels")),
            "ReviewRequestedEvent": has_items(self.fields.get("reviewRequests")),
        }
        return any(is_needed and event not in happened for event, is_needed in must_have.items())


class ResultPage(NamedTuple):
    pulls: list[FetchedPull | None]
    """The most recently updated come first. None stands for one that GitHub withheld."""
    cursor: str | None
    is_last: bool
    total: int


class ResultBatch(NamedTuple):
    """The pull requests that were asked for by number. One that is in neither field was withheld."""

    pulls: list[FetchedPull]
    gone: set[int]


def is_given(connection: Json | None) -> bool:
    """Whether GitHub gave a list. Both the list and its `nodes` may be null, which does not mean empty."""
    return connection is not None and connection.get("nodes") is not None


def has_items(connection: Json | None) -> bool:
    return connection is not None and bool(connection.get("nodes"))


def parse_page(reply: GraphqlReply, selection: Selection) -> ResultPage:
    listing = reply.data["repository"]["pullRequests"]
    if not is_given(listing):
        raise TooHeavyError("GitHub gave no pull requests")
    pulls = [FetchedPull(fields, selection) if fields else None for fields in listing["nodes"]]
    for error in reply.field_errors:
        match error.path:
            case ["repository", "pullRequests", "nodes", int(position), str(name), *_] if pull := pulls[position]:
                pull.note_error(name, error)
    info = listing["pageInfo"]
    return ResultPage(pulls, info["endCursor"], not info["hasNextPage"], listing["totalCount"])


def parse_batch(reply: GraphqlReply, numbers: list[int], selection: Selection) -> ResultBatch:
    pulls = {alias: FetchedPull(fields, selection) for alias, fields in reply.data["repository"].items() if fields}
    not_found = set()
    for error in reply.field_errors:
        match error.path:
            case ["repository", str(alias)] if error.kind == "NOT_FOUND":
                not_found.add(alias)
            case ["repository", str(alias), str(name), *_] if alias in pulls:
                pulls[alias].note_error(name, error)
    return ResultBatch(list(pulls.values()), {number for number in numbers if alias_of(number) in not_found})
