"""Build and parse the URLs of GitHub and GitLab: repositories, pull requests, commits, accounts and git remotes."""

import re
from collections import Counter
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import quote

GITHUB = "github.com"
GITHUB_COMMITTER = f"noreply@{GITHUB}"
"""The committer of whatever GitHub's own buttons land."""
EXAMPLE_PULL_URL = f"https://{GITHUB}/OWNER/NAME/pull/N"

LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
PROJECT = r"[A-Za-z0-9._-]{1,100}"
REPOSITORY = rf"{LOGIN}/{PROJECT}"
NUMBER = r"[1-9][0-9]{0,8}"
HOST = r"[A-Za-z0-9.-]{1,253}(?::[0-9]{1,5})?"

NOREPLY = re.compile(
    rf"(?:(?P<id>[0-9]+)\+)?(?P<login>{LOGIN}(?:\[bot\])?)@users\.noreply\.{re.escape(GITHUB)}", re.IGNORECASE
)
PROFILE_PREFIX = rf"https://{re.escape(GITHUB)}/"
"""A pattern for what stands before the login in the URL of a profile."""

_PULL = rf"/(?P<name>{REPOSITORY})/pull/(?P<number>{NUMBER})\b"
_PULL_PAGE = re.compile(rf"(?:https?://(?P<host>{HOST}))?{_PULL}")
_PULL_IN_API = re.compile(
    rf"https?://(?:api\.)?(?P<host>{HOST})(?:/api/v3)?(?:/repos)?/(?P<name>{REPOSITORY})/pulls?/(?P<number>{NUMBER})(?![0-9])"
)
_PARTS_OF_A_PULL = ("#event-", "#issue-", "#ref-", "#start-of-content", "#pullrequestreview-", "/commits", "/files")
_LINK_TO_A_PART = re.compile(rf"https?://(?P<host>{HOST}){_PULL}(?:{'|'.join(_PARTS_OF_A_PULL)})")
_COMMIT_IN_API = re.compile(r"/repos/([\w-]+/[\w.-]+)/commits/", re.ASCII)
_NESTED_NAME = rf"{PROJECT}(?:/{PROJECT}){{0,20}}/{PROJECT}?"
_TYPED_REPOSITORY = re.compile(rf"(?:(?:https?://)?(?P<host>{HOST})/)?(?P<name>{LOGIN}/{PROJECT}?)(?:\.git)?/?")
_TYPED_ON_GITLAB = re.compile(rf"(?:https?://)?(?P<host>{HOST})/(?P<name>{_NESTED_NAME})(?:\.git)?/?")
_ANY_PAGE = re.compile(
    rf"https?://(?P<host>{HOST})/(?P<path>[\w./-]+?)"
    r"(?:(?P<part>/pull/\d+|(?:/-)?/issues/\d+|/-/merge_requests/\d+|(?:/-)?/commit/[0-9a-f]+)(?:[/?#].*)?|/?)"
)
_THING_PAGE = re.compile(
    rf"https?://(?P<host>{HOST})/(?P<name>[\w./-]+?)(?:/-)?/"
    rf"(?:(?P<page>pull|merge_requests|issues)/(?P<number>{NUMBER})|commit/(?P<hash>[0-9a-f]{{7,64}}))(?:[/?#].*)?"
)
_OPERATOR_FRAGMENT = "#operator/"
_IN_A_REPOSITORY = re.compile(r"(?P<repository>https://[^/]+/[^/]+/.+?)/(?:pull|issues|commit|releases/tag|-)/")
_GITHUB_ALIAS = re.compile(rf"(?:(?:api|redirect|ssh)\.)?{re.escape(GITHUB)}")
_GITHUB_WITH_A_LABEL = re.compile(rf"(?:[\w.-]+\.)?{re.escape(GITHUB)}(?:[-_][\w-]+)?")
_GIT_REMOTE = re.compile(
    r"(?:(?P<scheme>https?|ssh|git)://)?(?:[^/]+@)?(?P<host>[A-Za-z0-9._-]+)(?P<port>:[0-9]+(?=/))?(?(scheme)/|:/?)"
    rf"(?P<name>{_NESTED_NAME})(?:\.git)?/?"
)
_OTHER_FORGES = ("bitbucket", "gitee", "codeberg", "googlesource", "dev.azure", "visualstudio", "sr.ht")


class Forge(StrEnum):
    """The software that a host runs, which decides the paths in its URLs."""

    GITHUB = "github"
    GITLAB = "gitlab"


