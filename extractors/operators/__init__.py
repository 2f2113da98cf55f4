"""Which tensor operators a pull request is about. It runs over Records, once for all formats."""

import re
from collections.abc import Iterator

from extractors.clean import quote
from extractors.model import Evidence, Fact, Passage, Record
from extractors.operators.catalogue import Catalogue
from extractors.tags import without_html_comments

_ADDS_OR_FIXES = re.compile(
    r"(?i)\b(?:add|fix|bugfix|support|implement)\w*\b[^.;!?\n]{0,40}\n?\Z|(?:新增|添加|增加|修复|支持).{0,20}\Z"
)


def find_operators(record: Record, catalogue: Catalogue) -> Iterator[Fact]:
    """`operator` comes from the title or, if that names none, from what the description says it adds or fixes."""
    from extractors.operators.pipeline import recogniser  # spaCy takes a second to load.

    find = recogniser(catalogue).find
    found: dict[str, Fact] = {}
    if title := record.fact("title"):
        for mention in find(str(title.value)):
            evidence = Evidence(title.evidence.place, title.evidence.quote, f"title: {mention.rule}", mention.guessed)
            found.setdefault(mention.name, Fact("operator", mention.name, evidence))
    titled = bool(found)
    for passage in record.passages:
        if passage.role in ("description", "comment"):
            text = without_html_comments(passage.text)
            for mention in find(text, prose=True):
                about = (
                    passage.role == "description"
                    and not titled
                    and _ADDS_OR_FIXES.search(text[max(0, mention.start - 60) : mention.start])
                )
                if mention.name not in found or (about and found[mention.name].field != "operator"):
                    evidence = _evidence(passage, text, mention.start, mention.end, mention.rule, mention.guessed)
                    found[mention.name] = Fact("operator" if about else "mentionsOperator", mention.name, evidence)
    yield from found.values()


def _evidence(passage: Passage, text: str, start: int, end: int, rule: str, guessed: bool) -> Evidence:
    before, after = text[max(0, start - 50) : start], text[end : end + 50]
    # Whole words only.
    before = before.partition(" ")[2] if start > 50 else before
    after = after.rpartition(" ")[0] if end + 50 < len(text) else after
    return Evidence(passage.evidence.place, quote(before + text[start:end] + after), f"{passage.role}: {rule}", guessed)
