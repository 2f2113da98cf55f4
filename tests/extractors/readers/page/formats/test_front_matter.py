from helpers import APPROVED, HEAD, pull, values


def test_front_matter_counts_only_where_the_page_is_silent():
    front = "---\ntitle: 'Ada''s fix by ada · Pull Request\n  #{} · acme/wheel'\nstate: merged\ndate: 2026-01-01\n---\n"
    silent = pull(front.format(12) + f"Conversation\nbo {APPROVED} Mar 3, 2022")
    assert [values(silent, field) for field in ("title", "repository", "state", "created")] == [
        ["Ada's fix"],
        ["acme/wheel"],
        [],
        [],
    ]
    other = pull(front.format(99) + HEAD)
    assert [values(other, field) for field in ("number", "repository", "author")] == [["12"], [], []]
