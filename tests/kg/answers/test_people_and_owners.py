"""How the people of a clone appear among experts and reviewers. Everybody here is invented."""

import json

import pytest
from helpers import node, pick
from repositories import Repository

from kg.answers.reviewers.diff_files import files_in

INES = "Ines Varga <ines@quill.test>"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", "https://github.com/apache/tvm")


def test_agents_are_bots_and_a_person_named_claude_is_not(store, repo, write):
    repo.commit("Add relu (#1)\n\nCo-Authored-By: Claude <noreply@anthropic.com>", author=INES)
    repo.commit("Fix relu (#2)", author="Claude <claude@quill.test>")
    repo.git("checkout", "-B", "side")
    repo.commit("Work", "a.cc", author=INES)
    repo.commit("Polish", "a.cc", author="Cursor Agent <cursoragent@cursor.com>")
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "side", "-m", "Merge pull request #3 from apache/side\n\nFix relu")
    store.ingest(repo.path, write("a.json", json.dumps(node(4, "Fix relu", "omar", 1, ["cursor"]))))
    assert sorted(pick(store.experts("relu"), "person", "wrote")) == [("Claude", 1), ("Ines Varga", 2), ("omar", 1)]


def test_main_author_outranks_a_recent_one_off_and_co_writing_is_apart(store, repo, cli):
    for number in range(1, 6):
        repo.commit(f"Work (#{number})\n\nCo-authored-by: Pia <pia@users.noreply.github.com>", "a.cc", author=INES)
    repo.clock += 200 * 86400
    repo.commit("Typo (#6)", "a.cc", author="Omar <omar@users.noreply.github.com>")
    store.ingest(repo.path)
    answer = store.reviewers("a.cc", author="newcomer")
    assert (answer[0]["person"], "taken to be new" in answer.notes[-1]) == ("Ines Varga", True)
    rows = pick(store.experts("a.cc"), "person", "wrote", "co-wrote", "login")
    assert rows == [("Ines Varga", 5, 0, None), ("pia", 0, 5, "pia"), ("omar", 1, 0, "omar")]
    table = cli("experts", "a.cc").stdout
    assert ("@pia" in table, "@Ines" in table, "login" in table) == (True, False, False)


@pytest.mark.parametrize("options", [[], ["--no-prefix"], ["--src-prefix=c/", "--dst-prefix=w/"]])
def test_diff_gives_its_files_whatever_the_prefixes(repo, options):
    repo.commit("One", "a/old.cc", "b/页 1.cc", "gone.cc")
    repo.git("mv", "a/old.cc", "a/new.cc")
    repo.git("rm", "gone.cc")
    repo.commit("Two", "b/页 1.cc", "added.cc")
    diff = repo.git("diff", "-M90%", *options, "HEAD~1")
    assert sorted(files_in(diff)) == ["a/new.cc", "a/old.cc", "added.cc", "b/页 1.cc", "gone.cc"]
