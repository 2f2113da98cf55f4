"""Add to a record the links that its title, its description and its commits' messages state."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from extractors.enrich.links.own_words import CODE, sentences_of
from extractors.enrich.links.references import MAY_REFER, ReferenceFinder
from extractors.enrich.links.wordings import WordingMatch, find_wordings
from extractors.enrich.tags import TITLE_TAG
from extractors.model.addresses import NUMBER
from extractors.model.record import Evidence, Link, Record, Relation, Target, TargetKind
from extractors.model.safe_text import quote

_LEADING_TAGS = re.compile(
    rf"(?:\s*(?:{TITLE_TAG.pattern}))*\s*(?:(?!(?i:fix|revert|close|resolve))[\w/-]+(?:\([^()]*\))?!?: )?"
)
_REVERT_BUTTON = re.compile(rf'(?i)Revert ".*\(#(?P<number>{NUMBER})\)"')
_FIX = re.compile(r"(?i)fix|\bbug")
_RULES = {
    Relation.CLOSES: "a closing keyword",
    Relation.CAUSED_BY: "a wording of blame",
    Relation.REVERTS: "a wording of a revert",
    Relation.MENTIONS: "a reference",
}


class _Text(NamedTuple):
    words: str
    evidence: Evidence
    is_title: bool = False


def with_links(record: Record) -> Record:
    """The record with the links of its text, in place of any that earlier wordings gave it."""
    if not record.kind.is_change:
        return record
    listed = [link for link in record.links if not link.is_from_text]
    texts = [text for text in _texts(record) if record.referents or MAY_REFER.search(text.words)]
    found = [link for text in texts for link in _links_in(text, record)]
    return replace(record, links=(*listed, *_reverted_in_quoted_title(record), *found))


def _texts(record: Record) -> Iterator[_Text]:
    """Comments are left out: they are other people's words, and their keywords close nothing."""
    if title := record.fact("title"):
        yield _Text(_LEADING_TAGS.sub("", str(title.value), count=1), title.evidence, is_title=True)
    for passage in record.passages:
        if passage.role in ("description", "commit"):
            yield _Text(passage.text, passage.evidence)


def _reverted_in_quoted_title(record: Record) -> Iterator[Link]:
    title = record.fact("title")
    # Git may have said what it reverts, and a quoted title's number may be an issue's.
    if not title or record.fact("reverts") or record.fact("hasForeignNumbers"):
        return
    if found := _REVERT_BUTTON.fullmatch(_LEADING_TAGS.sub("", str(title.value), count=1)):
        yield Link(Relation.REVERTS, Target(TargetKind.PULL, int(found["number"])), title.evidence, is_from_text=True)


def _links_in(text: _Text, record: Record) -> Iterator[Link]:
    finder = ReferenceFinder(record)
    is_a_fix = any(fact.value == "fixed" for fact in record.all("changeKind")) or _FIX.search(record.text("title"))
    for sentence in sentences_of(text.words):
        if not record.referents and not MAY_REFER.search(sentence):
            continue
        words = finder.read(sentence)
        if not words.targets:
            continue
        fitting = [
            match
            for match in find_wordings(words)
            if (is_a_fix or not match.wording.in_a_fix) and (text.is_title or not match.wording.in_a_title)
        ]
        for position, target in words.targets.items():
            about_it = [match for match in fitting if match.position == position]
            stated = [_relation_and_target(match, target) for match in about_it if not match.is_denied]
            for relation, meant in dict.fromkeys(stated if about_it else [(Relation.MENTIONS, target)]):
                said = quote(sentence.replace(CODE, "…"))
                evidence = Evidence(text.evidence.place, said, _RULES[relation], text.evidence.inferred)
                yield Link(relation, meant, evidence, is_from_text=True)


def _relation_and_target(match: WordingMatch, target: Target) -> tuple[Relation, Target]:
    wording = match.wording
    if wording.relation is Relation.CLOSES and target.kind is TargetKind.COMMIT:  # The kernel's "Fixes: HASH".
        return Relation.CAUSED_BY if match.opens_sentence else Relation.MENTIONS, target
    if wording.relation is Relation.REVERTS and target.kind is TargetKind.COMMIT:  # It may be one of many commits.
        return Relation.MENTIONS, target
    if wording.is_of_a_change and target.kind is TargetKind.UNKNOWN and not target.repository:
        return wording.relation, replace(target, kind=TargetKind.PULL)
    return wording.relation, target
