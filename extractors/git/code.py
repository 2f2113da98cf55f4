"""Learn a project's operators from the patches of its whole history, and say what each change did to them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from extractors.code.lifetimes import Lifetime, Moment, trace_lifetimes
from extractors.code.names import Names, is_telling
from extractors.code.places import is_source
from extractors.code.project import Project, Reason
from extractors.code.touches import Touch, touches_in
from extractors.code.work import (
    is_a_neighbours,
    meant_as_operators,
    place_of_operator_code,
    shape_of,
    targets_in_code,
    targets_that_gain,
    touched_operators,
)
from extractors.git.changes import Change, MainLine
from extractors.git.clone import Clone
from extractors.git.commits import instant
from extractors.git.patches import Patch, UnreadPatches, whole_tree
from extractors.model.fields import Kind
from extractors.model.file_roles import stem_of
from extractors.model.record import Evidence, Fact
from extractors.operators.catalogue import parts, words

SHORT = 300
"""Commits of a history that is read without asking first whether it has operators."""
TELLING_FILES, TELLING_SHARE = 5, 0.03

PatchReader = Callable[[Path, list[str]], list[Patch]]
"""It gives the patches of some commits of a clone, in their order."""


def read_here(path: Path, commits: list[str]) -> list[Patch]:
    return UnreadPatches(path, commits).read()


def may_have_operators(clone: Clone, line: MainLine, head: str) -> bool:
    """From the names of its files or the subjects of its commits, which cost next to nothing."""
    if len(line.commits) <= SHORT:
        return True
    subjects = [set(parts(commit.subject)) for commit in list(line.commits.values())[:2000]]
    topical = sum(bool(said & words("topics")) or any(map(is_telling, said)) for said in subjects)
    if topical >= TELLING_SHARE * len(subjects):
        return True
    paths = filter(is_source, clone.read("ls-tree", "-r", "-z", "--name-only", head).split("\0"))
    readings = filter(None, map(Names().read, set(map(stem_of, paths))))
    return len({each.name for each in readings if each.is_bare and is_telling(each.name)}) >= TELLING_FILES


class Patches(NamedTuple):
    today: Patch
    history: list[Patch]
    """The oldest first."""


def read_patches(clone: Clone, line: MainLine, head: str, reader: PatchReader) -> Patches:
    commits = sorted((step.commit for step in line.steps if not step.commit.is_merge), key=lambda commit: commit.time)
    # Git keeps an old version of a file as a change to a newer one, so it is quicker from the newest down.
    today, *history = reader(clone.path, [whole_tree(clone, head), *(commit.hash for commit in reversed(commits))])
    return Patches(today, history[::-1])


class PartialRecord(NamedTuple):
    """A record without its repository."""

    kind: Kind
    facts: list[Fact]


class Code:
    def __init__(self, patches: Patches, line: MainLine, shallow_ends: str) -> None:
        self._line = line
        self._unknown = set(shallow_ends.split())
        """These commits seem to add all that was there before."""
        self.project = Project(file for patch in (patches.today, *patches.history) for file in patch.files)
        self._files = {patch.commit: patch.files for patch in patches.history}
        self._touches = {patch.commit: self._touches_in(patch) for patch in patches.history}
        self.lives = trace_lifetimes(self._touches.items(), self._touches_in(patches.today))
        self.unread = sum(patch.unread for patch in patches.history)
        self._milestones: dict[str, list[Fact]] = defaultdict(list)
        """By commit."""
        for life in self.lives:
            if life.added and life.added.touch.owner.operator == life.operator:
                self._note("addsOperator", life.operator, life.added)
            if life.removed:
                self._note("removesOperator", life.operator, life.removed)

    def _touches_in(self, patch: Patch) -> list[Touch]:
        return [touch for file in patch.files for touch in touches_in(file, self.project)]

    def _note(self, field: str, operator: str, moment: Moment) -> None:
        self._milestones[moment.commit].append(Fact(field, operator, moment.touch.evidence(moment.commit)))

    def facts_of(self, change: Change) -> list[Fact]:
        commits = [commit.hash for commit in change.commits if commit.hash not in self._unknown]
        files = {commit: self._files[commit] for commit in commits}
        titled = self.project.named_in(change.title)
        meant = meant_as_operators(titled)
        moments = [Moment(commit, touch) for commit in commits for touch in self._touches[commit]]
        moments = [moment for moment in moments if not is_a_neighbours(moment.touch, meant, self.project)]
        lines = sum(file.size for its_files in files.values() for file in its_files)
        touched = {} if change.is_ignored_by_blame else touched_operators(moments, meant, lines)
        milestones = [fact for commit in commits for fact in self._milestones.get(commit, [])]
        changed = {str(fact.value): fact.evidence for fact in milestones}
        changed |= {name: touch.evidence(commit) for name, (commit, touch) in touched.items()}

        unquoted = Evidence(change.landing.place, "", "")
        facts = [Fact("diffRead", True, unquoted), *milestones]
        facts += [Fact(field, count, unquoted) for field, count in shape_of(files).items() if count]
        facts += [Fact("projectOperator", name, unquoted) for name in sorted(titled)]
        facts += [Fact("changedOperator", name, evidence) for name, evidence in sorted(changed.items())]
        if titled and (evidence := place_of_operator_code(files, self.project)):
            facts.append(Fact("editsOperatorCode", True, evidence))
        on_purpose = [moment for moment in moments if moment.touch.owner.operator in touched]
        targets = [*targets_in_code(on_purpose), *targets_that_gain(on_purpose)]
        return [*facts, *{(fact.field, fact.value): fact for fact in reversed(targets)}.values()]

    def drafts(self) -> Iterator[PartialRecord]:
        for life in self.lives:
            yield PartialRecord(Kind.IMPLEMENTATION, list(self._implementation(life)))
            for backend, moment in life.ports.items():
                evidence = moment.touch.evidence(moment.commit)
                facts = [Fact("portOf", life.operator, evidence), Fact("portedTo", backend, evidence)]
                today = life.backends[backend]
                facts.append(Fact("portDefinedIn", today.site.path, _in_tree(today)))
                if today.owner.sign is Reason.REGISTERED:
                    facts.append(Fact("portRegistered", True, _in_tree(today)))
                yield PartialRecord(Kind.PORT, [*facts, *self._dated("ported", moment)])

    def _implementation(self, life: Lifetime) -> Iterator[Fact]:
        # Today's line and commit would change with every commit, and the record with them.
        sign = life.sign
        yield Fact("implements", life.operator, _in_tree(sign))
        yield Fact("definedIn", sign.site.path, _in_tree(sign))
        if sign.owner.sign is Reason.REGISTERED:
            yield Fact("registered", True, _in_tree(sign))
        for backend, touch in sorted(life.backends.items()):
            yield Fact("onBackend", backend, _in_tree(touch))
        if life.added:
            yield from self._dated("added", life.added)
        if life.removed:
            yield from self._dated("removed", life.removed)

    def _dated(self, verb: str, moment: Moment) -> Iterator[Fact]:
        if moment.commit in self._unknown:
            return
        commit = self._line.commits[moment.commit]
        change = self._line.change_of[commit.hash]
        evidence = moment.touch.evidence(commit.hash)
        yield Fact(f"{verb}ByCommit", commit.hash, evidence)
        yield Fact(verb, instant(commit.time), evidence)
        if change.number:
            yield Fact(f"{verb}With", change.number, evidence)
        if change.shipping:
            yield Fact(f"{verb}InRelease", change.shipping.tag, evidence)


def _in_tree(touch: Touch) -> Evidence:
    evidence = touch.evidence("")
    return Evidence(touch.site.path, evidence.quote, touch.owner.sign.value, evidence.inferred)
