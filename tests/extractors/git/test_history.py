"""Whole histories: pull refs, unclaimed commits, the main line, reverts, releases and renames."""

import random
import shutil

import pytest
from helpers import column, pick, triples
from personal_git import PERSONAL_STATES, Personal
from repositories import ADA, BO, Repository, kernel

import kg

NUMBERS = "SELECT ?n { ?pr kg:number ?n }"
CY = "Cy <cy@users.noreply.github.com>"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", "https://github.com/apache/tvm")


def about(store, number, path):
    return column(store, f"SELECT (STR(?value) AS ?text) {{ ?pr kg:number {number} ; {path} ?value }}")


def releases(store):
    return {row["n"]: row["v"] for row in store.query("SELECT * { ?pr kg:number ?n ; kg:firstRelease/kg:version ?v }")}


def test_rebased_pull_request_is_inferred_with_the_files_of_all_its_commits(store, repo):
    commits = repo.pull(7, ("Add relu", "relu.cc"), ("Test it", "test.cc"))
    repo.pull(8, ("Never landed", "x.cc"))
    repo.commit("Meanwhile", "other.cc")
    repo.pick(*commits)
    summary = store.ingest(repo.path)
    assert column(store, NUMBERS) == [7]
    assert (about(store, 7, "kg:title"), about(store, 7, "kg:file")) == (["Add relu"], ["relu.cc", "test.cc"])
    assert store.ask("ASK { ?pr kg:inferred kg:number, kg:title, kg:state }")
    assert "1 of its 2 pull refs never landed" in " ".join(remark.reason for remark in summary.remarks)


def test_head_on_the_main_line_or_merged_by_hand_is_a_pull_request(store, repo):
    repo.git("merge", *repo.pull(3, ("Forwarded", "a.cc")))
    repo.git("update-ref", "refs/pull/9/head", "HEAD")  # The same commit, offered again.
    tip = repo.pull(4, ("One", "b.cc"), ("Two", "c.cc"))[-1]
    repo.git("merge", "--no-ff", tip, "-m", "Merge branch 'topic'")
    store.ingest(repo.path)
    assert (column(store, NUMBERS), about(store, 4, "kg:file")) == ([3, 4], ["b.cc", "c.cc"])


def test_stacked_pull_requests_keep_their_own_commits_and_a_backport_claims_nothing(store, repo):
    base = repo.git("rev-parse", "HEAD").strip()
    lower, upper = repo.pull(2, ("Lower", "a.cc"), ("Upper", "b.cc"))
    repo.git("update-ref", "refs/pull/1/head", lower)
    repo.commit("Meanwhile", "other.cc")
    repo.pick(lower, upper)
    direct = repo.commit("Pushed directly", "c.cc")
    repo.git("checkout", "--detach", base)
    repo.git("update-ref", "refs/pull/3/head", repo.pick(direct))
    store.ingest(repo.path)
    assert (column(store, NUMBERS), about(store, 1, "kg:file"), about(store, 2, "kg:file")) == (
        [1, 2],
        ["a.cc"],
        ["b.cc"],
    )


def test_unclaimed_commits_count_unless_they_are_declined(store, repo):
    repo.commit("Add relu (#1)", "relu.cc")
    commit = repo.commit("Fix relu", "relu.cc", author=BO)
    assert store.ingest(repo.path).commits == 2
    answer = store.experts("relu")
    assert (pick(answer, "person"), answer.basis, answer.commits) == ([("bo",), ("Ada L",)], 2, 1)
    assert pick(store.history("relu"), "pull request") == [("apache/tvm#1",), (f"apache/tvm@{commit[:10]}",)]
    assert {row["person"] for row in store.reviewers("relu.cc")} == {"bo", "Ada L"}
    assert store.show(commit[:8]).iri == f"https://github.com/apache/tvm/commit/{commit}"
    assert pick(store.status(), "pull requests", "other commits", "share of commits") == [(1, 2, "33%")]
    assert store.ingest(repo.path, commits=False).commits == 0
    assert store.ingest(repo.path).commits == 0  # It is remembered.
    assert "--commits" not in " ".join(store.experts("relu").notes)


def test_issue_number_inside_a_merged_branch_is_no_pull_request(store, repo):
    repo.merge("Merge pull request #20 from cy/topic\n\nFix it", ("Fix it (#7)", "a.cc"), committer="cy@work.test")
    store.ingest(repo.path)
    assert column(store, NUMBERS) == [20]
    assert store.show(repo.git("rev-parse", "side").strip()).label == "apache/tvm#20"


