import json
import ssl
import subprocess
import time

import pytest
from fake_github import NULL_NODES, TOKEN, FakeGitHub, SocksProxy, refused
from helpers import column

from kg.ingest.github import queries, sync

WHEN = "2022-03-02T10:00:00Z"
BO = {"__typename": "User", "login": "bo"}
LABELS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


def once(*answers):
    """An `interfere` function that gives these answers to the first requests for a page, one each."""
    waiting = list(answers)
    return lambda variables: waiting.pop(0) if waiting and "size" in variables else None


def test_sync_follows_nested_pages_and_keeps_the_token_to_itself(cli, store, github):
    reviews = [{"id": f"R{n}", "state": "APPROVED", "submittedAt": WHEN, "body": "", "author": BO} for n in range(130)]
    team = {"__typename": "Team", "combinedSlug": "acme/core"}
    asked = {"__typename": "ReviewRequestedEvent", "createdAt": WHEN, "actor": BO, "requestedReviewer": team}
    files = [{"path": f"f{n}.c"} for n in range(250)]
    comments = [{"id": "C1", "createdAt": WHEN, "body": "Hm.", "author": BO}]
    github.put(7, 7, reviews=reviews, files=files, comments=comments, labels=[{"name": "bug"}], timelineItems=[asked])
    done = cli("sync", "acme/engine")
    assert "Fetched 60 pull requests" in done.stdout
    counts = store.query("SELECT ?p (COUNT(*) AS ?n) { ?pr kg:number 7 ; ?p ?o } GROUP BY ?p")
    expected = {"review": 130, "file": 250, "commenter": 1, "label": 1, "requestedReviewer": 1}
    assert {row["p"].partition("#")[2]: row["n"] for row in counts}.items() >= expected.items()
    assert store.ask(f"ASK {{ <https://{github.host}/acme/engine/pull/7> kg:requestedReviewer [ a kg:Team ] }}")
    assert "Last sync of" in cli("status").stdout
    kept = b"".join(path.read_bytes() for path in store.path.rglob("*") if path.is_file())
    assert TOKEN.encode() not in kept + (done.stdout + done.stderr).encode()


def test_later_sync_fetches_only_what_changed(store, github):
    store.sync("acme/engine")
    github.put(3, updated=100, title="Renamed")
    github.requests.clear()
    report = store.sync("acme/engine")
    assert (report.read, report.pull_requests, len(github.requests)) == (2, 60, 2)  # The last one seen comes again.
    assert column(store, "SELECT ?title { ?pr kg:number 3 ; kg:title ?title }") == ["Renamed"]


@pytest.mark.parametrize("how", ["refused", "killed"])
def test_interrupted_sync_goes_on_and_catches_up(store, github, how):
    if how == "refused":
        github.interfere = lambda variables: (403, {}, {"message": "No."}) if variables.get("after") else None
        report = store.sync("acme/engine")
        assert (report.pull_requests, "next sync goes on" in report.failed[0].reason) == (49, True)
    else:

        def interrupt(*_):  # The first report comes while the first page is being published.
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            sync.sync(store.path, "acme/engine", interrupt)
    github.interfere = lambda variables: None
    github.put(2, updated=200, title="Changed meanwhile")
    github.requests.clear()
    assert store.sync("acme/engine").pull_requests == 60
    assert github.requests[1]["after"] == "49"
    assert column(store, "SELECT ?title { ?pr kg:number 2 ; kg:title ?title }") == ["Changed meanwhile"]


def test_both_kinds_of_rate_limit_are_waited_out(store, github, waits):
    spent = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1000)}
    github.interfere = once(
        (200, spent, {"errors": [{"type": "RATE_LIMITED", "message": "Spent."}]}),
        (403, {"retry-after": "7"}, {"message": "You have exceeded a secondary rate limit."}),
        (200, {"x-ratelimit-remaining": "12"}, {"errors": [{"type": "RATE_LIMIT"}]}),
    )
    assert store.sync("acme/engine").pull_requests == 60
    assert waits == [pytest.approx(1000, abs=60), 7, 240]


def test_wait_takes_its_time_and_says_why(store, github):
    github.interfere = once((429, {"retry-after": "1"}, {}))
    shown = []
    report = sync.sync(store.path, "acme/engine", lambda task, *_: shown.append((task, time.monotonic())))
    (waiting, start), (_, end) = shown[:2]
    assert waiting == "GitHub's rate limit is reached. Trying again in 1 s"
    assert end - start > 0.5
    assert report.pull_requests == 60


