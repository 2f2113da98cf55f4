"""Read the reviewers that a commit's message names in lines such as `Reviewed-by:` and `Reviewers:`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.model.addresses import LOGIN

SIGNATURE = re.compile(r"(?P<name>[^<>\n]{1,200}?) *<(?P<address>[^<>\n]{0,200})>")

_REVIEW = re.compile(r"(?im)^(?P<key>Reviewed[- ]by|Reviewers?): *(?P<names>\S.*(?:(?<=,)\n.+)*)$")
_PHABRICATOR = re.compile(r"(?m)^(?:Differential Revision|Subscribers|Reviewed By):")
_NEXT_NAME = re.compile(r"(?<=>)[ ,;\n]+|,\s*(?![^<>,]*<)")
_LOGIN = re.compile(rf"(?P<mark>@)?(?P<login>{LOGIN})")


class NamedReviewer(NamedTuple):
    key: str
    """The line's first word, such as "Reviewed-by"."""
    signature: str = ""
    """`Name <address>`"""
    login: str = ""
    is_guess: bool = False
    """A bare name is taken for a login."""

    @property
    def has_approved(self) -> bool:
        return self.key.lower().startswith("reviewed")


def reviewers_in(message: str) -> Iterator[NamedReviewer]:
    """Phabricator lists under `Reviewers:` whoever was asked, so that line counts only in other messages."""
    if "eview" not in message:  # The quick way past most commits.
        return
    is_from_phabricator = _PHABRICATOR.search(message)
    for line in _REVIEW.finditer(message):
        reviewer = NamedReviewer(line["key"])
        if is_from_phabricator and not reviewer.has_approved:
            continue
        for name in map(str.strip, _NEXT_NAME.split(line["names"])):
            if SIGNATURE.fullmatch(name):
                yield reviewer._replace(signature=name)
            elif (found := _LOGIN.fullmatch(name)) and name.lower() not in ("none", "nobody", "tbd"):
                yield reviewer._replace(login=found["login"], is_guess=not found["mark"])
