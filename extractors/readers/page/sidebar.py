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

SidebarSections = dict[str, range]
"""The pieces below each heading of the sidebar, by the heading's text."""

_PARTICIPANTS = re.compile(r"\d+ participants?")
_ACCOUNT = re.compile(rf"(?:@\S+ |Copilot code review )?@?({LOGIN}(?:\[bot\])?)")
_WORD = re.compile(r"(?<!\S)\S")


def find_sections(page: Page, first: int, stop: int) -> SidebarSections:
    """Find the sidebar, as the last run of its headings among some pieces.

    One such heading alone does not count, since a description may have it.
    """
    sections: SidebarSections = {}
    end, has_closing_line = stop, False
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
            elif _is_sidebar(sections, has_closing_line):
                break
            else:
                sections, has_closing_line = {}, False
            end = index
        elif _follows_sidebar(piece.text) and not sections.keys() & {"Reviewers", "Assignees", "Labels"}:
            end, has_closing_line = index, True
    return sections if _is_sidebar(sections, has_closing_line) else {}


def _follows_sidebar(line: str) -> bool:
    return line.startswith(wording("after_sidebar")) or bool(_PARTICIPANTS.fullmatch(line))


def _is_sidebar(sections: SidebarSections, has_closing_line: bool) -> bool:
    headings_needed = 1 if has_closing_line else 2
    return len(sections) >= headings_needed


def entries(page: Page, section: range) -> list[int]:
    """The pieces of a section that are not boilerplate."""
    return [index for index in section if not is_boilerplate(page.pieces[index].text)]


def listed_reviewers(page: Page, sections: SidebarSections) -> set[str]:
    """Every word under "Reviewers" in lower case, and so the login of each reviewer, whatever they did."""
    pieces = (page.pieces[index] for index in sections.get("Reviewers", ()))
    return {word.removeprefix("@").removesuffix("[bot]").lower() for piece in pieces for word in piece.text.split()}


def all_reviewers(page: Page, sections: SidebarSections) -> set[str]:
    """The same words as `listed_reviewers`, or none if some reviewers are folded away, as in "+2 more reviewers"."""
    words = listed_reviewers(page, sections)
    return set() if "more" in words else words


def reviewer_events(page: Page, sections: SidebarSections) -> Iterator[Event]:
    """The reviews and requests under "Reviewers", all undated. A bare name gives none: it may be a mere suggestion."""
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
                if found.has_login:
                    yield Event(found.kind, found.evidence, found.actor, details=phrase.details, summary=True)
                for person in found.people():
                    yield Event(found.kind, found.evidence, target=person, summary=True)


def open_state_facts(page: Page, sections: SidebarSections) -> Iterator[Fact]:
    """Infer that the pull request is open where the sidebar says what a merge still needs."""
    section = sections.get("Reviewers", range(0))
    for phrase in phrases("sidebar"):
        if phrase.kind != "status":
            continue
        if match := phrase.regex.search(page.text, page.starts[section.start], page.starts[section.stop]):
            evidence = page.evidence(match.end() - len(match[0].lstrip()), match.end(), "")
            yield Fact("state", "open", evidence.infer("the sidebar says what a merge still needs"))


def assignees(page: Page, section: range) -> list[Fact]:
    """A fact for each assignee in a section, or one with the value "" if it lists nobody."""
    facts: dict[str, Fact] = {}
    for index in entries(page, section):
        text = page.pieces[index].text
        if not text.startswith("@") and not _ACCOUNT.fullmatch(text):
            continue
        logins = re.findall(rf"@({LOGIN})", text) if text.count("@") > 1 else _ACCOUNT.findall(text)
        for login in logins:
            if is_login(login) and (person := account(login)):
                facts.setdefault(login, Fact("assignee", person, page.evidence_of(index, index + 1, "sidebar")))
    return list(facts.values()) or [_empty_section_fact("assignee", page, section)]


def _empty_section_fact(field: str, page: Page, section: range) -> Fact:
    return Fact(field, "", page.evidence_of(section.start - 1, section.stop, "sidebar"))