class _ForgePaths(NamedTuple):
    number_sign: str
    """The character before a pull request's number, as in `#12`."""
    pull: str
    commit: str
    release: str
    issue: str


_FORGE_PATHS = {
    Forge.GITHUB: _ForgePaths("#", "/pull/", "/commit/", "/releases/tag/", "/issues/"),
    Forge.GITLAB: _ForgePaths("!", "/-/merge_requests/", "/-/commit/", "/-/tags/", "/-/issues/"),
}
PULL_REFS = ("refs/pull/*/head", "refs/merge-requests/*/head")
"""The refs under which forges keep the last commit of every pull request. Anybody may fetch them."""
PULL_REF = re.compile(
    rf"refs/(?:pull|merge-requests|remotes/(?P<remote>[^/]+)/(?:pr|pull))/(?P<number>{NUMBER})(?:/head)?"
)


class Repository(NamedTuple):
    """A repository on a forge, with the URLs of the things in it."""

    name: str
    """`owner/project`"""
    host: str = GITHUB
    forge: Forge = Forge.GITHUB

    def __str__(self) -> str:
        """The name as a user would type it: with its host, unless that is github.com."""
        return self.name if self.host == GITHUB else f"{self.host}/{self.name}"

    @property
    def owner(self) -> str:
        return self.name.partition("/")[0]

    @property
    def project(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def url(self) -> str:
        return _url(self.host, self.name)

    def pull_url(self, number: int | str) -> str:
        return f"{self.url}{_FORGE_PATHS[self.forge].pull}{number}"

    def issue_url(self, number: int | str) -> str:
        return f"{self.url}{_FORGE_PATHS[self.forge].issue}{number}"

    def commit_url(self, commit: str) -> str:
        return f"{self.url}{_FORGE_PATHS[self.forge].commit}{commit}"

    def release_url(self, tag: str) -> str:
        return f"{self.url}{_FORGE_PATHS[self.forge].release}{quote(tag)}"

    def operator_url(self, name: str) -> str:
        """The URL of an operator's implementation: a fragment of the repository's, as the forge has no page for it."""
        return f"{self.url}{_OPERATOR_FRAGMENT}{quote(name)}"

    def pull_label(self, number: int | str) -> str:
        """The short name of a pull request: `apache/tvm#12`, or `group/project!12` on GitLab."""
        return f"{self.name}{_FORGE_PATHS[self.forge].number_sign}{number}"


class GitRemote(NamedTuple):
    """The parts of a git remote's URL."""

    host: str
    name: str
    over_ssh: bool
    """Over ssh, the host may be an alias from the user's own configuration."""


class PullLink(NamedTuple):
    """A link to a pull request, as some text gives it."""

    name: str
    """The repository's `owner/project`."""
    number: int
    host: str | None
    """None in a relative link."""
    text: str
    leads_to_a_part: bool = False
    """The link goes on to an event, the commits or the files, as links on the pull request's own page do."""


class ThingLink(NamedTuple):
    """The address of a pull request, an issue or a commit, or of a part of its page."""

    host: str
    name: str
    page: Literal["pull", "issue", "commit"]
    key: str
    """The number or the hash."""


class PullUrlParts(NamedTuple):
    """The two parts of a pull request's URL."""

    repository_url: str
    suffix: str
    """What follows the repository's name in its label, such as `#12`."""


@lru_cache(maxsize=65536)
def _url(host: str, path: str) -> str:
    """The URL of a path on a host. It is in lower case, since forges ignore case and one thing must have one URL."""
    return f"https://{quote(host.lower(), safe=':')}/{quote(path.lower())}"


def account_url(login: str, host: str = GITHUB) -> str:
    """The URL of an account's profile, or of a team, whose login is `organisation/team`."""
    organisation, _, team = login.partition("/")
    if team:
        return _url(host, f"orgs/{organisation}/teams/{team}")
    return _url(host, login)


def canonical_host(host: str) -> str:
    """The usual spelling of a host: `github.com` for `www.GitHub.com` and `api.github.com`."""
    host = host.lower().removeprefix("www.")
    return GITHUB if _GITHUB_ALIAS.fullmatch(host) else host


def match_pull(text: str, start: int = 0) -> PullLink | None:
    """The link to a pull request's page, absolute or relative, that begins at `start`, if there is one."""
    found = _PULL_PAGE.match(text, start)
    if not found:
        return None
    host = canonical_host(found["host"]) if found["host"] else None
    leads_to_a_part = text.startswith(_PARTS_OF_A_PULL, found.end())
    return PullLink(found["name"], int(found["number"]), host, found[0], leads_to_a_part)


def match_thing(url: str) -> ThingLink | None:
    found = _THING_PAGE.fullmatch(url)
    if not found:
        return None
    host = canonical_host(found["host"])
    if found["hash"]:
        return ThingLink(host, found["name"], "commit", found["hash"])
    return ThingLink(host, found["name"], "issue" if found["page"] == "issues" else "pull", found["number"])


def match_pull_in_export(url: str) -> PullLink | None:
    """The pull request that a URL in an export names, which may be its page's or its URL in the API."""
    found = _PULL_IN_API.match(url)
    if not found:
        return None
    return PullLink(found["name"], int(found["number"]), canonical_host(found["host"]), found[0])


def repository_of_commit(api_url: str) -> str:
    """The `owner/project` in the API's URL of a commit, or "" for any other URL."""
    found = _COMMIT_IN_API.search(api_url)
    return found[1] if found else ""


def host_of_links(page: str) -> str:
    """The host that most of a page's links to parts of a pull request lead to, or github.com if it has none."""
    hosts = Counter(found["host"] for found in _LINK_TO_A_PART.finditer(page))
    if not hosts:
        return GITHUB
    return canonical_host(max(hosts, key=hosts.__getitem__))


def forge_of(host: str) -> Forge | None:
    """The forge that a host's name suggests, or None if it suggests none."""
    if "github" in host or host.endswith(".ghe.com"):
        return Forge.GITHUB
    return Forge.GITLAB if "gitlab" in host else None


def parse_repository(text: str, default_host: str = GITHUB) -> Repository | None:
    """Parse `OWNER/NAME`, `HOST/OWNER/NAME` or a URL. On GitLab, groups may be nested."""
    found = _TYPED_ON_GITLAB.fullmatch(text)
    if found and forge_of(canonical_host(found["host"])) is Forge.GITLAB:
        return Repository(found["name"], canonical_host(found["host"]), Forge.GITLAB)
    found = _TYPED_REPOSITORY.fullmatch(text)
    if not found:
        return None
    return Repository(found["name"], canonical_host(found["host"] or default_host))


def parse_git_remote(url: str) -> GitRemote | None:
    """Parse a remote's URL. The result is None for a local path, and for a forge such as Bitbucket."""
    found = _GIT_REMOTE.fullmatch(url)
    if not found:
        return None
    host = canonical_host(found["host"])
    if any(forge in host for forge in _OTHER_FORGES):
        return None
    over_http = found["scheme"] in ("http", "https")
    if over_http and found["port"]:
        host += found["port"]
    return GitRemote(host, found["name"], over_ssh=found["scheme"] in (None, "ssh"))


def is_alias_of_github(host: str) -> bool:
    """Whether a host looks like an ssh alias of GitHub: `github.com-work`, `work.github.com` or `github-work`.

    `github.company.com` is none.
    """
    return bool(_GITHUB_WITH_A_LABEL.fullmatch(host)) or ("." not in host and "github" in host)


def canonical_url(pasted: str) -> str | None:
    """The canonical URL of the pull request, commit, repository or account that a pasted URL shows.

    A tab, a query or a fragment is dropped: `.../pull/12/files` gives `.../pull/12`.
    """
    found = _ANY_PAGE.fullmatch(pasted)
    if not found:
        return None
    return _url(canonical_host(found["host"]), found["path"]) + (found["part"] or "")


def split_pull_url(url: str) -> PullUrlParts | None:
    """Split a pull request's URL into its repository's URL and `#12`. Any other URL gives None."""
    for paths in _FORGE_PATHS.values():
        repository_url, _, number = url.rpartition(paths.pull)
        if repository_url and number.isdecimal():
            return PullUrlParts(repository_url, paths.number_sign + number)
    return None


def repository_url_of(url: str) -> str:
    """The URL of the repository that a pull request, a commit or the like is in, or "" if it has no address."""
    if placed := split_pull_url(url):
        return placed.repository_url
    if _OPERATOR_FRAGMENT in url:
        return url.partition(_OPERATOR_FRAGMENT)[0]
    found = _IN_A_REPOSITORY.match(url)
    return found["repository"] if found else ""


def repository_at(url: str) -> Repository:
    """The repository that has this URL. It is the reverse of `Repository.url`."""
    host, _, name = url.removeprefix("https://").partition("/")
    return Repository(name, host)
