"""Choose the verbs that say what a change did to one operator, where it neither added nor removed its code."""

import re

from extractors.enrich.title_verbs import clauses
from extractors.operators.catalogue import key

_PARTIAL_VERBS = {"added": "extended", "removed": "trimmed"}
"""What to say instead where only a part of the operator was added or removed."""
_NOT_THE_OBJECT = re.compile(r"\b(?:to|in|from|of|on|into|when|with)\b|(?<!support )\bfor\b")
_MAY_FOLLOW = re.compile(
    r"\s*(?:$|[^\w\s]|[^\x00-\x7f]|(?:ops?|operators?|kernels?|layer|support|and|for|to|in|on|from)\b)"
)


def verbs_for(title: str, names: list[str], kinds: list[str], *, is_touched: bool, has_diff: bool) -> list[str]:
    """The verbs, such as "fixed", that apply to the operator with these names.

    `kinds` are the kinds of the whole change, and need not all apply: in "test relu, remove gelu", only the removal is
    gelu's. `is_touched` says that the change edits the operator's code, and `has_diff` that its diff was read.
    """
    spellings = "|".join("[_ -]?".join(map(re.escape, key(name))) for name in names)
    name = re.compile(f"(?:{spellings})\\w*")
    if name.search(title.lower()):
        verbs = _verbs_in_title(title, name, kinds, has_diff)
    elif is_touched:
        # What the title adds or removes is something else.
        verbs = [kind for kind in sorted(kinds) if kind not in _PARTIAL_VERBS]
    else:
        # Only the description names the operator, so all the title's verbs are about something else.
        return []
    if not verbs and is_touched:
        return ["edited"]
    return verbs


def _verbs_in_title(title: str, name: re.Pattern[str], kinds: list[str], has_diff: bool) -> list[str]:
    """The kinds of the clauses that name the operator, or else all the kinds of the change."""
    naming_clauses = [clause for clause in clauses(title) if name.search(clause.words)]
    own_kinds = [clause.kind for clause in naming_clauses if clause.kind in kinds] or sorted(kinds)
    # A diff would have shown it if the whole operator came or went. Without one, the title is believed.
    of_whole_operator = []
    if not has_diff:
        of_whole_operator = [clause.kind for clause in naming_clauses if _is_the_object(name, clause.words)]
    verbs = [kind if kind in of_whole_operator else _PARTIAL_VERBS.get(kind, kind) for kind in own_kinds]
    return list(dict.fromkeys(verbs))


def _is_the_object(name: re.Pattern[str], clause: str) -> bool:
    """Whether the name is the object of the clause's verb.

    It is in "add a gelu op", and not in "remove gelu example" or "add axis to gelu".
    """
    found = name.search(clause)
    if not found:
        return False
    return not _NOT_THE_OBJECT.search(clause[: found.start()]) and bool(_MAY_FOLLOW.match(clause, found.end()))
