"""Make a key for "score-clones suspects": python benchmarks/suspects_key.py MIRRORS STORES OWNER/NAME...

A case is a fix whose author blames a pull request (kg:causedBy). The bad end is the commit before the fix, and the good
end is 200 commits earlier. A case is left out if its cause is older than that, or if the fix is a revert, whose title
quotes the answer. STORES has each repository's store as OWNER+NAME, as the scorer's --stores leaves them.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import kg

COMMITS_IN_RANGE = 200
PAIRS = """SELECT ?number ?title ?fix_commit ?names ?cause_commit {
  ?fix kg:causedBy ?cause ; kg:number ?number ; kg:title ?title ; kg:mergeCommit ?fix_commit ; kg:repository ?home .
  ?cause kg:number ?names ; kg:mergeCommit ?cause_commit ; kg:repository ?home .
  FILTER NOT EXISTS { ?fix kg:reverts [] }
} ORDER BY ?number ?names"""


def first_parents(clone: Path, commit: str, count: int) -> list[str]:
    command = ["git", f"--git-dir={clone}", "rev-list", "--first-parent", "--skip=1", f"--max-count={count}", commit]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def cases(mirrors: Path, stores: Path, repo: str) -> Iterator[dict[str, object]]:
    folder = repo.replace("/", "+")
    for pair in kg.open(stores / folder).query(PAIRS):
        if "revert" in str(pair["title"]).lower():
            continue
        *in_range, good = first_parents(mirrors / folder / "repo", str(pair["fix_commit"]), COMMITS_IN_RANGE + 1)
        if len(in_range) == COMMITS_IN_RANGE and pair["cause_commit"] in in_range:
            yield {"repo": repo, "number": pair["number"], "names": pair["names"], "good": good, "bad": in_range[0]}


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    for name in sys.argv[3:]:
        for case in cases(Path(sys.argv[1]), Path(sys.argv[2]), name):
            print(json.dumps(case))
