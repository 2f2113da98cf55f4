"""Cut a text into the sentences that its author states. Templates, quotations and code state nothing."""

import re

from extractors.enrich.tags import without_html_comments

CODE = "\ue000"
"""Stands in for quoted code or quoted words, so that the sentence around them keeps its shape."""

_BLOCKS = re.compile(
    r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|<(details|blockquote|pre|code)\b.*?(?:</\2>|\Z)", re.IGNORECASE
)
_OTHER_LINES = re.compile(
    r"""(?mx)^(?:
        [ \t]*(?:>|&gt;)                      # a quotation
      | [ \t]*[-*+][ ]\[[ ]?\]                # a template's box that nobody ticked
      | [ \t]*\#\d+[ ]+0x                     # a frame of a stack trace
      | \*[ ].*\(\#\d+\)[ ]*$                 # another pull request's subject, in the list that a squash makes
    ).*"""
)
_INDENTED_CODE = re.compile(r"\n[ \t]*\n(?:(?: {4}|\t)(?![ \t]*[-*+] )[^\n]*(?:\n|\Z))+")
_QUOTED = re.compile(r'`+[^`\n]*`+|"[^"\n]*"|“[^”\n]*”|~~[^~\n]*~~')
_MARKDOWN_LINK = re.compile(r"\[[^\[\]\n]*\]\((https?://[^()\s]+)\)")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。；]|\n[ \t]*(?:\n|[-*+] |#+ |\d+\. |(?=[A-Z]))")


def sentences_of(text: str) -> list[str]:
    text = _BLOCKS.sub("\n\n", without_html_comments(text))
    text = _OTHER_LINES.sub("", _INDENTED_CODE.sub("\n\n", text))
    text = _QUOTED.sub(CODE, _MARKDOWN_LINK.sub(r"\1", text))
    text = re.sub(r"(?i)\be\.g\.,?", "for example", text).replace("**", "").replace("’", "'")
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]
