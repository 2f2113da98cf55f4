from helpers import REVIEWED, node, pick


def test_reviewers_know_the_folder_and_are_never_the_author(ask, diff):
    assert pick(ask(REVIEWED, "reviewers", stdin=diff)[0], "person", "reason")[0] == (
        "bo",
        "reviewed 2 in io, wrote 1 in io",
    )
    assert pick(ask(REVIEWED, "reviewers", "net/b.c")[0], "person")[0] == ("cy",)
    assert pick(ask(REVIEWED, "reviewers", "tvm#6")[0], "person") == [("cy",)]


def test_without_reviews_authors_are_ranked_and_it_says_so(ask):
    rows, said = ask([each | {"reviews": []} for each in REVIEWED], "reviewers", "net/b.c")
    assert (rows[0]["person"], "authors, not reviewers" in said) == ("di", True)


def test_limits_on_days_and_repository_leave_other_reviews_out(ask):
    late = node(7, "D", "ada", 1, ["ed"], ["io/a.c"])
    late["reviews"][0]["submittedAt"] = "2022-03-20T00:00:00Z"
    nodes = [*REVIEWED, late, node(1, "A", "ada", 1, ["flo"], ["io/a.c"], repository="acme/engine")]
    arguments = ("reviewers", "io/a.c", "--repo", "apache/tvm")
    assert pick(ask(nodes, *arguments, "--until", "2022-03-02")[0], "person") == [("bo",)]
    assert pick(ask(nodes, *arguments, "--since", "2022-03-03")[0], "person") == [("cy",)]


def test_bots_are_suggested_neither_as_reviewers_nor_as_authors(ask):
    nodes = [node(1, "A", "tidy[bot]", 1, ["tidy[bot]", "lint[bot]"], ["a.c"]), node(2, "B", "ada", 2, [], ["a.c"])]
    assert pick(ask(nodes, "reviewers", "a.c")[0], "person", "reason") == [("ada", "wrote 1 in a.c")]


def test_reason_counts_reviews_of_the_author_and_own_changes(ask):
    rows, _ = ask(REVIEWED, "reviewers", "io/a.c", "--author", "ada")
    assert pick(rows, "person", "last active", "reason") == [
        ("bo", "2022-03-06", "reviewed 2 in io/a.c, 2 by ada, wrote 1 in io/a.c"),
        ("cy", "2022-03-05", "reviewed 3 in all"),
    ]


def test_title_counts_where_the_files_are_unknown(ask):
    nodes = [node(1, "Fix pooling", "ada", 1, ["zo"]), node(2, "Tidy docs", "ada", 1, ["bo"])]
    rows, said = ask([*nodes, node(3, "Faster pooling", "di", 9)], "reviewers", "tvm#3")
    assert pick(rows, "person", "reason")[0] == ("zo", 'reviewed 1 with "pooling"')
    assert "files are not known" in said


def test_open_pull_request_is_ranked_from_what_is_known_now(ask):
    later = [node(n, "A", "ada", n, ["bo"], ["io/a.c"]) for n in (2, 3)]
    waiting = node(1, "B", "cy", 1, [], ["io/a.c"]) | {"mergedAt": None, "state": "OPEN"}
    assert pick(ask([waiting, *later], "reviewers", "tvm#1")[0], "person") == [("bo",)]


def test_printed_queries_run(ask, cli):
    ask(REVIEWED, "reviewers", "tvm#6")
    pulls, files, reviews = cli("reviewers", "tvm#6", "--sparql").stdout.split("\n\n")
    assert "net/b.c" in cli("query", files).stdout
    assert "ada" in cli("query", pulls).stdout
    assert "cy" in cli("query", reviews).stdout


def test_file_that_no_change_has_touched_gets_a_message_and_its_words_rank_nobody(ask, cli):
    nodes = [*REVIEWED, node(7, "Read the file", "ada", 7, ["zo"], ["net/file.c"])]
    rows, said = ask(nodes, "reviewers", "io/file.c")
    assert "has touched io/file.c." in said
    assert rows == ask(nodes, "reviewers", "io/")[0]
    assert "has touched no/such/file.c." in cli("reviewers", "no/such/file.c", status=1).stderr
    assert "Did you mean io/a.c?" in cli("reviewers", "a.c", status=1).stderr
    assert ask(nodes, "reviewers", "io/a.c", "no/such/file.c")[0] == ask(nodes, "reviewers", "io/a.c")[0]


def test_ending_of_a_file_is_no_reason(ask):
    nodes = [node(1, "A", "ada", 1, ["bo"], ["README.md"]), node(2, "B", "ada", 2, ["cy"], ["docs/guide.md"])]
    assert pick(ask(nodes, "reviewers", "README.md")[0], "person", "reason")[1] == ("cy", "reviewed 1 in all")


def test_diff_of_an_entirely_new_folder_is_no_error(ask, diff):
    rows, said = ask(REVIEWED, "reviewers", stdin=diff.replace("io/", "fresh/"))
    assert (len(rows), "only the people who are most active" in said) == (2, True)


def test_authors_in_the_folder_stand_in_for_those_of_a_new_file(ask, diff):
    busy = [node(n, "B", "di", n, [], ["net/b.c"]) for n in range(3, 28)]
    nodes = [node(1, "A", "ada", 1, [], ["io/a.c"]), node(2, "A", "ada", 2, [], ["io/b.c"]), *busy]
    assert ask(nodes, "reviewers", stdin=diff)[0][0]["person"] == "ada"


def test_a_few_known_reviews_do_not_hide_the_authors(ask):
    unknown = [node(n, "A", "ada", n, files=["io/a.c"]) | {"reviews": None} for n in range(2, 12)]
    rows, said = ask([node(1, "B", "di", 1, ["cy"], ["net/b.c"]), *unknown], "reviewers", "io/a.c")
    assert {"ada", "cy"} == {row["person"] for row in rows[:2]}
    assert "known for only 1 of them" in said
