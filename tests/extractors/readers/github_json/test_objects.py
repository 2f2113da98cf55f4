import gzip
import json

import crawl
import pytest
from helpers import column, pull, read, timeline, triples, values

import kg
from kg.store.index import shared_things

URL, API = "https://github.com/acme/engine/pull/12", "https://api.github.com/repos/acme/engine"
T1, T2, T3 = (f"2022-03-0{day}T10:00:00Z" for day in (1, 2, 3))
ADA, BO = {"login": "ada"}, {"login": "bo"}
OPEN = {
    "html_url": URL,
    "number": 12,
    "title": "Add it",
    "user": ADA,
    "state": "open",
    "created_at": T1,
    "updated_at": T1,
}
MERGED = OPEN | {"state": "closed", "merged_at": T3, "updated_at": T3, "merge_commit_sha": "a" * 40}
REVIEW = {"id": 5, "user": BO, "state": "APPROVED", "submitted_at": T2, "pull_request_url": f"{API}/pulls/12"}
NODE = {"url": URL, "number": 12, "title": "Add it", "author": ADA, "state": "MERGED", "mergedAt": T3}
NODE_REVIEW = {"id": "PRR_x", "author": BO, "state": "APPROVED", "submittedAt": T2}
NINE_O_CLOCK = "2022-03-02T09:00:00Z"


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


SHAPES = {
    "REST fragments": lines(MERGED, REVIEW, REVIEW | {"id": 6, "state": "PENDING"}),
    "REST pages": json.dumps([MERGED], indent=2) + json.dumps([REVIEW]),
    "backup": json.dumps({"type": "pull", "pull": MERGED, "events": [REVIEW | {"event": "reviewed"}]}),
    "GraphQL": json.dumps(
        {"data": {"mine": {"pullRequests": {"edges": [{"node": NODE | {"reviews": {"nodes": [NODE_REVIEW]}}}]}}}}
    ),
    "gh": json.dumps([NODE | {"reviews": [NODE_REVIEW], "latestReviews": [NODE_REVIEW]}]),
    "Perceval": lines({"backend_name": "GitHub", "data": MERGED | {"reviews_data": [REVIEW]}}),
    "webhook": json.dumps({"action": "submitted", "review": REVIEW | {"state": "approved"}, "pull_request": MERGED}),
    "GH Archive": lines(
        {"type": "PushEvent", "payload": {}},
        {"type": "PullRequestReviewEvent", "created_at": T2, "payload": {"review": REVIEW, "pull_request": OPEN}},
        {"type": "PullRequestEvent", "created_at": T3, "payload": {"action": "closed", "pull_request": MERGED}},
    ),
}


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_pull_request(store, write, shape, pack):
    assert store.ingest(write("export", pack(SHAPES[shape]))).failed == []
    rows = store.query("""SELECT ?pr ?title ?author ?day ?reviewer {
        ?pr kg:title ?title ; kg:author/kg:login ?author ; kg:state "merged" ; kg:mergedOn ?day ;
            kg:review [ kg:verdict "approved" ; kg:reviewer/kg:login ?reviewer ] }""")
    assert [list(map(str, row.values())) for row in rows] == [[URL, "Add it", "ada", "2022-03-03", "bo"]]


def test_all_shapes_together_count_the_review_once(store, write):
    store.ingest(*(write(name, text) for name, text in SHAPES.items()))
    assert len(store.query("SELECT * { ?review a kg:Review }")) == 1


@pytest.mark.parametrize("order", [(OPEN, MERGED), (MERGED, OPEN)])
def test_saved_while_open_and_again_when_merged_ends_as_merged(store, write, order):
    for number, saving in enumerate(order):
        store.ingest(write(f"{number}.json", json.dumps(saving)))
    assert column(store, "SELECT ?state { ?pr kg:state ?state }") == ["merged"]


def test_trimmed_feed_gives_the_author_the_times_and_the_labels(store, write):
    def event(action, when, **more):
        payload = {"action": action, "pull_request": {"url": f"{API}/pulls/12", "number": 12}, **more}
        return {"type": "PullRequestEvent", "actor": ADA, "created_at": when, "payload": payload}

    changes = [("labeled", T1, "wip"), ("labeled", T1, "bug"), ("unlabeled", T2, "wip")]
    labels = [event(action, when, label={"name": name}) for action, when, name in changes]
    store.ingest(write("feed", lines(event("merged", T3), *labels, event("opened", T1))))
    rows = store.query("SELECT * { ?pr kg:author/kg:login ?who ; kg:daysToMerge ?days ; kg:label ?label }")
    assert rows == [{"pr": URL, "who": "ada", "days": 2, "label": "bug"}]
    assert not store.ask("ASK { ?pr kg:mergedBy ?who }")


