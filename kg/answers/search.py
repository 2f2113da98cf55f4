"""`kg search`: find anything in the store by its words."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import account_cell, label_cell, path_cell
from kg.answers.parts.parameters import About, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.query.clear_match import clear_match
from kg.query.lookup import THING_KINDS
from kg.query.paths import path_at
from kg.query.search import MatchQuality, SearchMatch, search, words_of
from kg.query.spelling import suggest_spellings
from kg.store.snapshot import Snapshot
from kg.words import counted, did_you_mean

_ABOUT_WORDS = About(
    "WORDS...", "Parts of a name or a title in any order, a path, a number, an address, @login or a commit's hash."
)

_RULE = (
    "Whatever has all the words in a name, a path or a title, in any order. Exact matches come first, then the changes "
    "that link to a number, then the things with the most changes, then the latest changes."
)


@dataclass
class Matches(Answer):
    counts: str = ""
    """All the matches by kind, whatever the limit, such as "2 operators, 3 pull requests"."""
    suggestions: list[str] = field(default_factory=list)
    """Other words to search for, if these seem to be misspelt. A note has them too."""
    clear_match: str | None = None
    """The IRI of the one clear answer, if there is one."""

    def for_reading(self) -> Answer:
        """A copy with blank cells in place of "unknown": a change has no count of changes, and a person no day."""
        readable = super().for_reading()
        readable.cells = [["" if cell is None else cell for cell in row] for row in readable.cells]
        return readable

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It found {self.counts or 'nothing'}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "Nothing in the store matches."


def search_words(
    snapshot: Snapshot, *words: Annotated[str, _ABOUT_WORDS], repo: Repo = None, limit: Limit = 20
) -> Matches:
    """Find people, operators, repositories, releases, paths, issues and pull requests by their words."""
    text = " ".join(words)
    if not words_of(text):
        raise UsageError("Give some words to search for.")
    matches = search(snapshot, text, Scope.of(snapshot, repo, None, None).repositories)
    kinds = Counter(map(_kind_in_words, matches))
    answer = Matches(["match", "kind", "changes", "day", "text"], rule=_RULE)
    answer.clear_match = clear_match(snapshot, text, matches)
    answer.basis = kinds["pull request"]
    answer.counts = ", ".join(counted(count, kind, _plural(kind)) for kind, count in kinds.items())
    answer.cells = [_cells(snapshot, match) for match in matches[:limit]]
    answer.add_logins("match")
    if matches and matches[0].quality is MatchQuality.SOME_WORDS:
        answer.notes.append('Nothing has all the words, but they name these. Try "kg experts" or "kg history" next.')
    if all(match.quality >= MatchQuality.DESCRIPTION for match in matches):
        answer.suggestions = suggest_spellings(snapshot, text)
    if answer.suggestions:
        answer.notes.append(did_you_mean(answer.suggestions).strip())
    answer.note_limit(limit, len(matches))
    return answer


def _plural(kind: str) -> str:
    """The plural of a kind where adding "s" would be wrong, and otherwise empty."""
    return "repositories" if kind == "repository" else ""


def _kind_in_words(match: SearchMatch) -> str:
    return THING_KINDS.get(match.kind, match.kind.lower())


def _cells(snapshot: Snapshot, match: SearchMatch) -> list[Cell]:
    if place := path_at(match.iri):
        home = f"in {snapshot.label(place.repository)}" if place.repository else ""
        return [path_cell(*place), match.kind, match.changes, None, home]
    name = account_cell(snapshot, match.iri) if match.kind == "Account" else label_cell(snapshot, match.iri)
    title = snapshot.value(match.iri, "title") or ""
    if match.changes is not None:
        other_name = snapshot.value(match.iri, "name") or snapshot.value(match.iri, "issueTitle") or ""
        text = match.matched_text or (other_name if other_name != name else "")
    elif match.quality is MatchQuality.LINK:
        text = f"{title} ({match.matched_text})"
    elif match.matched_text:
        text = f"{title} (was: {match.matched_text})"
    elif match.quality is MatchQuality.DESCRIPTION:
        text = f"{title} (in its description or labels)"
    else:
        text = title
    return [name, _kind_in_words(match), match.changes, day_cell(match.day), text]
