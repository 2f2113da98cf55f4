"""Read the pull requests that a git history shows. Git knows what landed and when, but not when it was opened."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from functools import cache

from extractors.addresses import GITHUB, GITHUB_COMMITTER
from extractors.clean import printable, prose, quote
from extractors.git.clone import Clone, Commit
from extractors.git.message import Landing, parse_message, resolved_links
from extractors.locate import given_facts
from extractors.model import Event, Evidence, Fact, Origin, Passage, Person, Record
from extractors.names import account, signer
from extractors.settings import RepoOption, Settings

_REVERTS = re.compile(r"This reverts commit ([0-9a-f]{7,64})")


def home_of(clone: Clone, repo: RepoOption | None) -> list[Fact]:
    """The clone's repository and host. The user's option overrules the remote of a clone that they named."""
    remote = clone.remote()
    host = []
    if remote and remote.host != GITHUB:
        host.append(Fact("host", remote.host, Evidence("the remote", remote.host, "remote")))
    if repo and (repo.named or not remote):
        return [*given_facts(repo.repository), *host]
    if remote:
        return [Fact("repository", remote.name, Evidence("the remote", remote.name, "remote")), *host]
    cited = Counter(link.name for link in resolved_links(clone.ask("log", "-500", "--format=%b")))
    rule = "most of the latest commits name this repository"
    return [Fact("repository", name, Evidence("the log", name, rule, True)) for name, _ in cited.most_common(1)]


def read_history(
    clone: Clone, source: str, home: list[Fact], settings: Settings, head: str, after: str = ""
) -> Iterator[Record]:
    """A record for each commit that claims a number, from `head` back to `after`. Merging picks among rivals."""
    with clone.mapping_names() if clone.mailmap() else nullcontext() as mapper:

        @cache
        def co_author(name: str, address: str) -> Person:
            if mapper and mapper.stdin and mapper.stdout:
                mapper.stdin.write(f"{name} <{address}>\n".encode())
                mapper.stdin.flush()
                name, _, address = (
                    mapper.stdout.readline().decode(errors="replace").strip().removesuffix(">").rpartition("<")
                )
            return signer(name, address)

        yield from _History(clone, source, home, settings, co_author).read(head, after)


class _History:
    def __init__(
        self, clone: Clone, source: str, home: list[Fact], settings: Settings, co_author: Callable[[str, str], Person]
    ) -> None:
        self.clone, self.source, self.home, self.co_author = clone, source, home, co_author
        self.repository = next((str(fact.value) for fact in home if fact.field == "repository"), "")
        self.organisations = {name.partition("/")[0].lower() for name in (self.repository, *settings.projects)}

    def read(self, head: str, after: str) -> Iterator[Record]:
        main_line = head
        waiting: dict[str, list[Record]] = {}  # Merges of the project's own branches, by their last commit.
        for commit in self.clone.commits(head, after):
            for record in waiting.pop(commit.hash, ()):
                evidence = _signature(commit).infer("the author of the branch's last commit")
                yield record.plus([Fact("author", signer(commit.name, commit.address), evidence)])
            on_main_line = commit.hash == main_line
            if on_main_line:
                main_line = next(iter(commit.parents), "")
            if commit.new and (landing := parse_message(commit.message, self.repository)):
                record = self._record(commit, landing, on_main_line)
                if not record.fact("author") and len(commit.parents) > 1:
                    waiting.setdefault(commit.parents[1], []).append(record)
                else:
                    yield record
        yield from (record for records in waiting.values() for record in records)

    def _record(self, commit: Commit, landing: Landing, on_main_line: bool) -> Record:
        where = f"commit {commit.hash[:10]}"
        said = Evidence(where, quote(landing.words), "commit message")
        when = datetime.fromtimestamp(min(commit.time, 2**37), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        facts = [Fact("number", landing.number, said)]
        if commit.committer == GITHUB_COMMITTER:
            facts.append(Fact("committedByForge", True, Evidence(where, "", "")))
        if on_main_line:
            facts.append(Fact("onFirstParentLine", True, Evidence(where, "", "")))
        if landing.repository:
            facts.append(Fact("repository", landing.repository, said))
        facts += [*self.home, Fact("state", "merged", said)]
        if landing.title:
            facts.append(Fact("title", landing.title, Evidence(where, quote(landing.title), "commit message")))
        facts += [Fact("mergeCommit", commit.hash, said), Fact("merged", when, Evidence(where, when, "commit time"))]
        facts += self._people(commit, landing, said)
        facts += [Fact("file", path, Evidence(where, path, "diff")) for path in map(printable, commit.files)]
        facts += self._reverts(commit, landing, where)
        events = tuple(
            Event(
                "reviewed",
                Evidence(where, quote(line), rule, inferred),
                account(login),
                details={"verdict": "approved"},
                summary=not inferred,
            )
            for login, line, inferred in landing.approvers
            for rule in ["the name is taken for a GitHub login" if inferred else "summary"]
        )
        body = prose(landing.description)
        description = Passage("description", body, Evidence(where, quote(body), "commit message"))
        passages = (description,) if body not in ("", landing.title) else ()
        return Record(self.source, tuple(facts), events, passages, Origin.GIT)

    def _people(self, commit: Commit, landing: Landing, said: Evidence) -> Iterator[Fact]:
        signed = signer(commit.name, commit.address)
        if landing.branch:
            owner, _, branch = landing.branch.partition("/")
            if branch:
                yield Fact("headBranch", printable(branch), said)
            yield Fact("mergedBy", signed, _signature(commit))
            if owner.lower() not in self.organisations and (author := account(owner)):
                yield Fact("author", author, said.infer("the owner of the fork that it came from"))
        elif len(commit.parents) > 1:
            yield Fact("mergedBy", signed, _signature(commit))
        else:
            yield Fact("author", signed, _signature(commit))
        for name, address in landing.co_authors:
            yield Fact(
                "coAuthor",
                self.co_author(name, address),
                Evidence(said.place, quote(f"Co-authored-by: {name}"), "commit trailer"),
            )

    def _reverts(self, commit: Commit, landing: Landing, where: str) -> Iterator[Fact]:
        """Only where the title does not give the number, which a rule for all formats reads."""
        if "#" in landing.title or not landing.title.startswith("Revert"):
            return
        for found in _REVERTS.finditer(commit.message):
            if reverted := parse_message(self.clone.ask("log", "-1", "--format=%B", found[1], "--"), self.repository):
                yield Fact("reverts", reverted.number, Evidence(where, found[0], "commit message"))


def _signature(commit: Commit) -> Evidence:
    rule = "commit author, as .mailmap gives them" if commit.mapped else "commit author"
    return Evidence(f"commit {commit.hash[:10]}", quote(commit.name), rule)
