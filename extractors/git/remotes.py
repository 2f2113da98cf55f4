"""Whose clone it is, and which of its branches is that project's main line."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from extractors.errors import SourceError
from extractors.git.clone import Clone, lines_of
from extractors.model.addresses import (
    GITHUB,
    Forge,
    GitRemote,
    Repository,
    forge_of,
    is_alias_of_github,
    parse_git_remote,
)

USUAL_BRANCHES = ("main", "master", "develop", "trunk")


class Remote(NamedTuple):
    name: str
    repository: Repository
    is_guess: bool = False
    """Its URL has an ssh alias such as `github-work`, and only that name says that it is GitHub."""


class DefaultBranch(NamedTuple):
    ref: str
    head: str


def remote_names(clone: Clone) -> list[str]:
    """In a fork's clone, the project is `upstream`."""
    settings = (setting for setting in clone.config if setting.startswith("remote.") and setting.endswith(".url"))
    names = [setting.removeprefix("remote.").removesuffix(".url") for setting in settings]
    return sorted(names, key=lambda name: (name != "upstream", name != "origin", name))


def find_remote(clone: Clone) -> Remote | None:
    for name in remote_names(clone):
        address = parse_git_remote(clone.config[f"remote.{name}.url"])
        if not address or "." not in address.host:  # It may be a shorthand that `insteadOf` spells out.
            address = parse_git_remote(clone.expanded_url(name)) or address
        if address and (remote := _remote(name, address)):
            return remote
    return None


def _remote(name: str, address: GitRemote) -> Remote | None:
    host, is_guess = address.host, False
    if address.over_ssh and host != GITHUB:
        host = _real_host(host).removeprefix("altssh.")  # That is GitLab's ssh on port 443.
        if is_alias_of_github(host):
            host, is_guess = GITHUB, "." not in host
        elif "." not in host:  # A machine or an alias that only this user knows says nothing about the forge.
            return None
    is_nested = address.name.count("/") > 1
    if is_nested and forge_of(host) is Forge.GITHUB:
        return None
    forge = Forge.GITLAB if is_nested else forge_of(host) or Forge.GITHUB
    return Remote(name, Repository(address.name, host, forge), is_guess)


def _real_host(alias: str) -> str:
    """What the user's ssh settings make of it. `ssh -G` only prints them."""
    settings = Path.home() / ".ssh/config"
    if not settings.is_file() or not shutil.which("ssh"):
        return alias
    command = ["ssh", "-G", "-F", str(settings), "-o", "CanonicalizeHostname=no", "--", alias]
    printed = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL).stdout
    for line in lines_of(printed):
        key, _, value = line.partition(" ")
        if key == "hostname":
            return value.lower()
    return alias


def find_default_branch(clone: Clone, wanted: str | None) -> DefaultBranch:
    """The project's default branch as far as the clone knows it, whatever the user has checked out."""
    if wanted:
        head = clone.commit_at(wanted)
        if not head:
            raise SourceError(f'the clone has no branch, tag or commit "{wanted}".')
        return DefaultBranch(wanted, head)
    checked_out = clone.target_of("HEAD")
    if clone.is_bare and checked_out in clone.refs:  # There, HEAD is the default branch.
        ref = checked_out
    else:
        ref = _remote_default(clone) or _local_default(clone, checked_out)
    head = clone.refs[ref].commit if ref in clone.refs else clone.commit_at(ref)
    if not head:
        raise SourceError("the clone's HEAD has no commits. Name the branch to read with --ref.")
    return DefaultBranch(ref.removeprefix("refs/heads/").removeprefix("refs/remotes/"), head)


def _remote_default(clone: Clone) -> str | None:
    """`git clone` notes the default branch of `origin`. An `upstream` that was added later has the same, as a rule."""
    remotes = remote_names(clone)
    defaults = {}
    for remote in remotes:
        target = clone.target_of(f"refs/remotes/{remote}/HEAD")
        defaults[remote] = target.removeprefix(f"refs/remotes/{remote}/")
    for remote in remotes:
        for branch in (defaults[remote], *defaults.values()):
            if f"refs/remotes/{remote}/{branch}" in clone.refs:
                return f"refs/remotes/{remote}/{branch}"
        if usual := _latest_usual(clone, f"refs/remotes/{remote}/"):
            return usual
    return None


def _local_default(clone: Clone, checked_out: str) -> str:
    if checked_out in clone.refs and checked_out.removeprefix("refs/heads/") in USUAL_BRANCHES:
        return checked_out
    return _latest_usual(clone, "refs/heads/") or checked_out or "HEAD"


def _latest_usual(clone: Clone, prefix: str) -> str | None:
    present = [prefix + branch for branch in USUAL_BRANCHES if prefix + branch in clone.refs]
    return max(present, key=lambda name: clone.refs[name].time, default=None)
