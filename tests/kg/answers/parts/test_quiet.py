"""Who has gone quiet, in every answer that names people. Everybody here is invented."""

import json
from datetime import date, timedelta

import pytest
from helpers import node, pick
from repositories import Repository

import kg
from kg.comment.markdown import TouchedOperators, comment_text

MAUD = "Maud <maud@users.noreply.github.com>"
OMAR = "Omar <omar@users.noreply.github.com>"
INES = "Ines Varga <ines@quill.test>"
DAY = 86400


@pytest.fixture(scope="module")
def handed_over(tmp_path_factory):
    """Maud wrote softmax for twenty weeks, up to v1.0.0. For twenty more, Ines has kept it, with a little of Omar."""
    folder = tmp_path_factory.mktemp("handed_over")
    repo = Repository(folder / "clone")
    repo.write("Owners", {"CODEOWNERS": "* @omar\n/ops/softmax.cc @maud\n"}, author=MAUD)
    for week in range(1, 41):
        repo.clock += 7 * DAY
        if week <= 20:
            repo.commit(f"Fix softmax (#{week})", "ops/softmax.cc", "ops/shapes.cc", author=MAUD)
        elif week in (22, 26, 30):
            repo.commit(f"Fix softmax (#{week})", "ops/softmax.cc", author=INES)
        elif week in (23, 27):
            repo.commit(f"Fix softmax (#{week})", "ops/softmax.cc", author=OMAR)
        else:
            repo.commit(f"Explain (#{week})", "docs/guide.md", author=OMAR if week % 2 else INES)
        if week == 20:
            repo.git("tag", "v1.0.0")
    store = kg.open(folder / ".kg")
    store.ingest(repo.path, diffs=False)
    return store


def test_quiet_founder_is_marked_and_does_not_come_first(handed_over):
    for answer in (handed_over.experts("softmax"), handed_over.reviewers("ops/softmax.cc")):
        statuses = dict(pick(answer, "person", "status"))
        assert (statuses["maud"], statuses["omar"], answer[0]["person"]) == ("gone quiet", "active", "Ines Varga")
        assert "may still be reviewing" in " ".join(answer.notes)


def test_best_active_person_with_a_login_is_added_only_if_none_is_shown(handed_over):
    for ask, subject in ((handed_over.experts, "softmax"), (handed_over.reviewers, "ops/softmax.cc")):
        answer = ask(subject, limit=1)
        assert pick(answer, "person", "login") == [("Ines Varga", None), ("omar", "omar")]
        assert "@omar is added" in " ".join(answer.notes)
    assert pick(handed_over.experts("softmax", limit=2), "person") == [("Ines Varga",), ("maud",), ("omar",)]
    assert len(handed_over.experts("softmax", limit=3)) == 3
    assert "Nobody here is both active and known by a login." in handed_over.experts("ops/shapes.cc").notes


def test_comment_on_a_pull_request_does_not_ping_the_quiet(handed_over):
    text = comment_text(handed_over.reviewers("ops/softmax.cc"), TouchedOperators([], False), mention=True)
    assert ("@omar" in text, "@maud" in text, "gone quiet" in text) == (True, False, True)


def test_nobody_is_quiet_or_seen_because_of_what_came_later(handed_over):
    [row] = handed_over.experts("softmax", until="v1.0.0")
    assert (row["person"], row["status"]) == ("maud", "active")
    assert pick(handed_over.reviewers("ops/softmax.cc", until="v1.0.0"), "person", "status")[0] == ("maud", "active")
    assert pick(handed_over.reviewers("engine#22"), "person", "status")[0] == ("maud", "active")


