"""The sidebar: who has reviewed, who is assigned, and the labels that a pull request has now."""

import re
from collections.abc import Iterator

from extractors.model.addresses import LOGIN
from extractors.model.people import account
from extractors.model.record import Event, Fact
from extractors.readers.page.boilerplate import is_boilerplate, wording
from extractors.readers.page.grammar import phrases
from extractors.readers.page.headings import has_timeline
from extractors.readers.page.phrase_matches import PhraseMatch, is_login
from extractors.readers.page.text import Page

Sections = dict[str, range]

_PARTICIPANTS = re.compile(r"\d+ participants?")
_ACCOUNT = re.compile(rf"(?:@\S+ |Copilot code review )?@?({LOGIN}(?:\[bot\])?)")
_WORD = re.compile(r"(?<!\S)\S")


def find_sections(page: Page, first: int, stop: int) -> Sections:
    """The last run of the sidebar's headings. One such heading alone may be a description's."""
    sections: Sections = {}
    end, closed = stop, False
    for index in reversed(range(first, stop)):
        piece = page.pieces[index]
        if piece.role == "quoted":
            continue
        if piece.text in wording("sidebar"):
            seen = sections.get(piece.text)
            if seen is not None and seen.start == index + 2:  # "Projects" is also the title of its own menu.
                sections[piece.text] = range(index + 1, seen.stop)
            elif seen is None and not has_timeline(page, index, end):
                sections[piece.text] = range(index + 1, end)
            elif _is_sidebar(sections, closed):
                break
            else:
                sections, closed = {}, False
            end = index
        elif _follows_sidebar(piece.text) and not sections.keys() & {"Reviewers", "Assignees", "Labels"}:
            end, closed = index, True
    return sections if _is_sidebar(sections, closed) else {}


def _follows_sidebar(line: str) -> bool:
    return line.startswith(wording("after_sidebar")) or bool(_PARTICIPANTS.fullmatch(line))


def _is_sidebar(sections: Sections, closed: bool) -> bool:
    return len(sections) + closed >= 2


def entries(page: Page, section: range) -> list[int]:
    return [index for index in section if not is_boilerplate(page.pieces[index].text)]


def listed_reviewers(page: Page, sections: Sections) -> set[str]:
    """Lower-case, whatever they did."""
    pieces = (page.pieces[index] for index in sections.get("Reviewers", ()))
    return {word.removeprefix("@").lower() for piece in pieces for word in piece.text.split()}


def reviewer_events(page: Page, sections: Sections) -> Iterator[Event]:
    """Reviews and requests, all undated. A bare name says nothing: it may be a mere suggestion."""
    section = sections.get("Reviewers", range(0))
    done, end = page.starts[section.start], page.starts[section.stop]
    for word in _WORD.finditer(page.text, done, end):
        if word.start() < done:
            continue
        for phrase in phrases("sidebar"):
            if match := phrase.regex.match(page.text, word.start(), end):
                found, done = PhraseMatch(page, phrase, match), match.end()
                if found.kind == "status":
                    continue
                if found.named:
                    yield Event(found.kind, found.evidence, found.actor, details=phrase.details, summary=True)
                for person in found.people():
                    yield Event(found.kind, found.evidence, target=person, summary=True)


def signs_of_being_open(page: Page, sections: Sections) -> Iterator[Fact]:
    section = sections.get("Reviewers", range(0))
    for phrase in (phrase for phrase in phrases("sidebar") if phrase.kind == "status"):
        if match := phrase.regex.search(page.text, page.starts[section.start], page.starts[section.stop]):
            evidence = page.evidence(match.end() - len(match[0].lstrip()), match.end(), "")
            yield Fact("state", "open", evidence.infer("the sidebar says what a merge still needs"))


def assignees(page: Page, section: range) -> list[Fact]:
    facts: dict[str, Fact] = {}
    for index in entries(page, section):
        text = page.pieces[index].text
        if not text.startswith("@") and not _ACCOUNT.fullmatch(text):
            continue
        logins = re.findall(rf"@({LOGIN})", text) if text.count("@") > 1 else _ACCOUNT.findall(text)
        for login in logins:
            if is_login(login) and (person := account(login)):
                facts.setdefault(login, Fact("assignee", person, page.evidence_of(index, index + 1, "sidebar")))
    return list(facts.values()) or [nothing("assignee", page, section)]


def nothing(field: str, page: Page, section: range) -> Fact:
    return Fact(field, "", page.evidence_of(section.start - 1, section.stop, "sidebar"))
