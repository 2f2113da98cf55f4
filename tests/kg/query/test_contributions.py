"""Who worked on an operator: every command, saved query, table and picture gives one answer."""

import json

import pytest
from backends import definitions, kernels, three_backends
from helpers import node, pick

import kg
from kg.export.tables import FLAT_TABLES
from kg.store.snapshot import reading
from kg.view.overview import build_overview
from kg.view.pages import as_bar_charts, render
from kg.view.period import Period

ENGINE, PADDLE, TVM = "acme/engine", "PaddlePaddle/Paddle", "apache/tvm"
CY, DI = "Cy <1+cy@users.noreply.github.com>", "Di <2+di@users.noreply.github.com>"
BOT = "lander[bot] <3+lander[bot]@users.noreply.github.com>"

# By operator and repository, what each person wrote.
WROTE = {
    ("conv2d", TVM): {"eve": 3, "finn": 1},  # As conv2d and as convolution.
    ("conv2d", PADDLE): {"finn": 3},
    ("index_select", PADDLE): {"gus": 2, "eve": 1},  # In Paddle, gather is index_select.
    ("gather", TVM): {"finn": 1},
    ("gelu", ENGINE): {"Ada L": 3, "cy": 2, "di": 1},  # By a diff alone, and through a bot.
}


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contributions")
    titles = [
        *[("Fix conv2d", "eve", TVM)] * 2,
        ("Fix convolution op", "eve", TVM),
        ("Fix conv2d", "finn", TVM),
        ("Fix conv2d", "tidy[bot]", TVM),
        *[("Fix conv2d", "finn", PADDLE)] * 3,
        ("Fix index_select op", "gus", PADDLE),
        ("Fix gather op", "gus", PADDLE),
        ("Fix gather op", "eve", PADDLE),
        ("Fix gather op", "finn", TVM),
    ]
    nodes = [node(n, title, who, n, repository=home) for n, (title, who, home) in enumerate(titles, 1)]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    clone = three_backends(folder / "clone")
    [(path, code)] = kernels("cpu", "Gelu").items()
    clone.write("Be quicker (#7)", {path: code.replace("run(x)", "run_twice(x)")}, author=CY)
    clone.write("Fix gelu (#8)", {path: code}, author=CY)
    clone.write(f"Fix gelu (#9)\n\nCo-authored-by: {DI}", {path: code.replace("load", "fetch")}, author=BOT)
    [(path, code)] = kernels("cpu", "Mish").items()
    clone.write("Add mish op (#10)", definitions("Mish") | {path: code}, author=CY)
    clone.write("Fix mish op (#11)", {path: code.replace("load", "fetch")}, author=CY)
    clone.write("Remove mish op (#12)", definitions() | {path: None}, author=CY)
    store = kg.open(folder / ".kg")
    store.ingest(folder / "pulls.json", clone.path)
    return store


@pytest.mark.parametrize(("operator", "repo"), WROTE)
def test_commands_queries_and_tables_count_alike(worked, operator, repo):
    expected = WROTE[operator, repo]
    experts = worked.experts(operator, repo=repo)
    assert dict(pick(experts, "person", "wrote")) == expected
    with reading(worked.path) as snapshot:
        saved = worked.query("who-knows", operator=operator, repo=repo)
        assert {snapshot.label(row["person"]): row["wrote"] for row in saved} == expected
        table = FLAT_TABLES["contributions"].rows(snapshot)
        assert {snapshot.label(row[2]): row[3] for row in table if row[:2] == [repo, operator]} == expected
    assert len(worked.query("about-operator", operator=operator, repo=repo)) == experts.basis
    counts = dict(pick(worked.query("operators", repo=repo), "operator", "pull_requests"))
    assert counts[f"urn:pullgraph:operator#{operator}"] == experts.basis
    busiest = max(expected, key=expected.get)
    assert dict(pick(worked.work(busiest, repo=repo), "operator", "wrote"))[operator] == expected[busiest]


def test_search_and_the_lists_of_people_and_of_their_work_count_alike(worked):
    assert pick(worked.search("conv2d")[:1], "match", "changes") == [("conv2d", worked.experts("conv2d").basis)]
    assert dict(pick(worked.people(), "person", "wrote"))["di"] == 1
    assert pick(worked.query("work-of", who="di"), "did") == [("wrote",)]


def test_risks_are_by_repository_and_leave_out_what_is_gone(worked):
    risks = worked.report(section="risks")
    rows = pick(risks, "operator", "repository", "person", "theirs", "contributions")
    assert [row for row in rows if row[0] in ("conv2d", "index_select", "gelu", "mish")] == [
        ("conv2d", ENGINE, "Ada L", 3, 3),
        ("conv2d", PADDLE, "finn", 3, 3),
        ("conv2d", TVM, "eve", 3, 4),
        ("index_select", PADDLE, "gus", 2, 3),
        ("gelu", ENGINE, "Ada L", 3, 6),
    ]
    page = render("report.html", title="", sections=as_bar_charts({"Risks": risks}), choices={}, filters={}, errors={})
    assert 'href="about?thing=urn%3Apullgraph%3Aoperator%23conv2d&amp;repo=apache%2Ftvm"' in page
    assert "It leaves out 1 operator whose code is gone." in risks.notes


@pytest.mark.parametrize("repo", [None, TVM, ENGINE])
def test_overview_joins_each_operator_to_its_first_experts(worked, repo):
    with reading(worked.path) as snapshot:
        scene, _ = build_overview(snapshot, Period(), [f"https://github.com/{repo}"] if repo else [])
        operators = [iri for iri, about in scene.nodes.items() if about["kind"] == "Operator"]
        assert operators
        for operator in operators:
            edges = [(one, edge) for one, other, edge in scene.edges(data=True) if other == operator]
            joined = {snapshot.label(who): edge["days"]["author"].total() for who, edge in edges}
            assert joined == dict(pick(worked.experts(snapshot.label(operator), repo=repo)[:2], "person", "wrote"))
