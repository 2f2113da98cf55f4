"""Which files some commits change against their first parents."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.git.commits import Commit
from extractors.model.safe_text import printable

UNCHANGED = 97
"""How alike in percent a moved file has to stay for its move to count as pure. It may have to mend an import."""


class FileChange(NamedTuple):
    old: str | None
    new: str | None
    """Its paths before and after. None where it did not exist."""
    edited: bool = True

    @property
    def paths(self) -> list[str]:
        return [path for path in dict.fromkeys([self.old, self.new]) if path]


def read_files(clone: Clone, commits: Iterable[Commit], is_partial: bool) -> dict[str, list[FileChange]]:
    """By hash."""
    pairs = {commit.hash: commit.with_first_parent for commit in commits}
    return dict(_diffs(clone, list(pairs.values()), exact=is_partial))


def _diffs(clone: Clone, pairs: list[str], exact: bool) -> Iterator[tuple[str, list[FileChange]]]:
    """Finding a file that was moved and edited takes its content. Where that is missing, only `exact` moves count."""
    if not pairs:
        return
    options = ("--stdin", "--always", "--root", "-r", "-z", "--name-status", "-l2000", "-M100%" if exact else "-M")
    done = clone.run("diff-tree", *options, lines=pairs)
    if not done.returncode:
        yield from _parse(done.stdout.decode(errors="replace"))
    elif exact:
        raise clone.refusal(done.stderr)
    elif len(pairs) == 1:
        yield from _diffs(clone, pairs, exact=True)
    else:
        middle = len(pairs) // 2
        yield from _diffs(clone, pairs[:middle], exact)
        yield from _diffs(clone, pairs[middle:], exact)


def _parse(output: str) -> Iterator[tuple[str, list[FileChange]]]:
    commits: dict[str, list[FileChange]] = {}
    files: list[FileChange] = []
    fields = iter(printable(field) for field in output.split("\0")[:-1])
    for field in fields:
        status = field[0]
        if status == "R":
            files.append(FileChange(next(fields), next(fields), edited=int(field[1:]) < UNCHANGED))
        elif status == "A":
            files.append(FileChange(None, next(fields)))
        elif status == "D":
            files.append(FileChange(next(fields), None))
        elif status.isupper():
            path = next(fields)
            files.append(FileChange(path, path))
        else:
            files = commits[field.strip()] = []
    yield from commits.items()