def test_page_shrinks_after_a_502_and_partial_data_is_not_taken(store, github, waits):
    hollow = {"repository": {"pullRequests": {"nodes": [], "pageInfo": {"hasNextPage": False}}}}
    partial = {"data": hollow, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED", "message": "Too much."}]}
    github.interfere = once(
        (502, {}, "<html>"), (200, {}, partial), (200, {}, {"data": None, "errors": [{"message": "Oh."}]})
    )
    assert store.sync("acme/engine").pull_requests == 60
    assert [request["size"] for request in github.requests[1:5]] == [49, 24, 12, 6]


@pytest.mark.parametrize("answer", [(502, {}, ""), (429, {}, {})])
def test_sync_gives_up_in_the_end(store, github, waits, answer):
    github.interfere = lambda variables: answer if "size" in variables else None
    assert len(store.sync("acme/engine").failed) == 1
    assert len(github.requests) < 15


@pytest.mark.parametrize("asked", ["acme/engine", "acme/motor"])
def test_renamed_repository_is_stored_once(store, github, write, asked):
    saved = {"url": f"https://{github.host}/acme/engine/pull/1", "number": 1, "title": "Change"}
    store.ingest(write("old.json", json.dumps(saved)))
    store.sync("acme/engine")
    github.name, github.names = "acme/motor", {"acme/engine", "acme/motor"}
    store.sync(asked)
    assert column(store, LABELS) == sorted(f"acme/motor#{number}" for number in range(1, 61))
    assert len(store.query("SELECT * { ?source a kg:Source }")) == 2


def test_missing_and_bad_tokens_and_unknown_names_are_explained(cli, store, github):
    assert "Check the name" in cli("sync", "acme/absent", status=1).stderr
    refusal = cli("sync", "acme/engine", status=1, env={"GH_ENTERPRISE_TOKEN": "stale-secret"}).stderr
    assert ("Renew it" in refusal, "stale-secret" in refusal) == (True, False)
    missing = cli("sync", "acme/engine", status=1, env={"GH_ENTERPRISE_TOKEN": "", "GH_TOKEN": TOKEN}).stderr
    assert "Set GH_ENTERPRISE_TOKEN" in missing
    assert "kg clone" in missing
    assert not store.path.exists()


def test_newer_kg_fetches_everything_again_for_the_fields_that_it_has_learned(store, github, monkeypatch):
    store.sync("acme/engine")
    assert store.sync("acme/engine").read == 1  # Only the latest, which may have changed within the same second.
    monkeypatch.setitem(queries.FIELDS_OF_LISTS, "labels", ("name", "color"))
    assert store.sync("acme/engine").read == 60


TEAM = {"__typename": "Team", "combinedSlug": "acme/core"}
APPROVAL = {"id": "R1", "state": "APPROVED", "submittedAt": WHEN, "body": "", "author": BO}


def event(name, **fields):
    return {"__typename": f"{name}Event", "createdAt": WHEN, "actor": BO} | fields


def of_seven(store, field):
    """The labels of what pull request 7 has in a field."""
    return column(store, f"SELECT ?label {{ ?pr kg:number 7 ; kg:{field}/rdfs:label ?label }}")


def test_token_without_read_org_goes_on_without_teams(cli, store, github):
    message = "Your token has not been granted the required scopes. The 'combinedSlug' field requires: ['read:org']"
    refusal = 200, {}, {"errors": [{"type": "INSUFFICIENT_SCOPES", "message": message}]}
    github.refuse = lambda query, variables: refusal if "on Team" in query else None
    github.put(7, 7, reviewRequests=[{"requestedReviewer": TEAM}, {"requestedReviewer": BO}])
    said = cli("sync", "acme/engine").stdout
    assert "Fetched 60 pull requests" in said
    assert '"read:org", so requests to teams are unknown' in said
    assert of_seven(store, "requestedReviewer") == ["bo"]


@pytest.mark.parametrize("hidden", ["a team", "an event"])
def test_forbidden_field_is_unknown_and_the_rest_is_kept(store, github, hidden):
    forbidden = refused("FORBIDDEN", "Resource not accessible by personal access token")
    item = event("ReviewRequested", requestedReviewer=forbidden) if hidden == "a team" else forbidden
    github.put(7, 7, reviews=[APPROVAL], timelineItems=[item, event("ReviewRequested", requestedReviewer=BO)])
    report = store.sync("acme/engine")
    assert (report.pull_requests, report.failed) == (60, [])
    assert "stay unknown: #7" in report.remarks[0].reason
    assert of_seven(store, "approvedBy") == of_seven(store, "requestedReviewer") == ["bo"]
    github.put(61, 100)
    assert store.sync("acme/engine").added == 1


@pytest.mark.parametrize("kind", ["FATAL", "INTERNAL"])
def test_timeline_that_always_fails_is_named_and_tried_again(store, github, waits, kind):
    github.put(7, 7, reviews=[APPROVAL], timelineItems=refused(kind, "Something went wrong"))
    for _ in range(2):
        report = store.sync("acme/engine")
        [failure] = report.failed
        assert (report.pull_requests, "timeline of #7" in failure.reason) == (60, True)
        assert of_seven(store, "approvedBy") == ["bo"]
    github.put(7, 7, reviews=[APPROVAL], timelineItems=[event("ReviewRequested", requestedReviewer=BO)])
    assert store.sync("acme/engine").failed == []
    assert of_seven(store, "requestedReviewer") == ["bo"]
    assert store.sync("acme/engine").read == 1


def test_list_that_fails_later_keeps_what_an_earlier_sync_knew(store, github, waits):
    github.put(7, 7, reviews=[APPROVAL])
    store.sync("acme/engine")
    github.put(7, 100, title="Renamed", reviews=refused("INTERNAL", "Something went wrong"))
    assert store.sync("acme/engine").failed
    assert of_seven(store, "approvedBy") == ["bo"]
    assert store.ask('ASK { ?pr kg:title "Renamed" }')


def test_timeline_that_came_short_in_a_batch_is_fetched_alone(store, github):
    whole = [event("Labeled", label={"name": "bug"}), event("ReviewRequested", requestedReviewer=BO), event("Merged")]
    github.put(7, 7, state="MERGED", mergedAt=WHEN, timelineItems=lambda in_batch: whole[:1] if in_batch else whole)
    store.sync("acme/engine")
    assert of_seven(store, "requestedReviewer") == ["bo"]
    assert {request["number"] for request in github.requests if "number" in request} == {7}


def test_pull_request_that_is_updated_during_the_first_pass_is_not_skipped(store, github):
    github.interfere = lambda variables: github.put(3, 200, title="Meanwhile") if variables.get("after") else None
    assert store.sync("acme/engine").pull_requests == 60
    assert store.ask('ASK { ?pr kg:number 3 ; kg:title "Meanwhile" }')


def test_answer_that_is_cut_off_shrinks_the_page(store, github, waits):
    github.largest_whole_page = 6
    report = store.sync("acme/engine")
    assert (report.pull_requests, report.failed) == (60, [])


def test_fields_that_an_older_server_lacks_are_left_out(store, github):
    def refuse(query, variables):
        if "fullDatabaseId" in query:
            return 200, {}, {"errors": [{"message": "Field 'fullDatabaseId' doesn't exist on type 'IssueComment'"}]}
        if "ConvertToDraftEvent" in query:
            return 200, {}, {"errors": [{"message": "No such type ConvertToDraftEvent, so it can't be a fragment"}]}
        assert "CONVERT_TO_DRAFT_EVENT" not in query
        return None

    github.refuse = refuse
    github.put(7, 7, reviews=[APPROVAL])
    report = store.sync("acme/engine")
    assert (report.pull_requests, report.failed, of_seven(store, "approvedBy")) == (60, [], ["bo"])
    assert "The server lacks fullDatabaseId" in report.remarks[0].reason


def test_socks_proxy_is_used_and_an_unknown_kind_is_explained(cli, github):
    proxy = SocksProxy()
    others = dict.fromkeys(["no_proxy", "NO_PROXY", "http_proxy", "HTTP_PROXY"], "")
    try:
        assert "Fetched 60" in cli("sync", "acme/engine", env=others | {"all_proxy": proxy.url}).stdout
    finally:
        proxy.server.shutdown()
        proxy.server.server_close()
    assert proxy.connections
    refusal = cli("sync", "acme/engine", status=1, env=others | {"all_proxy": "gopher://me:secret@127.0.0.1:9"}).stderr
    assert ("socks5://" in refusal, "secret" in refusal) == (True, False)


def test_since_leaves_older_ones_for_a_later_sync(cli, store, github):
    for number in (61, 62):
        github.put(number, 0, updatedAt=f"2023-05-{number - 60:02}T00:00:00Z")
    said = cli("sync", "acme/engine", "--since", "2023").stdout
    assert "Fetched 2 pull requests" in said
    assert "before 2023-01-01 may be missing" in said
    assert store.sync("acme/engine").added == 60


def test_progress_and_a_failure_say_how_much_is_left(store, github):
    shown = []
    github.put(61, 61)
    github.interfere = lambda variables: (403, {}, {"message": "No."}) if variables.get("after") == "50" else None
    report = sync.sync(store.path, "acme/engine", lambda *step: shown.append(step))
    first, second, third = (step for step in shown if step[0].startswith("Fetching"))
    assert [first, second] == [("Fetching reviews:", 49, 61), ("Fetching timelines:", 25, 61)]
    assert (third[0].endswith(" left:"), third[1]) == (True, 50)
    assert "11 of 61 timelines are left" in report.failed[0].reason


@pytest.mark.parametrize("files", [None, NULL_NODES], ids=["null", "null nodes"])
def test_files_that_github_does_not_list_are_not_taken_for_none(store, github, files):
    github.put(7, 7, files=[{"path": "a.c"}])
    store.sync("acme/engine")
    github.put(7, 100, files=files)
    report = store.sync("acme/engine")
    assert column(store, "SELECT ?file { ?pr kg:number 7 ; kg:file ?file }") == ["a.c"]
    assert (report.failed, "does not list the files of #7" in report.remarks[0].reason) == ([], True)


@pytest.mark.parametrize("absent", [None, NULL_NODES], ids=["null", "null nodes"])
def test_null_reviews_are_unknown_and_asked_for_again(store, github, absent):
    github.put(7, 7, reviews=absent, timelineItems=NULL_NODES, reviewThreads=[{"id": "T1", "comments": NULL_NODES}])
    [failure] = store.sync("acme/engine").failed
    assert "the inline comments and reviews and timeline of #7" in failure.reason
    assert not store.ask("ASK { ?pr kg:number 7 ; kg:reviewsKnown true }")
    github.put(7, 7, reviews=[APPROVAL])
    assert store.sync("acme/engine").failed == []
    assert of_seven(store, "approvedBy") == ["bo"]


def test_page_with_null_nodes_is_asked_for_again(store, github, waits):
    hollow = {"nodes": None, "totalCount": 60, "pageInfo": {"hasNextPage": False, "endCursor": None}}
    github.interfere = once((200, {}, {"data": {"repository": {"pullRequests": hollow}}}))
    assert store.sync("acme/engine", quick=True).pull_requests == 60


@pytest.mark.parametrize(("quick", "has_number"), [(True, True), (False, False)])
def test_withheld_pull_request_fails_the_sync_until_it_comes(store, github, quick, has_number):
    error = refused("INTERNAL", "Something went wrong")
    if has_number:
        github.put(7, 7, title=error)
    else:
        github.withheld[7] = error
    for _ in range(2):
        report = store.sync("acme/engine", quick=quick)
        [failure] = report.failed
        assert (report.pull_requests, "withheld" in failure.reason, "#7" in failure.reason) == (59, True, has_number)
    github.withheld.clear()
    github.put(7, 7)
    github.put(61, 100)
    report = store.sync("acme/engine", quick=quick)
    assert (report.pull_requests, report.failed) == (61, [])
    assert store.sync("acme/engine", quick=quick).read == 1


def test_pull_request_that_spoils_every_reply_is_stepped_over(store, github, waits):
    github.put(7, 7, title=refused("FATAL", "Something went wrong"))
    report = store.sync("acme/engine", quick=True)
    assert (report.pull_requests, "withheld #7" in report.failed[0].reason) == (59, True)


def test_sync_does_not_step_over_every_pull_request(store, github, waits):
    github.refuse = lambda query, variables: (502, {}, "") if "title" in query else None
    [failure] = store.sync("acme/engine").failed
    assert "55 of 60 are left" in failure.reason


def test_pull_request_that_is_deleted_is_not_asked_for_again(store, github):
    github.put(7, 7, reviews=None)
    assert store.sync("acme/engine").failed
    del github.pulls[7]
    assert store.sync("acme/engine").failed == []


def test_page_does_not_keep_growing_into_the_same_time_out(store, github, waits):
    for number in range(61, 121):
        github.put(number, number)
    github.interfere = lambda variables: (502, {}, "") if variables.get("size", 0) > 3 else None
    assert store.sync("acme/engine", quick=True).pull_requests == 120
    assert [request["size"] for request in github.requests if request.get("size", 0) > 3] == [49, 24, 12, 6, 5]


@pytest.mark.parametrize("retry_after", ["120", "a date"])
def test_outage_is_waited_out_as_long_as_github_says(store, github, waits, retry_after):
    if retry_after == "a date":
        retry_after = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(time.time() + 120))
    github.interfere = once((503, {"retry-after": retry_after}, "<html>"))
    assert store.sync("acme/engine", quick=True).failed == []
    assert waits == [pytest.approx(120, abs=60)]
    assert github.requests[1] == github.requests[2]


