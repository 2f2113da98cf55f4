def test_rule_takes_one_line_and_why_gives_the_rest(cli, samples):
    def under_the_table(*more):
        printed = cli("experts", "gather", "--limit", 1, "--store", samples.path, *more, env={"COLUMNS": "80"}).stdout
        assert max(map(len, printed.splitlines())) <= 80
        return printed.partition("\n\n")[2].splitlines()

    rule, basis, *warnings = under_the_table()
    assert rule == "People by the changes to gather that they wrote or reviewed."
    assert basis.endswith("--why says more.")
    assert "gather means different things, and all count; --framework picks one." in warnings
    assert any("--limit shows more" in line for line in warnings)
    whole = " ".join(under_the_table("--why"))
    assert ("Co-writing counts for a quarter" in whole, "select slices by index" in whole) == (True, True)
