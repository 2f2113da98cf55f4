"""What one change did to operators, from the touches of its commits."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.code.edits import Fate, FileEdits
from extractors.code.languages import Form
from extractors.code.lifetimes import Moment
from extractors.code.names import is_telling
from extractors.code.places import words
from extractors.code.project import Project
from extractors.code.touches import Touch, place_of
from extractors.enrich.targets import Axis, WordPlace, targets_in_path, targets_named_in
from extractors.model.record import Evidence, Fact
from extractors.operators.equivalents import are_related

MOST_EDITED_OPERATORS = 12
"""A change that edits more operators than this treats them alike, and is about none that it does not name."""
SHARE_BESIDE_TITLED = 0.1
"""Beside the operators that its title names, a change is about those that have this share of their lines."""
SHARE_IF_ONLY_LISTED = 0.05
"""An operator that is only in a change's tables and switches needs this share of its lines."""


class _Share:
    """One operator's part of a change."""

    def __init__(self, moments: list[Moment]) -> None:
        touches = [moment.touch for moment in moments]
        self.best = min(moments, key=lambda moment: moment.touch.merit())
        self.size = sum(touch.size for touch in touches)
        fates = Counter(touch.fate for touch in touches)
        self.balance = fates[Fate.CAME] - fates[Fate.WENT]
        self.is_only_listed = all(touch.site.definition.form in (Form.BRANCH, Form.ENTRY) for touch in touches)

    @property
    def is_doubtful(self) -> bool:
        """An everyday word in a helper's name, such as `inner` or `max_f`."""
        owner = self.best.touch.owner
        return not owner.implements and not is_telling(owner.operator)


def meant_as_operators(titled: set[str]) -> set[str]:
    """Without the words that any title may have, such as the first of "Add a flag"."""
    return titled - words("of_any_sentence")


def touched_operators(moments: list[Moment], titled: set[str], lines: int) -> dict[str, Moment]:
    """Each with its best evidence. `titled` are the operators that the title names, and `lines` are all its work."""
    by_operator = defaultdict(list)
    for moment in moments:
        by_operator[moment.touch.owner.operator].append(moment)
    shares = {name: _Share(its_moments) for name, its_moments in by_operator.items()}
    shares = {name: share for name, share in shares.items() if share.size or share.balance}

    named = {name for name in shares if any(are_related(name, other) for other in titled)}
    edited = {name for name in shares.keys() - named if shares[name].balance <= 0}
    kept = set(shares)
    if len(edited) > MOST_EDITED_OPERATORS:
        kept = named
    elif named:
        largest = max(shares[name].size for name in named)
        kept -= {name for name in edited if shares[name].size < SHARE_BESIDE_TITLED * largest}

    kept -= {
        name
        for name in kept - named
        if shares[name].is_only_listed and shares[name].size < SHARE_IF_ONLY_LISTED * lines
    }
    doubtful = {name for name in kept - titled if shares[name].is_doubtful}
    if kept - doubtful:
        kept -= doubtful
    return {name: shares[name].best for name in sorted(kept)}


def is_a_neighbours(touch: Touch, titled: set[str], project: Project) -> bool:
    """A line of `select.cc` in no known definition may be `masked_fill`'s, if that is there too and in the title."""
    if touch.site.definition.form is not Form.FILE or touch.fate is not Fate.EDITED:
        return False
    if any(are_related(touch.owner.operator, name) for name in titled):
        return False
    return not titled.isdisjoint(project.operators_in(touch.site.path))


def place_of_operator_code(files: dict[str, list[FileEdits]], project: Project) -> Evidence | None:
    """The largest edit to a file that holds operators, if there is one. The files are by commit."""
    edited = [
        (file.size, file.path, file.line, commit)
        for commit, its_files in files.items()
        for file in its_files
        if file.size and project.holds_operators(file.path)
    ]
    if not edited:
        return None
    _, path, line, commit = max(edited)
    return Evidence(place_of(commit, path, line), path, "diff: the title names it, and this file holds operators", True)


def targets_in_code(moments: list[Moment]) -> Iterator[Fact]:
    """What the definitions of its operators say, where their paths do not: `schedule_conv2d_rocm`."""
    for axis in (Axis.BACKEND, Axis.DTYPE):
        found = defaultdict(list)
        for moment in moments:
            path, (_, name, context) = moment.touch.site
            if not targets_in_path(path, axis):
                for value in targets_named_in(f"{name} {context}", axis, WordPlace.CODE):
                    found[value].append(moment)
        whole = sum(moment.touch.size for moment in moments)
        for value, its_moments in found.items():
            if 2 * sum(moment.touch.size for moment in its_moments) > whole:
                commit, touch = its_moments[0]
                yield Fact(axis.value, value, touch.evidence(commit).infer("the definition's name"))


def shape_of(by_commit: dict[str, list[FileEdits]]) -> dict[str, int]:
    """By field."""
    files = [file for its_files in by_commit.values() for file in its_files]
    edits = [edit for file in files for edit in file.edits if edit.form is not Form.MACRO]
    return {
        "filesRead": len({file.path for file in files}),
        "linesAdded": sum(file.added for file in files),
        "linesRemoved": sum(file.removed for file in files),
        "newDefinitions": sum(edit.balance for edit in edits),
    }


def targets_that_gain(moments: list[Moment]) -> Iterator[Fact]:
    """A change that brings an operator to a back end or an importer is for that, whatever else it changes."""
    for commit, touch in moments:
        if touch.fate is Fate.CAME and touch.owner.implements and touch.size:
            for axis in (Axis.BACKEND, Axis.FRONTEND):
                for value in targets_in_path(touch.site.path, axis):
                    yield Fact(axis.value, value, touch.evidence(commit).infer("an operator's new code is there"))
