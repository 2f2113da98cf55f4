"""`kg owners` on real clones: the rows beside CODEOWNERS, and the draft. Everybody here is invented."""

import shutil

import pytest
from helpers import ROOT, pick
from repositories import Repository

import kg
from extractors.model.safe_text import name_without_addresses

INES = "Ines Varga <ines@quill.test>"
OMAR = "Omar <omar@users.noreply.github.com>"
PIA = "Pia <pia@users.noreply.github.com>"
GITHUB = "https://github.com/quill/heron"
GITLAB = "https://gitlab.com/quill/ml/heron"
LISTED = ("folder", "in CODEOWNERS", "gone quiet", "owned files")


def ingested(store, repo):
    assert not store.ingest(repo.path, commits=True, diffs=False).failed
    return store


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", GITHUB)


def test_pages_list_no_files(samples):
    with pytest.raises(kg.KgError, match="lists its files"):
        samples.owners(repo="loom")


def test_rows_are_right_about_rules_that_cover_some_files(store, repo):
    rules = [
        "\ufeff/docs/ @maud @quill/core",
        "/docs/* @OMAR",
        "*.py @pia # not @maud",
        r"/model\ zoo/ @omar",
        "!",
        "a\\",
    ]
    repo.write("Owners", {".github/CODEOWNERS": "\r\n".join(rules), "CODEOWNERS": "* @other"}, author=OMAR)
    repo.commit("Docs", "docs/a.md", "docs/api/a.md", "docs/api/b.md", "docs/api/conf.py", author=OMAR)
    repo.commit(f"Code\n\nCo-authored-by: {PIA}", "src/ops/a.py", "src/ops/a.cc", "model zoo/a.txt", author=INES)
    answer = ingested(store, repo).owners()
    assert pick(answer, *LISTED) == [
        ("/", "nobody", "", ""),
        ("/.github/", "nobody", "", ""),
        ("/docs/", "OMAR", "", ""),
        ("/docs/api/", "maud quill/core pia", "maud", "maud quill/core: 2 of 3; pia: 1 of 3"),
        ("/model zoo/", "omar", "", ""),
        ("/src/", "pia (some files)", "", "pia: 1 of 2; nobody: 1 of 2"),
        ("/src/ops/", "pia (some files)", "", "pia: 1 of 2; nobody: 1 of 2"),
    ]
    assert pick(store.owners("./docs/", depth=1), "folder", "changes", "owners", "absence factor") == [
        ("/docs/", 1, "omar", 1),
        ("/docs/api/", 1, "omar", 1),
    ]
    assert store.owners(depth=1)[2]["owned files"] == "maud quill/core: 2 of 4; OMAR: 1 of 4; pia: 1 of 4"
    assert ".github/CODEOWNERS, line 5: skipped, because GitHub has no negation with !." in answer.notes
    assert ".github/CODEOWNERS, line 6: skipped, because the pattern ends in a backslash." in answer.notes
    assert "GitHub does not read CODEOWNERS." in answer.notes


def test_addresses_are_matched_to_people_and_never_kept(store, repo):
    repo.commit("Long ago", "old/a", author="Maud Roy <maud@quill.test>")
    repo.clock += 400 * 86400
    rules = """/a/ Ines@Quill.test
        /b/ varga@home.test
        /c/ 7+omar@users.noreply.github.com @Omar
        /d/ stranger@quill.test
        /e/ @ines-varga
        /old/ maud@quill.test
        /by/ines@quill.test/ typo stranger@quill.test"""
    repo.write("Owners", {"CODEOWNERS": rules, ".mailmap": f"{INES} <varga@home.test>"}, author=OMAR)
    repo.commit("Work", "a/x", "b/x", "c/x", "d/x", "e/x", "by/ines@quill.test/x", author=INES)
    answer = ingested(store, repo).owners()
    assert pick(answer, "folder", "in CODEOWNERS", "gone quiet")[1:] == [
        ("/a/", "Ines Varga", ""),
        ("/b/", "Ines Varga", ""),
        ("/by/", "nobody", ""),
        (f"/by/{name_without_addresses('ines@quill.test')}/", "nobody", ""),
        ("/c/", "omar", ""),
        ("/d/", "[e-mail]", ""),
        ("/e/", "ines-varga", ""),
        ("/old/", "Maud Roy", "Maud Roy"),
    ]
    assert ".test" not in repr(answer)
    stored = b"".join(path.read_bytes() for path in store.path.glob("kg.sqlite*"))
    assert [word for word in (b"stranger", b"home.test", b"maud@") if word in stored] == []


