import json
import os
import signal
import subprocess
import sys
import time


def test_query_comes_from_an_argument_a_file_or_standard_input(cli, samples, write):
    query = "SELECT ?pr ?who { ?pr kg:number 459 ; kg:author ?who }"
    file = write("q.rq", query.encode("utf-16"))
    for arguments, stdin in (([query], ""), ([file], ""), (["-"], query), ([], query)):
        printed = cli("query", "--store", samples.path, *arguments, stdin=stdin).stdout
        assert printed.split() == ["pr", "who", "example-ml/loom#459", "ada-x"]
    answer = json.loads(cli("query", "--store", samples.path, "--format", "json", query).stdout)
    assert answer["results"]["bindings"][0]["who"] == {"type": "uri", "value": "https://github.com/ada-x"}


def test_empty_store_says_how_to_fill_it_and_is_not_created(cli, store):
    assert "kg ingest" in cli("query", "ASK {}", status=1).stderr
    assert not store.path.exists()


def test_store_with_nothing_left_answers_with_nothing(cli, write):
    cli("ingest", write("notes.txt", "Buy milk."), status=1)
    done = cli("query", "--format", "json", "SELECT * { ?s ?p ?o }")
    assert (json.loads(done.stdout)["results"]["bindings"], "kg ingest" in done.stderr) == ([], True)
    assert cli("status", "--format", "json").stdout.strip() == "[]"


def test_ctrl_c_stops_a_query(samples):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    with subprocess.Popen([sys.executable, "-m", "kg", "query", "--store", samples.path, endless]) as process:
        time.sleep(3)
        assert process.poll() is None
        os.kill(process.pid, signal.SIGINT)
        try:
            assert process.wait(30) in (-signal.SIGINT, 130)
        finally:
            process.kill()


def test_repo_and_limit_are_options_too(cli, samples):
    def query(*arguments, **more):
        return cli("query", "--store", samples.path, *arguments, **more)

    whole = query("pull-requests", "repo=loom", "--format", "csv").stdout.splitlines()
    first = query("pull-requests", "--repo", "loom", "--limit", 1, "--format", "csv")
    assert (first.stdout.splitlines(), "only the first 1" in first.stderr) == (whole[:2], True)
    assert len(json.loads(query("pull-requests", "--limit", 2, "--format", "json").stdout)["results"]["bindings"]) == 2
    assert len(query("CONSTRUCT WHERE { ?s ?p ?o }", "--limit", 3, "--format", "nt").stdout.splitlines()) == 3
    assert "?pr kg:repository $repo" in query("ASK {}", "--repo", "loom", status=2).stderr
