"""Ask git about a clone, bare or not. Nothing here goes to the network."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from extractors.errors import SourceError

_SETTINGS = ("log.showSignature=false", "diff.relative=false", "color.ui=false", "core.quotePath=false")
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY", "GIT_INDEX_FILE")


class Ref(NamedTuple):
    commit: str
    time: int
    """When it was tagged, or else when its commit was made."""


def is_clone(path: Path) -> bool:
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


def git_environment(path: Path) -> dict[str, str]:
    """A damaged clone inside another must not be taken for the outer one."""
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return inherited | {"GIT_CEILING_DIRECTORIES": str(path.parent)}


class Clone:
    def __init__(self, path: Path, mailmap_blob: str = "") -> None:
        self.path = path.resolve()
        self._mailmap_blob = mailmap_blob

    def _command(self, arguments: Iterable[str], settings: Iterable[str] = ()) -> list[str | Path]:
        all_settings = (*_SETTINGS, f"mailmap.blob={self._mailmap_blob}", *settings)
        return ["git", "-C", self.path, *(word for setting in all_settings for word in ("-c", setting)), *arguments]

    @property
    def _environment(self) -> dict[str, str]:
        """A partial clone must not fetch what it lacks."""
        return git_environment(self.path) | {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0"}

    def run(self, *arguments: str, lines: Iterable[str] = ()) -> "subprocess.CompletedProcess[bytes]":
        """`lines` are its input."""
        try:
            command = self._command(arguments)
            return subprocess.run(command, input=_input(lines), capture_output=True, env=self._environment)
        except FileNotFoundError as error:
            raise SourceError("a git clone, but git is not on PATH. Install git 2.31 or later.") from error

    def stream(self, arguments: list[str], lines: list[str], settings: list[str]) -> Iterator[bytes]:
        """Its output in blocks. It sees an empty work tree and index, so no .gitattributes overrules the settings."""
        git_dir = self.read("rev-parse", "--absolute-git-dir").strip()
        with TemporaryDirectory() as empty, TemporaryFile() as given, TemporaryFile() as errors:
            given.write(_input(lines))
            given.seek(0)
            command = self._command(["-C", empty, *arguments], [*settings, "core.bare=false"])
            env = self._environment | {"GIT_DIR": git_dir, "GIT_WORK_TREE": empty, "LC_ALL": "C"}
            env["GIT_INDEX_FILE"] = str(Path(empty, "index"))
            with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=env) as process:
                while process.stdout and (block := process.stdout.read(2**20)):
                    yield block
            if process.returncode:
                errors.seek(0)
                raise refusal(subprocess.CompletedProcess(command, process.returncode, b"", errors.read()))

    def read(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        """Raises SourceError if git fails."""
        done = self.run(*arguments, lines=lines)
        if done.returncode:
            raise refusal(done)
        return done.stdout.decode(errors="replace")

    def ask(self, *arguments: str) -> str:
        """The answer to a question whose answer may be "none", which git gives as a failure."""
        done = self.run(*arguments)
        return "" if done.returncode else done.stdout.decode(errors="replace").strip()

    def commit_at(self, name: str) -> str:
        """Empty if there is none."""
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    @cached_property
    def is_bare(self) -> bool:
        """It is the first thing to ask, since it raises if git refuses the folder."""
        return self.read("rev-parse", "--is-bare-repository").strip() == "true"

    @cached_property
    def config(self) -> dict[str, str]:
        entries = (entry.partition("\n") for entry in self.ask("config", "--list", "-z").split("\0"))
        return {name: value for name, _, value in entries}

    @cached_property
    def refs(self) -> dict[str, Ref]:
        """By their whole names, since a tag may have the name of a branch."""
        refs = {}
        listing = self.read("for-each-ref", "--format=%(refname) %(objectname) %(*objectname) %(creatordate:unix)")
        for line in listing.splitlines():
            name, target, tagged, time = line.split(" ")
            refs[name] = Ref(tagged or target, int(time or 0))
        return refs

    @property
    def is_partial(self) -> bool:
        return any(name.endswith(".partialclonefilter") for name in self.config)

    @cached_property
    def shallow_ends(self) -> str:
        ends = self.path / self.ask("rev-parse", "--git-path", "shallow")
        return ends.read_text() if ends.is_file() else ""

    def file_at(self, commit: str, path: str) -> str:
        """Empty if it is not there, or if a partial clone lacks its content."""
        return self.ask("cat-file", "blob", f"{commit}:{path}")

    def working_mailmap(self) -> str:
        """Git reads it as well as the committed one."""
        working = self.path / ".mailmap"
        return working.read_text("utf-8", "replace") if working.is_file() else ""


def refusal(done: "subprocess.CompletedProcess[bytes]") -> SourceError:
    said = " ".join(done.stderr[:600].decode(errors="replace").removeprefix("fatal: ").split())
    if "safe.directory" in said:
        remedy = ""
    elif "promisor" in said:
        remedy = " It is a partial clone without trees. Clone it whole, or with --filter=blob:none."
    else:
        remedy = ' Check the clone with "git fsck", or clone it again.'
    return SourceError(f"git refuses it: {said.rstrip('.')}.{remedy}")


def _input(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
