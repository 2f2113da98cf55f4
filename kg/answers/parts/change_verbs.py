"""Choose the verbs that say what a change did to one operator, where it neither added nor removed its code."""

import re
from functools import lru_cache

from extractors.operators.catalogue import key
from kg.store.index.summaries.changes import ChangeRow

_PARTIAL_VERBS = {"added": "extended", "removed": "trimmed"}
"""What to say instead where only a part of the operator was added or removed."""
_NOT_THE_OBJECT = re.compile(r"\b(?:to|in|from|of|on|into|when|with)\b|(?<!support )\bfor\b")
_MAY_FOLLOW = re.compile(
    r"\s*(?:$|[^\w\s]|[^\x00-\x7f]|(?:ops?|operators?|kernels?|layer|support|and|for|to|in|on|from)\b)"
)


def verbs_for(change: ChangeRow, names: tuple[str, ...], *, is_touched: bool, has_diff: bool) -> list[str]:
    """The verbs, such as "fixed", that apply to the operator with these names.

    The kinds of the whole change need not all apply: in "test relu, remove gelu", only the removal is gelu's.
    `is_touched` says that the change edits the operator's code, and `has_diff` that its diff was read.
    """
    name = _any_spelling(names)
    if name.search(change.title.lower()):
        verbs = _verbs_in_title(change, name, has_diff)
    elif is_touched:
        # What the title adds or removes is something else.
        verbs = [kind for kind in change.kinds if kind not in _PARTIAL_VERBS]
    else:
        # Only the description names the operator, so all the title's verbs are about something else.
        return []
    if not verbs and is_touched:
        return ["edited"]
    return verbs


@lru_cache(maxsize=256)
def _any_spelling(names: tuple[str, ...]) -> re.Pattern[str]:
    spellings = "|".join("[_ -]?".join(map(re.escape, key(name))) for name in names)
    return re.compile(f"(?:{spellings})\\w*")


def _verbs_in_title(change: ChangeRow, name: re.Pattern[str], has_diff: bool) -> list[str]:
    """The kinds of the clauses that name the operator, or else all the kinds of the change."""
    naming_clauses = [(kind, words) for kind, words in change.title_clauses if name.search(words)]
    own_kinds = [kind for kind, _ in naming_clauses if kind in change.kinds] or change.kinds
    verbs = []
    for kind in own_kinds:
        # A diff would have shown it if the whole operator came or went. Without one, the title is believed.
        if kind in _PARTIAL_VERBS and (has_diff or not _is_about_the_whole(name, kind, naming_clauses)):
            verbs.append(_PARTIAL_VERBS[kind])
        else:
            verbs.append(kind)
    return list(dict.fromkeys(verbs))


def _is_about_the_whole(name: re.Pattern[str], kind: str, clauses: list[tuple[str, str]]) -> bool:
    return any(its_kind == kind and _is_the_object(name, words) for its_kind, words in clauses)


def _is_the_object(name: re.Pattern[str], clause: str) -> bool:
    """Whether the name is the object of the clause's verb.

    It is in "add a gelu op", and not in "remove gelu example" or "add axis to gelu".
    """
    found = name.search(clause)
    if not found:
        return False
    return not _NOT_THE_OBJECT.search(clause[: found.start()]) and bool(_MAY_FOLLOW.match(clause, found.end()))