def test_gitlab_has_its_own_places_sections_and_owners(store, tmp_path):
    repo = Repository(tmp_path / "clone", GITLAB)
    rules = "* @leads\n!/vendor/\n[Docs][2] @quill/ml/writers\ndocs/\n^[Code]\n*.py @@maintainer ines@quill.test\n"
    files = {"docs/CODEOWNERS": rules, ".gitlab/CODEOWNERS": "* @later", ".github/CODEOWNERS": "* @other"}
    repo.write("Owners", files)
    repo.commit("Work", "src/a.py", "vendor/a.c", author=INES)
    assert pick(ingested(store, repo).owners(), *LISTED)[3:] == [
        ("/docs/", "leads quill/ml/writers", "", "leads: 1 of 1; quill/ml/writers: 1 of 1 [Docs, 2 approvals]"),
        (
            "/src/",
            "leads, @@maintainer, Ines Varga",
            "",
            "leads: 1 of 1; @@maintainer, Ines Varga: 1 of 1 [Code, optional]",
        ),
        ("/vendor/", "nobody", "", ""),
    ]


@pytest.mark.parametrize(
    ("content", "owners", "note"),
    [
        ("", "nobody", "does not read CODEOWNERS"),
        ("* @pia\n#" + "-" * 3 * 2**20, "nobody", "not under 3 MB"),
        ("*\0 \0@\0p\0", None, "not UTF-8"),
    ],
    ids=["empty", "too large", "UTF-16"],
)
def test_first_place_counts_even_if_its_file_is_of_no_use(store, repo, content, owners, note):
    repo.write("Owners", {".github/CODEOWNERS": content, "CODEOWNERS": "* @omar"})
    answer = ingested(store, repo).owners()
    assert answer[0]["in CODEOWNERS"] == owners
    assert note in " ".join(answer.notes)


