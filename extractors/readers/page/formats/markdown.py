"""Cut a Markdown page into pieces. Each link is one, and keeps its target.

A CommonMark parser is of no use here: crawlers break links over blank lines, and put them inside backticks.
"""

import html
import re
from itertools import islice

from extractors.model.addresses import LOGIN, host_of_links
from extractors.readers.page.text import GLUED_BREAK, LINE_BREAK, SPACED_BREAK, Piece, PieceRole, clean_text, link_role

_TARGET = r"\((?P<target>(?:[^()\\]|\\.|\([^()]{0,300}+\)){0,4000}+)\)"
# A bot's avatar nests brackets twice: `[![tidy[bot]](image)](page)`.
_LABEL = r"(?:[^\[\]\\]|\\.|\[(?:[^\[\]]|\[bot\\?\]){0,300}+\]){0,1000}+"
_TAG = r"</?(?:option|form|details|summary|br|p|div|span|img|a|sub|sup)\b[^<>\n]{0,500}+>"
_TOKEN = re.compile(
    rf"""(?P<fence>(?<![^\n])\ *+```[\w+-]*+\ *+\n(?P<code>(?:(?!\ *+```)[^\n]*+\n){{0,500}}+)\ *+```)
    |(?<![^\n])(?:={{4,}}+|-{{4,}}+)(?![^\n])  # The line under a heading.
    |(?<![^\n])(?P<margin>(?:\ *+(?:\#{{1,6}}(?=\s)|[*+-](?=\ )|>))++)
    |\\(?P<escaped>[!-/:-@\[-`{{-~])
    |`(?P<literal>(?:(?!\]\()[^`\n]){{1,300}}+)`
    |(?P<image>!?)\[(?P<label>{_LABEL})\]{_TARGET}
    |(?P<bold>\*\*)|(?P<strike>~~)
    |(?P<wrap>\n(?<=[^\n]{{49}}\w-\n)(?=\w))|(?P<newline>\n)  # html2text wraps a long line after any hyphen.
    |[_*](?P<base>base:)[_*]
    |Edit\ title(?<=[0-9]Edit\ title)(?![^\n])  # A button, glued to the heading's number.
    |`++|<!--\ |\ -->|{_TAG}(?:\]\([^()\s]{{1,300}}+\))?  # Joplin loses the bracket that opens an image's link.
    """,
    re.VERBOSE | re.DOTALL,
)
_IMAGE = re.compile(r"!\[(?P<alt>(?:[^\[\]]|\[bot\\?\])*+)\]\((?P<source>[^()]*+)\)")
# Firecrawl ends each line of a link with backslashes, and after a stray bracket each line of the page.
_LINE_END = re.compile(r"(?m)\\{1,2}$")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[(?P<key>[0-9]{1,5})\]: ++(?P<target>\S++).*")
_REFERENCE = re.compile(r"\]\[([0-9]{1,5})\]")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_WRAP = re.compile(r"(?<=\w-)\n(?=\w)")
_IMAGE_NUMBER = re.compile(r"\AImage [0-9]+: ")
# Events, reviews and the sidebar have smaller avatars.
_LARGE_AVATAR_URL = re.compile(r"[?&]s=8[08]\b")
_GLUED_BADGE = re.compile(r"\A ?(?:bot|Bot|AI)(?=commented|merged|review)")
_FULL_NAME = re.compile(rf".{{1,100}} \((?P<login>{LOGIN})\)")
_HEADING = re.compile(r"(?m)^#{1,3} +(?:Conversation|.{1,400}#\d+) *$")
_BOLD_NAME = r"(?m:^\*\*[\w ]{1,40}\*\* ?(?:commented|approved|opened|merged|reviewed|$))"
_AVATAR = re.compile(rf"@?{LOGIN}(?:\[bot\])?")


def fits(text: str) -> bool:
    """Whether the text is Markdown: it has a page's heading in Markdown, or three of the site's links or bold names.

    One link is not enough, since plain text may hold a comment with some Markdown in it.
    """
    if not any(mark in text for mark in ("](", "# ", "**")):  # The quick way, for most pages.
        return False
    if _HEADING.search(text):
        return True
    own_link = rf"\]\((?:<?/|#|https://{re.escape(host_of_links(text))}/)"
    marks = re.finditer(f"{own_link}|{_BOLD_NAME}", text)
    return len(list(islice(marks, 3))) == 3


def pieces(text: str) -> list[Piece]:
    cutter = _MarkdownCutter(host_of_links(text))
    if "\\\\\n" in text or "\n\\\n" in text:  # Elsewhere a backslash that ends a line is somebody's code.
        text = _LINE_END.sub("", text)
    cutter.cut(_with_inline_links(text))
    return cutter.pieces


def _with_inline_links(text: str) -> str:
    """Turn `[ada][3]` into `[ada](/ada)`, where the page ends in a list of targets. Lines keep their numbers."""
    targets = {found["key"]: found["target"] for found in _DEFINITION.finditer(text)}
    if not targets:
        return text
    text = _DEFINITION.sub("", text)
    return _REFERENCE.sub(lambda found: f"]({targets[found[1]]})" if found[1] in targets else found[0], text)


