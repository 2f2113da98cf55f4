"""Which operators' own code a commit changes."""

from collections.abc import Iterator
from typing import NamedTuple

from extractors.code.edits import Fate, FileEdits
from extractors.code.families import Site
from extractors.code.languages import Form
from extractors.code.project import Owner, Project, Reason, file_site
from extractors.model.record import Evidence

_SIGNS = list(Reason)
_TESTS = ("test_", "should_")  # Rust keeps them in the file that they test.


class Touch(NamedTuple):
    owner: Owner
    site: Site
    line: int
    size: int
    fate: Fate
    is_move: bool = False
    formerly: str = ""
    """The operator that its file was named for before this renaming, if that is another."""

    def merit(self) -> tuple[int, int, Site]:
        """The best evidence sorts first."""
        return _SIGNS.index(self.owner.sign), -self.size, self.site

    def evidence(self, commit: str) -> Evidence:
        path, definition = self.site
        place = place_of(commit, path, self.line)
        words = path if definition.form is Form.FILE else definition.name
        return Evidence(place, words, f"diff: {self.owner.sign}", inferred=self.owner.sign is not Reason.REGISTERED)


def place_of(commit: str, path: str, line: int) -> str:
    return f"commit {commit[:10]}, {path}:{line}"


def touches_in(file: FileEdits, project: Project) -> Iterator[Touch]:
    """A definition that is plainly another operator's counts for that one, and all the rest for the file's."""
    if not project.concerns(file.path):
        return
    site = file_site(file.path)
    of_file = project.owner_of_file(file.path)
    rest = file.size
    for edit in file.edits:
        inner = Site(file.path, edit.definition)
        owner = project.owner(inner)
        if edit.name.startswith(_TESTS):
            rest -= edit.size
        elif owner and not edit.is_stub and (not of_file or _overrules(owner, inner, of_file, project)):
            rest -= edit.size
            yield Touch(owner, inner, edit.line, edit.size, edit.fate)
    if not of_file:
        return
    is_move = bool(file.old) and file.old != file.path
    before = project.owner(file_site(file.old)) if file.old and is_move else None
    formerly = before.operator if before and before.operator != of_file.operator else ""
    if rest > 0 or is_move or _fate(file) is not Fate.EDITED:
        yield Touch(of_file, site, file.line or 1, max(rest, 0), _fate(file), is_move, formerly)


def _overrules(owner: Owner, site: Site, of_file: Owner, project: Project) -> bool:
    """A convolution's file has helpers such as `transpose_kernel`, and a branch for each fused activation."""
    if owner.sign is Reason.REGISTERED or owner.operator == of_file.operator:
        return True
    if owner.implements and project.owner_of_class(site):  # Without that, `Reshape` may be a method of any layer.
        return True
    if site.definition.form in (Form.BRANCH, Form.ENTRY):
        return False
    return owner.sign is Reason.FAMILY or (owner.implements and of_file.operator in owner.operator)


def _fate(file: FileEdits) -> Fate:
    if not file.old:
        return Fate.CAME
    return Fate.EDITED if file.new else Fate.WENT