def test_dismissals_inline_comments_and_enterprise_teams_are_fetched(store, github):
    def inline(key, login, state="SUBMITTED"):
        return {"id": key, "createdAt": WHEN, "body": "Hm.", "state": state, "author": BO | {"login": login}}

    threads = [{"id": f"T{n}", "comments": [inline(f"C{n}", "bo")]} for n in range(12)]
    threads[11]["comments"] += [*(inline(f"D{n}", "bo") for n in range(100)), inline("E", "cy")]
    threads[0]["comments"].append(inline("F", "di", "PENDING"))
    dismissed = APPROVAL | {"state": "DISMISSED"}
    team = {"__typename": "EnterpriseTeam", "combinedSlug": "/ent:compilers"}
    timeline = [event("ReviewDismissed", review=dismissed), event("ReviewRequested", requestedReviewer=team)]
    github.put(7, 7, reviews=[dismissed], reviewThreads=threads, timelineItems=timeline)
    assert store.sync("acme/engine").failed == []
    assert of_seven(store, "commenter") == ["bo", "cy"]
    assert of_seven(store, "requestedReviewer") == ["acme/ent:compilers"]
    assert of_seven(store, "approvedBy") == []
    assert store.ask('ASK { ?pr kg:event [ kg:kind "review_dismissed" ; kg:target/kg:login "bo" ] }')


