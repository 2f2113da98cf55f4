from helpers import APPROVED, pull, read, values
from invent import FOOTER

URL = "https://github.com/acme/engine/pull/12"


def test_state_of_a_mentioned_item_is_not_the_pages():
    page = pull("Fix it #12\nConversation\nada mentioned this pull request Mar 1, 2022\nOther thing #99\nMerged")
    assert (values(page, "number"), values(page, "state")) == (["12"], [])


def test_login_glued_to_the_number_does_not_change_the_number():
    merge_line = "7up merged 1 commit intoacme:mainfrom"
    [record], _ = read(f"Fix it#12\nMerged\n{merge_line}\nMerged\nFix it#12{merge_line}\nConversation\n")
    assert (record.text("number"), record.text("mergedBy")) == ("12", "7up")


def test_deleted_fork_and_approval_for_a_team():
    head = "Fix it #12\nada wants to merge 1 commit into acme:main from unknown repository\nConversation\n"
    page = pull(f"{head}bo {APPROVED} on behalf of acme/core Mar 3, 2022")
    assert [values(page, field) for field in ("baseBranch", "headBranch", "approvedBy")] == [["main"], [], ["bo"]]


def test_address_on_the_first_line_supplies_the_number():
    page = pull(f"{URL}\nConversation\nbo {APPROVED} Mar 3, 2022\n{FOOTER}")
    assert (page.label, values(page, "approvedBy")) == ("acme/engine#12", ["bo"])
