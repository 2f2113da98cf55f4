"""Find where the phrases stand on a page."""

import re

from extractors.model.addresses import LOGIN, PROJECT
from extractors.model.dates import DATE, parse_date
from extractors.model.people import account
from extractors.model.record import Evidence, Person
from extractors.readers.page.boilerplate import is_boilerplate
from extractors.readers.page.grammar import ACTOR, VERB, Phrase, keywords, phrases_by_verb
from extractors.readers.page.text import LINE, Page

_LEAD = re.compile(rf"{ACTOR}\s(?:(?P<date>(?={DATE}))|(?P<verb>{VERB.pattern}))")
_TEAM_LEAD = re.compile(rf"{LOGIN}/{PROJECT}\s(?P<verb>was)")
_LISTED = re.compile(rf"a\steam\b|and\s|@?(?P<login>{LOGIN}(?:/{PROJECT})?)(?P<bot>\s?\[bot\]|\s(?:bot|Bot|AI)\b)?")


class PhraseMatch:
    """A phrase at one place on a page."""

    def __init__(self, page: Page, phrase: Phrase, match: re.Match[str]) -> None:
        self.page, self.phrase, self.match, self.kind = page, phrase, match, phrase.kind
        self.slots = {name: value for name, value in self.match.groupdict().items() if value}
        self.first = self.page.index(self.match.start())
        self.stop = self.page.index(self.match.end() - 1) + 1
        login = self.slots.get("actor", "")
        self.named = bool(login) and is_login(login)
        self.actor = account(login, bot="bot" in self.slots) if self.named else None
        self.when = self.anchor = ""  # The anchor is where the date links to, such as `issuecomment-12`.
        if "date" in self.slots:
            self.when = parse_date(self.slots["date"])
            self.anchor = page.pieces[page.index(match.end("date") - 1)].link.partition("#")[2]

    @property
    def evidence(self) -> Evidence:
        return self.page.evidence(*self.match.span(), self.phrase.region)

    @property
    def is_linked_merge(self) -> bool:
        """Whether it is a merge whose hash links to the commit."""
        if self.kind != "merged" or "commit" not in self.slots:
            return False
        return "/commit/" in self.page.pieces[self.page.index(self.match.start("commit"))].link

    def people(self, slot: str = "people") -> list[Person]:
        listed = (found for found in _LISTED.finditer(self.slots.get(slot, "")) if found["login"])
        return [person for found in listed if (person := account(found["login"], bot=bool(found["bot"])))]


def is_login(word: str) -> bool:
    return word not in keywords() and not (word[0].isupper() and is_boilerplate(word))


def scan(page: Page, first: int = 0) -> list[PhraseMatch]:
    """Every phrase that fills whole pieces, from the piece `first` on.

    It works from the end, so that free text such as a title can never run on into the next event.
    """
    found: list[PhraseMatch] = []
    limit = len(page.text)
    for index in reversed(range(first, len(page))):
        if page.pieces[index].role == "quoted":
            limit = page.starts[index]
            continue
        tried = _worth_trying(page.text, page.starts[index], limit)
        if not tried or not (fitting := _candidates(page, tried, page.starts[index], limit, found)):
            continue
        best = max(fitting, key=_rank) if len(fitting) > 1 else fitting[0]
        covered = len(found)
        while covered and found[covered - 1].first < best.stop:
            covered -= 1
        if all(other.stop <= best.stop for other in found[covered:]):
            found[covered:] = [best]
            if best.named and best.kind != "replied" and best.phrase.pattern[0] in "[{":  # It starts with its actor.
                limit = page.starts[index]
    return found[::-1]


def _rank(found: PhraseMatch) -> tuple[int, int]:
    """The phrase that explains the most characters with its own words wins."""
    free = sum(len(found.slots.get(slot, "")) for slot in ("text", "labels", "links", "milestone"))
    return len(found.match[0]) - free, len(found.match[0])


def _worth_trying(text: str, start: int, limit: int) -> list[Phrase]:
    table = phrases_by_verb()
    word = VERB.match(text, start, limit)
    tried = table.get(word[0], []) if word else []
    if lead := _LEAD.match(text, start, limit) or _TEAM_LEAD.match(text, start, limit):
        tried = tried + table.get(lead["verb"] or "{date}", [])
    return tried


def _candidates(page: Page, tried: list[Phrase], start: int, limit: int, later: list[PhraseMatch]) -> list[PhraseMatch]:
    fitting = []
    for phrase in tried:
        if phrase.free and not _may_end(page, phrase, start, limit):
            continue
        end, regexes = limit, [phrase.regex]
        if phrase.free:
            end = min(limit, _next_dated(phrase, later, limit))
            regexes.insert(0, phrase.dated_regex)
        for regex in regexes:
            if (match := regex.match(page.text, start, end)) and _is_plausible(
                found := PhraseMatch(page, phrase, match)
            ):
                fitting.append(found)
                break
    return fitting


def _may_end(page: Page, phrase: Phrase, start: int, limit: int) -> bool:
    """A quick look ahead, which spares the pattern a slow search through text that has no labels."""
    if "{links}" in phrase.pattern:
        index = page.index(start)
        return any(piece.role == "label" for piece in page.pieces[index : index + 8])
    return "{labels}" not in phrase.pattern or page.text.find("label", start, min(limit, start + 2200)) >= 0


def _next_dated(phrase: Phrase, later: list[PhraseMatch], limit: int) -> int:
    """Free text also ends at an event that does not start with its actor, other than this one's own tail."""
    others = (found for found in later[:-4:-1] if found.kind not in (phrase.kind, "replied", "unlabelled"))
    return next((found.match.start() for found in others if "date" in found.slots), limit)


def _is_linked_name(found: PhraseMatch) -> bool:
    """Where dates are links, names are too. A bare word above the verb is the end of a comment, such as "LGTM"."""
    piece = found.page.pieces[found.page.index(found.match.start("actor"))]
    return (
        piece.role == "name"
        or piece.text != found.slots["actor"]
        or "bot" in found.slots
        or found.slots["actor"] == "ghost"
    )


def _starts_in_line_above(found: PhraseMatch) -> bool:
    """Where an event has lost its actor, the line above may end in a name: "assigned bo", or a mention of "@bo"."""
    piece = found.page.pieces[found.first]
    if not piece.link or piece.end != LINE or found.stop == found.first + 1:
        return False
    if piece.text.startswith("@"):
        return True
    if found.first == 0:
        return False
    before = found.page.pieces[found.first - 1]
    return before.end != LINE and before.text.rpartition(" ")[2] in (",", "and", "assigned", "unassigned", "from", "of")


def _is_plausible(found: PhraseMatch) -> bool:
    if _starts_in_line_above(found):
        return False
    if not found.named and found.slots.get("actor", "AI") != "AI":
        return False
    if found.named and (found.anchor or found.is_linked_merge) and not _is_linked_name(found):
        return False
    # With no "label" after them, only markup shows that these are labels.
    return "links" not in found.slots or found.page.pieces[found.page.index(found.match.start("links"))].role == "label"
