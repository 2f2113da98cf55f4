"""Fetch a repository into a bare copy inside the store, with its tags and pull refs, and read all of it."""

import io
import re
import subprocess
from collections import deque
from pathlib import Path
from urllib.parse import unquote, urlsplit

from extractors.errors import KgError
from extractors.git.clone import git_environment
from extractors.model.addresses import PULL_REFS
from kg.errors import StoreError
from kg.ingest.bare_clones import CloneUrl, parse_clone_url, path_of_copy
from kg.ingest.discovery import Source, SourceKind
from kg.ingest.planning import IngestOptions
from kg.ingest.report import Report
from kg.ingest.run import read_sources
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store import locks
from kg.store.writer import writing

_REFS = ("refs/heads/*", "refs/tags/*", *PULL_REFS)
_PROGRESS_LINE = re.compile(
    r"(?:remote: )?(?P<task>[A-Z][a-z]+ [a-z]+): +(?:\d+% \((?P<done>\d+)/(?P<total>\d+)\)|\d+)"
)
_GIT_CONFIG = {
    "gc.auto": "0",
    "maintenance.auto": "false",
    "fetch.unpackLimit": "1",  # A pack arrives whole or not at all.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
}


def clone(
    folder: Path, text: str, ingest_options: IngestOptions, progress: Progress = silent, pool: Pool | None = None
) -> Report:
    """Create or update the bare copy of the repository that `text` names, and read it into the store in `folder`."""
    origin = parse_clone_url(text)
    copy = path_of_copy(folder, origin.name)
    with writing(folder, progress):  # Only to create the store: others may write to it while git fetches.
        copy.parent.mkdir(exist_ok=True)
    with locks.exclusive(copy.with_suffix(".lock")) as held:
        if not held:
            raise StoreError(f"Another kg is fetching {origin.url} into this store. Wait for it to end.")
        _Fetch(origin, copy, progress).run()
        source = Source(str(copy), origin.name, named=True, kind=SourceKind.CLONE)
        return read_sources(folder, [source], ingest_options._replace(commits=True), progress, pool)


class _Fetch:
    """The git commands that create a bare copy or bring it up to date."""

    def __init__(self, origin: CloneUrl, copy: Path, progress: Progress) -> None:
        self._origin, self._copy, self._progress = origin, copy, progress

    def run(self) -> None:
        url = self._origin.url
        self._progress(f"Asking {url}", 0, 0)
        remote_head = self._git("ls-remote", "--symref", "--", url, "HEAD")
        default_branch = re.search(r"(?m)^ref: (\S+)\tHEAD$", remote_head)
        self._remove_leftovers()
        self._git("init", "--quiet", "--bare", "--template=", str(self._copy))
        self._in_copy("config", "remote.origin.url", url)
        refspecs = [f"+{pattern}:{pattern}" for pattern in _REFS]
        self._in_copy("fetch", "--progress", "--prune", "--no-write-fetch-head", "origin", *refspecs)
        if default_branch:
            self._in_copy("symbolic-ref", "HEAD", default_branch[1])
        self._in_copy("pack-refs", "--all")

    def _remove_leftovers(self) -> None:
        """Delete what a killed git leaves behind: its locks, a partial pack and a partial list of refs."""
        for pattern in ("*.lock", "packed-refs.new", "refs/**/*.lock", "objects/pack/tmp_*"):
            for leftover in self._copy.glob(pattern):
                leftover.unlink()

    def _in_copy(self, *arguments: str) -> None:
        self._git(f"--git-dir={self._copy}", *arguments)

    def _git(self, *arguments: str) -> str:
        """Run git, pass its progress on, and return the last few lines of its other output."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            git = subprocess.Popen(["git", *arguments], env=self._environment(), cwd=self._copy.parent, **pipes)  # type: ignore[call-overload]
        except FileNotFoundError as error:
            raise KgError("git is not on PATH. Install git 2.31 or later.") from error
        output: deque[str] = deque(maxlen=6)
        with git:
            try:
                for line in io.TextIOWrapper(git.stdout, errors="replace"):  # A "\r" ends a line too.
                    if found := _PROGRESS_LINE.match(line):
                        self._progress(found["task"], int(found["done"] or 0), int(found["total"] or 0))
                    elif " -> " not in line or line.startswith(" !"):  # Of the refs, keep only the rejected.
                        output.append(line)
            except BaseException:
                git.terminate()
                raise
        if git.returncode:
            raise self._failure("".join(output))
        return "".join(output)

    def _environment(self) -> dict[str, str]:
        """The environment for git, in which it never asks for a password.

        A password in the URL reaches git through these variables, so that it is written to no file.
        """
        settings = dict(_GIT_CONFIG)
        if self._origin.secret_url:
            settings[f"url.{self._origin.secret_url}.insteadOf"] = self._origin.url
            settings["credential.helper"] = ""
        env = git_environment(self._copy.parent)
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never", "LC_ALL": "C"}
        env["GIT_SSH_COMMAND"] = f"{env.get('GIT_SSH_COMMAND', 'ssh')} -o BatchMode=yes"
        first = int(env.get("GIT_CONFIG_COUNT") or 0)
        for position, (key, value) in enumerate(settings.items(), first):
            env |= {f"GIT_CONFIG_KEY_{position}": key, f"GIT_CONFIG_VALUE_{position}": value}
        return env | {"GIT_CONFIG_COUNT": str(first + len(settings))}

    def _failure(self, output: str) -> KgError:
        """The error for a failed git command, with the credentials hidden in its output."""
        login = urlsplit(self._origin.secret_url)
        for secret in filter(None, (login.password, login.username)):
            output = output.replace(secret, "[hidden]").replace(unquote(secret), "[hidden]")
        output = " ".join(output.replace("fatal: ", "").split()).rstrip(".")
        advice = "Nothing is lost: run the command again."
        if re.search("prompts disabled|Authentication failed|Permission denied|not found", output):
            advice = "Check the name. For a private repository, set up a credential helper or an ssh key for git."
        return KgError(f"Cannot fetch {self._origin.url}: {output}. {advice}")
