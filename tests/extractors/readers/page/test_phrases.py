import pytest
from helpers import HEAD, pull, timeline, values

from extractors.model.dates import parse_date
from extractors.readers.page.grammar import phrases
from extractors.readers.page.phrase_matches import scan
from extractors.readers.page.text import Page, Piece, plain_pieces

LINE_STARTING = [*phrases("timeline"), *phrases("status")]


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize("phrase", phrases(), ids=lambda phrase: phrase.example)
def test_each_example_fits_its_pattern(phrase, separator):
    text = phrase.example.replace(" ", separator) + "\n"
    assert (phrase.dated_regex if phrase.has_free_text else phrase.regex).match(text)[0] == text.strip()


@pytest.mark.parametrize("separator", [" ", "\n"])
@pytest.mark.parametrize("phrase", LINE_STARTING, ids=lambda phrase: phrase.example)
def test_no_other_phrase_takes_an_example(phrase, separator):
    pieces = list(plain_pieces(phrase.example.replace(" ", separator)))
    if "{links}" in phrase.pattern:
        words = phrase.example.replace("bug", "\tbug\t").split("\t")
        pieces = [Piece(word.strip(), 1, 1, role="label" if word == "bug" else "") for word in words]
    [found] = scan(Page(pieces))
    assert (found.kind, found.phrase.details) == (phrase.kind, phrase.details)
    assert (found.first, found.stop) == (0, len(pieces))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sep 3, 2021", "2021-09-03"),
        ("on 21 Feb 2018", "2018-02-21"),
        ("September 6, 2021 01:44", "2021-09-06"),
        ("on Aug 19Aug 19, 2026", "2026-08-19"),
        ("3 weeks agoSep 16, 2026", "2026-09-16"),
        ("2025-02-21T01:30:00+02:00", "2025-02-20T23:30:00Z"),
        ("on May 3", ""),
        ("3 days ago", ""),
        ("yesterday", ""),
        ("last month", ""),
        ("Feb 30, 2021", ""),
    ],
)
def test_dates(text, expected):
    assert parse_date(text) == expected
    assert timeline(pull(f"{HEAD}ada reopened this {text}")) == [f"{expected} ada reopened".strip()]


@pytest.mark.parametrize("actor", ["tidy bot", "tidy Bot", "tidy[bot]", "@tidy tidy AI"])
def test_badge_marks_a_bot_and_is_no_part_of_the_login(actor):
    [cited] = pull(f"{HEAD}{actor} closed this Mar 3, 2022").timeline
    assert (cited.event.actor.login, cited.event.actor.bot) == ("tidy", True)


def test_lists_of_reviewers_hold_teams_but_not_the_words_between():
    page = pull(f"{HEAD}ada requested review from a team, acme/core, bo and cy as code owners Mar 3, 2022")
    assert values(page, "requestedReviewer") == ["acme/core", "bo", "cy"]
    assert values(page, "reviewedBy") == []


def test_ghost_is_nobody_but_the_review_stays():
    page = pull(f"{HEAD}ghost approved these changes Mar 3, 2022")
    assert (timeline(page), values(page, "approvedBy")) == (["2022-03-03 approved"], [])
