"""Say in plain words why a change is a suspect."""

from collections.abc import Iterator

from extractors.model.safe_text import name_without_addresses, printable
from extractors.operators.catalogue import key
from kg.answers.suspects.clues import Clues
from kg.answers.suspects.matches import Match, Spot
from kg.answers.suspects.ranking import Suspect
from kg.words import counted

NOTHING_SHARED = "shares nothing with the report"

_MOST_WORDS = 3
_MOST_SPOTS = 2
_RECENT = 10
_LARGE = 500


def reason_for(suspect: Suspect, clues: Clues, rarity: dict[str, float]) -> str:
    match = suspect.match
    reasons = [*_code_reasons(match), *_word_reasons(match, clues, rarity)] or [NOTHING_SHARED]
    if (lines := sum(file.lines for file in match.candidate.files)) >= _LARGE:
        reasons.append(f"changes {lines:,} lines")
    if suspect.later_changes == 0:
        reasons.append("is the last change")
    elif suspect.later_changes < _RECENT:
        reasons.append(f"came {counted(suspect.later_changes, 'change')} before the last")
    return name_without_addresses(printable("; ".join(reasons)))


def _code_reasons(match: Match) -> Iterator[str]:
    cited = set()
    for name, path in [*match.edited_frames.items(), *match.named_definitions.items()][:1]:
        cited.add(path)
        yield f"edits {name} in {path}"
    for helper in match.helpers[:1]:
        cited.add(helper.path)
        between = helper.lead.calls[helper.name]
        through = f" through {between}" if between else ""
        yield f"edits {helper.name} in {helper.path}, which {helper.lead.name} uses{through}"
    if files := [path for path in match.named_files if path not in cited]:
        more = f" and {counted(len(files) - 1, 'other named file')}" if len(files) > 1 else ""
        yield f"changes {files[0]}{more}"
    elif not cited:
        for path, lead in list(match.lead_files.items())[:1]:
            yield f"changes {path}, which has {lead.name}"


def _word_reasons(match: Match, clues: Clues, rarity: dict[str, float]) -> list[str]:
    """The rarest words, each named once, at the most telling spot that has it."""
    said = [*match.edited_frames, *match.named_definitions, *match.named_files]
    least_rarity = max((rarity[term] for term in match.all_terms), default=0) / 2
    reasons = []
    for spot in Spot:
        words: list[str] = []
        for term in sorted(match.terms[spot], key=lambda term: (-rarity[term], -len(term), term)):
            word = clues.terms[term]
            is_new = not any(_letters(word) in _letters(other) for other in said)
            if is_new and rarity[term] >= least_rarity and len(words) < _MOST_WORDS:
                words.append(f'"{word}"')
                said.append(word)
        if words:
            reasons.append(f"has {', '.join(words)} in its {spot}")
    return reasons[:_MOST_SPOTS]


def _letters(words: str) -> str:
    return key(words).replace(" ", "")
