"""Limit how deeply a page's elements nest, as browsers do.

For many tags an HTML parser searches all the open elements, so its time grows with the square of the depth. It
does the same with the attributes of one tag, and with the options of one menu.
"""

import re
from collections import Counter

from extractors.data_files import word_list

MAX_DEPTH = 512
"""Chrome has the same limit. GitHub's pages are less than a tenth as deep."""

# They hold nothing, stand only once, or end where the next one starts.
_NEVER_NESTED = re.compile(
    "area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr|html|head|body|p|t[dhr]|t(?:body|head|foot)"
)
_FORMATTING = re.compile("b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u")
_TOKEN = re.compile(
    r"""<!(?=--).*?(?:--!?>|\Z)
    |<(?P<raw>script|style|textarea|title)[\s>].*?(?:</(?P=raw)|\Z)
    |<(?P<slash>/?)(?P<name>[a-z][^\s/>]*+)(?P<attributes>(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+)(?:>|\Z)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MAX_ATTRIBUTES = 256
_FIRST_OF_MANY_ATTRIBUTES = re.compile(
    rf"""(?:[\s/]*+[^\s/=]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|\S*+))?+){{{_MAX_ATTRIBUTES}}}+"""
)
_WORD = re.compile(r"[\w-]+")


def with_limited_depth(html: str) -> str:
    """The HTML with end tags added where it nests too deeply. All its text stays, and on the same lines."""
    return _TOKEN.sub(_OpenElements().rewrite, html)


class _OpenElements:
    """Follows the tags of a document, and keeps the elements that are open."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._is_comment: list[bool] = []
        self._closed_early: Counter[str] = Counter()
        """How many elements of each name were closed before their own end tags, which are then left out."""

    def rewrite(self, token: re.Match[str]) -> str:
        """The text that takes a tag's place."""
        name, tag = (token["name"] or "").lower(), token[0]
        if not name:
            return tag
        if name == "option":  # A menu's text is no part of the conversation.
            return ""
        attributes = token["attributes"]
        if first := _FIRST_OF_MANY_ATTRIBUTES.match(attributes):
            attributes = first[0]
            tag = f"<{token['slash']}{name}{attributes}>"
        # In a picture or a formula, any element may hold others.
        if _NEVER_NESTED.fullmatch(name) and "svg" not in self._names and "math" not in self._names:
            return tag
        if _FORMATTING.fullmatch(name):
            # The parser would copy one that is left open into every later paragraph, unless its name is unknown.
            name = f"x-{name}"
            tag = f"<{token['slash']}{name}{attributes}>"
        if token["slash"]:
            return self._end(name, tag)
        return self._start(name, attributes) + tag

    def _start(self, name: str, attributes: str) -> str:
        """Open an element. Returns the end tags that make room for it."""
        end_tags = ""
        if len(self._names) >= MAX_DEPTH:
            depth = self._depth_to_keep()
            self._closed_early.update(self._names[depth:])
            end_tags = "".join(f"</{inner}>" for inner in reversed(self._names[depth:]))
            self._close_from(depth)
        self._names.append(name)
        self._is_comment.append(not word_list("markup.toml", "body_classes").isdisjoint(_WORD.findall(attributes)))
        return end_tags

    def _depth_to_keep(self) -> int:
        """Half of the limit, or more if that would end a comment and leave the rest of its words outside."""
        if True in self._is_comment:
            return max(self._is_comment.index(True) + 1, MAX_DEPTH // 2)
        return MAX_DEPTH // 2

    def _end(self, name: str, tag: str) -> str:
        """Close an element and those inside it. Returns their end tags, so that the parser closes the same ones."""
        if self._names and self._names[-1] == name:
            depth = len(self._names) - 1
        elif name in self._names:
            depth = len(self._names) - 1 - self._names[::-1].index(name)
        else:
            return tag
        if depth < MAX_DEPTH // 2 and self._closed_early[name]:
            self._closed_early[name] -= 1
            return ""
        inner_end_tags = "".join(f"</{inner}>" for inner in reversed(self._names[depth + 1 :]))
        self._close_from(depth)
        return inner_end_tags + tag

    def _close_from(self, depth: int) -> None:
        del self._names[depth:], self._is_comment[depth:]
