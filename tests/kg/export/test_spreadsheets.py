from kg.cli.output.tables import print_rows


def test_neither_a_heading_nor_a_quoted_cell_of_tsv_is_a_formula(capsys):
    print_rows(["=folder"], [[-1]], "csv")
    print_rows(["title"], [['"=1+1"'], ['"Quoted"']], "tsv")
    assert capsys.readouterr().out.splitlines() == ["'=folder", "-1", "title", '\'"=1+1"', '"Quoted"']
