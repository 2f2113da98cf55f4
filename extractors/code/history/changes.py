"""What one change did to operators, from the touches of its commits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from extractors.code.history.edits import Fate
from extractors.code.history.project_history import ChangedFile, ProjectHistory
from extractors.code.history.touches import Touch, place_of
from extractors.code.languages import Form
from extractors.code.map.names import KnownNames, code_words, is_telling, split_identifier
from extractors.code.map.owners import Reason
from extractors.enrich.targets import Axis, WordPlace, targets_in_path, targets_named_in
from extractors.model.record import Evidence, Fact
from extractors.operators.equivalents import are_related

_MOST_EDITED_OPERATORS = 12
"""A change that edits more operators than this treats them alike, and is about none that it does not name."""
_TIMES_THE_USUAL_EDIT = 3
_FEWEST_LINES_TO_STAND_OUT = 30
"""In such a sweep, an operator stands out if its edit is much larger than the usual one, and is not small."""
_SHARE_BESIDE_TITLED = 0.1
"""Beside the operators that its title names, a change is about those that have this share of their lines."""
_SHARE_IF_ONLY_LISTED = 0.05
"""An operator that is only in a change's tables and switches needs this share of its lines."""
_LEAST_SHARE_OF_FILES = 0.3
"""A back end with less of a change's files has only followed a change to something else."""


class _OperatorEdits:
    """One operator's part of a change."""

    def __init__(self, touches: list[Touch]) -> None:
        self.best = min(touches, key=Touch.merit)
        self.size = sum(touch.size for touch in touches)
        fates = Counter(touch.fate for touch in touches)
        self.balance = fates[Fate.CAME] - fates[Fate.WENT]
        self.is_only_listed = all(touch.changed.form in (Form.BRANCH, Form.ENTRY) for touch in touches)

    @property
    def is_doubtful(self) -> bool:
        """Whether all that shows the operator is an everyday word in a helper's name, such as `max_f`."""
        owner = self.best.owner
        return owner.reason is Reason.INSIDE and not is_telling(owner.operator)


def operators_in_title(title: str, operators: set[str], known: KnownNames) -> set[str]:
    """The project's operators whose names are among a title's words, whether or not they are meant."""
    words = tuple(part for word in re.findall(r"\w+", title) for part in split_identifier(word))
    return {reading.name for reading in known.readings(words)} & operators


def meant_as_operators(titled: set[str]) -> set[str]:
    """The names without those that any title may have, such as the first word of "Add a flag"."""
    return titled - code_words("of_any_sentence")


def touched_operators(touches: list[Touch], titled: set[str], lines: int) -> dict[str, Touch]:
    """The operators that a change works on, each with its best touch, which gets the size of all its touches.

    `titled` are the operators that the title names, and `lines` is the size of the whole change.
    """
    by_operator = defaultdict(list)
    for touch in touches:
        by_operator[touch.owner.operator].append(touch)
    edits = {name: _OperatorEdits(its_touches) for name, its_touches in by_operator.items()}
    edits = {name: each for name, each in edits.items() if each.size or each.balance}
    named = {name for name in edits if any(are_related(name, other) for other in titled)}
    edited = {name for name in edits.keys() - named if edits[name].balance <= 0}
    kept = set(edits)
    if len(edited) > _MOST_EDITED_OPERATORS:
        new = kept - edited
        kept = new if len(new) <= _MOST_EDITED_OPERATORS else named
        usual = median(edits[name].size for name in edited)
        least = max(_TIMES_THE_USUAL_EDIT * usual, _FEWEST_LINES_TO_STAND_OUT)
        kept |= {name for name in edited if edits[name].size >= least}
    elif named:
        largest = max(edits[name].size for name in named)
        kept -= {name for name in edited if edits[name].size < _SHARE_BESIDE_TITLED * largest}
    only_listed = {name for name in kept - named if edits[name].is_only_listed}
    kept -= {name for name in only_listed if edits[name].size < _SHARE_IF_ONLY_LISTED * lines}
    doubtful = {name for name in kept - titled if edits[name].is_doubtful}
    if kept - doubtful:
        kept -= doubtful
    return {name: edits[name].best._replace(size=edits[name].size) for name in sorted(kept)}


