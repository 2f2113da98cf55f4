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


@pytest.mark.parametrize(
    ("table", "unused"),
    [
        (f"Nummer;Titel;Adresse\n12;Eins;{URL}\n13;Zwei;{URL[:-1]}3\n", '"Nummer", "Titel"'),
        (f"Our work\n\nPR标题\t地址\n一\t{URL}\n二\t{URL[:-1]}3/files\n", '"PR标题"'),
        (f"One,{URL}\nTwo,{URL[:-1]}3\n", '"column 1"'),
        (f"Issue,Title,Fix\n5,A crash,{URL}\n6,Another,{URL[:-1]}3\n", '"Issue", "Title"'),
        (f"{URL}\n{URL[:-1]}3", None),
        (f"# To read\n\n- {URL}\n# Later\n- github.com/acme/engine/pull/13\n", None),
    ],
    ids=["German", "Chinese", "no header", "issues", "list", "Markdown list"],
)
def test_addresses_are_enough_and_the_other_headings_are_named(table, unused):
    records, notes = read(table)
    assert [(record.text("repository"), record.text("number"), record.text("title")) for record in records] == [
        ("acme/engine", "12", ""),
        ("acme/engine", "13", ""),
    ]
    assert [note.reason for note in notes] == ([f"These headings were not understood: {unused}."] if unused else [])


def test_address_may_be_a_merge_request_s():
    [record], _ = read("https://gitlab.com/acme/ml/engine/-/merge_requests/7\n")
    assert [record.text(field) for field in ("repository", "number", "forge")] == ["acme/ml/engine", "7", "gitlab"]


@pytest.mark.parametrize("heading", ["Creation Date", "Date Created", "Created (UTC)"])
def test_date_has_many_headings(heading):
    assert values(pull(f"Title,Where,{heading}\nWork,{URL},{T}\n"), "created") == [T]


@pytest.mark.parametrize("table", ["Who,What\nada,Work\n", "| Who | What |\n| - | - |\n| ada | Work |\n"])
def test_refused_table_is_told_what_it_lacks(table):
    _, [note] = read(table)
    assert note.reason.startswith('a table with the headings "Who", "What", which do not say what pull request')


@pytest.mark.parametrize(
    ("ending", "authors", "kinds"),
    [
        ("2,ines", ["ines", "ines"], []),
        ("2,in", ["ines", ""], ["failed"]),
        ("2,in\n", ["ines", "in"], []),
        ('2,"in"', ["ines", "in"], []),
        ("2,omar", ["ines", "omar"], ["remark"]),
    ],
)
def test_last_cell_without_a_line_end_is_whole_unless_it_only_starts_another(ending, authors, kinds):
    records, notes = read(f"number,author\n1,ines\n{ending}")
    assert ([record.text("author") for record in records], [note.kind for note in notes]) == (authors, kinds)


@pytest.mark.parametrize("table", [f"{URL}\n{URL[:-1]}", f"url,author,notes\n{URL},ada,\n{URL}3,om"])
def test_row_that_is_cut_off_invents_nothing(table):
    records, notes = read(table)
    assert ([record.text("number") for record in records], notes[0].kind) == (["12"], "failed")


def test_day_and_exponent_are_read_where_they_can_be_only_one():
    table = "```\nnumber,title,created\n1.480E+03,A,03.05.2024\n2,B,22/04/2024 09:00\n3,C,4/22/2024\n```\n"
    records, notes = read(table)
    found = [(record.text("number"), record.text("created")) for record in records]
    assert (found, notes) == ([("1480", "2024-05-03"), ("2", "2024-04-22"), ("3", "2024-04-22")], [])


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (f'| PR | Title |\n| :- | --- |\n| {URL} | "A" \\| b |\n', '"A" | b'),
        (f"# To read\n- [the fix]({URL})\n", ""),
        (f'PR,Title\n"=HYPERLINK(""{URL}"", ""12"")",Work\n', "Work"),
    ],
)
def test_addresses_may_stand_in_markdown_or_in_a_spreadsheet_s_links(text, title):
    [record], notes = read(text)
    assert (record.text("repository"), record.text("number"), record.text("title")) == ("acme/engine", "12", title)
    assert notes == []
