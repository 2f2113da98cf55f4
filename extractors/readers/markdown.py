"""Cut a Markdown page into pieces. Each link is one, and keeps its target.

A CommonMark parser is of no use here: crawlers break links over blank lines, and put them inside backticks.
"""

import html
import re
from itertools import islice

from extractors.addresses import LOGIN, host_of_links
from extractors.page.text import CELL, GLUE, LINE, Piece, Role, link_role, tidy

_TARGET = r"\((?P<target>(?:[^()\\]|\\.|\([^()]{0,300}+\)){0,4000}+)\)"
_LABEL = r"(?:[^\[\]\\]|\\.|\[[^\[\]]{0,300}+\]){0,1000}+"
_TOKEN = re.compile(
    rf"""(?P<fence>(?<![^\n])\ *+```[\w+-]*+\ *+\n(?P<code>(?:(?!\ *+```)[^\n]*+\n){{0,500}}+)\ *+```)
    |(?<![^\n])(?P<margin>(?:\ *+(?:\#{{1,6}}(?=\s)|[*+-](?=\ )|>))++)
    |\\(?P<escaped>[!-/:-@\[-`{{-~])
    |`(?P<literal>(?:(?!\]\()[^`\n]){{1,300}}+)`
    |(?P<image>!?)\[(?P<label>{_LABEL})\]{_TARGET}
    |(?P<bold>\*\*)|(?P<strike>~~)|(?P<newline>\n)
    |`++|</?(?:option|form|details|summary|br|p|div|span|img|a|sub|sup)\b[^<>\n]{{0,500}}+>""",
    re.VERBOSE | re.DOTALL,
)
_IMAGE = re.compile(r"!\[((?:[^\[\]]|\[bot\])*+)\]\([^()]*+\)")
_HEADING = re.compile(r"(?m)^#{1,3} +(?:Conversation|.{1,400}#\d+) *$")
_BOLD_NAME = r"(?m:^\*\*[\w ]{1,40}\*\* ?(?:commented|approved|opened|merged|reviewed|$))"
_AVATAR = re.compile(rf"@?{LOGIN}(?:\[bot\])?")


def fits(text: str) -> bool:
    """Plain text may hold a comment with some Markdown in it, so one link is not enough."""
    if not any(mark in text for mark in ("](", "# ", "**")):  # The quick way, for most pages.
        return False
    if _HEADING.search(text):
        return True
    own_link = rf"\]\((?:<?/|#|https://{re.escape(host_of_links(text))}/)"
    signs = re.finditer(f"{own_link}|{_BOLD_NAME}", text)
    return len(list(islice(signs, 3))) == 3


def pieces(text: str) -> list[Piece]:
    cutter = _Cutter(host_of_links(text))
    cutter.cut(text)
    return cutter.pieces


class _Cutter:
    def __init__(self, host: str) -> None:
        self.host = host
        self.pieces: list[Piece] = []
        self.line = 1
        self.words: list[str] = []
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
        elif token["fence"]:
            self._fence(token["code"])
        elif token["margin"]:
            self.quoted = ">" in token["margin"]
        elif token["bold"] or token["strike"]:
            self._flush()
            self.bold ^= bool(token["bold"])
            self.struck ^= bool(token["strike"])
        elif token["target"] is not None:
            self._flush()
            self._link(token)
        elif token["literal"]:  # Extractors lose the space before a code span.
            if self.words[-1][-1:].isalnum():
                self.words.append(" ")
            self.words.append(token["literal"])
        else:
            self.words.append(token["escaped"] or "")

    def _fence(self, code: str) -> None:
        self._end_line()
        if f"](https://{self.host}/" in code or "](/" in code:  # A stray fence has swallowed a part of the timeline.
            self.cut(code)
            self.line -= 1
            return
        for line in code.split("\n")[:-1]:
            self.quoted = True
            self.words.append(line)
            self._end_line()

    def _link(self, token: re.Match[str]) -> None:
        first, label = self.line, token["label"]
        target = token["target"].strip().lstrip("<").partition(' "')[0].removesuffix(">")
        self.line += token[0].count("\n")
        pictures = [label] if token["image"] else _IMAGE.findall(label)
        for avatar in filter(_AVATAR.fullmatch, pictures):
            self._add(avatar, first, "name")
        if not token["image"]:
            words = re.sub(r"\\([!-/:-@\[-`{-~])|\*\*|`", r"\1", _IMAGE.sub("", label))
            self._add(html.unescape(words), first, link_role(target, self.host), target)

    def _flush(self) -> None:
        text = "".join(self.words)
        self.words = []
        if text.strip() == "_No description provided._":
            text = text.strip(" _")
        role: Role = ""
        if self.struck:
            role = "struck"
        elif self.bold and _AVATAR.fullmatch(text.strip()):
            role = "name"
        self._add(text, self.line, role)

    def _add(self, text: str, first: int, role: Role, link: str = "") -> None:
        if text[:1].isspace():
            self._widen(CELL)
        if words := tidy(text):
            end = CELL if text[-1].isspace() or (role == "name" and not link) else GLUE
            self.pieces.append(Piece(words, first, self.line, end, "quoted" if self.quoted else role, link))

    def _widen(self, end: str) -> None:
        if self.pieces and self.pieces[-1].end not in (LINE, end):
            self.pieces[-1] = self.pieces[-1]._replace(end=end)

    def _end_line(self) -> None:
        self._flush()
        self._widen(LINE)
        self.line += 1
        self.quoted = self.struck = self.bold = False
