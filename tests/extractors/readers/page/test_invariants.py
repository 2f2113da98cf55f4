"""Properties that hold for any page. The examples are drawn with a fixed seed."""

import contextlib
import html
import re

from fuzz import CORPUS, mutate, read_all
from helpers import HEAD, pull, read, timeline
from hypothesis import given, settings
from hypothesis import strategies as st

from extractors.errors import SourceError
from extractors.readers.page.grammar import phrases

seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)
# Among several labels a line break is all that tells one from the next, so only single ones can be wrapped at will.
EVENTS = [
    phrase.example for phrase in phrases("timeline") if "{links}" not in phrase.pattern and phrase.kind != "replied"
]
SPACES = st.sampled_from([" ", "\n", "\n\n", "  \n   ", "\t", "\xa0", "\r\n"])


def facts(page):
    return [(finding.field, finding.value) for finding in page.findings], timeline(page)


@seeded
@given(st.lists(st.sampled_from(EVENTS), min_size=1, max_size=5), st.data())
def test_rewrapping_the_words_of_events_changes_nothing(events, data):
    events = [event if re.search(r"\d{4}$", event) else "octo reopened this Mar 1, 2022" for event in events]
    wrapped = ["".join(word + data.draw(SPACES) for word in event.split()) for event in events]
    assert facts(pull(HEAD + "\n".join(wrapped))) == facts(pull(HEAD + "\n".join(events)))


def assert_quotes_are_on_their_lines(text):
    lines = text.split("\n")
    for record in read(text)[0]:
        for evidence in (item.evidence for item in (*record.facts, *record.events, *record.passages)):
            numbers = [int(number) for number in re.findall(r"\d+", evidence.place)]
            there = html.unescape("\n".join(lines[numbers[0] - 1 : numbers[-1]])).replace("`", "")
            # Markup stands between the quoted words, so look for them one after the other.
            words = re.findall(r"[^\W_]+", evidence.quote.replace("[e-mail]", ""))
            if "…" in evidence.quote:  # The last word may be cut.
                words = words[:-1]
            at = 0
            for word in words:
                at = there.find(word, at)
                assert at >= 0, (word, evidence)


@seeded
@given(st.sampled_from(CORPUS), st.randoms(use_true_random=False))
def test_evidence_quotes_text_that_is_on_the_lines_it_names(page, rng):
    lines = page.split("\n")
    for _ in range(rng.randrange(8)):
        at = rng.randrange(len(lines))
        lines[at : at + 1] = rng.choice([[], [lines[at], ""], ["", "", lines[at]], [lines[at]] * 2])
    with contextlib.suppress(SourceError):
        assert_quotes_are_on_their_lines("\n".join(lines))


def test_evidence_of_real_pages_is_on_the_lines_it_names(shared):
    pages = [labels.with_suffix("") for labels in (shared / "pages").rglob("*.facts")]
    assert pages
    for page in pages:
        assert_quotes_are_on_their_lines(page.read_text(encoding="utf-8"))


@seeded
@given(st.randoms(use_true_random=False))
def test_damaged_input_gives_sound_pull_requests_or_none(rng):
    content = mutate(rng, rng.choice(CORPUS))
    for triples in read_all(content):
        [number] = [triple.object.value for triple in triples if triple.predicate.value.endswith("#number")]
        states = [triple.object.value for triple in triples if triple.predicate.value.endswith("#state")]
        assert int(number) >= 1
        assert states in ([], ["open"], ["merged"], ["closed"])