@pytest.mark.parametrize("is_own", [False, True])
def test_history_with_another_root_keeps_its_numbers_only_if_the_pull_refs_agree(store, repo, tmp_path, is_own):
    repo.merge("Merge pull request #1 from bo/side\n\nOurs", ("Work", "ours.cc"))
    repo.git("update-ref", "refs/pull/1/head", "side")
    repo.pull(2, ("Never landed", "refused.cc"))
    other = Repository(tmp_path / "other")
    other.git("commit", "--amend", "--allow-empty", "-m", "Another start")
    other.merge("Merge pull request #2 from bo/side\n\nTheirs", ("Their work", "theirs.cc"))
    repo.git("fetch", str(other.path), "main:imported")
    if is_own:
        repo.git("update-ref", "refs/pull/2/head", "imported^2")
    repo.git("merge", "--allow-unrelated-histories", "--strategy-option=ours", "imported", "-m", "Bring it in")
    store.ingest(repo.path, commits=True)
    assert about(store, 1, "kg:title") == ["Ours"]
    assert about(store, 2, "kg:title") == (["Theirs"] if is_own else [])
    commits = column(store, "SELECT ?x { [] a kg:Commit ; kg:title ?x }")
    assert ("Their work" in commits) != is_own


def test_each_pull_request_of_a_batch_has_its_own_author_and_files(store, repo):
    tips = [*repo.pull(31, ("Write it", "a.cc")), *repo.pull(32, ("Pad it", "b.cc"))]
    message = "Merge #31 #32\n\n31: Add softmax r=di a=bo\n\n32: Fix conv2d r=di a=cy"
    repo.git("merge", "--no-ff", *tips, "-m", message)
    store.ingest(repo.path)
    paths = ("kg:author/kg:login", "kg:approvedBy/kg:login", "kg:file")
    assert [about(store, 32, path) for path in paths] == [["cy"], ["di"], ["b.cc"]]


def test_trailer_is_no_title_and_only_gits_trailers_name_co_authors(store, repo):
    repo.merge("Merge pull request #8 from di:topic\n\nPiperOrigin-RevId: 1234", ("Fix cumsum", "a.cc"))
    repo.commit(f"Explain (#9)\n\nWrite this:\n\nCo-authored-by: {BO}\n\nThat is all.\n\nCo-authored-by: {CY}")
    store.ingest(repo.path)
    assert (about(store, 8, "kg:title"), about(store, 9, "kg:coAuthor/kg:login")) == (["Fix cumsum"], ["cy"])


@pytest.mark.parametrize("heading", ["Copybara import of the project:\n\n", ""])
def test_copybaras_preamble_is_no_title(store, repo, heading):
    message = f"{heading}--\n{'5d' * 20} by {BO}:\n\nFix cumsum\n\nIt was off by one."
    repo.commit(f"{message}\n\nCOPYBARA_INTEGRATE_REVIEW=https://github.com/apache/tvm/pull/8 from bo:fix")
    store.ingest(repo.path)
    assert about(store, 8, "kg:title") == ["Fix cumsum"]
    assert about(store, 8, "kg:operator/kg:name") == ["cumsum"]


@pytest.mark.parametrize("host", ["gitlab.com", "git.corp.test"])
def test_merge_request_has_gitlabs_address(store, tmp_path, host):
    repo = Repository(tmp_path / "clone", f"https://{host}/acme/engine.git")
    repo.merge("Merge branch 'a' into 'main'\n\nFix it\n\nSee merge request acme/engine!11", ("Fix it (#3)", "a.cc"))
    store.ingest(repo.path)
    assert column(store, "SELECT ?pr { ?pr a kg:PullRequest }") == [f"https://{host}/acme/engine/-/merge_requests/11"]
    assert store.show("engine!11").label == "acme/engine!11"


def test_main_line_is_the_remotes_whatever_is_checked_out(store, repo):
    old = repo.commit("One (#1)")
    repo.commit("Two (#2)")
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.commit("Address review (#77)")
    assert "Read origin/main" in store.ingest(repo.path).remarks[0].reason
    repo.git("checkout", old)
    store.ingest(repo.path)
    assert column(store, NUMBERS) == [1, 2]
    store.ingest(repo.path, ref="main")
    assert column(store, NUMBERS) == [1, 2, 77]
    assert 'no branch, tag or commit "nowhere"' in store.ingest(repo.path, ref="nowhere").failed[0].reason


@pytest.mark.parametrize(
    ("option", "remark"), [("--filter=blob:none", "partial clone"), ("--depth=2", "It is shallow")]
)
def test_shallow_or_partial_clone_says_what_it_lacks(store, repo, tmp_path, option, remark):
    (repo.path / ".mailmap").write_text(f"{ADA} <ada@home.test>\n")
    repo.commit("One (#1)", "a.cc")
    repo.commit("Two (#2)", "b.cc")
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", option, repo.path.as_uri(), str(tmp_path / "lacking"))
    summary = store.ingest(tmp_path / "lacking", repo="apache/tvm")
    assert (column(store, NUMBERS), about(store, 2, "kg:file")) == ([1, 2], ["b.cc"])
    assert remark in " ".join(each.reason for each in summary.remarks)


