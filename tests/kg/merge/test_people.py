"""Who is who in a clone. Everybody here is invented."""

import json

import pytest
from helpers import node, pick, triples
from repositories import Repository

import kg
from kg.answers.reviewers.diff_files import files_in

INES = "Ines Varga <ines@quill.test>"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", "https://github.com/apache/tvm")


def authors(store):
    """By number: the login, or else an IRI."""
    rows = store.query("SELECT * { ?pr kg:number ?n ; kg:author ?who OPTIONAL { ?who kg:login ?login } }")
    return {row["n"]: row["login"] or row["who"] for row in rows}


def trailer(repo):
    repo.commit("Other (#9)\n\nCo-authored-by: Ines Varga <5+ivarga@users.noreply.github.com>")


def own_branch(repo):
    repo.pull(1, ("Work",), author="Ines Varga <5+ivarga@users.noreply.github.com>")


def pulled(repo, branch="fix"):
    one, other = (repo.pull(1, (name, name), author=INES)[0] for name in "ab")
    repo.git("checkout", "--detach", one)
    repo.git("merge", other, "-m", f"Merge branch '{branch}' of github.com:ivarga/tvm into fix", author=INES)
    repo.git("update-ref", "refs/pull/1/head", "HEAD")
    repo.git("checkout", "main")


def fork(repo):
    repo.merge("Merge pull request #9 from ivarga/fix\n\nFix", ("Work", "a.cc"), author=INES)


def listed(repo):
    (repo.path / "CONTRIBUTORS.md").write_text("- [Ines Varga](https://github.com/ivarga)\n")


def mailbox(repo):
    repo.commit("Thank @ivarga (#9)")
    repo.commit("At home (#8)", author="Ines Varga <ivarga@home.test>")


@pytest.mark.parametrize("sign", [trailer, own_branch, pulled, fork, listed, mailbox])
def test_each_sign_gives_a_login_that_is_marked_and_explained(store, repo, sign):
    sign(repo)
    repo.commit("Fix it (#1)", author=INES)
    store.ingest(repo.path)
    assert authors(store)[1] == "ivarga"
    [author] = [row for row in store.show("1", why=True) if row["property"] == "author"]
    assert (author["status"], "joined to ivarga by" in author["rule"]) == ("inferred", True)
    assert not any("quill.test" in line for line in triples(store))


@pytest.mark.parametrize(("branch", "logins"), [("main", ["ivarga"]), ("new-parser", [])])
def test_fork_that_another_topic_was_pulled_from_may_be_a_colleagues(store, repo, branch, logins):
    pulled(repo, branch)
    repo.commit("Fix it (#1)", author=INES)
    store.ingest(repo.path)
    assert [row["login"] for row in store.query("SELECT ?login { ?pr kg:author/kg:login ?login }")] == logins


def test_distinctive_name_is_one_person_and_a_common_one_is_not(store, repo):
    signatures = [INES, "ines.varga <i@home.test>", "Ines Varga <root@localhost>"]
    signatures += ["Alex <a@one.test>", "Alex <a@other.test>", "root <root@localhost>", "root <root@localhost>"]
    for number, signature in enumerate(signatures, 1):
        repo.commit(f"Change (#{number})", author=signature)
    store.ingest(repo.path)
    who = authors(store)
    assert (who[1], who[1], len(set(who.values()))) == (who[2], who[3], 5)
    with pytest.raises(kg.UsageError, match=r'could be "Alex of apache/tvm#\d" \(1 change\), "Alex of'):
        store.show("Alex")
    assert store.show("Alex of apache/tvm#5").iri == who[5]


def test_conflict_joins_nothing_and_is_suggested_for_people_txt(store, repo, write):
    for number, login in enumerate(["ivarga", "ines-v"], 1):
        repo.commit(f"Change (#{number})", author=f"Ines Varga <{number}+{login}@users.noreply.github.com>")
    repo.commit("Change (#3)", author=INES)
    store.ingest(repo.path)
    assert authors(store)[3].startswith("urn:")
    [line] = [note for note in store.people().notes if "= ivarga" in note]
    write("store/people.txt", f'{line}\n"Nobody Known" = x\nivarga = ines-now\n')
    assert authors(store) == {1: "ines-now", 2: "ines-v", 3: "ines-now"}
    people = store.people()
    assert pick(people, "person", "names", "wrote", "login")[0] == ("ines-now", "Ines Varga", 2, "ines-now")
    assert 'people.txt, line 2: nobody in the store goes by "Nobody Known".' in people.notes


