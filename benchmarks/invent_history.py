"""Invent a framework's history: python benchmarks/invent_history.py FOLDER COMMITS OPERATORS

It is a bare clone in which pull requests are squashed. For every 1,000 commits it has 1,500 pull refs, and a release
on a branch with backports. A few people, operators and files get most of the work. People and code are invented.
"""

import random
import subprocess
import sys
from itertools import product
from pathlib import Path
from typing import IO, NamedTuple

from extractors.data_files import data_path, load_list

REPOSITORY = "example-ml/loom"
COMMITS_PER_RELEASE = 1000
BACKPORTS_PER_RELEASE = 8
SECONDS_PER_COMMIT = 2400
BACKENDS = ("cpu", "cuda", "xpu")
WORDS = [
    "shape",
    "dtype",
    "stride",
    "cache",
    "graph",
    "stream",
    "layout",
    "memory",
    "index",
    "scalar",
    "buffer",
    "device",
    "empty",
    "large",
    "negative",
]
FORGE = "GitHub <noreply@github.com>"


class Edit(NamedTuple):
    title: str
    files: dict[str, str | None]
    """The new content of each. None deletes one."""


class Landed(NamedTuple):
    mark: int
    author: str
    message: str
    files: dict[str, str | None]


def operator_names(count: int) -> list[str]:
    """Real names first, and then variants of them."""
    lists = (load_list(data_path(f"operators/{name}.txt")) for name in ("paddle", "pytorch"))
    real = sorted({line.split()[0].strip("_") for lines in lists for line in lines if line.islower()})
    random.Random(0).shuffle(real)
    variants = (f"{word}_{name}" for word, name in product(("fused", "sparse", "tiled"), real))
    return list(dict.fromkeys([*real, *variants]))[:count]


class Code:
    """The project's files, each a few functions of a few lines."""

    def __init__(self, dice: random.Random, operators: int) -> None:
        self._dice, self.waiting, self._present = dice, operator_names(operators), []
        self._files: dict[str, list[str]] = {}
        self._paths_of: dict[str, list[str]] = {}
        self._core: list[str] = []

    def _skewed(self, items: list[str]) -> str:
        return items[int(len(items) * self._dice.random() ** 3)]

    def _line(self) -> str:
        first, second = self._dice.sample(WORDS, 2)
        return f"  check_{first}(x.{second}(), {self._dice.randrange(10**6)});\n"

    def _create(self, path: str, name: str, ending: str = "") -> None:
        lines = []
        for part in ("prepare", "compute", "finish"):
            lines += [f"void {name}_{part}(Tensor x) {{\n", *(self._line() for _ in range(6)), "}\n\n"]
        self._files[path] = [*lines, ending]

    def _contents(self, paths: list[str]) -> dict[str, str | None]:
        return {path: "".join(self._files[path]) for path in paths}

    def _changed(self, path: str) -> list[str]:
        lines = list(self._files[path])
        for _ in range(self._dice.randint(1, 4)):
            lines[8 * self._dice.randrange(3) + self._dice.randint(1, 6)] = self._line()
        return lines

    def add_operator(self) -> Edit:
        name, group = self.waiting.pop(0), f"group{len(self._present) % 50}"
        paths = self._paths_of[name] = [f"src/ops/{group}/{name}_op.cc"]
        self._create(paths[0], name, f"REGISTER_OPERATOR({name}, Maker);\n")
        for backend in BACKENDS[: self._dice.randint(1, 3)]:
            paths.append(f"src/kernels/{backend}/{group}/{name}_kernel.cc")
            self._create(paths[-1], name, f"REGISTER_KERNEL({name}, {backend.upper()}, {name}_compute);\n")
        self._present.append(name)
        return Edit(f"Add {name} op", self._contents(paths) | self._test(name))

    def _test(self, name: str) -> dict[str, str | None]:
        return {f"tests/{name[0]}/{name[:2]}/test_{name}.py": f"SEED = {self._dice.randrange(10**6)}\n"}

    def remove_operator(self) -> Edit:
        name = self._present.pop(self._dice.randrange(len(self._present)))
        return Edit(f"Remove {name} op", dict.fromkeys(self._paths_of[name]))

    def move_file(self) -> Edit:
        paths = self._paths_of[self._dice.choice(self._present)]
        old = paths.pop()
        paths.append(old.rpartition(".")[0] + (".cpp" if old.endswith(".cc") else ".cc"))
        self._files[paths[-1]] = self._files[old]
        return Edit("Rename a file", {old: None} | self._contents(paths[-1:]))

    def edit(self, *, lands: bool) -> Edit:
        dice, words = self._dice, " ".join(self._dice.sample(WORDS, 3))
        if dice.random() < 0.5:
            name = self._skewed(self._present)
            paths = dice.sample(self._paths_of[name], dice.randint(1, 2))
            title = dice.choice([f"Fix {name} with {words}", f"Speed up {name} for {words}", f"[CUDA] Support {words}"])
        else:
            if len(self._core) < 1000 and (not self._core or dice.random() < 0.3):
                self._core.append(f"src/core/{dice.choice(WORDS)}/part{len(self._core)}.cc")
                self._create(self._core[-1], f"part{len(self._core)}")
            name, paths = "core", list({self._skewed(self._core): None for _ in range(dice.randint(1, 3))})
            title = f"{dice.choice(['Fix', 'Tidy', 'Update'])} {words}"
        changed = {path: self._changed(path) for path in paths}
        if lands:
            self._files |= changed
        return Edit(title, {path: "".join(lines) for path, lines in changed.items()} | self._test(name))


class Ref(NamedTuple):
    name: str
    mark: int
    since: int
    """How many commits the main line had when it appeared."""


