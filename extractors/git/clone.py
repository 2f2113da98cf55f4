"""Ask git about a clone, bare or not. Nothing here goes to the network."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from extractors.addresses import Repository, parse_git_remote
from extractors.errors import SourceError

_FORMAT = "--format=%x00%x00%m%x00%H%x00%P%x00%aN%x00%aE%x00%ae%x00%ce%x00%ct%x00%B"
_SAFE = (
    "-c",
    "log.showRoot=false",
    "-c",
    "log.showSignature=false",
    "-c",
    "diff.relative=false",
    "-c",
    "color.ui=false",
)


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    name: str
    address: str
    mapped: bool
    """.mailmap has changed its author's address."""
    committer: str
    time: int
    message: str
    files: list[str]
    new: bool
    """False for one that an earlier run has read, and that is only given as the parent of a new one."""


def is_clone(path: Path) -> bool:
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


class Clone:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        inherited = ("GIT_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY")
        self._env = {name: value for name, value in os.environ.items() if name not in inherited}
        # A damaged clone inside another must not be taken for the outer one, and a partial one must not fetch.
        self._env |= {
            "GIT_CEILING_DIRECTORIES": str(self.path.parent),
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_ALLOW_PROTOCOL": "",
        }

    def head(self) -> str:
        with self._running("rev-parse", "--git-dir") as git:  # Raises if git refuses the folder.
            _output(git).read()
        if not (head := self.ask("rev-parse", "--verify", "--quiet", "HEAD^{commit}")):
            raise SourceError("the clone's HEAD has no commits. Check out, or point HEAD at, the branch to read.")
        return head

    def ask(self, *arguments: str) -> str:
        """The answer to a question whose answer may be "none", which git gives as a failure."""
        with self._running(*arguments, check=False) as git:
            return _output(git).read().decode(errors="replace").strip()

    def remote(self) -> Repository | None:
        """In a fork's clone, the pull requests are those of `upstream`."""
        urls = {}
        for line in self.ask("config", "--get-regexp", r"^remote\..*\.url$").splitlines():
            setting, _, url = line.partition(" ")
            urls[setting] = url
        for setting in ("remote.upstream.url", "remote.origin.url", *sorted(urls)):
            if repository := parse_git_remote(urls.get(setting, "")):
                return repository
        return None

    def mailmap(self) -> str:
        working = self.path / ".mailmap"
        return (
            working.read_text("utf-8", "replace") if working.is_file() else self.ask("cat-file", "-p", "HEAD:.mailmap")
        )

    def shallow_ends(self) -> str:
        ends = self.path / self.ask("rev-parse", "--git-path", "shallow")
        return ends.read_text() if ends.is_file() else ""

    def continues(self, old: str, head: str) -> bool:
        """Whether a commit is on the main line that leads to `head`: not after a force-push."""
        line = self.ask("rev-list", "--first-parent", "--parents", f"{old}..{head}").splitlines()
        return old == head or (bool(line) and line[-1].split()[1:2] == [old])

    def commits(self, head: str, after: str = "") -> Iterator[Commit]:
        """Children come before their parents. A merge's files are those that it changes on its first parent."""
        options = "--date-order --boundary -z --name-only --no-renames --diff-merges=first-parent --encoding=UTF-8"
        with self._running("log", *options.split(), _FORMAT, f"{after}..{head}" if after else head, "--") as git:
            fields = _fields(_output(git))
            for mark in filter(None, fields):
                hash_, parents, name, address, typed, committer, time, message = (next(fields, "") for _ in range(8))
                files = [path.lstrip("\n") for path in iter(lambda: next(fields, ""), "")]
                seconds = int(time) if time.isdecimal() else 0
                mapped = address.lower() != typed.lower()
                yield Commit(
                    hash_, parents.split(), name, address, mapped, committer, seconds, message, files, mark != "-"
                )

    @contextmanager
    def mapping_names(self) -> Iterator["subprocess.Popen[bytes]"]:
        """A process that answers each line `Name <address>` with what .mailmap makes of it."""
        with self._running("check-mailmap", "--stdin") as git:
            yield git

    @contextmanager
    def _running(self, *arguments: str, check: bool = True) -> Iterator["subprocess.Popen[bytes]"]:
        with tempfile.TemporaryFile() as errors:
            try:
                command = ["git", "-C", str(self.path), *_SAFE, *arguments]
                # Only the answers of check-mailmap are awaited one by one.
                env = self._env | {"GIT_FLUSH": str(int("check-mailmap" in arguments))}
                git = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=env)
            except FileNotFoundError as error:
                raise SourceError("a git clone, but git is not on PATH. Install git 2.31 or later.") from error
            with git:
                yield git
            if check and git.returncode:
                errors.seek(0)
                said = " ".join(errors.read(600).decode(errors="replace").removeprefix("fatal: ").split())
                remedy = "" if "safe.directory" in said else ' Check the clone with "git fsck", or clone it again.'
                raise SourceError(f"git refuses it: {said.rstrip('.')}.{remedy}")


def _output(git: "subprocess.Popen[bytes]") -> IO[bytes]:
    assert git.stdout
    return git.stdout


def _fields(stream: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(stream.fileno(), 2**18):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from (field.decode(errors="replace") for field in whole)
