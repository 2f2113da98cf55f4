"""Fetch a repository into a bare copy inside the store, with its tags and pull refs, and read all of it."""

import io
import os
import re
import subprocess
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import unquote, urlsplit

from extractors.errors import KgError
from extractors.git.clone import git_environment, lines_of
from extractors.model.addresses import PULL_REFS, Forge, forge_of, repository_at
from extractors.settings import SourceOptions
from kg.errors import StoreError
from kg.ingest.bare_clones import CloneUrl, delete, parse_clone_url, path_of_copy
from kg.ingest.discovery import Source, SourceKind
from kg.ingest.github.durations import what_a_sync_adds
from kg.ingest.planning import IngestOptions
from kg.ingest.report import Problem, Report
from kg.ingest.run import read_sources
from kg.ingest.upstream import Upstream, parse_upstream
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store import locks
from kg.store.snapshot import reading
from kg.store.writer import writing

_FETCH_OPTIONS = (
    "--progress",
    "--no-prune",  # GitLab deletes a pull ref 14 days after the merge, and it may be all that shows the merge request.
    "--no-tags",
    "--refmap=",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
)
_LEFTOVERS = ("*.lock", "packed-refs.new", "refs/**/*.lock", "reftable/*.lock", "objects/pack/tmp_*")
"""What a killed git leaves behind: its locks, a partial list of refs and a partial pack."""
_OPENSSH = re.compile(r"(?:\S*/)?ssh(?:\.exe)?(?: |$)")
_PROGRESS_LINE = re.compile(
    r"(?:remote: )?(?P<task>[A-Z][a-z]+ [a-z]+): +(?:\d+% \((?P<done>\d+)/(?P<total>\d+)\)|\d+)"
)
_GIT_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.useReplaceRefs": "false",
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
    source = Source(str(copy), origin.name, named=True, kind=SourceKind.CLONE)
    with writing(folder, progress) as writer:  # Only for a moment: others may write to the store while git fetches.
        copy.parent.mkdir(exist_ok=True)
        published = writer.records.sources.published(origin.name)
    options = ingest_options.for_source(source, published.options if published else SourceOptions())
    with locks.exclusive(copy.with_suffix(".lock")) as held:
        if not held:
            raise StoreError(f"Another kg is fetching {origin.url} into this store. Wait for it to end.")
        _Fetch(origin, copy, progress).run(options.ref)
        report = read_sources(folder, [source], ingest_options._replace(commits=True), progress, pool)
    if advice := _advice_to_sync(folder, origin.name):
        report.remarks.append(Problem(origin.name, advice))
    return report


def _advice_to_sync(folder: Path, source: str) -> str:
    """What a sync would add to a clone, or "" if it has been synced or is not on GitHub."""
    with reading(folder) as snapshot:
        coverage = snapshot.records.sources.coverage_of(source)
        if not coverage or not coverage.repository or coverage.repository in snapshot.records.sources.sync_positions():
            return ""
        count = max(coverage.pull_refs, len(snapshot.records.numbers_from_clones(coverage.repository)))
    repository = repository_at(coverage.repository)
    if not count or forge_of(repository.host) is not Forge.GITHUB:
        return ""
    return what_a_sync_adds(repository, count)