def test_owners_are_unknown_if_the_clone_lacks_the_content(store, repo, tmp_path):
    repo.write("Owners", {"CODEOWNERS": "* @omar"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", "--filter=blob:none", repo.path.as_uri(), str(tmp_path / "partial"))
    store.ingest(tmp_path / "partial", repo="quill/heron", commits=True)
    answer = store.owners()
    assert answer[0]["in CODEOWNERS"] is None
    assert "lacks the content of CODEOWNERS" in " ".join(answer.notes)


@pytest.mark.parametrize("remote", [GITHUB, GITLAB])
def test_draft_read_back_gives_the_owners_that_it_meant(store, tmp_path, remote):
    repo = Repository(tmp_path / "clone", remote)
    odd = ["*", "**", "?", "[id]", "a b ", "c #1", "!x", "back\\", "tab\t1", "x\n* @evil", "esc\x1b1", "页\u2028"]
    for _ in range(2):
        repo.commit("Odd", *(f"{name}/a" for name in odd), author=PIA)
        repo.commit("Docs", "docs/a", author=INES)
        repo.commit("Guide", "docs/guide/a", author=INES)
    repo.commit("Docs", "docs/a", author=INES)
    for _ in range(9):
        repo.commit("Plain", "a", "i/a", author=OMAR)
    if remote == GITLAB:  # There, their addresses give no logins.
        ingested(store, repo)
        (store.path / "people.txt").write_text('"Pia" = pia\n"Omar" = omar\n')
    draft = ingested(store, repo).owners().draft
    repo.write("Owners", {"CODEOWNERS": draft}, author=OMAR)
    listed = dict(pick(ingested(store, repo).owners(), "folder", "in CODEOWNERS"))
    expected = {f"/{name}/".replace("\x1b", "␛"): "pia" for name in odd}
    assert listed == expected | {"/": "omar", "/i/": "omar", "/docs/": "nobody", "/docs/guide/": "nobody"}


def test_draft_says_what_it_cannot_write(store, repo, cli):
    for _ in range(2):
        repo.commit("Docs", "docs/a", author=INES)
        repo.commit("Odd", "a\nb/a", author=PIA)
    for _ in range(6):
        repo.commit("Plain", "a-b/a", author=OMAR)
    ingested(store, repo)
    done = cli("owners", "--codeowners")
    assert done.stdout.splitlines()[1:] == [
        "* @omar",
        "# /a b/: no pattern can name only this folder, so it has no rule.",
        "# /docs/: no login is known for Ines Varga.",
        "/docs/",
    ]
    assert "Owners of 1 folder have no known login" in done.stderr
    assert "No pattern can spell the name of 1 folder" in done.stderr


def test_stored_layout_with_only_rules_is_read(tmp_path):
    shutil.copytree(ROOT / "tests/stores/release-2e4c535", tmp_path / "released")
    answer = kg.open(tmp_path / "released").owners("src", repo="github.com/acme/engine")
    assert pick(answer, "folder", "in CODEOWNERS")[1:] == [
        ("/src/kernels/", "bo acme/core"),
        ("/src/kernels/cuda/", "cy"),
    ]


def test_folders_that_are_named_with_addresses_keep_their_own_changes(store, repo):
    for _ in range(2):
        repo.commit("Work", "by/ines@quill.test/x", "solo/ines@quill.test/x", author=PIA)
    for _ in range(3):
        repo.commit("Work", "by/omar@quill.test/x", "solo/y", author=OMAR)
    answer = ingested(store, repo).owners()
    below_by = [row for row in answer if row["folder"].startswith("/by/[e-mail-")]
    assert sorted(pick(below_by, "changes", "owners")) == [(2, "pia"), (3, "omar")]
    assert [line for line in answer.draft.splitlines() if line[0] != "#"] == ["* @omar", "/solo/*@*/ @pia"]
    assert pick(store.owners("by/ines@quill.test"), "changes", "owners") == [(2, "pia")]


def test_noreply_address_of_github_is_no_login_on_gitlab(store, tmp_path):
    repo = Repository(tmp_path / "clone", GITLAB)
    credits = "[Ines Varga](https://github.com/ines-v)"
    repo.write("Owners", {"CODEOWNERS": "* 7+omar@users.noreply.github.com", "AUTHORS.md": credits}, author=INES)
    repo.commit(f"Work\n\nCo-authored-by: {PIA}", "a/x", author=OMAR)
    repo.commit("Work", "a/x", author="Omar Haddadi <7+omar@users.noreply.github.com>")
    repo.commit("Work", "b/x", author="pia <pia@quill.test>")
    repo.commit("Bump", "b/x", author="tidy[bot] <9+tidy[bot]@users.noreply.github.com>")
    row = ingested(store, repo).owners("a")[0]
    assert (row["changes"], row["absence factor"], row["in CODEOWNERS"]) == (2, 1, row["owners"])
    assert store.query("SELECT ?login { ?who kg:login ?login MINUS { ?who a kg:Bot } }") == []


def test_file_is_followed_through_a_rename_and_back_past_the_latest_year(store, repo):
    repo.commit("Old", "old/a.cc", author=PIA)
    repo.commit("Old", "old/a.cc", author=PIA)
    repo.git("mv", "old", "new")
    repo.commit("Move", author=PIA)
    repo.clock += 400 * 86400
    repo.commit("Typo", "new/a.cc", author=OMAR)
    ingested(store, repo)
    for path in ("old/a.cc", "new/a.cc"):
        assert pick(store.owners(path), "folder", "owners", "quiet owners") == [("/new/a.cc", "omar, pia", "pia")]
    with pytest.raises(kg.KgError, match="no file or folder new/c"):
        store.owners("new/c.cc")
