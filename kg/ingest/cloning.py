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
from kg.ingest.bare_clones import CloneUrl, copy_of, parse_origin
from kg.ingest.discovery import Source, SourceKind
from kg.ingest.planning import IngestOptions
from kg.ingest.report import Report
from kg.ingest.run import read_sources
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store import locks
from kg.store.writer import writing

_REFS = ("refs/heads/*", "refs/tags/*", *PULL_REFS)
_PROGRESS = re.compile(r"(?:remote: )?(?P<task>[A-Z][a-z]+ [a-z]+): +(?:\d+% \((?P<done>\d+)/(?P<total>\d+)\)|\d+)")
_SETTINGS = {
    "gc.auto": "0",
    "maintenance.auto": "false",
    "fetch.unpackLimit": "1",  # A pack arrives whole or not at all.
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "300",
}


def clone(
    folder: Path, text: str, ingest_options: IngestOptions, progress: Progress = silent, pool: Pool | None = None
) -> Report:
    origin = parse_origin(text)
    copy = copy_of(folder, origin.name)
    with writing(folder, progress):  # It makes the store. Others may write to it while git fetches.
        copy.parent.mkdir(exist_ok=True)
    with locks.exclusive(copy.with_suffix(".lock")) as held:
        if not held:
            raise StoreError(f"Another kg is fetching {origin.url} into this store. Wait for it to end.")
        _Fetch(origin, copy, progress).run()
        source = Source(str(copy), origin.name, named=True, kind=SourceKind.CLONE)
        return read_sources(folder, [source], ingest_options._replace(commits=True), progress, pool)


class _Fetch:
    def __init__(self, origin: CloneUrl, copy: Path, progress: Progress) -> None:
        self._origin, self._copy, self._progress = origin, copy, progress

    def run(self) -> None:
        url = self._origin.url
        self._progress(f"Asking {url}", 0, 0)
        default = re.search(r"(?m)^ref: (\S+)\tHEAD$", self._git("ls-remote", "--symref", "--", url, "HEAD"))
        self._remove_leftovers()
        self._git("init", "--quiet", "--bare", "--template=", str(self._copy))
        self._in_copy("config", "remote.origin.url", url)
        refspecs = [f"+{pattern}:{pattern}" for pattern in _REFS]
        self._in_copy("fetch", "--progress", "--prune", "--no-write-fetch-head", "origin", *refspecs)
        if default:
            self._in_copy("symbolic-ref", "HEAD", default[1])
        self._in_copy("pack-refs", "--all")

    def _remove_leftovers(self) -> None:
        """A git that was killed leaves its locks, and the parts of a pack and of a list of refs."""
        for pattern in ("*.lock", "packed-refs.new", "refs/**/*.lock", "objects/pack/tmp_*"):
            for leftover in self._copy.glob(pattern):
                leftover.unlink()

    def _in_copy(self, *arguments: str) -> None:
        self._git(f"--git-dir={self._copy}", *arguments)

    def _git(self, *arguments: str) -> str:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        try:
            git = subprocess.Popen(["git", *arguments], env=self._environment(), cwd=self._copy.parent, **pipes)  # type: ignore[call-overload]
        except FileNotFoundError as error:
            raise KgError("git is not on PATH. Install git 2.31 or later.") from error
        said: deque[str] = deque(maxlen=6)
        with git:
            try:
                for line in io.TextIOWrapper(git.stdout, errors="replace"):  # It takes "\r" for the end of a line too.
                    if found := _PROGRESS.match(line):
                        self._progress(found["task"], int(found["done"] or 0), int(found["total"] or 0))
                    elif " -> " not in line or line.startswith(" !"):
                        said.append(line)
            except BaseException:
                git.terminate()
                raise
        if git.returncode:
            raise self._failure("".join(said))
        return "".join(said)

    def _environment(self) -> dict[str, str]:
        """Git never asks for a password. One that the URL has reaches it through here, and is written nowhere."""
        settings = dict(_SETTINGS)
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

    def _failure(self, said: str) -> KgError:
        login = urlsplit(self._origin.secret_url)
        for secret in filter(None, (login.password, login.username)):
            said = said.replace(secret, "[hidden]").replace(unquote(secret), "[hidden]")
        said = " ".join(said.replace("fatal: ", "").split()).rstrip(".")
        advice = "Nothing is lost: run the command again."
        if re.search("prompts disabled|Authentication failed|Permission denied|not found", said):
            advice = "Check the name. For a private repository, set up a credential helper or an ssh key for git."
        return KgError(f"Cannot fetch {self._origin.url}: {said}. {advice}")
