"""What a change did to one operator, where no code of that operator came or went."""

import re

from extractors.enrich.title_verbs import clauses
from extractors.operators.catalogue import key

_WITHOUT_CODE = {"added": "extended", "removed": "trimmed"}
_NOT_THE_OBJECT = re.compile(r"\b(?:to|in|from|of|on|into|when|with)\b|(?<!support )\bfor\b")
_MAY_FOLLOW = re.compile(
    r"\s*(?:$|[^\w\s]|[^\x00-\x7f]|(?:ops?|operators?|kernels?|layer|support|and|for|to|in|on|from)\b)"
)


def verbs_for(title: str, names: list[str], kinds: list[str], *, is_touched: bool, has_diff: bool) -> list[str]:
    """In "test relu, remove gelu", only one of the two changes is gelu's."""
    spellings = "|".join("[_ -]?".join(map(re.escape, key(name))) for name in names)
    name = re.compile(f"(?:{spellings})\\w*")
    if not name.search(title.lower()):
        # What the title adds or removes is something else. If only the description names it, all its verbs are.
        shared = [kind for kind in sorted(kinds) if kind not in _WITHOUT_CODE]
        return (shared or ["edited"]) if is_touched else []
    own = [clause for clause in clauses(title) if name.search(clause.words)]
    agreed = [clause.kind for clause in own if clause.kind in kinds]
    whole = [] if has_diff else [clause.kind for clause in own if _is_the_object(name, clause.words)]
    verbs = (kind if kind in whole else _WITHOUT_CODE.get(kind, kind) for kind in agreed or sorted(kinds))
    return list(dict.fromkeys(verbs)) or (["edited"] if is_touched else [])


def _is_the_object(name: re.Pattern[str], clause: str) -> bool:
    """It is in "add a gelu op", and not in "remove gelu example" or "add axis to gelu"."""
    found = name.search(clause)
    if not found:
        return False
    return not _NOT_THE_OBJECT.search(clause[: found.start()]) and bool(_MAY_FOLLOW.match(clause, found.end()))