def test_revert_of_a_revert_lands_the_change_again_whatever_the_titles(store, repo):
    first = repo.commit("Add relu (#1)")
    second = repo.commit(f"Back out for now (#2)\n\nThis reverts commit {first}.")
    repo.commit(f"Reverts {second}")
    store.ingest(repo.path, commits=True)
    assert pick(store.history("relu"), "change") == [("added",), ("reverted",), ("relanded",)]


def test_merge_bots_revert_reopens_the_pull_request_until_it_lands_again(store, repo, write):
    url = "https://github.com/apache/tvm/pull/10"
    landing = f"Add relu (#10)\n\nPull Request resolved: {url}"
    first = repo.commit(landing, "relu.cc")
    repo.commit(f'Revert "Add relu (#10)"\n\nThis reverts commit {first}.\n\nReverted {url} on behalf of cy')
    store.ingest(repo.path)
    assert (about(store, 10, "kg:state"), pick(store.history("relu"), "change")) == (
        [],
        [("added (reverted)",), ("reverted",)],
    )
    labels = '[{"name": "Merged"}, {"name": "Reverted"}]'
    store.ingest(write("a.json", f'{{"url": "{url}", "state": "CLOSED", "labels": {labels}}}'))
    assert (about(store, 10, "kg:state"), about(store, 10, "kg:mergedOn")) == (["closed"], [])
    again = repo.commit(landing, "relu.cc")
    store.ingest(repo.path)
    assert (about(store, 10, "kg:state"), about(store, 10, "kg:mergeCommit")) == (["merged"], [again])
    assert pick(store.history("relu"), "change") == [("added",), ("reverted",), ("relanded",)]


def test_first_release_goes_by_ancestry_and_cherry_picks(store, repo):
    repo.commit("Add relu (#1)", "a.cc")
    repo.git("branch", "stable")
    repo.commit("Speed up relu (#2)", "b.cc")  # Before v1.0's date, but after its branch.
    fix = repo.commit("Fix relu (#3)", "c.cc")
    for tag in ("v1.1.dev0", "v1.1.0rc1", "nightly-20220415", "20220415"):
        repo.git("tag", tag)
    repo.git("checkout", "stable")
    repo.commit("Set the version", "version")
    repo.git("tag", "v1.0")
    repo.pick("-x", fix)
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    repo.commit("Test relu (#4)")
    repo.git("tag", "-a", "v1.1.0", "-m", "Release")
    repo.commit("Remove relu (#5)")
    store.ingest(repo.path)
    assert releases(store) == {1: "v1.0", 2: "v1.1.0", 3: "v1.0.1", 4: "v1.1.0"}
    assert column(store, "SELECT ?n { ?pr kg:number ?n ; kg:inferred kg:firstRelease }") == [3]

    def listed(**period):
        return [int(row["pull request"][-1]) for row in store.history("relu", **period)]

    assert listed(since="v1.0.1") == [2, 4, 5]
    assert listed(since="1.0", until="1.1") == [2, 3, 4]
    assert (listed(since=2022, until="2022"), listed(since="2023")) == ([1, 2, 3, 4, 5], [])
    with pytest.raises(kg.UsageError, match=r"Did you mean v1\.1\.0"):
        listed(since="v1.2.0")


def test_experts_and_reviewers_follow_a_moved_folder_and_the_mover_is_none(store, repo):
    repo.commit("Write it (#1)", "src/plan.py")
    repo.git("mv", "src", "lib")
    repo.commit("Move it (#2)", author=BO)
    repo.git("mv", "lib", "heron")
    repo.commit("Move it, and tidy elsewhere (#3)", "notes.txt", author=BO)
    repo.commit("Another file with the old name (#4)", "src/plan.py", author=CY)
    store.ingest(repo.path)
    for path in ("heron/plan.py", "heron"):
        assert pick(store.experts(path), "person", "wrote") == [("Ada L", 1)]
    assert "bo" not in store.reviewers("heron/plan.py")[0].values()


def test_sweep_and_ignored_commit_make_nobody_an_expert(store, repo):
    repo.commit("Write it (#1)", "a.py")
    repo.commit("Rename a macro (#2)", "a.py", *(f"many/{n}.py" for n in range(200)), author=BO)
    ignored = repo.commit("Format (#3)", "a.py", author=CY)
    store.ingest(repo.path)
    assert pick(store.experts("a.py"), "person") == [("cy",), ("Ada L",)]
    (repo.path / ".git-blame-ignore-revs").write_text(f"# The formatter\n{ignored}\n")
    repo.commit("Hide it (#4)")
    store.ingest(repo.path)
    assert pick(store.experts("a.py"), "person") == [("Ada L",)]


