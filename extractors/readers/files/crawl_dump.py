"""A row of a crawl dump: a page's `text`, and perhaps its `url`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from extractors.model.addresses import match_pull
from extractors.model.record import Evidence, Fact, Note, Record
from extractors.model.safe_text import quote
from extractors.readers.files.json_values import JsonObject
from extractors.readers.page.formats import saved_page
from extractors.readers.page.reader import PageContent, read_pages
from extractors.readers.source_file import MAX_PAGE_CHARACTERS, PAGE_TOO_LARGE

OTHER_ROW = Note("passed", "rows that are no pull request")
WRONG_PAGE_ROW = Note("missing", "rows with a pull request's address and some other page, such as an error")

_WORDS_OF_A_PULL_PAGE = ("Conversation", "ull request", "Pull Request", "commit")


class UnreadPage(NamedTuple):
    """The text of a row that may be a pull request's page. `known` are the facts that its URL gives."""

    source: str
    text: str
    known: list[Fact]
    first_line: int
    last_line: int
    place: str

    def read(self) -> Iterator[Record | Note]:
        for content in saved_page.cut(self.text.replace("\r\n", "\n")):
            for result in read_pages(self.source, self._placed_in_file(content)):
                if isinstance(result, Record):
                    yield result
                elif result.kind == "skipped":
                    yield WRONG_PAGE_ROW if self.known else OTHER_ROW
                else:
                    yield replace(result, place=self.place)

    def _placed_in_file(self, content: PageContent) -> PageContent:
        """Make all evidence name the row's lines in the file, and not lines of the text inside the row."""
        pieces = [piece._replace(line=self.first_line, last_line=self.last_line) for piece in content.pieces]
        hints = [hint._replace(evidence=replace(hint.evidence, place=self.place)) for hint in content.hints]
        known = [replace(fact, evidence=replace(fact.evidence, place=self.place)) for fact in content.known]
        return PageContent(pieces, hints, [*self.known, *known])


def fits(row: dict[str, Any]) -> bool:
    return isinstance(row.get("text"), str)


def page_of_row(source: str, item: JsonObject) -> UnreadPage | Note:
    """The page in a row, or a note if the row cannot be a pull request's.

    Most rows of a crawl are other pages, so this looks only at the URL or for a few words.
    """
    text, url = item.value["text"], _url_of(item.value)
    link = match_pull(url) if isinstance(url, str) else None
    if url and not link:
        return OTHER_ROW
    if not url and not any(word in text for word in _WORDS_OF_A_PULL_PAGE):
        return OTHER_ROW
    if len(text) > MAX_PAGE_CHARACTERS:
        return Note("failed", PAGE_TOO_LARGE, item.place)
    known = []
    if link:
        evidence = Evidence(item.place, quote(link.text), "the row's url")
        known = [Fact("number", link.number, evidence), Fact("repository", link.name, evidence)]
        if link.host:
            known.append(Fact("host", link.host, evidence))
    return UnreadPage(source, text, known, item.first_line, item.last_line, item.place)


def _url_of(row: dict[str, Any]) -> object:
    if row.get("url"):
        return row["url"]
    metadata = row.get("metadata")
    return metadata.get("url") if isinstance(metadata, dict) else None
