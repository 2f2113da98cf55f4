"""The folders that a project has now, and whom its CODEOWNERS names."""

import re

from msgspec import Struct

from extractors.git.clone import Clone
from extractors.model.addresses import LOGIN, PROJECT
from extractors.model.safe_text import printable

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_OWNER = re.compile(rf"(?<!\S)@({LOGIN}(?:/{PROJECT})?)")


class OwnerRule(Struct, frozen=True, array_like=True):
    pattern: str
    owners: list[str]
    """Logins and teams. Owners that are given by an e-mail address are left out."""


class Layout(Struct, frozen=True):
    folders: list[str]
    code_owners: list[OwnerRule]


def read_layout(clone: Clone, head: str) -> Layout:
    folders = clone.ask("ls-tree", "-r", "-d", "-z", "--name-only", head).split("\0")
    text = next(filter(None, (clone.file_at(head, place) for place in _PLACES)), "")
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    rules = [OwnerRule(line.split()[0], _OWNER.findall(line)) for line in lines if line and not line.startswith("[")]
    return Layout([printable(folder) for folder in folders if folder], rules)
