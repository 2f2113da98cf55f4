"""Cut a saved HTML page into pieces, one for each element that holds text.

The pieces are then read like those of any other format, since GitHub's wording is the same in all.
"""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from extractors.data_files import word_list
from extractors.model.addresses import LOGIN, host_of_links, match_pull
from extractors.model.dates import parse_date
from extractors.model.people import account
from extractors.model.record import Evidence, Fact, Value
from extractors.model.safe_text import prose, quote
from extractors.readers.page.formats.html_nesting import with_limited_depth
from extractors.readers.page.identity import Clue
from extractors.readers.page.reader import PageContent
from extractors.readers.page.text import LINE_BREAK, Piece, PieceRole, clean_text, link_role, place

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_START = re.compile(
    r"(?i)\s*+(?:<!--(?:(?!-->).){0,2000}+-->\s*+)*+<(?:!doctype html|html|head|body|meta|div|main)\b", re.DOTALL
)
# A converter to Markdown may keep this one tag.
_STRAY_DOCTYPE = re.compile(r"(?i)\s*+<!doctype html>\s*+[^<]{200}")
_DOCUMENT_END = re.compile(r"(?i)(?<=</html>)(?=\s*+(?:<!doctype html|<html))")
# The parser keeps no positions, so each run of text gets its line's number, between two private characters.
_TEXT_START = re.compile(r""">\s*+(?=[^<])|(?:datetime|aria-label)=["']?+""")
_LINE_MARK = re.compile("\ue000(\\d+)\ue001")

# The page's own address, as its head gives it or as a browser notes it on saving.
_OWN_ADDRESS = re.compile(
    r"""(?:property=["']og:url["'] content=["']|rel=["']canonical["'] href=["']|<!-- saved from url=\(\d+\))(?=http)"""
)
_markup = partial(word_list, "markup.toml")
_ANCHOR = re.compile(r"(?:event-|issuecomment-|pullrequestreview-|issue-|discussion_r)\d+")
_FIELD_OF_EMBEDDED_KEY = {
    "state": "state",
    "author": "author",
    "mergedBy": "mergedBy",
    "createdTime": "created",
    "mergedTime": "merged",
    "closedTime": "closed",
    "baseBranch": "baseBranch",
    "headBranch": "headBranch",
    "commitsCount": "commitCount",
}
_EMBEDDED_STATES = {"OPEN": "open", "DRAFT": "open", "QUEUED": "open", "MERGED": "merged", "CLOSED": "closed"}


class _ElementContext(NamedTuple):
    """What the enclosing elements say about the text inside them."""

    role: PieceRole = ""
    link: str = ""
    anchor: str = ""
    joined: bool = False
    """Whether the text of inline elements is joined into one piece."""
    among_reviewers: bool = False


def fits(text: str) -> bool:
    return bool(_START.match(text)) and not _STRAY_DOCTYPE.match(text)


def cut(text: str) -> Iterator[PageContent]:
    """The content of each HTML document in the text. A file may hold several, one after the other."""
    from selectolax.lexbor import LexborHTMLParser

    first_line = 1
    for document in _DOCUMENT_END.split(_mark_lines(text)):
        tree = LexborHTMLParser(with_limited_depth(document))
        cutter = _HtmlCutter(host_of_links(document))
        if tree.root:
            cutter.walk(tree.root)
        title = tree.css_first("title")
        known: list[Fact] = []
        for script in tree.css('script[data-target="react-app.embeddedData"]'):
            known += _embedded_facts(script.text(), title.text() if title else "")
        yield PageContent(cutter.pieces, list(_own_addresses(document, first_line)), known)
        first_line += document.count("\n")


def _own_addresses(document: str, first_line: int) -> Iterator[Clue]:
    """The addresses that a document gives as its own: in its head, or in the comment that a browser adds."""
    for label in islice(_OWN_ADDRESS.finditer(document), 3):
        if link := match_pull(document, label.end()):
            line = first_line + document.count("\n", 0, label.end())
            yield Clue.of_link(link, place(line, line))


def _mark_lines(text: str) -> str:
    """Put the line's number before each run of text, since the parser keeps no positions."""
    text = text.replace("\ue000", "")
    parts, done, line = [], 0, 1
    for found in _TEXT_START.finditer(text):
        line += text.count("\n", done, found.end())
        parts += [text[done : found.end()], f"\ue000{line}\ue001"]
        done = found.end()
    return "".join([*parts, text[done:]])


