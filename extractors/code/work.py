"""What one change did to operators, from the touches of its commits."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from extractors.code.edits import Fate, FileEdits
from extractors.code.languages import Form
from extractors.code.lives import Moment
from extractors.code.project import Project
from extractors.code.touches import place_of
from extractors.model import Evidence, Fact
from extractors.operators.equivalents import are_akin
from extractors.targets import Axis, Place, in_path, named_in

SWEEP = 12
"""A change that edits more operators than this treats them alike, and is about none that it does not name."""
SLIGHT = 0.1
"""Beside the operators that its title names, a change is about those that have this share of their lines."""


def touched_operators(moments: list[Moment], titled: set[str]) -> dict[str, Moment]:
    """Each with its best evidence. `titled` are the operators that the title names."""
    by_operator = defaultdict(list)
    sizes: Counter[str] = Counter()
    balances: Counter[str] = Counter()
    for moment in moments:
        touch = moment.touch
        by_operator[touch.owner.operator].append(moment)
        sizes[touch.owner.operator] += touch.size
        if touch.fate is not Fate.EDITED:
            balances[touch.owner.operator] += 1 if touch.fate is Fate.CAME else -1
    worked_on = {name for name in by_operator if sizes[name] or balances[name]}
    named = {name for name in worked_on if any(are_akin(name, other) for other in titled)}
    edited = {name for name in worked_on - named if balances[name] <= 0}
    if len(edited) > SWEEP:
        worked_on = named
    elif named:
        worked_on -= {name for name in edited if sizes[name] < SLIGHT * max(sizes[other] for other in named)}
    return {name: min(by_operator[name], key=lambda moment: moment.touch.merit()) for name in sorted(worked_on)}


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
            if not in_path(path, axis):
                for value in named_in(f"{name} {context}", axis, Place.CODE):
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
                for value in in_path(touch.site.path, axis):
                    yield Fact(axis.value, value, touch.evidence(commit).infer("an operator's new code is there"))
