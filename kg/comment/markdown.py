"""Write the comment. Every name and path is in a code span, where GitHub makes no mention, link or markup of it."""

import hashlib
import re
from typing import NamedTuple

from extractors.model.safe_text import safe
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.quiet import QUIET, STATUS_COLUMN

MARKER = "<!-- kg comment "
_MAX_OPERATORS = 20
_MAX_SPAN_LENGTH = 300


class TouchedOperators(NamedTuple):
    names: list[str]
    is_from_diff: bool


def first_line(*basis: object) -> str:
    """An invisible line by which kg finds its comment again, with a digest of what the comment was written for."""
    return f"{MARKER}{hashlib.sha256(repr(basis).encode()).hexdigest()[:16]} -->"


def comment_text(reviewers: Answer, operators: TouchedOperators, *, mention: bool) -> str:
    """The visible part of the comment. With `mention`, GitHub notifies the people in it."""
    paragraphs = ["**Suggested reviewers:** nobody is known."]
    if reviewers:
        paragraphs = ["**Suggested reviewers**", "\n".join(_reviewer(row, mention) for row in reviewers)]
    if operators.names:
        listed = ", ".join(map(code_span, operators.names[:_MAX_OPERATORS]))
        if len(operators.names) > _MAX_OPERATORS:
            listed += f" and {len(operators.names) - _MAX_OPERATORS:,} more"
        caveat = "" if operators.is_from_diff else " (from its title and paths, since its diff was not read)"
        paragraphs.append(f"**Operators touched:** {listed}{caveat}")
    elif operators.is_from_diff:
        paragraphs.append("**Operators touched:** none was found in its diff.")
    paragraphs.append("<sub>Inferred by kg from this project's history. It is updated when the change is.</sub>")
    return "\n\n".join(paragraphs)


def _reviewer(row: Row, mention: bool) -> str:
    is_quiet = row[STATUS_COLUMN] == QUIET
    name = f"@{row['login']}" if mention and row["login"] and not is_quiet else code_span(str(row["person"]))
    if is_quiet:
        name += f" ({QUIET})"
    return f"- {name}: {code_span(str(row['reason']))}, last active on {row['last active']}"


def code_span(text: str) -> str:
    """The text on one line, between more backticks than it has in a row."""
    line = " ".join(safe(text).split())
    if len(line) > _MAX_SPAN_LENGTH:
        line = line[:_MAX_SPAN_LENGTH] + "…"
    longest_run = max(map(len, re.findall("`+", line)), default=0)
    fence = "`" * (longest_run + 1)
    return f"{fence} {line} {fence}" if longest_run or not line else f"{fence}{line}{fence}"
