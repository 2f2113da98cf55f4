"""What a sync costs, and whether kills lose anything: python benchmarks/sync.py SCHEMA [CLONE] [KILLS]

SCHEMA is GitHub's GraphQL schema, compressed with gzip. The tests' loopback server offers 13,000 pull requests, and
charges by GitHub's documented formula. With CLONE, that is read first, and its pull requests are among them. There are
always at least a fifth more than it has.
"""

import random
import shutil
import sys
import tempfile
import time
from os import environ
from pathlib import Path

from kills import finish, kill_at_random, start

import kg

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from fake_github import TOKEN, FakeGitHub, load_schema

PULL_REQUESTS = 13_000
NAME = "acme/engine"
WHEN = "2026-01-01T00:00:00Z"
LANDED = """SELECT ?number ?author ?login {
  ?pr kg:number ?number ; kg:author ?author OPTIONAL { ?author kg:login ?login }
}"""
WITHOUT_LOGIN = "SELECT DISTINCT ?author { ?change kg:author ?author FILTER NOT EXISTS { ?author kg:login [] } }"


def fill(github: FakeGitHub, store: kg.Store | None) -> None:
    """Offer the store's pull requests as merged, and others as closed or open. Missing logins are invented."""
    dice = random.Random(1)
    accounts: dict[object, dict[str, object]] = {}

    def account(key: object, login: object = None) -> dict[str, object]:
        return accounts.setdefault(key, {"__typename": "User", "login": login or f"user-{len(accounts)}"})

    landed = {row["number"]: account(row["author"], row["login"]) for row in store.query(LANDED)} if store else {}
    commits = store.query("SELECT * { [] a kg:Commit ; kg:mergeCommit ?hash ; kg:author ?author }") if store else []
    github.commit_authors = {row["hash"]: account(row["author"]) for row in commits}
    total = max(PULL_REQUESTS, round(1.2 * len(landed)))
    unused = sorted(set(range(1, max([total, *landed]) + 1)) - landed.keys())
    print(f"{total:,} pull requests, of which git has {len(landed):,}")
    for number in [*landed, *dice.sample(unused, total - len(landed))]:
        # One in a thousand has more reviews than a page holds, and one in a hundred more files.
        reviews = [
            {"id": f"R{n}", "state": "COMMENTED", "submittedAt": WHEN, "body": "", "author": account(n % 30)}
            for n in range(120 if dice.random() < 0.001 else dice.randrange(5))
        ]
        files = [{"path": f"src/f{n}.cc"} for n in range(150 if dice.random() < 0.01 else dice.randrange(1, 6))]
        state = "MERGED" if number in landed else "OPEN" if dice.random() < 0.05 else "CLOSED"
        author = landed.get(number) or account(dice.randrange(300))
        github.put(number, number + dice.randrange(200), state=state, author=author, reviews=reviews, files=files)


def measure(github: FakeGitHub, folder: Path, clone: str | None, kills: int) -> None:
    store, killed = kg.open(folder / "store"), folder / "killed"
    if clone:
        store.ingest(clone, repo=f"{github.host}/{NAME}", commits=True)
        shutil.copytree(store.path, killed)
        print(f"Authors without a login after the clone: {len(store.query(WITHOUT_LOGIN)):,}")
    fill(github, store if clone else None)
    began = time.monotonic()
    expected = finish(store.path, "sync", NAME, "--quick")
    seconds = time.monotonic() - began
    print(f"Quick pass: {github.points} points in {len(github.requests)} requests, {seconds:.0f} s")
    print(f"Authors without a login after it: {len(store.query(WITHOUT_LOGIN)):,}")
    if kills:
        dice, github.points = random.Random(1), 0
        for _ in range(kills):
            kill_at_random(start(killed, "sync", NAME, "--quick"), seconds / kills, dice)
        assert finish(killed, "sync", NAME, "--quick") == expected
        print(f"With {kills} kills: the same triples, for {github.points} points")


if __name__ == "__main__":
    server = FakeGitHub(load_schema(Path(sys.argv[1])))
    environ.update(GH_HOST=server.host, GH_ENTERPRISE_TOKEN=TOKEN)
    clone_path, kill_count = [*sys.argv[2:], "", ""][:2]
    with tempfile.TemporaryDirectory() as scratch:
        measure(server, Path(scratch), clone_path, int(kill_count or 0))