@pytest.mark.parametrize(("name", "is_suggested"), [("Alex", True), ("root", False), ("Your Name", False)])
def test_common_name_is_suggested_for_people_txt_and_a_placeholder_is_not(store, repo, name, is_suggested):
    repo.commit("Change (#1)", author=f"{name} <5+ivarga@users.noreply.github.com>")
    repo.commit("Change (#2)", author=f"{name} <somebody@quill.test>")
    store.ingest(repo.path)
    assert any("= ivarga" in note for note in store.people().notes) == is_suggested


def test_person_whose_addresses_all_show_two_logins_is_one_person_without_a_login(store, repo):
    number = 0
    for address in ("ines@quill.test", "iv@home.test"):
        for login in ("ivarga", "ivarga94"):
            number += 1
            repo.pull(number, ("Work",), author=f"Ines Varga <{login}@users.noreply.github.com>")
            repo.commit(f"Work (#{number})", author=f"Ines Varga <{address}>")
    store.ingest(repo.path)
    [person] = set(authors(store).values())
    assert person not in ("ivarga", "ivarga94")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("a = b\nb = c\nc = a", "line 1: .* cycle"),
        ("a = b\n\na = c", "line 3: .* conflicts with line 1"),
        ("a b", "line 1: cannot use"),
    ],
)
def test_faults_in_people_txt_are_reported_with_their_lines(store, repo, write, lines, message):
    repo.commit("Change (#1)")
    store.ingest(repo.path)
    write("store/people.txt", lines)
    with pytest.raises(kg.KgError, match=message):
        store.people()


def test_companys_fork_is_no_person(store, repo):
    for number, signature in enumerate([INES, "Omar Haddad <omar@quill.test>", "Pia Lund <pia@quill.test>"], 1):
        repo.merge(f"Merge pull request #{number} from quill-corp/fix\n\nFix", ("Work", "a.cc"), author=signature)
    store.ingest(repo.path)
    assert sorted(pick(store.people(), "person", "login")) == [
        ("Ines Varga", None),
        ("Omar Haddad", None),
        ("Pia Lund", None),
    ]


def test_colleague_who_once_offers_somebodys_commits_does_not_become_them(store, repo):
    for number in range(1, 25):
        repo.commit(f"Change (#{number})", author=INES)
    repo.pull(30, ("Work",), author=INES)
    repo.commit("Work (#30)", author="Omar <7+omar@users.noreply.github.com>")
    store.ingest(repo.path)
    assert (authors(store)[1].startswith("urn:"), authors(store)[30]) == (True, "omar")


def test_id_in_an_export_follows_a_rename_in_any_order(store, repo, write, tmp_path):
    repo.commit("Old (#1)", author="Ines <5+ines-old@users.noreply.github.com>")
    pull = node(2, "New", "ivarga", 1) | {"author": {"login": "ivarga", "databaseId": 5}, "updatedAt": "2023-01-01"}
    sources = [
        repo.path,
        write("a.json", json.dumps(pull)),
        write("b.json", json.dumps(node(3, "Page", "ines-old", 1))),
    ]
    other = kg.open(tmp_path / "other")
    for one, another in zip(sources, reversed(sources), strict=True):
        store.ingest(one)
        other.ingest(another)
    assert (set(authors(store).values()), triples(store)) == ({"ivarga"}, triples(other))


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


def test_owners_of_pages_say_that_no_files_are_known(samples):
    with pytest.raises(kg.KgError, match="lists its files"):
        samples.owners(repo="loom")


def test_owners_beside_codeowners_and_a_draft_with_only_logins(store, repo):
    (repo.path / "CODEOWNERS").write_text("/src/ @maud @omar maud@quill.test\n")
    for number in range(1, 4):
        repo.commit(f"Code (#{number})", "src/ops/a.cc", author="Omar <omar@users.noreply.github.com>")
    for number in (4, 5):
        repo.commit(f"Docs (#{number})", "docs/a.md", author=INES)
    store.ingest(repo.path)
    answer = store.owners()
    assert pick(answer, "folder", "changes", "owners", "absence factor", "in CODEOWNERS", "gone quiet") == [
        ("/", 5, "omar", 1, "nobody", ""),
        ("/docs/", 2, "Ines Varga", 1, "nobody", ""),
        ("/src/", 3, "omar", 1, "maud omar", "maud"),
        ("/src/ops/", 3, "omar", 1, "maud omar", "maud"),
    ]
    assert answer.draft.splitlines()[1:] == ["* @omar"]
    assert pick(store.owners("src/ops"), "folder") == [("/src/ops/",)]