def _link_text(label: str, target: str) -> str:
    """The words that a link shows, without images and markup."""
    words = re.sub(rf"{_ESCAPE.pattern}|\*\*|`|{_TAG}", r"\1", _IMAGE.sub("", label))
    words = html.unescape(words)
    # Some organisations show their people as "Ada Young (ada)".
    person = _FULL_NAME.fullmatch(clean_text(words))
    if person and target.endswith(f"/{person['login']}"):
        return person["login"]
    return words


class _MarkdownCutter:
    def __init__(self, host: str) -> None:
        self.host = host
        self.pieces: list[Piece] = []
        self.line = 1
        self.words: list[str] = []
        self.wraps = 0  # Line breaks inside the words.
        self.quoted = self.struck = self.bold = False

    def cut(self, text: str) -> None:
        done = 0
        for token in _TOKEN.finditer(text):
            self.words.append(html.unescape(text[done : token.start()]))
            done = token.end()
            self._take(token)
        self.words.append(html.unescape(text[done:]))
        self._end_line()

    def _take(self, token: re.Match[str]) -> None:
        if token["newline"]:
            self._end_line()
        elif token["wrap"]:
            self.line += 1
            self.wraps += 1
        elif token["fence"]:
            self._add_fenced_code(token["code"])
        elif token["margin"]:
            self.quoted = ">" in token["margin"]
        elif token["bold"] or token["strike"]:
            self._flush()
            if token["bold"]:
                self.bold = not self.bold
            else:
                self.struck = not self.struck
        elif token["target"] is not None:
            self._flush()
            self._add_link(token)
        elif token["literal"]:  # Extractors lose the space before a code span.
            if self.words[-1][-1:].isalnum():
                self.words.append(" ")
            self.words.append(token["literal"].replace("\\_", "_"))  # markdownify escapes these in a window title.
        else:
            self.words.append(token["escaped"] or token["base"] or "")

    def _add_fenced_code(self, code: str) -> None:
        self._end_line()
        if f"](https://{self.host}/" in code or "](/" in code:  # A stray fence has swallowed a part of the timeline.
            self.cut(code)
            self.line -= 1
            return
        for line in code.split("\n")[:-1]:
            self.quoted = True
            self.words.append(line)
            self._end_line()

    def _add_link(self, token: re.Match[str]) -> None:
        first = self.line
        label = _WRAP.sub("", token["label"])
        target = clean_text(_WRAP.sub("", token["target"])).lstrip("<").partition(' "')[0].removesuffix(">")
        target = _ESCAPE.sub(r"\1", target)
        self.line += token[0].count("\n")
        if token["image"]:
            self._add_avatar(label, first, is_large_avatar=False)
            return
        for image in _IMAGE.finditer(label):
            self._add_avatar(image["alt"], first, is_large_avatar=bool(_LARGE_AVATAR_URL.search(image["source"])))
        self._add(_link_text(label, target), first, link_role(target, self.host), target)

    def _add_avatar(self, alt: str, first: int, *, is_large_avatar: bool) -> None:
        login = _ESCAPE.sub(r"\1", _IMAGE_NUMBER.sub("", alt))  # Jina numbers each image.
        if _AVATAR.fullmatch(login):
            self._add(login, first, "name")
            self.pieces[-1] = self.pieces[-1]._replace(is_large_avatar=is_large_avatar)

    def _flush(self) -> None:
        """End the current piece."""
        text = "".join(self.words)
        self.words = []
        if text.strip() == "_No description provided._":
            text = text.strip(" _")
        if self.pieces and "/apps/" in self.pieces[-1].link:
            text = _GLUED_BADGE.sub(r"\g<0> ", text)
        role: PieceRole = ""
        if self.struck:
            role = "struck"
        elif self.bold and _AVATAR.fullmatch(text.strip()):
            role = "name"
        self._add(text, self.line - self.wraps, role)
        self.wraps = 0

    def _add(self, text: str, first: int, role: PieceRole, link: str = "") -> None:
        if text[:1].isspace():
            self._widen_last_break(SPACED_BREAK)
        if words := clean_text(text):
            end = SPACED_BREAK if text[-1].isspace() or (role == "name" and not link) else GLUED_BREAK
            self.pieces.append(Piece(words, first, self.line, end, "quoted" if self.quoted else role, link))

    def _widen_last_break(self, end: str) -> None:
        """Change the break after the last piece to `end`, unless it already ends a line."""
        if self.pieces and self.pieces[-1].end not in (LINE_BREAK, end):
            self.pieces[-1] = self.pieces[-1]._replace(end=end)

    def _end_line(self) -> None:
        self._flush()
        self._widen_last_break(LINE_BREAK)
        self.line += 1
        self.quoted = self.struck = self.bold = False
