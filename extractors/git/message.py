"""What a commit's message says about the pull request that it landed."""

import re
from typing import NamedTuple

from extractors.addresses import LOGIN, NUMBER, PROFILE, PullLink, Repository, match_pull
from extractors.clean import prose

_RESOLVED = re.compile(r"(?mi)^(?:Summary: *)?Pull[ -]Request(?: resolved)?: *(?=https://)")
_SQUASH = re.compile(rf"\(#({NUMBER})\)\Z")
_MERGE = re.compile(rf"Merge pull request #({NUMBER}) from ({LOGIN}(?:/\S*)?)")
_CO_AUTHOR = re.compile(r"(?mi)^ *Co-authored-by: *([^<>\n]{1,200}?) *<([^<>\n]{0,200})>")
_APPROVAL = re.compile(r"(?m)^(?:Reviewed By|Approved by): *(\S.*)$")
_APPROVER = re.compile(rf"({PROFILE}|@)?({LOGIN})")
_TRAILER = re.compile(
    r"(?mi)^ *(?:(?:Summary: *)?Pull[ -]Request(?: resolved)?|(?:Co-authored|Signed-off|Reviewed|Approved|Pulled)[ -]by"
    r"|Differential Revision|fbshipit-source-id|ghstack-source-id|Change-Id):.*\n?|^-{5,}$|^Summary: *\n?"
)


class Landing(NamedTuple):
    number: int
    words: str
    """The line that gives the number."""
    repository: str
    title: str
    description: str
    branch: str
    """`owner/branch`, for a merge commit of GitHub's."""
    co_authors: list[tuple[str, str]]
    approvers: list[tuple[str, str, bool]]
    """A login, its line, and whether it is only a name in another review tool."""


def parse_message(message: str, repository: str) -> Landing | None:
    """None if it landed no pull request, or one of another project whose code is mirrored here."""
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n\n")
    if (first := subject.partition("\n"))[2] and (_SQUASH.search(first[0].rstrip()) or _MERGE.match(first[0])):
        subject, body = first[0], f"{first[2]}\n\n{body}"
    subject = " ".join(subject.split())
    merge, squash = _MERGE.match(subject), _SQUASH.search(subject)
    cited = resolved_links(body)
    own = [link for link in cited if not repository or _name(link.name) == _name(repository)]
    is_own_squash = squash and all(link.number != int(squash[1]) for link in cited)
    title = subject[: squash.start()].strip() if squash else subject

    if own and not merge and not is_own_squash:
        number, words, home = str(own[-1].number), own[-1].text, own[-1].name
    elif merge:
        number, words, home = merge[1], subject, ""
        title, _, body = body.strip().partition("\n")
    elif squash and is_own_squash:
        number, words, home = squash[1], subject, ""
    else:
        return None
    if title.endswith("…") and body.lstrip().startswith("…"):  # GitHub cuts a long subject, and goes on in the body.
        rest, _, body = body.lstrip().partition("\n")
        title = title[:-1] + rest[1:].rstrip()
    approvers = [
        (found[2], line[0], not found[1])
        for line in _APPROVAL.finditer(body)
        for name in line[1].split(",")
        if (found := _APPROVER.fullmatch(name.strip()))
    ]
    branch = merge[2] if merge else ""
    return Landing(
        int(number), words, home, prose(title), _TRAILER.sub("", body), branch, _CO_AUTHOR.findall(body), approvers
    )


def resolved_links(message: str) -> list[PullLink]:
    return [link for label in _RESOLVED.finditer(message) if (link := match_pull(message, label.end()))]


def _name(repository: str) -> str:
    """Without the owner, which differs in a fork and after a transfer."""
    return Repository(repository).project.lower()
