"""Ask git about a clone, bare or not. Nothing here goes to the network.

Git's answers depend on many settings, variables and files of the person who runs it: replace refs, grafts, mailmaps,
attributes and more. So the clone itself is only asked for names, which are its refs and its remotes. Commits, trees
and files are read through an empty scratch repository that borrows the clone's objects and has no settings but ours.
"""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from extractors.errors import SourceError

_VARIABLES_OF_ANOTHER_REPOSITORY = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
_SCRATCH_CONFIG = """\
[core]
repositoryFormatVersion = 1
bare = true
quotePath = false
[extensions]
objectFormat = {object_format}
"""


class Ref(NamedTuple):
    commit: str
    time: int
    """When it was tagged, or else when its commit was made."""


class _Storage(NamedTuple):
    """Where and how a clone keeps its history."""

    folder: Path
    """The git directory. For a linked work tree, it is the main one."""
    object_format: str
    is_bare: bool


class _GitCall(NamedTuple):
    command: list[str]
    environment: dict[str, str]

    def run(self, lines: Iterable[str] = ()) -> "subprocess.CompletedProcess[bytes]":
        try:
            return subprocess.run(self.command, input=_input(lines), capture_output=True, env=self.environment)
        except FileNotFoundError as error:
            raise SourceError("a git clone, but git is not on PATH. Install git 2.31 or later.") from error


def is_clone(path: Path) -> bool:
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


def git_environment(path: Path) -> dict[str, str]:
    """The user's environment for a git that works in `path`, without what points it to another repository."""
    inherited = {name: value for name, value in os.environ.items() if name not in _VARIABLES_OF_ANOTHER_REPOSITORY}
    # A damaged clone inside another must not be taken for the outer one.
    return inherited | {"GIT_CEILING_DIRECTORIES": str(path.parent), "LC_ALL": "C"}


def lines_of(output: str) -> list[str]:
    """The lines that git printed. `str.splitlines` would also split at U+2028 and others, which a name may hold."""
    return output.removesuffix("\n").split("\n") if output else []


