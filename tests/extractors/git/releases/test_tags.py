import pytest
from helpers import pick

import kg

YEAR = 365 * 86400


def tagged(repo, *tags, file="a.cc"):
    """Land a pull request for each entry, numbered from 1, and give it that entry's tags."""
    for number, names in enumerate(tags, 1):
        repo.commit(f"Work (#{number})", file)
        for name in names.split():
            repo.git("tag", name)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (["0.1", "sdk-3.5.0", "sdk-3.6.0", "sdk-4.0.0"], ["0.1", "sdk-3.5.0", "sdk-3.6.0", "sdk-4.0.0"]),
        (["v1.2.0", "v1.2.1 v1.2 v1"], ["v1.2.0", "v1.2.1"]),
        (["v1.2.0", "v1.2", "v1.3.0"], ["v1.2.0", "v1.3.0", "v1.3.0"]),
        (["v1.2", "v1.2.1"], ["v1.2", "v1.2.1"]),
        (["v1.0-rc1", "nightly-20240101", "Engine_Release_1.0"], ["Engine_Release_1.0"] * 3),
        (["v1.0", "wheel-2.1", "wheel-2.2", "wheel-2.3", "v1.1"], ["v1.0", *["v1.1"] * 4]),
        (["2024-01-31", "2024-03-01"], ["2024-01-31", "2024-03-01"]),
        (["v1.0", "20240101", "20240102", "20240103", "v1.1"], ["v1.0", *["v1.1"] * 4]),
        (["b101", "b102", "b103"], ["b101", "b102", "b103"]),
        (["v1.0", ""], ["v1.0", "not released yet"]),
        (["v1.0", "sdk-2.0", ""], ["v1.0", None, "not released yet"]),
        (["pytorch-1.3", ""], [None, None]),
    ],
)
def test_families_of_tags_are_learned(repo, shipped, tags, expected):
    tagged(repo, *tags)
    assert [releases for _, releases in sorted(shipped().items())] == expected


def test_release_may_be_a_tag_of_a_tag(repo, shipped):
    tagged(repo, "")
    repo.git("tag", "-a", "-m", "Candidate", "v1.0.0-rc1")
    repo.git("tag", "-a", "-m", "Release", "v1.0.0", "v1.0.0-rc1")
    assert shipped() == {1: "v1.0.0"}


def two_packages(repo):
    repo.commit("Add the core (#1)", "packages/core/a.cc")
    repo.git("tag", "@engine/core@1.0.0")
    repo.commit("Fix the core (#2)", "packages/core/a.cc")
    repo.commit("Add the viewer (#3)", "packages/viewer/a.js")
    repo.git("tag", "@engine/viewer@0.1.0")
    repo.commit("Fix the viewer (#4)", "packages/viewer/a.js")
    repo.git("tag", "@engine/core@1.0.1")


def test_release_of_a_package_has_only_the_changes_to_its_folder(store, repo, shipped):
    two_packages(repo)
    assert shipped() == {
        1: "@engine/core@1.0.0",
        2: "@engine/core@1.0.1",
        3: "@engine/viewer@0.1.0",
        4: "not released yet",
    }
    assert store.people(since="@engine/core@1.0.0").basis == 1
    assert pick([row for row in store.project() if row["part"] == "tags"], "name", "entries", "place") == [
        ("@engine/core@*", 2, "packages/core"),
        ("@engine/viewer@*", 1, "packages/viewer"),
    ]


def test_projects_own_release_comes_first_unless_the_package_was_out_long_before(repo, shipped):
    two_packages(repo)
    repo.git("tag", "v2.0.0")
    repo.commit("Fix the core again (#5)", "packages/core/a.cc")
    repo.git("tag", "@engine/core@1.0.2")
    repo.clock += YEAR
    repo.commit("Later (#6)", "NEWS")
    repo.git("tag", "v3.0.0")
    found = shipped()
    assert (found[2], found[5]) == ("v2.0.0, @engine/core@1.0.1", "@engine/core@1.0.2, v3.0.0")


def test_projects_file_overrules_what_was_learned(store, repo, shipped, write):
    tagged(repo, "v1.0", "gold", "v1.1", "sdk-2.0", file="lib/a.cc")
    write("store/projects/acme+engine.toml", '[releases]\n"v*" = false\n"v1.0" = true\ngold = true\n"sdk-*" = "lib/"\n')
    assert shipped() == {1: "v1.0, sdk-2.0", 2: "gold, sdk-2.0", 3: "sdk-2.0", 4: "sdk-2.0"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('"sdk*" = true', 'no tag "sdk*", in which * stands for a number. Did you mean "sdk-*"?'),
        ('"sdk-*" = "x"', 'no folder "x"'),
    ],
)
def test_correction_that_fits_no_tag_or_folder_is_an_error(store, repo, write, line, words):
    tagged(repo, "sdk-2.0")
    store.ingest(repo.path)
    write("store/projects/acme+engine.toml", f"[releases]\n{line}\n")
    assert words in str(store.ingest(repo.path).failed)


def test_numbers_that_two_packages_share_need_the_whole_tag(store, repo):
    two_packages(repo)
    repo.git("tag", "@engine/viewer@1.0.0")
    store.ingest(repo.path)
    with pytest.raises(kg.UsageError, match="Give the whole tag"):
        store.people(until="1.0")
