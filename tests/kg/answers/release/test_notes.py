import pytest
from backends import definitions, kernels, three_backends
from helpers import pick
from repositories import BO, Repository, kernel

import kg

CY = "Cy <8+cy@users.noreply.github.com>"
BOT = "dependabot[bot] <9+dependabot[bot]@users.noreply.github.com>"


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    repo = Repository(folder / "clone")
    repo.write("Add the first ops (#1)", kernel("softmax") | kernel("gelu") | kernel("conv2d"), author=BO)
    repo.git("tag", "v1.0.0")
    repo.write("Add einsum op (#2)", kernel("einsum"), author=CY)
    repo.write("Add cumsum op (#3)", kernel("cumsum"))
    repo.write('Revert "Add cumsum op" (#4)', {"src/ops/cumsum.cc": None})
    repo.write("Add celu op (#5)", kernel("celu"))
    repo.write('Revert "Add celu op" (#6)', {"src/ops/celu.cc": None})
    repo.write("Add celu op, with tests (#7)", kernel("celu", 2))
    fix = repo.write("Fix softmax for <b>@everybody (#8)", kernel("softmax", 2), author=BO)
    repo.write("Speed up conv2d (#9)", kernel("conv2d", 2), author=BO)
    repo.write("feat!: remove the gelu op (#10)", {"src/ops/gelu.cc": None}, author=BO)
    repo.commit("Bump numpy from 1.0 to 1.1 (#11)", "requirements.txt", author=BOT)
    repo.commit("Add a test for softmax (#12)", "tests/test_softmax.py", author=BO)
    repo.git("tag", "v1.1.0")
    repo.write("Add cumsum op at last (#13)", kernel("cumsum", 2), author=BO)
    repo.git("tag", "v1.2.0")
    repo.git("checkout", "-b", "old", "v1.0.0")
    repo.pick("-x", fix)
    repo.git("tag", "v1.0.1")
    store = kg.open(folder / "store")
    store.ingest(repo.path)
    return store


def entries(notes):
    return [(row["section"], row["operator"], int(row["pull request"].partition("#")[2])) for row in notes]


def test_notes_are_net_of_reverts_and_count_the_chores(engine):
    notes = engine.release("1.1", since="v1.0.0")
    assert entries(notes) == [
        ("breaking", "", 10),
        ("new operators", "celu", 7),
        ("new operators", "einsum", 2),
        ("fixed", "", 8),
        ("faster", "", 9),
        ("removed", "gelu", 10),
        ("first-time contributors", "", 2),
    ]
    assert "Not listed: 1 dependency bump, 1 test change, 2 reverted changes." in notes.notes


def test_operator_is_new_in_the_release_that_brings_it_back(engine):
    assert entries(engine.release("v1.2.0")) == [("new operators", "cumsum", 13)]


def test_patch_release_lists_its_backports_and_the_next_line_does_not_repeat_them(engine):
    assert entries(engine.release("v1.0.1")) == [("fixed", "", 8), ("backported", "", 8)]
    assert ("fixed", "", 8) not in entries(engine.release("v1.1.0", since="v1.0.1"))


def test_markdown_can_be_pasted_and_keeps_a_title_as_text(engine, cli):
    lines = cli("release", "v1.0.1", "--format", "markdown", "--store", engine.path).stdout.splitlines()
    entry = r"- Fix softmax for \<b\>@<!-- -->everybody ([#8](https://github.com/acme/engine/pull/8), @bo)"
    assert lines[:5] == ["# v1.0.1", "", "## Fixed", "", entry]


def test_unknown_version_and_a_range_that_runs_backwards_are_errors(engine):
    with pytest.raises(kg.KgError, match=r'no release "v1\.1\.7"\. Did you mean'):
        engine.release("v1.1.7")
    with pytest.raises(kg.UsageError, match=r"v1\.2\.0 is not older than v1\.1\.0"):
        engine.release("v1.1.0", since="v1.2.0")


def test_new_kernel_of_an_old_operator_is_a_new_back_end(store, tmp_path):
    store.ingest(three_backends(tmp_path / "clone").path)
    notes = store.release("v0.2.0")
    assert pick(notes, "section", "operator", "back ends", "pull request") == [
        ("new back ends", "gelu", "qualcomm", "acme/engine#6")
    ]


def test_operator_that_only_an_importer_had_is_new_when_it_is_defined(store, tmp_path):
    repo = three_backends(tmp_path / "clone")
    repo.write("Add hard_swish (#7)", definitions("HardSwish") | kernels("cpu", "HardSwish"))
    repo.git("tag", "v0.3.0")
    store.ingest(repo.path)
    assert entries(store.release("v0.3.0")) == [("new operators", "hard_swish", 7)]