class _HtmlCutter:
    def __init__(self, host: str) -> None:
        self.host = host
        self.pieces: list[Piece] = []
        self.words: list[str] = []
        self.line = 1

    def walk(self, root: "LexborNode") -> None:
        """Cut an element into pieces. It keeps a stack of its own, since pages may nest deeper than Python recurses."""
        stack: list[tuple[LexborNode | None, _ElementContext]] = [(root, _ElementContext())]
        while stack:
            node, context = stack.pop()
            if node is None:  # The end of an element that is set apart.
                self._flush(context)
            elif node.tag == "-text":
                self.words.append(node.text_content or "")
            elif inner := self._enter(node, context):
                if not context.joined or node.tag in _markup("block_tags"):
                    self._flush(context)
                    stack.append((None, inner))
                stack += [(child, inner) for child in reversed(list(node.iter(include_text=True)))]

    def _enter(self, node: "LexborNode", context: _ElementContext) -> _ElementContext | None:
        """The context of an element's children, or None if they are to be left out."""
        tag = node.tag or ""
        if tag in _markup("hidden_tags") or tag.startswith(("-", "#", "!")):
            return None
        attributes = {name: value or "" for name, value in node.attributes.items()}
        classes = set(attributes.get("class", "").split())
        if context.role == "quoted":
            return context
        if classes & _markup("hidden_classes") or {"minimized-comment", "d-none"} <= classes:
            return None
        if tag == "tool-tip" and not context.among_reviewers:
            return None
        if _ANCHOR.fullmatch(attributes.get("id", "")):
            context = context._replace(anchor=attributes["id"])
        if tag in _markup("time_tags") and attributes.get("datetime"):
            link = context.link if _ANCHOR.search(context.link) else f"#{context.anchor}"
            self._add(attributes["datetime"], context, link)
            return None
        if context.among_reviewers and "tooltipped" in classes:
            self._add(attributes.get("aria-label", ""), context, "")
        return _context_inside(tag, classes, attributes.get("href", ""), self.host, context)

    def _add(self, text: str, context: _ElementContext, link: str) -> None:
        """Add an attribute's text, such as a time or a tooltip, as a piece of its own."""
        self._flush(context)
        self.words.append(text)
        self._flush(_ElementContext(link=link))

    def _flush(self, context: _ElementContext) -> None:
        """End the current piece."""
        if not self.words:
            return
        text, self.words = "".join(self.words), []
        marks = list(_LINE_MARK.finditer(text))
        if words := clean_text(_LINE_MARK.sub("", text)):
            first = self.line
            if marks:
                first = int(marks[0][1])
                self.line = int(marks[-1][1]) + text.rstrip().count("\n", marks[-1].end())
            self.pieces.append(Piece(words, first, self.line, LINE_BREAK, context.role, context.link))


def _context_inside(tag: str, classes: set[str], href: str, host: str, context: _ElementContext) -> _ElementContext:
    if classes & _markup("body_classes") or tag == "pre":
        return _ElementContext("quoted", joined=True)
    if context.joined:
        return context
    role = link_role(href, host) if href else ""
    if role == "label" or classes & _markup("label_classes"):
        return context._replace(role="label", joined=True)
    if tag in _markup("one_piece_tags") or classes & _markup("one_piece_classes"):
        return context._replace(role="struck" if tag == "del" else "", joined=True)
    if href:
        return context._replace(role="name" if "author" in classes else role, link=href)
    if "sidebar-assignee" in classes:
        return context._replace(among_reviewers=True)
    return context


def _embedded_facts(script: str, window_title: str) -> Iterator[Fact]:
    """The facts in the JSON that GitHub embeds for its React header.

    After in-page navigation the JSON may be that of the page before, so its number must be the window title's.
    """
    line = _LINE_MARK.search(script)
    try:
        pull = _find_pull(json.loads(_LINE_MARK.sub("", script)))
    except (ValueError, RecursionError):
        return  # The page's text says the same, less exactly.
    if not line or not pull or not re.search(rf"Pull\s+Request\s+#{pull['number']}\b", window_title):
        return
    where = place(int(line[1]), int(line[1]) + script.rstrip().count("\n", line.end()))
    for key, field in _FIELD_OF_EMBEDDED_KEY.items():
        raw = pull.get(key)
        raw = raw.get("login") if isinstance(raw, dict) else raw
        if isinstance(raw, str | int) and (value := _embedded_value(field, raw)):
            yield Fact(field, value, Evidence(where, quote(str(raw)), f"embedded data: {key}"))


def _find_pull(data: Any) -> dict[str, Any] | None:
    waiting = [data]
    while waiting:
        if isinstance(item := waiting.pop(), dict):
            pull = item.get("pullRequest")
            if isinstance(pull, dict) and type(pull.get("number")) is int and "state" in pull:
                return pull
            waiting += item.values()
    return None


def _embedded_value(field: str, raw: str | int) -> Value | None:
    text = str(raw)
    if field == "state":
        return _EMBEDDED_STATES.get(text)
    if field in ("author", "mergedBy"):
        return account(text) if re.fullmatch(rf"{LOGIN}(?:\[bot\])?", text) else None
    if field == "commitCount":
        return raw if type(raw) is int else None
    return parse_date(text) if field in ("created", "merged", "closed") else prose(text)
