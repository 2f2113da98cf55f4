"""Compute a key for "score-clones shipped": python benchmarks/shipped_key.py MIRRORS OWNER/NAME TAG_PATTERN

It asks git alone, and shares no code with kg. A pull request's first release is the oldest tag that descends from it,
or whose files hold all of its distinctive new lines. The key has up to 40 random pull requests of each sort. It leaves
out those with too few such lines to tell, and those whose pull ref is not from the month before they landed.
"""

import random
import re
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

PER_SORT = 40
MOST_TRIED = 1500
SHORTEST_DISTINCTIVE_LINE = 20
FEWEST_DISTINCTIVE_LINES = 3
MONTH = 30 * 86400


class Tag(NamedTuple):
    time: int
    names: str
    """All the tags of one commit."""
    commit: str
    history: frozenset[str]


class Repository:
    def __init__(self, path: Path) -> None:
        self._command = ["git", f"--git-dir={path}"]
        self._files = subprocess.Popen([*self._command, "cat-file", "--batch"], stdin=-1, stdout=-1)
        self.lines = lru_cache(2000)(self._lines)

    def git(self, *arguments: str) -> str:
        return subprocess.run([*self._command, *arguments], capture_output=True, check=True).stdout.decode("latin-1")

    def _lines(self, commit: str, path: str) -> set[bytes]:
        assert self._files.stdin
        assert self._files.stdout
        self._files.stdin.write(f"{commit}:{path}\n".encode("latin-1"))
        self._files.stdin.flush()
        size = self._files.stdout.readline().split()[-1]
        content = self._files.stdout.read(int(size) + 1) if size.isdigit() else b""
        return {line.strip() for line in content.split(b"\n")}

    def tags(self, pattern: str) -> list[Tag]:
        names: dict[str, list[str]] = {}
        for name in filter(re.compile(pattern).fullmatch, self.git("tag").split()):
            names.setdefault(self.git("rev-parse", f"refs/tags/{name}^{{commit}}").strip(), []).append(name)
        tags = []
        for commit, its_names in names.items():
            time = int(self.git("log", "-1", "--format=%ct", commit))
            tags.append(Tag(time, " ".join(its_names), commit, frozenset(self.git("rev-list", commit).split())))
        return sorted(tags)

    def new_lines(self, commit: str) -> dict[str, set[bytes]]:
        paths = self.git("diff-tree", "-r", "-z", "--name-only", f"{commit}^", commit).split("\0")[:-1]
        new = {path: self.lines(commit, path) - self.lines(f"{commit}^", path) for path in paths[:50]}
        return {path: {line for line in lines if len(line) >= SHORTEST_DISTINCTIVE_LINE} for path, lines in new.items()}


def first_release(repository: Repository, tags: list[Tag], commit: str, time: int) -> tuple[Tag, str] | None:
    new = repository.new_lines(commit)
    if sum(map(len, new.values())) < FEWEST_DISTINCTIVE_LINES:
        return None
    for tag in tags:
        if commit in tag.history:
            return tag, "ancestry"
        if tag.time > time - MONTH and all(lines <= repository.lines(tag.commit, path) for path, lines in new.items()):
            return tag, "content"
    return None


def main(mirrors: Path, name: str, pattern: str) -> None:
    repository = Repository(mirrors / name.replace("/", "+") / "repo")
    tags = repository.tags(pattern)
    log = repository.git("log", "--first-parent", "--min-parents=1", "--format=%H %ct %ce %s", "HEAD")
    pulls = re.findall(r"(?m)^(\w+) (\d+) noreply@github.com (?:Merge pull request #(\d+) .*|.*\(#(\d+)\))$", log)
    refs = repository.git("for-each-ref", "--format=%(refname) %(committerdate:unix)", "refs/pull")
    offered = dict(re.findall(r"refs/pull/(\d+)/head (\d+)", refs))
    pulls = [pull for pull in pulls if 0 <= int(pull[1]) - int(offered.get(pull[2] or pull[3], 0)) < MONTH]
    random.Random(0).shuffle(pulls)
    counts = {"ancestry": 0, "content": 0}
    for commit, time, merged, squashed in pulls[:MOST_TRIED]:
        found = first_release(repository, tags, commit, int(time))
        if found and counts[found[1]] < PER_SORT:
            counts[found[1]] += 1
            print(name, merged or squashed, found[0].names, found[1], sep="\t")
        if counts["content"] == counts["ancestry"] == PER_SORT:
            break


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
