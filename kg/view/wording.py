"""Reword an answer's advice for a page, where a control or a link does what a flag or a command does in a terminal.

Advice to fill the store, such as "kg sync", stays: no page can do that.
"""

import re

_REWORDINGS = (
    (r"; --(?:limit|all) [a-z ]+", ""),
    (r" ?To look in all names and titles: kg search .*", ""),
    (r' Try "kg experts" or "kg history" next\.', ""),
    (r'"kg show --why" says', "Each change's page says"),
    (r"--framework picks one", "“Meaning in” picks one"),
    (r': see "kg operators \S+"', ""),
    (r'see "kg project \S+"', "see the map on its page"),
    (r'"kg project" lists', "the map on the repository's page lists"),
    (r'For all of it, see "kg owners"', "The repository's page has its owners"),
    (r"Name (?:one|it) with --repo", "Choose a repository"),
    (r"A table shows the largest, and --format tsv the others", "The table shows the largest"),
    (r"Are --good and --bad swapped", "Are the two swapped"),
    (r" Give the older one as --since\.", ""),
    (
        r"Name an operator, give --lacks or give --not-in, but only one of them",
        "Choose “Lacking on” or “Not in”, not both",
    ),
)


def without_flags(sentence: str) -> str:
    for pattern, replacement in _REWORDINGS:
        sentence = re.sub(pattern, replacement, sentence)
    return sentence