def test_trial_merge_of_an_open_pull_request_is_no_merge_commit():
    assert values(pull(json.dumps(OPEN | {"merge_commit_sha": "a" * 40})), "mergeCommit") == []


@pytest.mark.parametrize("sign", [{"title": "[Merged by Bors] - Add it"}, {"labels": [{"name": "Merged"}]}])
def test_merge_bots_landing_counts_as_merged_by_inference(sign):
    landed = pull(json.dumps(OPEN | {"state": "closed", "closed_at": T3} | sign))
    assert [(f.value, f.inferred) for f in landed.findings if f.field in ("state", "merged")] == [
        ("merged", True),
        (T3, True),
    ]


def test_bot_has_one_node_and_ghost_has_none(store, write):
    spellings = [
        {"login": "tidy[bot]"},
        {"login": "app/tidy"},
        {"login": "tidy", "__typename": "Bot"},
        {"login": "tidy"},
    ]
    nobodies = [{"login": "ghost"}, {"login": "app/", "is_bot": True}, None]
    reviews = [NODE_REVIEW | {"id": str(n), "author": who} for n, who in enumerate(spellings + nobodies)]
    store.ingest(write("a.json", json.dumps(NODE | {"reviews": reviews})))
    assert column(store, "SELECT ?login { ?pr kg:reviewedBy [ a kg:Bot ; kg:login ?login ] }") == ["tidy"]
    assert column(store, "SELECT ?login { ?who kg:login ?login }") == ["ada", "tidy"]
    assert len(store.query("SELECT * { ?review a kg:Review }")) == 7


def test_addresses_are_blanked():
    body = "Ask a.b+c@mail.test, not @bo.\nSigned-off-by: R <root@localhost>"
    assert values(pull(json.dumps(OPEN | {"body": body})), "description") == [
        "Ask [e-mail], not @bo.\nSigned-off-by: R <[e-mail]>"
    ]


def test_evidence_points_into_the_json():
    [[in_array], [in_lines]] = (read(text)[0] for text in (json.dumps([{}, OPEN]), "\n" + lines(OPEN)))
    assert [record.fact("author").evidence.place for record in (in_array, in_lines)] == ["/1/user", "line 2, /user"]


