"""Who is who in a clone. Everybody here is invented."""

import json

import pytest
from helpers import node, pick, triples

import kg

INES = "Ines Varga <ines@quill.test>"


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


def test_companys_fork_is_no_person(store, repo):
    for number, signature in enumerate([INES, "Omar Haddad <omar@quill.test>", "Pia Lund <pia@quill.test>"], 1):
        repo.merge(f"Merge pull request #{number} from quill-corp/fix\n\nFix", ("Work", "a.cc"), author=signature)
    store.ingest(repo.path, commits=False)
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


OMAR = "Omar Haddadi <77+ohaddadi@users.noreply.github.com>"


def ines_writes(repo, count, signature=INES):
    for number in range(1, count + 1):
        repo.commit(f"Change (#{number})", author=signature)


@pytest.mark.parametrize("signature", [INES, "ivarga <ines@quill.test>"])
def test_commit_at_a_colleagues_machine_does_not_join_the_two(store, repo, signature):
    ines_writes(repo, 8, signature)
    repo.commit("Add the store (#9)", author=OMAR)
    repo.commit("Fix the store (#10)", author="Omar Haddadi <ines@quill.test>")
    store.ingest(repo.path)
    found = authors(store)
    assert (found[1].startswith("urn:"), found[9], found[10]) == (True, "ohaddadi", "ohaddadi")


def test_borrowed_address_on_a_branch_does_not_join_the_two(store, repo):
    ines_writes(repo, 4)
    repo.pull(9, ("Work",), author="Omar Haddadi <ines@quill.test>")
    repo.commit("Work (#9)", author=OMAR)
    store.ingest(repo.path)
    assert authors(store)[1].startswith("urn:")


def test_borrowed_noreply_address_does_not_give_its_login_away(store, repo):
    ines_writes(repo, 2)
    for number in (5, 6, 7):
        repo.commit(f"Work (#{number})", author=OMAR)
    repo.commit("Work (#8)", author="Ines Varga <77+ohaddadi@users.noreply.github.com>")
    store.ingest(repo.path)
    assert authors(store)[1].startswith("urn:")


def test_name_in_two_spellings_at_one_address_is_one_person(store, repo):
    ines_writes(repo, 8)
    repo.commit("More (#9)", author="Inés M. Varga <ines@quill.test>")
    store.ingest(repo.path)
    assert authors(store)[9] == authors(store)[1]


def test_rule_for_a_borrowed_name_leaves_the_addresss_owner_alone(store, repo, write):
    ines_writes(repo, 3)
    repo.commit("Fix the store (#10)", author="Omar Haddadi <ines@quill.test>")
    store.ingest(repo.path)
    write("store/people.txt", '"Omar Haddadi" = omar\n')
    assert (authors(store)[1].startswith("urn:"), authors(store)[10]) == (True, "omar")


@pytest.mark.parametrize(("login", "changes"), [("tidy-bot", 1), ("sweeper", 6)])
def test_maintainer_who_once_pushed_to_an_accounts_branch_is_only_suggested(store, repo, login, changes):
    ines_writes(repo, changes)
    repo.merge(f"Merge pull request #30 from {login}/update\n\nUpdate", ("Mend it", "a.cc"), author=INES)
    store.ingest(repo.path)
    assert authors(store)[1].startswith("urn:")
    assert any(note.startswith(f'"Ines Varga" in apache/tvm = {login}') for note in store.people().notes)


def test_sole_committer_of_a_branch_is_not_its_opener_if_their_names_differ(store, repo):
    repo.commit("Change (#1)", author=INES)
    repo.pull(2, ("Work",), author=INES)
    repo.commit("Work (#2)", author=OMAR)
    store.ingest(repo.path)
    assert authors(store)[1].startswith("urn:")
