"""Find where the phrases stand on a page."""

import re

from extractors.model.addresses import LOGIN, PROJECT
from extractors.model.dates import DATE, parse_date
from extractors.model.people import account
from extractors.model.record import Evidence, Person
from extractors.readers.page.boilerplate import is_boilerplate
from extractors.readers.page.grammar import ACTOR, FREE_TEXT_SLOTS, VERB, Phrase, keywords, phrases_by_verb
from extractors.readers.page.text import LINE_BREAK, Page

MAY_BE_QUOTED = "it reads as an event, though the comment above may only quote it"

_ACTOR_AND_VERB = re.compile(rf"{ACTOR}\s(?:(?P<date>(?={DATE}))|(?P<verb>{VERB.pattern}))")
_TEAM_AND_VERB = re.compile(rf"{LOGIN}/{PROJECT}\s(?P<verb>was)")
_LISTED_PERSON = re.compile(
    rf"a\steam\b|and\s|@?(?P<login>{LOGIN}(?:/{PROJECT})?)(?P<bot>\s?\[bot\]|\s(?:bot|Bot|AI)\b)?"
)


class PhraseMatch:
    """A phrase at one place on a page, from the piece `first` up to the piece `stop`.

    `has_login` says that a login stands as its actor. `actor` may still be None then, as it is for "ghost".
    `may_be_quoted` says that it may be a comment's text, so that what it tells of is only inferred.
    """

    def __init__(self, page: Page, phrase: Phrase, match: re.Match[str]) -> None:
        self.page = page
        self.phrase = phrase
        self.match = match
        self.kind = phrase.kind
        self.slots = {name: value for name, value in self.match.groupdict().items() if value}
        self.first = self.page.index(self.match.start())
        self.stop = self.page.index(self.match.end() - 1) + 1
        login = self.slots.get("actor", "")
        self.has_login = bool(login) and is_login(login)
        self.actor = account(login, bot="bot" in self.slots) if self.has_login else None
        self.may_be_quoted = False
        self.when = ""
        self.anchor = ""  # Where the date links to, such as `issuecomment-12`.
        if "date" in self.slots:
            self.when = parse_date(self.slots["date"])
            self.anchor = page.pieces[page.index(match.end("date") - 1)].link.partition("#")[2]

    @property
    def evidence(self) -> Evidence:
        evidence = self.page.evidence(*self.match.span(), self.phrase.region)
        return evidence.infer(MAY_BE_QUOTED) if self.may_be_quoted else evidence

    @property
    def is_linked_merge(self) -> bool:
        """Whether it is a merge whose hash links to the commit."""
        if self.kind != "merged" or "commit" not in self.slots:
            return False
        return "/commit/" in self.page.pieces[self.page.index(self.match.start("commit"))].link

    def people(self, slot: str = "people") -> list[Person]:
        """The accounts and teams that a slot lists, as in "bo, cy and acme/core"."""
        listed = (found for found in _LISTED_PERSON.finditer(self.slots.get(slot, "")) if found["login"])
        return [person for found in listed if (person := account(found["login"], bot=bool(found["bot"])))]


def is_login(word: str) -> bool:
    """Whether a word with the shape of a login can be one, and is not one of GitHub's own words."""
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
        tried = _phrases_worth_trying(page.text, page.starts[index], limit)
        if not tried:
            continue
        fitting = _matches_at(page, tried, page.starts[index], limit, found)
        if not fitting:
            continue
        best = max(fitting, key=_rank) if len(fitting) > 1 else fitting[0]
        # A match replaces the later ones that it covers whole. If it ends inside one, it is dropped itself.
        covered = len(found)
        while covered and found[covered - 1].first < best.stop:
            covered -= 1
        if all(other.stop <= best.stop for other in found[covered:]):
            found[covered:] = [best]
            starts_with_actor = best.has_login and best.phrase.pattern[0] in "[{"
            if starts_with_actor and best.kind != "replied":
                limit = page.starts[index]
    return found[::-1]