class Clone:
    """A clone on this machine. `run`, `read`, `ask` and `stream` know no refs, so give them hashes."""

    def __init__(self, path: Path, mailmap_blob: str = "") -> None:
        self.path = path.resolve()
        self._mailmap_blob = mailmap_blob

    def run(self, *arguments: str, lines: Iterable[str] = ()) -> "subprocess.CompletedProcess[bytes]":
        """`lines` are its input."""
        with self._in_scratch(arguments) as call:
            return call.run(lines)

    def stream(
        self, arguments: list[str], lines: list[str], settings: Iterable[str] = (), attributes: Iterable[str] = ()
    ) -> Iterator[bytes]:
        """Its output in blocks. Raises SourceError after the last one if git fails."""
        scratch = self._in_scratch(arguments, settings, attributes)
        with scratch as call, TemporaryFile() as given, TemporaryFile() as errors:
            given.write(_input(lines))
            given.seek(0)
            git = subprocess.Popen(
                call.command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=call.environment
            )
            with git:
                while git.stdout and (block := git.stdout.read(2**20)):
                    yield block
            if git.returncode:
                errors.seek(0)
                raise self.refusal(errors.read())

    def read(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        """Raises SourceError if git fails."""
        done = self.run(*arguments, lines=lines)
        if done.returncode:
            raise self.refusal(done.stderr)
        return done.stdout.decode(errors="replace")

    def ask(self, *arguments: str) -> str:
        """The answer to a question whose answer may be "none", which git gives as a failure."""
        return _answer(self.run(*arguments))

    def file_at(self, commit: str, path: str) -> str:
        """Empty if it is not there, or if a partial clone lacks its content."""
        return self.ask("cat-file", "blob", f"{commit}:{path}")

    def lacks_content(self, head: str) -> bool:
        """Whether it is a partial clone that has not been filled in with all the files of this commit's history."""
        return self._was_filtered and self.run("rev-list", "--objects", "--quiet", head).returncode != 0

    def refusal(self, stderr: bytes) -> SourceError:
        """The error for a git that could not read the clone's objects."""
        if self._was_filtered and b"tree" in stderr:
            return _refusal(stderr, "It is a partial clone without trees. Clone it whole, or with --filter=blob:none.")
        return _refusal(stderr)

    def commit_at(self, name: str) -> str:
        """Empty if there is none."""
        return _answer(self._in_place("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}"))

    def target_of(self, symbolic_ref: str) -> str:
        """The ref that one such as HEAD points to. Empty if there is none."""
        return _answer(self._in_place("symbolic-ref", "--quiet", symbolic_ref))

    def expanded_url(self, remote: str) -> str:
        """A remote's URL as the user's `insteadOf` settings spell it out."""
        return _answer(self._in_place("remote", "get-url", "--", remote))

    @property
    def is_bare(self) -> bool:
        return self._storage.is_bare

    @cached_property
    def config(self) -> dict[str, str]:
        """The clone's own settings. Of several values the first counts, as it does among a remote's URLs."""
        config: dict[str, str] = {}
        for entry in _answer(self._in_place("config", "--local", "--includes", "--list", "-z")).split("\0"):
            name, _, value = entry.partition("\n")
            config.setdefault(name, value)
        return config

    @cached_property
    def refs(self) -> dict[str, Ref]:
        """The branches and tags, by their whole names, since a tag may have the name of a branch."""
        columns = "%(refname) %(objectname) %(*objectname) %(*objecttype) %(creatordate:unix)"
        refs = {}
        for line in lines_of(self._for_each_ref(columns, "refs/heads", "refs/remotes", "refs/tags")):
            name, target, tagged, tagged_type, time = line.split(" ")
            if tagged_type == "tag":  # A release may be a tag of its candidate's tag, and git peels only one.
                tagged = self.commit_at(tagged)
            refs[name] = Ref(tagged or target, int(time or 0))
        return refs

    def list_refs(self) -> str:
        """A line for every ref, with its hash and its name. Unlike `refs`, this does not read their objects."""
        return self._for_each_ref("%(objectname) %(refname)")

    def _for_each_ref(self, columns: str, *folders: str) -> str:
        done = self._in_place("for-each-ref", f"--format={columns}", *folders)
        if done.returncode:
            raise _refusal(done.stderr)
        return done.stdout.decode(errors="replace")

    @cached_property
    def shallow_ends(self) -> str:
        """The commits whose parents were not fetched, one a line."""
        ends = self._storage.folder / "shallow"
        return ends.read_text() if ends.is_file() else ""

    @property
    def _was_filtered(self) -> bool:
        """Whether it began as a partial clone. These settings stay when it is filled in."""
        return any(name.endswith((".promisor", ".partialclonefilter", ".partialclone")) for name in self.config)

    @cached_property
    def _storage(self) -> _Storage:
        """Raises SourceError if git refuses the folder, such as somebody else's that safe.directory lacks."""
        done = self._in_place("rev-parse", "--is-bare-repository", "--show-object-format", "--git-common-dir")
        if done.returncode:
            raise _refusal(done.stderr)
        is_bare, object_format, folder = os.fsdecode(done.stdout).removesuffix("\n").split("\n", 2)
        return _Storage(self.path / folder, object_format, is_bare == "true")

    def _in_place(self, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        """Run git in the clone itself, with the user's settings. It is only for commands that look up names."""
        # Naming a bare clone with --git-dir would satisfy safe.bareRepository too, but skip the check of its owner.
        settings = ("safe.bareRepository=all", "core.useReplaceRefs=false")
        environment = git_environment(self.path) | {"GIT_GRAFT_FILE": os.devnull}
        environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}  # A partial clone must not fetch.
        return _GitCall(_command(self.path, settings, arguments), environment).run()

    @contextmanager
    def _in_scratch(
        self, arguments: Iterable[str], settings: Iterable[str] = (), attributes: Iterable[str] = ()
    ) -> Iterator[_GitCall]:
        """Prepare a git that sees the clone's objects and shallow ends, and nothing else of the clone or the user."""
        storage = self._storage
        with TemporaryDirectory(prefix="kg-git-") as folder:
            scratch = Path(folder)
            (scratch / "refs").mkdir()
            (scratch / "HEAD").write_bytes(b"ref: refs/heads/none\n")
            (scratch / "config").write_text(_SCRATCH_CONFIG.format(object_format=storage.object_format))
            (scratch / "info").mkdir()
            (scratch / "info/attributes").write_bytes(_input(attributes))
            if self.shallow_ends:
                (scratch / "shallow").write_bytes(self.shallow_ends.encode())
            environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
            environment |= {"GIT_DIR": folder, "GIT_OBJECT_DIRECTORY": str(storage.folder / "objects")}
            environment |= {"HOME": folder, "XDG_CONFIG_HOME": folder, "LC_ALL": "C"}
            environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1", "GIT_FLUSH": "0"}
            all_settings = (f"mailmap.blob={self._mailmap_blob}", *settings)
            yield _GitCall(_command(scratch, all_settings, arguments), environment)


def _command(folder: Path, settings: Iterable[str], arguments: Iterable[str]) -> list[str]:
    return ["git", "-C", str(folder), *(word for setting in settings for word in ("-c", setting)), *arguments]


def _answer(done: "subprocess.CompletedProcess[bytes]") -> str:
    return "" if done.returncode else done.stdout.decode(errors="replace").removesuffix("\n")


def _refusal(stderr: bytes, remedy: str = 'Check the clone with "git fsck", or clone it again.') -> SourceError:
    said = " ".join(stderr[:600].decode(errors="replace").removeprefix("fatal: ").split()).rstrip(".")
    if "safe.directory" in said:  # Git has named the remedy.
        return SourceError(f"git refuses it: {said}.")
    return SourceError(f"git refuses it: {said}. {remedy}")


def _input(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")
