"""The one owner of the forges' addresses: how they are spelled, and what one says."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

GITHUB = "github.com"
GITHUB_COMMITTER = f"noreply@{GITHUB}"
"""The committer of whatever GitHub's own buttons land."""
EXAMPLE = f"https://{GITHUB}/OWNER/NAME/pull/N"

LOGIN = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}"
PROJECT = r"[A-Za-z0-9._-]{1,100}"
REPOSITORY = rf"{LOGIN}/{PROJECT}"
NUMBER = r"[1-9][0-9]{0,8}"
HOST = r"[A-Za-z0-9.-]{1,253}(?::[0-9]{1,5})?"

NOREPLY = re.compile(
    rf"(?:(?P<id>[0-9]+)\+)?(?P<login>{LOGIN}(?:\[bot\])?)@users\.noreply\.{re.escape(GITHUB)}", re.IGNORECASE
)
PROFILE = rf"https://{re.escape(GITHUB)}/"
"""What stands before a login in the address of its profile."""

_PULL = rf"/(?P<name>{REPOSITORY})/pull/(?P<number>{NUMBER})\b"
_PULL_PAGE = re.compile(rf"(?:https?://(?P<host>{HOST}))?{_PULL}")
_PULL_IN_API = re.compile(
    rf"https?://(?:api\.)?(?P<host>{HOST})(?:/api/v3)?(?:/repos)?/(?P<name>{REPOSITORY})/pulls?/(?P<number>{NUMBER})(?![0-9])"
)
_PARTS_OF_A_PULL = ("#event-", "#issue-", "#ref-", "#start-of-content", "#pullrequestreview-", "/commits", "/files")
_LINK_TO_A_PART = re.compile(rf"https?://(?P<host>{HOST}){_PULL}(?:{'|'.join(_PARTS_OF_A_PULL)})")
_COMMIT_IN_API = re.compile(r"/repos/([\w-]+/[\w.-]+)/commits/", re.ASCII)
_TYPED_REPOSITORY = re.compile(rf"(?:(?:https?://)?(?P<host>{HOST})/)?(?P<name>{LOGIN}/{PROJECT}?)(?:\.git)?/?")
_ANY_PAGE = re.compile(rf"https?://(?P<host>{HOST})/(?P<path>[\w./-]+?)(?:/pull/(?P<number>\d+)(?:[/?#].*)?|/?)")
_GITHUB_ALIAS = re.compile(rf"(?:(?:api|redirect|ssh)\.)?{re.escape(GITHUB)}")
_GIT_REMOTE = re.compile(
    rf"(?:(?P<scheme>https?|ssh|git)://)?(?:[^@/]+@)?(?P<host>[A-Za-z0-9._-]+)(?::[0-9]+(?=/))?(?(scheme)/|:/?)"
    rf"(?P<name>{LOGIN}/{PROJECT}?)(?:\.git)?/?"
)
_OTHER_FORGES = ("gitlab", "bitbucket", "gitee", "codeberg", "googlesource")


class Repository(NamedTuple):
    name: str
    """`owner/project`"""
    host: str = GITHUB

    def __str__(self) -> str:
        """As a user would type it."""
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
        return f"{self.url}/pull/{number}"


class PullLink(NamedTuple):
    """The address of a pull request, as some text gives it."""

    name: str
    """Its repository's."""
    number: int
    host: str | None
    """None in a relative link."""
    text: str
    leads_to_a_part: bool = False
    """It goes on to an event, the commits or the files, as the links on the pull request's own page do."""


class Placed(NamedTuple):
    """The two parts of a pull request's URL."""

    repository_url: str
    number: str


@lru_cache(maxsize=65536)
def _url(host: str, path: str) -> str:
    """In lower case, since forges ignore case and one thing must have one address."""
    return f"https://{quote(host.lower(), safe=':')}/{quote(path.lower())}"


def account_url(login: str, host: str = GITHUB) -> str:
    """A team's login is `organisation/team`."""
    organisation, _, team = login.partition("/")
    if team:
        return _url(host, f"orgs/{organisation}/teams/{team}")
    return _url(host, login)


def canonical_host(host: str) -> str:
    host = host.lower().removeprefix("www.")
    return GITHUB if _GITHUB_ALIAS.fullmatch(host) else host


def match_pull(text: str, start: int = 0) -> PullLink | None:
    """The address of a pull request's page, absolute or relative, if one stands at this place."""
    found = _PULL_PAGE.match(text, start)
    if not found:
        return None
    host = canonical_host(found["host"]) if found["host"] else None
    leads_to_a_part = text.startswith(_PARTS_OF_A_PULL, found.end())
    return PullLink(found["name"], int(found["number"]), host, found[0], leads_to_a_part)


def match_pull_in_export(url: str) -> PullLink | None:
    """The address of a pull request's page, or its address in the API."""
    found = _PULL_IN_API.match(url)
    if not found:
        return None
    return PullLink(found["name"], int(found["number"]), canonical_host(found["host"]), found[0])


def repository_of_commit(api_url: str) -> str:
    found = _COMMIT_IN_API.search(api_url)
    return found[1] if found else ""


def host_of_links(page: str) -> str:
    """The host that a page's links to its own parts lead to."""
    hosts = Counter(found["host"] for found in _LINK_TO_A_PART.finditer(page))
    if not hosts:
        return GITHUB
    return canonical_host(max(hosts, key=hosts.__getitem__))


def parse_repository(text: str, default_host: str = GITHUB) -> Repository | None:
    """From `OWNER/NAME`, `HOST/OWNER/NAME` or a URL."""
    found = _TYPED_REPOSITORY.fullmatch(text)
    if not found:
        return None
    return Repository(found["name"], canonical_host(found["host"] or default_host))


def parse_git_remote(url: str) -> Repository | None:
    """None for a local path, and for a forge that has no pull requests of GitHub's kind."""
    found = _GIT_REMOTE.fullmatch(url)
    if not found:
        return None
    host = canonical_host(found["host"])
    if any(forge in host for forge in _OTHER_FORGES):
        return None
    is_ssh_alias = "." not in host or host.startswith((f"{GITHUB}-", f"{GITHUB}_"))
    return Repository(found["name"], GITHUB if is_ssh_alias else host)


def canonical_url(pasted: str) -> str | None:
    """The one address of the pull request, repository or account whose page, or tab of a page, this is."""
    found = _ANY_PAGE.fullmatch(pasted)
    if not found:
        return None
    place = Repository(found["path"], canonical_host(found["host"]))
    return place.pull_url(found["number"]) if found["number"] else place.url


def split_pull_url(url: str) -> Placed | None:
    """The reverse of `Repository.pull_url`."""
    repository_url, _, number = url.rpartition("/pull/")
    if repository_url and number.isdecimal():
        return Placed(repository_url, number)
    return None


def home_of(url: str) -> str:
    """The URL of the repository that something is in, or "" if it has no address."""
    placed = split_pull_url(url)
    return placed.repository_url if placed else ""


def repository_at(url: str) -> Repository:
    """The reverse of `Repository.url`."""
    host, _, name = url.removeprefix("https://").partition("/")
    return Repository(name, host)
