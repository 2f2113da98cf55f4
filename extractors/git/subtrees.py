"""Find the folder into which another history was merged, since that history's own commits lack it in their paths."""

from collections import Counter, defaultdict

from extractors.git.clone import Clone
from extractors.git.main_line import MainLine
from extractors.memory import Memory, Table
from extractors.model.safe_text import printable


def find_subtrees(clone: Clone, line: MainLine, memory: Memory) -> Table[str]:
    """The folder of each commit that came with a subtree merge, by its hash."""
    folders = memory.table("subtrees", str)
    for merge, branches in line.steps:
        for parent, branch in zip(merge.parents[1:], branches, strict=True):
            if not branch or line.roots_of(merge.parents[0]) <= line.roots_of(parent):
                continue
            if not line.has_own_root(line.roots_of(parent)) and (folder := _folder_of(clone, parent, merge.hash)):
                for commit in (line.steps[position].commit.hash for position in branch):
                    # That history may have had subtrees of its own.
                    folders[commit] = f"{folder}/{folders[commit]}" if commit in folders else folder
    return folders


def _folder_of(clone: Clone, merged: str, merge: str) -> str:
    """The folder of the merge that has most of the merged commit's files, or "" if they stayed where they were."""
    places = defaultdict(list)
    for blob, path in _files(clone, merge):
        places[blob].append(f"/{path}")
    files = _files(clone, merged)
    votes = Counter(
        place.removesuffix(f"/{path}").removeprefix("/")
        for blob, path in files
        for place in places[blob]
        if place.endswith(f"/{path}")
    )
    folder = max(sorted(votes), key=votes.__getitem__, default="")
    return printable(folder) if votes[folder] >= len(files) / 2 else ""


def _files(clone: Clone, commit: str) -> list[tuple[str, str]]:
    """Each file's blob and path."""
    entries = (entry.partition("\t") for entry in clone.read("ls-tree", "-r", "-z", commit).split("\0")[:-1])
    return [(about.split()[2], path) for about, _, path in entries]
