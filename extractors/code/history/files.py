"""What the map says about each file of a history, and which of those answers a newer map gives otherwise.

Nearly every commit changes the map, and few change anything that an old diff rests on. So the answers are kept. The
questions are asked again where the map's view of the file has changed, or the meaning of one of their words. Only if an
answer differs are the file's commits matched again.
"""

from collections.abc import Callable, Iterable

from msgspec import Struct

from extractors.code.history.maps import TodayAndPast
from extractors.code.languages import ChangedName
from extractors.code.map.names import squashed
from extractors.code.map.owners import CodeOwnership, Owners
from extractors.code.map.project_map import Part
from extractors.memory import Memory


class _Answers(Struct, array_like=True):
    parts: tuple[Part, ...]
    backends: list[str]
    of_name: dict[ChangedName, Owners] = {}
    of_file: dict[str, Owners] = {}
    named_by: dict[str, str] = {}
    has_entry_of: dict[str, bool] = {}
    has_code_of: dict[str, bool] = {}


class FileOwnership:
    """Whose the code of one file is, under any name that it has had. `path` is its last."""

    def __init__(self, path: str, ownership: Callable[[], CodeOwnership], answers: _Answers | None) -> None:
        """`ownership` is only called for a new question, since it may have to make a map."""
        self.path, self._ownership = path, ownership
        self.answers = answers or self._first_answers()

    def _first_answers(self) -> _Answers:
        project_map = self._ownership().project_map
        return _Answers(project_map.parts_of(self.path), project_map.backends_of(self.path))

    @property
    def parts(self) -> tuple[Part, ...]:
        return self.answers.parts

    @property
    def backends(self) -> list[str]:
        return self.answers.backends

    def of_name(self, changed: ChangedName) -> Owners:
        if changed not in self.answers.of_name:
            self.answers.of_name[changed] = self._ownership().of_name(self.path, changed)
        return self.answers.of_name[changed]

    def of_file(self, path: str) -> Owners:
        if path not in self.answers.of_file:
            self.answers.of_file[path] = self._ownership().of_file(path)
        return self.answers.of_file[path]

    def named_by(self, path: str) -> str:
        if path not in self.answers.named_by:
            self.answers.named_by[path] = self._ownership().named_by(path)
        return self.answers.named_by[path]

    def has_entry_of(self, operator: str) -> bool:
        if operator not in self.answers.has_entry_of:
            self.answers.has_entry_of[operator] = operator in self._ownership().operators_in(self.path)
        return self.answers.has_entry_of[operator]

    def has_code_of(self, operator: str) -> bool:
        if operator not in self.answers.has_code_of:
            self.answers.has_code_of[operator] = self._ownership().has_code_of(operator, self.path)
        return self.answers.has_code_of[operator]

    def ask_again(self) -> bool:
        """Put all questions to the present map. Returns whether an answer differs."""
        before, self.answers = self.answers, self._first_answers()
        for changed in before.of_name:
            self.of_name(changed)
        for path in before.of_file:
            self.of_file(path)
        for path in before.named_by:
            self.named_by(path)
        for operator in before.has_entry_of:
            self.has_entry_of(operator)
        for operator in before.has_code_of:
            self.has_code_of(operator)
        return self.answers != before

    def words(self) -> str:
        """The names in its questions, in which `squashed` words can be looked for."""
        names = (f"{changed.name} {changed.context}" for changed in self.answers.of_name)
        return squashed(" ".join([self.path, *self.answers.named_by, *names]))


class _AnswerInputs(Struct, array_like=True, gc=False):
    """What the answers on one file rest on."""

    view: bytes
    paths: list[str]
    words: str


class FileTable:
    """The files of a history, by their last paths."""

    def __init__(self, maps: TodayAndPast, memory: Memory) -> None:
        self._maps = maps
        self._answers = memory.table("answers on files", _Answers)
        self._commits = memory.table("commits of files", set[str])
        self._inputs = memory.state("inputs of answers", dict[str, _AnswerInputs])
        self._opened: dict[str, FileOwnership] = {}

    def __getitem__(self, path: str) -> FileOwnership:
        if path not in self._opened:
            self._opened[path] = FileOwnership(path, lambda: self._maps.ownership_of(path), self._answers.get(path))
        return self._opened[path]

    def note_commit(self, path: str, commit: str) -> None:
        self._commits.setdefault(path, set()).add(commit)

    def commits_of(self, paths: Iterable[str]) -> set[str]:
        return {commit for path in paths for commit in self._commits.get(path) or []}

    def ask_again(self, changed_words: set[str]) -> list[str]:
        """Renew the answers that are in doubt. Returns the files on which the present maps give other ones."""
        doubtful = [path for path, inputs in self._inputs.items() if self._is_in_doubt(path, inputs, changed_words)]
        return [path for path in doubtful if self[path].ask_again()]

    def _is_in_doubt(self, path: str, inputs: _AnswerInputs, changed_words: set[str]) -> bool:
        if inputs.view != self._maps.view_of(path, inputs.paths):
            return True
        return not self._maps.is_in_past_map(path) and any(word in inputs.words for word in changed_words)

    def keep(self) -> None:
        for path, file in self._opened.items():
            self._answers[path] = file.answers
            paths = list(file.answers.of_file)
            self._inputs[path] = _AnswerInputs(self._maps.view_of(path, paths), paths, file.words())