class Writer:
    """Writes the history for `git fast-import`."""

    def __init__(self, stream: IO[bytes], commits: int, operators: int) -> None:
        self._stream, self._commits, self._operators = stream, commits, operators
        self._dice = random.Random(1)
        self._code = Code(self._dice, operators)
        self._clock, self._marks, self._number = 1_500_000_000, 0, 0
        self.line: list[Landed] = []
        self.refs: list[Ref] = []

    def _commit(self, parent: int, author: str, committer: str, message: str, files: dict[str, str | None]) -> int:
        self._marks += 1
        text = f"commit refs/heads/scratch\nmark :{self._marks}\nauthor {author} {self._clock} +0000\n"
        text += f"committer {committer} {self._clock} +0000\ndata {len(message)}\n{message}\n"
        if parent:
            text += f"from :{parent}\n"
        for path, content in files.items():
            text += f"D {path}\n" if content is None else f"M 644 inline {path}\ndata {len(content)}\n{content}\n"
        self._stream.write(text.encode())
        return self._marks

    def _person(self) -> str:
        number = int((self._commits // 25) * self._dice.random() ** 3)
        syllables = "".join("bdgklmnprs"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(100 + number))
        address = f"{number + 1}+dev{number}-x@users.noreply.github.com" if number % 3 else f"dev{number}-x@work.test"
        return f"{syllables.title()} {syllables[::-1].title()} <{address}>"

    def _offer(self, edit: Edit, author: str) -> int:
        """Open a pull request, and return its number."""
        self._number += self._dice.randint(1, 2)
        head = self._commit(self.line[-1].mark, author, author, edit.title, edit.files)
        self.refs.append(Ref(f"refs/pull/{self._number}/head", head, len(self.line) + 1))
        return self._number

    def _next_edit(self) -> Edit:
        dice, code = self._dice, self._code
        if len(code.waiting) > self._operators * (1 - (len(self.line) + 1) / self._commits):
            return code.add_operator()
        if len(self.line) > 1000 and dice.random() < 0.004:
            return dice.choice([code.remove_operator, code.move_file, code.move_file, code.move_file])()
        return code.edit(lands=True)

    def _land(self) -> None:
        dice, author, edit = self._dice, self._person(), self._next_edit()
        body = " ".join(dice.choices(WORDS, k=dice.randint(10, 60))).capitalize() + "."
        if self.line and dice.random() < 0.1:
            body += f" See #{dice.randint(1, self._number + 1)}."
        if dice.random() < 0.1:
            body += f"\n\nCo-authored-by: {self._person()}"
        if len(self.line) > 100 and dice.random() < 0.005:
            undone = dice.choice(self.line[-100:]).message.partition("\n")[0]
            edit = edit._replace(title=f'Revert "{undone}"')
        if self.line and dice.random() < 0.98:
            message, committer = f"{edit.title} (#{self._offer(edit, author)})\n\n{body}", FORGE
        else:
            message, committer = f"{edit.title}\n\n{body}", author
        mark = self._commit(self.line[-1].mark if self.line else 0, author, committer, message, edit.files)
        self.line.append(Landed(mark, author, message, edit.files))

    def _release(self) -> None:
        """The branch began a hundred commits ago."""
        tip = self.line[-100].mark
        for picked in sorted(self._dice.sample(self.line[-99:], BACKPORTS_PER_RELEASE)):
            self._number += 1
            subject = picked.message.partition("\n")[0]
            tip = self._commit(tip, picked.author, FORGE, f"[cherry-pick] {subject} (#{self._number})", picked.files)
            self.refs.append(Ref(f"refs/pull/{self._number}/head", tip, len(self.line)))
        self.refs.append(Ref(f"refs/tags/v1.{len(self.line) // COMMITS_PER_RELEASE}.0", tip, len(self.line)))

    def write(self) -> None:
        while len(self.line) < self._commits:
            self._clock += SECONDS_PER_COMMIT
            self._land()
            if self._dice.random() < 0.512:
                self._offer(self._code.edit(lands=False), self._person())
            if len(self.line) % COMMITS_PER_RELEASE == COMMITS_PER_RELEASE // 2:
                self._release()


def invent(folder: Path, commits: int, operators: int) -> None:
    """It also writes the list of refs that `go_back` needs."""
    subprocess.run(["git", "init", "--quiet", "--bare", "--initial-branch=main", folder], check=True)
    command = ["git", "-C", folder, "fast-import", "--quiet", "--force", f"--export-marks={folder.resolve()}/marks"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as git:
        writer = Writer(git.stdin, commits, operators)
        writer.write()
    assert git.returncode == 0
    (folder / "refs/heads/scratch").unlink()
    hashes = dict(line.split() for line in (folder / "marks").read_text().splitlines())
    refs = writer.refs + [Ref("refs/heads/main", each.mark, length) for length, each in enumerate(writer.line, 1)]
    lines = (f"{commits - ref.since} {hashes[f':{ref.mark}']} {ref.name}\n" for ref in refs)
    (folder / "all-refs").write_text("".join(lines))
    go_back(folder, 0)


def go_back(folder: Path, commits: int) -> None:
    """Put all refs where they were so many commits before the end."""
    rows = (line.split() for line in (folder / "all-refs").read_text().splitlines())
    refs = {name: commit for before_the_end, commit, name in rows if int(before_the_end) >= commits}
    lines = (f"{refs[name]} {name}\n" for name in sorted(refs))
    (folder / "packed-refs").write_text("# pack-refs with: peeled fully-peeled sorted \n" + "".join(lines))


if __name__ == "__main__":
    invent(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
