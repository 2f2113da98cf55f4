import pytest
from helpers import pull, read, values

URL = "https://github.com/acme/engine/pull/12"
T = "2022-03-02T09:00:00Z"


@pytest.mark.parametrize(
    "table",
    [
        f'url,title,author,merged_at,labels\n{URL},"Add relu, at last",ada,{T},"bug, op"\n',
        f"\ufeffPR Number\tRepo\tTitle\tUser\tMerged At\tLabels\r\n"
        f"#12\tacme/engine\tAdd relu, at last\t@ada\t{T}\tbug;op",
        "Our work\n\nnumber;repository;title;user.login;mergedAt;labels\n"
        "12.0;acme/engine;Add relu, at last;ada;2022-03-02 09:00:00+00:00;['bug', 'op']\n;;;;;\n",
    ],
    ids=["csv", "tsv", "spreadsheet"],
)
def test_table_gives_its_pull_requests(table):
    found = pull(table)
    expected = {"title": ["Add relu, at last"], "author": ["ada"], "merged": [T], "label": ["bug", "op"]}
    assert {field: values(found, field) for field in expected} == expected


def test_table_names_each_row_that_it_cannot_trust():
    issue = "https://github.com/acme/engine/issues/5"
    table = f'url,title,created\n{URL},"Two\nlines",01/02/2022\n{issue},An issue,\n{URL},Stray, comma,2022-01-02\n{URL}'
    records, notes = read(table)
    assert [record.text("created") for record in records] == [""]
    assert [(note.kind, note.place) for note in notes] == [
        ("failed", "line 2"),
        ("passed", ""),
        ("failed", "line 5"),
        ("failed", "line 6"),
    ]


def test_number_may_be_written_as_a_spreadsheet_does_and_a_bad_one_is_named():
    records, [note] = read("number;title;created\n1.476;A;2024/04/02\n1 477;B;\n４７８;C;\n479.0;D;\n4.8E+02;E;\n")
    assert [record.text("number") for record in records] == ["1476", "1477", "478", "479"]
    assert (records[0].text("created"), note.kind, note.place) == ("2024-04-02", "failed", "line 6")
