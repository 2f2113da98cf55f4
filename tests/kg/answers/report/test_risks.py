from helpers import pick


def test_report_finds_lone_and_absent_experts(ask, unreviewed_pulls):
    sections, _ = ask(unreviewed_pulls, "report")
    assert pick(sections["Operators that depend on one person"]["rows"], "operator", "person") == [("softmax", "ada")]
    assert pick(sections["Operators whose experts have left"]["rows"], "last seen") == [("2022-03-03",)]
