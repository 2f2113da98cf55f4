"""A row of a crawl dump: a page's `text`, and perhaps its `url`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from extractors.clean import quote
from extractors.model import Evidence, Fact, Note, Record
from extractors.names import PULL_URL
from extractors.page import Cutting, read_pages
from extractors.readers import saved_page
from extractors.readers.json_values import Item
from extractors.readers.source import PAGE_LIMIT, TOO_LARGE

OTHER_ROW = Note("passed", "rows that are no pull request")


class UnreadPage(NamedTuple):
    """Reading it is the slow part of a dump, and can be left to another process."""

    source: str
    text: str
    known: list[Fact]
    first_line: int
    last_line: int
    place: str

    def read(self) -> Iterator[Record | Note]:
        for cutting in saved_page.cut(self.text.replace("\r\n", "\n")):
            for result in read_pages(self.source, self._placed(cutting)):
                if isinstance(result, Note):
                    yield OTHER_ROW if result.kind == "skipped" else replace(result, place=self.place)
                else:
                    yield result

    def _placed(self, cutting: Cutting) -> Cutting:
        """Evidence names the lines of the file, not those of the text inside the row."""
        return Cutting(
            [piece._replace(line=self.first_line, last_line=self.last_line) for piece in cutting.pieces],
            [hint._replace(evidence=replace(hint.evidence, place=self.place)) for hint in cutting.hints],
            [
                *self.known,
                *(replace(fact, evidence=replace(fact.evidence, place=self.place)) for fact in cutting.known),
            ],
        )


def fits(row: dict[str, Any]) -> bool:
    return isinstance(row.get("text"), str)


def sift(source: str, item: Item) -> UnreadPage | Note:
    text, metadata = item.value["text"], item.value.get("metadata")
    url = item.value.get("url") or (metadata.get("url") if isinstance(metadata, dict) else None)
    address = PULL_URL.match(url) if isinstance(url, str) else None
    if not address and (
        url or not any(sign in text for sign in ("Conversation", "ull request", "Pull Request", "commit"))
    ):
        return OTHER_ROW
    if len(text) > PAGE_LIMIT:
        return Note("failed", TOO_LARGE, item.place)
    known = []
    if address:
        evidence = Evidence(item.place, quote(address[0]), "the row's url")
        known = [Fact("number", int(address["number"]), evidence), Fact("repository", address["repository"], evidence)]
    return UnreadPage(source, text, known, item.first_line, item.last_line, item.place)