def test_last_seen_ends_at_the_release(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.commit("Fix softmax (#1)", "a.cc", author=MAUD)
    repo.git("tag", "v1.0.0")
    repo.clock += 30 * DAY
    repo.commit("Explain (#2)", "b.md", author=MAUD)
    store.ingest(repo.path, diffs=False)
    assert store.experts("softmax", until="v1.0.0")[0]["last seen"] == date(2022, 4, 15)


def test_owners_of_a_file_and_its_draft(handed_over):
    columns = ("folder", "changes", "owners", "quiet owners", "contact", "in CODEOWNERS", "gone quiet")
    answer = handed_over.owners("ops/softmax.cc")
    assert pick(answer, *columns) == [("/ops/softmax.cc", 25, "Ines Varga, maud", "maud", "omar", "maud", "maud")]
    assert answer.draft.splitlines()[1:] == [
        "# /ops/softmax.cc: gone quiet, and so left out: maud.",
        "# /ops/softmax.cc: no login is known for Ines Varga.",
        "/ops/softmax.cc @omar",
    ]
    assert pick(handed_over.owners("ops/shapes.cc"), *columns[2:]) == [("maud", "maud", "", "omar", "")]
    assert pick(handed_over.owners("ops"), "owners", "absence factor") == [("Ines Varga, maud", 1)]


def test_report_does_not_say_that_the_experts_have_left_where_others_took_over(handed_over):
    assert handed_over.report(section="departures").rows == []
    by_person = handed_over.report(section="quiet")
    assert pick(by_person, "person", "operators", "left behind") == [("maud", 1, "")]


def work(author, days, title="Tidy", **more):
    """A pull request on each of these days, which count from the start of 2020."""
    for day in days:
        when = f"{date(2020, 1, 1) + timedelta(day)}T10:00:00Z"
        yield node(0, title, author, 1, **more) | {"createdAt": when, "mergedAt": when}


def numbered(pulls):
    """The pull requests as JSON, with numbers from 1."""
    return json.dumps([pull | {"url": pull["url"].removesuffix("0") + str(n)} for n, pull in enumerate(pulls, 1)])


def reviewed(pulls, reviewer):
    return (pull | {"reviews": [{"author": {"login": reviewer}, "state": "APPROVED"}]} for pull in pulls)


@pytest.mark.parametrize(
    ("others", "status"),
    [
        pytest.param(work("bo", range(0, 150, 5)), "gone quiet", id="five months in a busy project"),
        pytest.param(work("bo", range(0, 55, 5)), "active", id="a holiday"),
        pytest.param(
            [pull for start in range(6) for pull in work(f"p{start}", range(start - 450, 160, 120))]
            + [*work("bo", [150])],
            "active",
            id="five months in a slow project",
        ),
        pytest.param([*work("bo", range(-30, 0)), *work("bo", [300])], "active", id="a dormant project"),
        pytest.param(work("bo", [400]), "gone quiet", id="over a year"),
        pytest.param(reviewed(work("bo", range(0, 150, 5)), "ada-l"), "active", id="still reviews"),
        pytest.param(
            [pull | {"mergedBy": {"login": "ada-l"}} for pull in work("bo", range(0, 150, 5))],
            "active",
            id="still merges",
        ),
        pytest.param(work("tidy[bot]", range(0, 150, 5)), "active", id="only a bot went on"),
        pytest.param(work("bo", range(0, 150, 5), repository="acme/other"), "active", id="another project went on"),
        pytest.param(
            [*work("bo", range(0, 150, 5)), *work("ada-l", [150], repository="acme/other")],
            "gone quiet",
            id="moved to another project",
        ),
        pytest.param(work("adal", range(0, 150, 5)), None, id="may have another account"),
    ],
)
def test_silence_is_judged_by_the_projects_own_rhythm(store, write, others, status):
    pulls = [*work("ada-l", [0], "Fix softmax"), *others]
    store.ingest(write("pulls.json", numbered(pulls)))
    assert pick(store.experts("softmax"), "person", "status") == [("ada-l", status)]


def test_somebody_who_came_back_that_morning_is_not_quiet(store, write):
    pulls = [*work("ada", [0]), *work("bo", range(0, 150, 5)), *work("ada", [150]), *work("cy", [150])]
    pulls[-1] |= {"createdAt": "2020-05-30T15:00:00Z", "mergedAt": "2020-05-30T16:00:00Z"}
    store.ingest(write("pulls.json", numbered(pulls)))
    assert ("ada", "active") in pick(store.reviewers(f"tvm#{len(pulls)}"), "person", "status")


def test_status_is_unknown_without_a_repository_or_a_day(store, write):
    store.ingest(write("pull.json", json.dumps({"number": 1, "title": "Fix softmax", "author": {"login": "ada"}})))
    assert pick(store.experts("softmax"), "person", "status") == [("ada", None)]


def test_limit_does_not_change_the_order_of_experts(handed_over):
    everybody = pick(handed_over.experts("softmax", limit=None), "person")
    for limit in (1, 2, 3):
        assert pick(handed_over.experts("softmax", limit=limit), "person")[:limit] == everybody[:limit]
