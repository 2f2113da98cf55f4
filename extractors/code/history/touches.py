"""Which operators' own code a commit changes."""

from collections.abc import Iterator
from typing import NamedTuple

from extractors.code.history.edits import Fate, FileEdits
from extractors.code.history.files import FileOwnership
from extractors.code.languages import ChangedName, Form
from extractors.code.map.names import is_telling
from extractors.code.map.owners import Owner, Owners, Reason
from extractors.model.file_roles import stem_of
from extractors.model.record import Evidence
from extractors.operators.catalogue import key
from extractors.operators.equivalents import are_related

_REASONS = list(Reason)
_TESTS = ("test_", "should_")  # Rust keeps them in the file that they test.


class Touch(NamedTuple):
    """An edit to one operator's code in one commit."""

    owner: Owner
    commit: str
    path: str
    last_path: str
    """What the file is called today, or was called when it was deleted."""
    changed: ChangedName
    line: int
    size: int
    fate: Fate
    is_move: bool = False
    formerly: str = ""
    """The operator that its file was named for before this renaming, if that is another."""

    def merit(self) -> tuple[int, int, str, ChangedName]:
        """The best evidence sorts first."""
        return _REASONS.index(self.owner.reason), -self.size, self.path, self.changed

    @property
    def evidence(self) -> Evidence:
        words = self.path if self.changed.form is Form.FILE else self.changed.name
        is_inferred = self.owner.reason is not Reason.REGISTERED
        return Evidence(place_of(self.commit, self.path, self.line), words, f"diff: {self.owner.reason}", is_inferred)


def place_of(commit: str, path: str, line: int) -> str:
    return f"commit {commit[:10]}, {path}:{line}"


def touches_in(file: FileEdits, commit: str, ownership: FileOwnership) -> Iterator[Touch]:
    """A definition that is plainly another operator's counts for that one, and all the rest for the file's."""
    last_path = ownership.path
    of_file = _owners_at_the_time(file, ownership)
    rest = file.size
    for edit in file.edits:
        if edit.name.startswith(_TESTS):
            rest -= edit.size
            continue
        changed = edit.changed
        named = () if edit.is_stub else ownership.of_name(changed)
        owners = [owner for owner in named if _overrules(owner, changed, of_file)]
        if owners:
            rest -= edit.size
        for owner in owners:
            yield Touch(owner, commit, file.path, last_path, changed, edit.line, edit.size, edit.fate)
    is_move = bool(file.old) and file.old != file.path
    if rest <= 0 and not is_move and file.fate is Fate.EDITED:
        return
    whole = ChangedName(Form.FILE, stem_of(file.path))
    for owner in of_file:
        formerly = ownership.named_by(file.old) if file.old and is_move else ""
        formerly = "" if formerly == owner.operator else formerly
        yield Touch(
            owner, commit, file.path, last_path, whole, file.line or 1, max(rest, 0), file.fate, is_move, formerly
        )


def _owners_at_the_time(file: FileEdits, ownership: FileOwnership) -> Owners:
    """The owners of a file. An edit to `image_ops.ts` is not `crop`'s because what is left of it is `crop.ts` now."""
    owners = ownership.of_file(ownership.path)
    if file.old != file.new or stem_of(file.path) == stem_of(ownership.path):
        return owners
    named_then = tuple(owner for owner in owners if are_related(owner.operator, stem_of(file.path)))
    return named_then or ownership.of_file(file.path)


def _overrules(owner: Owner, changed: ChangedName, of_file: Owners) -> bool:
    """A convolution's file has helpers such as `transpose_kernel`, and a branch for each fused activation."""
    file_operators = [each.operator for each in of_file]
    if not of_file or owner.operator in file_operators:
        return True
    if changed.form in (Form.BRANCH, Form.ENTRY):
        return False
    if owner.reason is Reason.REGISTERED or any(name in owner.operator for name in file_operators):
        return True
    if changed.form is Form.METHOD and key(changed.name) == key(owner.operator):  # As in `Softmax::Reshape`.
        return owner.implements and is_telling(owner.operator)
    is_plainly_named = changed.name == owner.operator or is_telling(owner.operator)
    return owner.implements and (changed.form is not Form.FUNCTION or is_plainly_named)