def test_markdown_table_keeps_markup_as_text(store, repo, cli):
    repo.commit("Fix relu | <b>*now*</b> in max_pool (#1)")
    store.ingest(repo.path)
    heading, rule, row = cli("history", "relu", "--format", "markdown").stdout.splitlines()
    assert (heading.count("|"), set(rule)) == (rule.count("|"), set("| -"))
    assert r"| Fix relu \| \<b\>\*now\*\</b\> in max_pool |" in row


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_update_gives_the_triples_of_a_fresh_reading(repo, store, tmp_path, seed):
    dice = random.Random(seed)
    numbers = iter(range(1, 1000))

    def file():
        return f"ops/{dice.choice(['relu', 'gelu', 'conv2d'])}_{next(numbers)}.cc"

    def squash():
        repo.commit(f"Fix relu (#{next(numbers)})", file(), author=dice.choice([ADA, BO, CY]))

    def rebase():
        commits = repo.pull(next(numbers), (f"Add {file()}", file()))
        repo.commit("Meanwhile", file())
        repo.pick(*commits)

    def late_pull_ref():
        repo.git("update-ref", f"refs/pull/{next(numbers)}/head", f"HEAD~{dice.randrange(3)}")

    def tag():
        repo.git("tag", f"v1.{next(numbers)}", f"HEAD~{dice.randrange(3)}")

    def revert():
        repo.commit(f"Undo it\n\nThis reverts commit {repo.git('rev-parse', 'HEAD~1').strip()}.")

    def move():
        repo.commit("Add one", path := file())
        repo.git("mv", path, f"{path}.moved")
        repo.commit(f"Move it (#{next(numbers)})")

    def rewind():
        squash()
        store.ingest(repo.path)
        repo.git("reset", "--hard", "HEAD~1")

    for _ in range(40):  # Enough for the index to be patched, not rebuilt.
        squash()
    for _ in range(6):
        store.ingest(repo.path, commits=bool(seed % 2))
        for step in dice.choices([squash, rebase, late_pull_ref, tag, revert, move, rewind], k=3):
            step()
    store.ingest(repo.path)
    (fresh := kg.open(tmp_path / "fresh")).ingest(repo.path, commits=bool(seed % 2))
    assert triples(store) == triples(fresh)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "lack"), [(0, "--depth=3"), (2, "--filter=blob:none")])
def test_update_of_a_growing_clone_under_personal_settings_gives_a_fresh_reading(repo, store, tmp_path, seed, lack):
    dice = random.Random(seed)
    numbers = iter(range(1, 1000))
    operators = ["relu", "gelu", "softmax", "conv2d"]
    clone, copy = tmp_path / "growing", tmp_path / "copy"

    def edit():
        number = next(numbers)
        message = f"Tune it (#{number})\n\nCo-authored-by: {CY}"
        repo.write(message, kernel(dice.choice(operators), number), author=dice.choice([ADA, BO]))

    def fetch(*options):
        repo.git("-C", str(clone), "fetch", "--no-auto-gc", *options, "origin", "+main:main", "--tags")

    def update_and_compare():
        """Both read one copy of the clone, which gets its owner's state after the fresh reading."""
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(clone, copy)
        (fresh := kg.open(tmp_path / f"fresh-{next(numbers)}")).ingest(copy, repo="apache/tvm", jobs=1)
        with pytest.MonkeyPatch.context() as patch:
            personal = Personal(repo, copy, tmp_path / f"home-{next(numbers)}", patch)
            chosen = dice.sample(PERSONAL_STATES, k=5)
            for state in sorted(chosen, key=PERSONAL_STATES.index):
                state(personal)
            store.ingest(copy, repo="apache/tvm", jobs=1)
        assert triples(store) == triples(fresh)

    for operator in operators:
        repo.write(f"Add {operator} op (#{next(numbers)})", kernel(operator))
    repo.git("tag", "v1.0")
    repo.git("mv", "src/ops/relu.cc", "src/ops/relu_op.cc")
    repo.write(f"Move it (#{next(numbers)})", {"src/ops/relu_op.cc": kernel("relu", 2)["src/ops/relu.cc"]})
    for _ in range(6):
        edit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", lack, repo.path.as_uri(), str(clone))
    update_and_compare()

    is_shallow = lack.startswith("--depth")
    edit()
    fetch(*([f"--deepen={dice.randint(1, 3)}"] if is_shallow else []))
    update_and_compare()
    fetch(*(["--unshallow"] if is_shallow else ["--refetch", "--no-filter"]))
    update_and_compare()
    assert about(store, 2, "kg:addsOperator/kg:name") == ["gelu"]
    if is_shallow:
        fetch("--depth=1")
        update_and_compare()
