"""A row of a crawl dump: a page's `text`, and perhaps its `url`."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from extractors.clean import quote
from extractors.model import Evidence, Fact, Note, Record
from extractors.names import PULL_URL
from extractors.page import Cutting, read_pages
from extractors.readers import saved_page
from extractors.readers.json_values import Item
from extractors.readers.source import PAGE_LIMIT, TOO_LARGE

OTHER_ROW = Note("passed", "rows that are no pull request")


def fits(row: dict[str, Any]) -> bool:
    return isinstance(row.get("text"), str)


def read(source: str, item: Item) -> Iterator[Record | Note]:
    text, metadata = item.value["text"], item.value.get("metadata")
    url = item.value.get("url") or (metadata.get("url") if isinstance(metadata, dict) else None)
    address = PULL_URL.match(url) if isinstance(url, str) else None
    if not address and (
        url or not any(sign in text for sign in ("Conversation", "ull request", "Pull Request", "commit"))
    ):
        yield OTHER_ROW
        return
    if len(text) > PAGE_LIMIT:
        yield Note("failed", TOO_LARGE, item.place)
        return
    known = []
    if address:
        evidence = Evidence(item.place, quote(address[0]), "the row's url")
        known = [Fact("number", int(address["number"]), evidence), Fact("repository", address["repository"], evidence)]
    for cutting in saved_page.cut(text.replace("\r\n", "\n")):
        for result in read_pages(source, _on_lines_of(item, cutting, known)):
            if isinstance(result, Note):
                yield OTHER_ROW if result.kind == "skipped" else replace(result, place=item.place)
            else:
                yield result


def _on_lines_of(item: Item, cutting: Cutting, known: list[Fact]) -> Cutting:
    """Evidence names the lines of the file, not those of the text inside the row."""
    return Cutting(
        [piece._replace(line=item.first_line, last_line=item.last_line) for piece in cutting.pieces],
        [hint._replace(evidence=replace(hint.evidence, place=item.place)) for hint in cutting.hints],
        [*known, *(replace(fact, evidence=replace(fact.evidence, place=item.place)) for fact in cutting.known)],
    )
