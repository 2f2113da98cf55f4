import pytest

from extractors.git.conventions import claims_in, conventions
from extractors.model.addresses import Forge, Repository

ENGINE = Repository("acme/engine")


@pytest.mark.parametrize("row", conventions(), ids=lambda row: row.name)
def test_example_gives_what_its_row_says(row):
    claims = claims_in(row.example, ENGINE._replace(forge=Forge(row.forge)))
    assert [claim.number for claim in claims] == row.gives.get("numbers", [])
    if claims:
        assert claims[0].title == row.gives["title"]
        assert [approver.login for approver in claims[0].approvers] == row.gives.get("approvers", [])


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #41 in ACME/engine from feature/softmax to main",
        "Merge branch 'topic' into 'main'\n\nFix it\n\nSee merge request acme/engine!11",
        "PR #8: Fix it\n\nImported from GitHub PR https://github.com/acme/wheel/pull/8",
        "Merge acme/wheel#7: Fix it",
        "Fix it\n\n> Pull Request resolved: https://github.com/acme/engine/pull/9",
        "Try #12:",
        "Fix it, closes #12",
    ],
)
def test_other_forges_projects_and_quotes_give_no_pull_request(message):
    assert claims_in(message, ENGINE) == []


def test_on_gitlab_a_hash_sign_is_always_an_issue():
    assert claims_in("Fix it (#3)", Repository("acme/engine", "gitlab.com", Forge.GITLAB)) == []
