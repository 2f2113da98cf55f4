from helpers import pull, values

URL, API = "https://github.com/acme/engine/pull/12", "https://api.github.com/repos/acme/engine"


def test_gh_text():
    text = "title:\tAdd it\nstate:\tDRAFT\nauthor:\tapp/tidy\nlabels:\ta, b c\n"
    page = pull(f"{text}reviewers:\tbo (Approved), acme/core (Requested)\nurl:\t{URL}\n--\nWhy.")
    fields = ("state", "author", "label", "approvedBy", "requestedReviewer", "description")
    assert [values(page, field) for field in fields] == [
        ["open"],
        ["tidy"],
        ["a", "b c"],
        ["bo"],
        ["acme/core"],
        ["Why."],
    ]
