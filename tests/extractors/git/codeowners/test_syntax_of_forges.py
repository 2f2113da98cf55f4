"""Each forge's documented syntax of CODEOWNERS, on single paths."""

import pytest

from extractors.git.codeowners.github import parse_for_github
from extractors.git.codeowners.gitlab import parse_for_gitlab
from extractors.git.codeowners.matching import deciding_rules
from extractors.git.codeowners.rules import RuleSection


def owners_of(parsed, path):
    [(_, rules)] = deciding_rules(parsed.rules, [path])
    return " ".join(owner for rule in rules for owner in rule.owners)


@pytest.mark.parametrize(
    ("pattern", "path", "on_github", "on_gitlab"),
    [
        ("*", "a/b/.hidden", True, True),
        ("/*", "a/b", False, False),
        ("/", "a/b", False, True),
        ("*.py", "a/b/c.py", True, True),
        ("*.py", "a/c.pyi", False, False),
        ("/docs/*", "docs/a.md", True, True),
        ("/docs/*", "docs/api/a.md", False, False),
        ("/docs/**", "docs/api/a.md", True, False),
        ("/docs/**", "docs", False, False),
        ("/docs/*/", "docs/a.md", False, False),
        ("/docs/*/", "docs/api/v1/a.md", True, True),
        ("/docs/**/a.md", "docs/a.md", True, True),
        ("/docs/**/a.md", "docs/x/y/a.md", True, True),
        ("/docs", "docs/a.md", True, False),
        ("/docs/", "docs", False, False),
        ("/docs/", "Docs/a.md", False, False),
        ("/docs/", "src/docs/a.md", False, False),
        ("docs/", "src/docs/x/a.md", True, True),
        ("docs/api/", "src/docs/api/a.md", False, True),
        ("**/logs", "a/logs/b/c", True, False),
        ("/a?c/", "abc/d", True, True),
        ("/a?c", "a/c", False, False),
        (r"/model\ zoo/", "model zoo/a.py", True, True),
        ("/c#/", "c#/a.cs", True, True),
        (r"\#notes", "#notes", False, True),
        (r"/\*/", "*/a", True, True),
        (r"/\*/", "b/a", False, False),
        (r"/app/\[id\]/", "app/[id]/page.tsx", True, True),
        ("/app/[id]/", "app/[id]/page.tsx", False, False),
        ("/app/[id]/", "app/i/page.tsx", False, True),
        ("*.[^c]", "a.h", False, True),
        ("*.[z-a]", "a.h", False, False),
        ("*.{c,h}", "a.h", False, False),
        ("*a" * 40 + "b", "a" * 200, False, False),
        ("**/a/" * 40 + "b", "a/" * 200 + "c", False, False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_pattern(pattern, path, on_github, on_gitlab):
    text = f"{pattern}\t@ada\r\n"
    assert bool(owners_of(parse_for_github(text), path)) == on_github
    assert bool(owners_of(parse_for_gitlab(text), path)) == on_gitlab


@pytest.mark.parametrize(
    "line",
    ["!", "!a @bo", "a\\", "[a] @bo", "a] @bo", "***/a @bo", "a bo", "a @bo, @cy", "a @@owner", "a @x/y/z", "[Docs]"],
)
def test_github_skips_an_invalid_line_and_reports_it(line):
    parsed = parse_for_github(f"# Owners\u2028of all\n* @ada\n{line}\n")
    assert owners_of(parsed, "a") == "@ada"
    assert [problem.line for problem in parsed.problems] == [3]


def test_last_line_wins_even_without_owners():
    for parse in (parse_for_github, parse_for_gitlab):
        parsed = parse("/a/b/ @cy\n/a/ @ada\n/a/c/\n")
        assert (owners_of(parsed, "a/b/x"), owners_of(parsed, "a/c/x")) == ("@ada", "")


def test_owners_in_an_inline_comment_count_only_on_gitlab():
    text = "* @ada #ask @bo."
    assert owners_of(parse_for_github(text), "a") == "@ada"
    assert owners_of(parse_for_gitlab(text), "a") == "@ada @bo"


def test_gitlab_sections_each_give_owners():
    parsed = parse_for_gitlab(
        "* @ada\n^[User docs][2] @writers @a/b/c\n*.md\n/api.md @bo.lee\n"
        "^[Go][0]\n*.go @@developers\n[USER DOCS]\n/faq.md @cy\n"
    )
    assert owners_of(parsed, "a.md") == "@ada @writers @a/b/c"
    assert owners_of(parsed, "api.md") == "@ada @bo.lee"
    assert owners_of(parsed, "faq.md") == "@ada @cy"
    assert owners_of(parsed, "a.go") == "@ada @@developers"
    assert list(parsed.sections.values()) == [
        RuleSection(),
        RuleSection("User docs", False, 2),
        RuleSection("Go", True, 1),
    ]
    assert parsed.problems == []


def test_gitlab_exclusion_is_final_in_its_own_section():
    parsed = parse_for_gitlab("* @ada\n!*.rb\n/x/*.rb @bo\n[Ruby]\n/x/ @cy\n")
    assert [owners_of(parsed, path) for path in ("a.c", "a.rb", "x/a.rb")] == ["@ada", "", "@cy"]


def test_gitlab_ignores_a_broken_heading_and_a_malformed_owner():
    parsed = parse_for_gitlab("* @ada\n[Docs\n/docs/ bo @cy @@guest\n!\na\\\n/a[ @bo\n")
    assert owners_of(parsed, "docs/a") == "@cy"
    assert [problem.line for problem in parsed.problems] == [2, 3, 4, 5, 6]
