"""The sentences under a table: a line for its rule, or with `--why` all that there is to say."""

import re
import textwrap

from kg.answers.parts.answer import Answer, Detail
from kg.cli.output.terminal import window_width

_LINE_IN_A_PIPE = 120
_FIRST_SENTENCE = re.compile(r'.*?[.?]"?(?= [A-Z"]|$)')
_POINTER = "--why says more."


def explanation_of(answer: Answer, why: bool) -> list[str]:
    """The lines to print. Without `why`, notes on the method are left out, and warnings stay."""
    if why:
        return answer.explanation
    rule, *others = answer.explanation
    notes = [note.brief if isinstance(note, Detail) else note for note in others if note in answer.notes]
    notes = [note for note in notes if note]
    basis = [line for line in others if line not in answer.notes]
    first = _FIRST_SENTENCE.match(rule)
    summary = textwrap.shorten(first[0] if first else rule, window_width() or _LINE_IN_A_PIPE, placeholder=" …")
    if summary != rule or any(isinstance(note, Detail) for note in others):
        basis.append(_POINTER)
    return [summary, " ".join(basis), *notes] if basis else [summary, *notes]