class _Fetch:
    """The git commands that create a bare copy or bring it up to date."""

    def __init__(self, origin: CloneUrl, copy: Path, progress: Progress) -> None:
        self._origin, self._copy, self._progress = origin, copy, progress
        self._ssh_variables: dict[str, str] = {}

    def run(self, ref: str | None) -> None:
        """`ref` is the value of `--ref`."""
        self._progress(f"Asking {self._origin.url}", 0, 0)
        upstream = self._connect()
        branches = upstream.branches_to_read(ref)
        self._delete_stale_refs(upstream, branches)
        refspecs = [f"+{name}:{name}" for name in (*branches, "refs/tags/*", *PULL_REFS)]
        # A shallow upstream makes a shallow copy, which has to grow when the upstream does.
        depth = "--unshallow" if (self._copy / "shallow").exists() else "--update-shallow"
        self._git("fetch", *_FETCH_OPTIONS, depth, "--stdin", "origin", lines=refspecs)
        if upstream.default_branch:
            self._git("symbolic-ref", "HEAD", upstream.default_branch)
        self._git("pack-refs", "--all")

    def _connect(self) -> Upstream:
        """Ask what the upstream has, and leave a copy that can take it.

        Git asks from inside the copy, since the user's settings may depend on its folder or its remote (`includeIf`).
        """
        is_new = not self._copy.exists()
        for pattern in _LEFTOVERS:
            for leftover in self._copy.glob(pattern):
                delete(leftover)
        try:
            self._init()
            self._ssh_variables = self._ssh_without_prompts()
            upstream = parse_upstream(self._git("ls-remote", "--symref", "origin"))
            if not upstream.refs:
                raise KgError(f"Cannot fetch {self._origin.url}: it has no commits.")
        except KgError:
            if is_new and self._copy.exists():
                delete(self._copy)
            raise
        if self._git("rev-parse", "--show-object-format").strip() != upstream.object_format:
            delete(self._copy)
            self._init(f"--object-format={upstream.object_format}")
        return upstream

    def _init(self, *options: str) -> None:
        self._git("init", "--quiet", "--bare", "--template=", *options)
        self._git("config", "remote.origin.url", self._origin.url)

    def _ssh_without_prompts(self) -> dict[str, str]:
        """The variables with which git runs the ssh command that the user chose, and that command asks nothing."""
        configured = self._git("config", "--default=", "--get", "core.sshCommand").strip()
        command = os.environ.get("GIT_SSH_COMMAND") or configured
        if not command and "GIT_SSH" not in os.environ:
            command = "ssh"
        if _OPENSSH.match(command):
            return {"GIT_SSH_COMMAND": f"{command} -o BatchMode=yes"}
        # Another program may refuse that option. If it is a script around OpenSSH, these answer every prompt with no.
        return {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": "false"}

    def _delete_stale_refs(self, upstream: Upstream, branches: list[str]) -> None:
        """Delete the tags that the upstream has deleted, and the branches that are not fetched. Pull refs stay."""
        current = {*branches, *(name for name in upstream.refs if name.startswith("refs/tags/"))}
        present = lines_of(self._git("for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags"))
        self._git("update-ref", "--stdin", lines=[f"delete {name}" for name in present if name not in current])

    def _git(self, *arguments: str, lines: Iterable[str] = ()) -> str:
        """Run git in the copy with `lines` as its input, pass its progress on, and return its output."""
        command = ["git", f"--git-dir={self._copy}", *arguments]
        with TemporaryFile() as given, TemporaryFile() as output:
            given.write(os.fsencode("".join(f"{line}\n" for line in lines)))
            given.seek(0)
            try:
                git = subprocess.Popen(
                    command,
                    stdin=given,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env=self._environment(),
                    cwd=self._copy.parent,
                )
            except FileNotFoundError as error:
                raise KgError("git is not on PATH. Install git 2.31 or later.") from error
            messages = self._follow(git)
            if git.returncode:
                raise self._failure(messages)
            output.seek(0)
            return os.fsdecode(output.read())

    def _follow(self, git: "subprocess.Popen[bytes]") -> str:
        """Pass git's progress on until it ends, and return the last few of its other messages."""
        assert git.stderr
        messages: deque[str] = deque(maxlen=6)
        with git:
            try:
                for line in io.TextIOWrapper(git.stderr, errors="replace"):  # A "\r" ends a line too.
                    if found := _PROGRESS_LINE.match(line):
                        self._progress(found["task"], int(found["done"] or 0), int(found["total"] or 0))
                    elif " -> " not in line or line.startswith(" !"):  # Of the refs, keep only the rejected.
                        messages.append(line)
            except BaseException:
                git.terminate()
                raise
        return "".join(messages)

    def _environment(self) -> dict[str, str]:
        """The environment for git, in which it never asks for a password.

        A password in the URL reaches git through these variables, so that it is written to no file.
        """
        settings = dict(_GIT_CONFIG)
        if self._origin.secret_url:
            settings[f"url.{self._origin.secret_url}.insteadOf"] = self._origin.url
            settings["credential.helper"] = ""
        env = git_environment(self._copy.parent)
        env |= {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}
        env |= self._ssh_variables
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