def test_bare_timeline_belongs_to_the_one_pull_request_that_it_names():
    events = [
        {"event": "labeled", "actor": ADA, "created_at": T1, "label": {"name": "bug"}},
        REVIEW | {"event": "reviewed"},
    ]
    assert timeline(pull(json.dumps(events))) == [f"{T1} ada labelled bug", f"{T2} bo approved"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (json.dumps([{"filename": "a.c"}]), "does not say whose it is"),
        (json.dumps([{"event": "closed", "actor": ADA, "created_at": T1}]), "does not say whose it is"),
        (
            json.dumps({"data": {"repository": {"pullRequest": NODE}}, "errors": [{"message": "Boom"}]}),
            'error ("Boom")',
        ),
        (json.dumps({"message": "Not Found", "documentation_url": "x"}), 'error ("Not Found")'),
        (json.dumps({"number": 3, "title": "An issue", "url": f"{API}/issues/3"}), "no pull request"),
        ("```json\n" + json.dumps([OPEN]) + "\n```", "code fence"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_what_is_no_pull_request_gets_a_clear_message(store, write, content, message):
    report = store.ingest(write("a.json", content))
    assert message in report.failed[0].reason
    assert report.pull_requests == 0


def test_fields_of_the_wrong_type_are_unknown():
    odd = {"html_url": URL} | {
        key: [7, None, {}] for key in (*MERGED, "labels", "reviews", "files") if key != "html_url"
    }
    assert [finding.field for finding in pull(json.dumps(odd)).findings] == ["number", "repository"]


def many(count):
    return [OPEN | {"number": n, "html_url": f"{URL[:-2]}{n}", "title": f"Fix relu {n}"} for n in range(1, count + 1)]


def test_workers_give_the_same_graph_as_one_process(store, write, tmp_path, monkeypatch):
    # Workers start only for several batches of work, and share a file only if it has several megabytes.
    sources = [write(f"small {number}", SHAPES["gh"].ljust(2**18)) for number in range(10)]
    sources.append(write("large", lines(*many(300)).ljust(2**22, "\n") + "{broken\n"))
    sources.append(write("dump", lines(*({"text": crawl.page(each)} for each in crawl.stories(30))).ljust(2**22)))
    sources.append(write("empty", ""))
    alone = kg.open(tmp_path / "alone")
    expected = alone.ingest(*sources, jobs=1)
    monkeypatch.setattr(shared_things, "MAX_COUNTS_IN_MEMORY", 1)  # Real input would need 100,000 counts.
    assert store.ingest(*sources, jobs=2) == expected
    assert triples(store) == triples(alone)


@pytest.mark.parametrize("login", ["ada.", "Ada Quill", "\uff41\uff44\uff41"])
def test_name_that_is_no_login_stays_unknown_and_is_reported(store, write, login):
    who = {"login": login}
    report = store.ingest(
        write("a.json", json.dumps(NODE | {"author": who, "reviews": [NODE_REVIEW | {"author": who}]}))
    )
    assert [(each.reason, each.count) for each in report.skipped] == [("names that are no login, and stay unknown", 2)]
    assert column(store, "SELECT ?login { [] kg:login ?login }") == []


def remark(login, **more):
    return {"user": {"login": login}, "body": "Fine.", "created_at": NINE_O_CLOCK} | more


def test_backup_gives_its_reviews_and_both_kinds_of_comment():
    lists = {"comment_data": [remark("bo")], "comment_regular_data": [remark("cy")]}
    lists["review_data"] = [remark("di", state="APPROVED", submitted_at=NINE_O_CLOCK)]
    found = pull(json.dumps({"html_url": URL, "title": "Add relu"} | lists))
    assert {(str(each.event.actor), each.event.kind) for each in found.timeline} == {
        ("bo", "commented"),
        ("cy", "commented"),
        ("di", "reviewed"),
    }


def test_bigquery_has_its_payload_as_a_string_and_its_own_dates():
    payload = json.dumps({"action": "opened", "pull_request": {"html_url": URL}})
    row = {"payload": payload, "actor": {"login": "ada"}, "created_at": "2022-03-02 09:00:00 UTC"}
    assert timeline(pull(json.dumps(row))) == [f"{NINE_O_CLOCK} ada opened"]


def test_reviews_are_placed_by_a_comments_address_or_else_ask_for_the_url():
    reviews = {"reviews": [{"author": {"login": "bo"}, "state": "APPROVED", "submittedAt": NINE_O_CLOCK}]}
    comments = {"comments": [{"author": {"login": "cy"}, "createdAt": NINE_O_CLOCK, "url": f"{URL}#issuecomment-1"}]}
    assert len(timeline(pull(json.dumps(reviews | comments)))) == 2
    for alone in (reviews, reviews["reviews"]):
        records, [note] = read(json.dumps(alone))
        assert (records, 'Export "url"' in note.reason) == ([], True)


@pytest.mark.parametrize("key", ["issues", "results"])
def test_pull_request_under_any_key_needs_no_title(key):
    found = pull(json.dumps({"totalCount": 1, key: [{"url": URL, "createdAt": T1, "closedAt": "2022-03-03T10:00Z"}]}))
    assert [values(found, field) for field in ("number", "created", "closed")] == [["12"], [T1], [T3]]


@pytest.mark.parametrize("content", [[URL], [URL, None, "later"], {"report": {"merged": [URL]}}])
def test_list_of_addresses_is_enough(content):
    assert values(pull(json.dumps(content)), "number") == ["12"]


def test_only_an_address_makes_a_pull_request_under_an_unknown_key():
    assert read(json.dumps({"chapters": [{"number": 1, "title": "Start"}]}))[0] == []
    found = pull(json.dumps({"remarks": [{"url": f"{URL}#issuecomment-1", "author": BO, "createdAt": T2}]}))
    assert (values(found, "author"), values(found, "commenter")) == ([], ["bo"])