def is_a_neighbours(touch: Touch, titled: set[str], history: ProjectHistory) -> bool:
    """A line of `select.cc` in no known definition may be `masked_fill`'s, if that is there too and in the title."""
    if touch.changed.form is not Form.FILE or touch.fate is not Fate.EDITED or touch.owner.operator in titled:
        return False
    return any(map(history.ownership_of(touch.last_path).has_entry_of, sorted(titled)))


def edits_to_files_of(names: set[str], files: list[ChangedFile], history: ProjectHistory) -> Iterator[Fact]:
    """The operators among these whose code is in a file that the change edits, each with the largest such edit."""
    for name in sorted(names):
        holding = [file for file in files if file.edits.size and history.has_had_code_of(name, file.ownership)]
        if holding:
            commit, edits, _ = max(holding, key=lambda file: (file.edits.size, file.edits.path))
            rule = "diff: the title names it, and this file has its code"
            yield Fact(
                "editsOperatorCode", name, Evidence(place_of(commit, edits.path, edits.line), edits.path, rule, True)
            )


def targets_of(files: list[ChangedFile], touches: list[Touch], history: ProjectHistory) -> Iterator[Fact]:
    """The back ends, front ends and data types that a change's code shows. `touches` are those that it meant."""
    yield from _targets_in_names(touches)
    yield from _targets_that_gain(touches, history)
    yield from _own_backends(files)


def _targets_in_names(touches: list[Touch]) -> Iterator[Fact]:
    """What the names of the edited definitions say, where their paths do not: `schedule_conv2d_rocm`."""
    whole = sum(touch.size for touch in touches)
    for axis in (Axis.BACKEND, Axis.DTYPE):
        found = defaultdict(list)
        for touch in touches:
            if not targets_in_path(touch.path, axis):
                for value in targets_named_in(f"{touch.changed.name} {touch.changed.context}", axis, WordPlace.CODE):
                    found[value].append(touch)
        for value, its_touches in found.items():
            if 2 * sum(touch.size for touch in its_touches) > whole:
                yield Fact(axis.value, value, its_touches[0].evidence.infer("the definition's name"))


def _targets_that_gain(touches: list[Touch], history: ProjectHistory) -> Iterator[Fact]:
    """A change that brings an operator to a back end or an importer is for that, whatever else it changes."""
    for touch in touches:
        if touch.fate is Fate.CAME and touch.owner.implements and touch.size:
            evidence = touch.evidence.infer("an operator's new code is there")
            for axis in (Axis.BACKEND, Axis.FRONTEND):
                yield from (Fact(axis.value, value, evidence) for value in targets_in_path(touch.path, axis))
            yield from (Fact("backend", name, evidence) for name in history.ownership_of(touch.last_path).backends)


def _own_backends(files: list[ChangedFile]) -> Iterator[Fact]:
    """The project's own back ends that have a large share of the changed files."""
    by_backend = defaultdict(list)
    for file in files:
        for name in file.ownership.backends:
            by_backend[name].append(file)
    for name, its_files in by_backend.items():
        if len(its_files) > _LEAST_SHARE_OF_FILES * len(files):
            commit, edits, _ = its_files[0]
            place = place_of(commit, edits.path, edits.line or 1)
            yield Fact("backend", name, Evidence(place, edits.path, "the file is in that back end's folder", True))


def diff_shape(files: list[ChangedFile]) -> dict[str, int]:
    """The counts by which the kind of a change is judged, by their fields."""
    edits = [edit for file in files for edit in file.edits.edits if edit.form is not Form.MACRO]
    return {
        "filesRead": len({file.edits.path for file in files}),
        "linesAdded": sum(file.edits.added for file in files),
        "linesRemoved": sum(file.edits.removed for file in files),
        "newDefinitions": sum(edit.balance for edit in edits),
    }