def _rank(found: PhraseMatch) -> tuple[int, int]:
    """A key by which the best match is the greatest: the one whose fixed words explain the most characters."""
    free = sum(len(found.slots.get(slot, "")) for slot in FREE_TEXT_SLOTS)
    return len(found.match[0]) - free, len(found.match[0])


def _phrases_worth_trying(text: str, start: int, limit: int) -> list[Phrase]:
    """The phrases whose verb stands at an offset, or after an actor there."""
    table = phrases_by_verb()
    word = VERB.match(text, start, limit)
    tried = table.get(word[0], []) if word else []
    if lead := _ACTOR_AND_VERB.match(text, start, limit) or _TEAM_AND_VERB.match(text, start, limit):
        tried = tried + table.get(lead["verb"] or "{date}", [])
    return tried


def _matches_at(page: Page, tried: list[Phrase], start: int, limit: int, later: list[PhraseMatch]) -> list[PhraseMatch]:
    """The plausible matches of the phrases at an offset. `later` are the matches below it, the nearest last."""
    fitting = []
    for phrase in tried:
        if not phrase.has_free_text:
            end = limit
            regexes = [phrase.regex]
        elif _may_have_its_labels(page, phrase, start, limit):
            end = min(limit, _free_text_limit(phrase, later, limit))
            regexes = [phrase.dated_regex, phrase.regex]
        else:
            continue
        for regex in regexes:
            if match := regex.match(page.text, start, end):
                found = PhraseMatch(page, phrase, match)
                if _is_plausible(found):
                    fitting.append(found)
                    break
    return fitting


def _may_have_its_labels(page: Page, phrase: Phrase, start: int, limit: int) -> bool:
    """False if a phrase needs labels and none are near. This spares its pattern a slow search."""
    if "{links}" in phrase.pattern:
        index = page.index(start)
        return any(piece.role == "label" for piece in page.pieces[index : index + 8])
    return "{labels}" not in phrase.pattern or page.text.find("label", start, min(limit, start + 2200)) >= 0


def _free_text_limit(phrase: Phrase, later: list[PhraseMatch], limit: int) -> int:
    """The offset at which a phrase's free text must end: the next dated event, even one with no actor before it."""
    for found in reversed(later[-3:]):
        may_be_own_tail = found.kind in (phrase.kind, "replied", "unlabelled")
        if "date" in found.slots and not may_be_own_tail:
            return found.match.start()
    return limit


def _is_linked_name(found: PhraseMatch) -> bool:
    """Whether the actor is more than a bare word on a line of its own.

    Where dates are links, names are too. There a bare word above the verb is the end of a comment, such as "LGTM".
    """
    piece = found.page.pieces[found.page.index(found.match.start("actor"))]
    return (
        piece.role == "name"
        or piece.text != found.slots["actor"]
        or "bot" in found.slots
        or found.slots["actor"] == "ghost"
    )


def _starts_in_line_above(found: PhraseMatch) -> bool:
    """Whether the match has taken its actor from the end of the line above.

    Where an event has lost its actor, that line may end in a name: "assigned bo", or a mention of "@bo".
    """
    piece = found.page.pieces[found.first]
    if not piece.link or piece.end != LINE_BREAK or found.stop == found.first + 1:
        return False
    if piece.text.startswith("@"):
        return True
    if found.first == 0:
        return False
    before = found.page.pieces[found.first - 1]
    last_word = before.text.rpartition(" ")[2]
    return before.end != LINE_BREAK and last_word in (",", "and", "assigned", "unassigned", "from", "of")


def _is_plausible(found: PhraseMatch) -> bool:
    if _starts_in_line_above(found):
        return False
    if not found.has_login and found.slots.get("actor", "AI") != "AI":
        return False
    if found.has_login and (found.anchor or found.is_linked_merge) and not _is_linked_name(found):
        return False
    # With no "label" after them, only markup shows that these are labels.
    return "links" not in found.slots or found.page.pieces[found.page.index(found.match.start("links"))].role == "label"