def test_token_that_may_not_read_enterprise_teams_still_gives_the_others(store, github):
    message = "The 'combinedSlug' field requires one of the following scopes: ['read:enterprise'], but has ['read:org']"
    refusal = 200, {}, {"errors": [{"type": "INSUFFICIENT_SCOPES", "message": message}]}
    github.refuse = lambda query, variables: refusal if "on EnterpriseTeam" in query else None
    github.put(7, 7, reviewRequests=[{"requestedReviewer": TEAM}])
    [remark] = store.sync("acme/engine").remarks
    assert ("enterprise teams" in remark.reason, of_seven(store, "requestedReviewer")) == (True, ["acme/core"])


def test_private_authority_in_the_systems_store_is_trusted(cli, schema, tmp_path):
    """OpenSSL's own variables move the system's store: its bundle, and its folder of added certificates."""
    added, key = tmp_path / "added", tmp_path / "key.pem"
    added.mkdir()
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=acme -addext"
    for certificate in (tmp_path / "bundle.pem", added / "acme.pem"):
        arguments = [*request.split(), "subjectAltName=IP:127.0.0.2", "-keyout", key, "-out", certificate]
        subprocess.run(["openssl", *arguments], check=True, capture_output=True)
        request = request.replace("acme", "other")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(added / "acme.pem", key)
    github = FakeGitHub(schema, tls)
    github.put(1, 1)
    env = {"GH_HOST": github.host, "GH_ENTERPRISE_TOKEN": TOKEN, "no_proxy": "*"}
    env |= {"SSL_CERT_FILE": str(tmp_path / "bundle.pem"), "SSL_CERT_DIR": str(added)}
    try:
        assert "to the system's store" in cli("sync", "acme/engine", env=env, status=1).stderr
        subprocess.run(["openssl", "rehash", added], check=True)
        assert "Fetched 1 pull request" in cli("sync", "acme/engine", env=env).stdout
    finally:
        github.close()
