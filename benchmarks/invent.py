"""Invent pull requests, and write them in the layouts that crawlers give. No name here is meant to be a real one.

python benchmarks/invent.py data/samples   # the samples
"""

import random
import sys
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

FOOTER = """Sign up for free
to join this conversation on GitHub.
Already have an account?
Sign in to comment
Add this suggestion to a batch that can be applied as a single commit.
Suggestion cannot be applied right now. Please check back later."""


@dataclass
class Story:
    repository: str
    number: int
    title: str
    author: str
    opened: date
    state: str = "merged"
    description: str = ""
    asked: list[str] = field(default_factory=list)
    reviews: list[tuple[str, str]] = field(default_factory=list)
    """A login, and GitHub's words for what they did."""
    comments: list[tuple[str, str]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    forks: list[str] = field(default_factory=list)
    days: int = 5

    def day(self, later: int) -> str:
        day = self.opened + timedelta(later)
        return f"{day:%b} {day.day}, {day.year}"

    @property
    def merger(self) -> str:
        return self.reviews[-1][0] if self.reviews else self.author

    @property
    def commit(self) -> str:
        return f"{self.number * 2654435761 % 16**7:07x}"


def shredded(story: Story) -> str:
    """As trafilatura leaves a page: each part of an event on its own line, no commenters, the description last."""
    owner, name = story.repository.split("/")
    lines = [f"{story.title}#{story.number}", story.state.title()]
    if story.state == "merged":
        lines.append(f"{story.merger} merged 2 commits into{owner}:mainfrom {story.day(story.days)}")
    else:
        lines.append(f"{story.author} wants to merge 2 commits into{owner}:mainfrom")
    lines.append("Conversation")
    if story.asked:
        *others, last = story.asked
        listed = [*(f"{login}," for login in others[:-1]), *(f"{login} and" for login in others[-1:]), last]
        lines += [story.author, "requested review from", *listed, "as code owners"]
    for label in story.labels:
        lines += [story.author, "added", "the", label, "label", story.day(0)]
    for _, text in story.comments:
        lines += ["Contributor", "|", f"{text} |"]
    lines += [story.author, "force-pushed", "the", f"topic-{story.number}", "branch", "from", "1a2b3c4 to", "5d6e7f8"]
    lines.append("Compare")
    for later, (login, verb) in enumerate(story.reviews, 1):
        lines += [login, verb, story.day(min(later, story.days))]
    for login in story.forks:
        lines += [login, "pushed a commit", f"to {login}/{name}", "that referenced", "this pull request"]
        lines += [story.day(story.days + 9), f"{story.title} ({owner}#{story.number})"]
    return "\n".join([*lines, FOOTER, story.description or "No description provided."]) + "\n"


def lined(story: Story) -> str:
    """As resiliparse leaves a page: an event a line, logins doubled, a sidebar, and the window's title last."""
    author, merged = story.author, story.state == "merged"
    merge_line = (
        f"merged 2 commits into from\n{story.day(story.days)}" if merged else "wants to merge 2 commits into from"
    )
    blocks = ["Skip to content", *[f"{story.title} #{story.number}", f"{story.state.title()}\n{merge_line}"] * 2]
    blocks += ["Conversation", f"{author}\nCopy link\nContributor", f"@{author} {author} commented {story.day(0)}"]
    blocks.append(story.description or "No description provided.")
    blocks += [f"@{author} {author} added the {label} label {story.day(0)}" for label in story.labels]
    blocks += [f"@{author} {author} requested a review from {login} {story.day(0)}" for login in story.asked]
    for login, text in story.comments:
        blocks += [f"@{login}\nCopy link\nMember", f"{login} commented {story.day(1)}", text]
    for later, (login, verb) in enumerate(story.reviews, 1):
        blocks.append(f"{login}\n{login} {verb} {story.day(min(later, story.days))}\nView reviewed changes")
    if story.state != "open":
        ending = f"merged commit {story.commit} into main" if merged else "closed this"
        blocks.append(f"@{story.merger} {story.merger} {ending} {story.day(story.days)}")
    approvals = [f"@{login} {login} {login} {verb}" for login, verb in story.reviews if verb.startswith("approved")]
    blocks += ["Sign up for free to join this conversation on GitHub.\nReviewers", *(approvals or ["No reviews"])]
    blocks.append("\n".join(["Assignees", "No one assigned", "Labels", *(story.labels or ["None yet"])]))
    blocks.append("Projects\nNone yet\nMilestone\nNo milestone\n3 participants")
    blocks.append(f"{story.title} by {author} · Pull Request #{story.number} · {story.repository}")
    return "\n\n".join(blocks) + "\n"


# A repository, the people who review there, and its pull requests: title, author, state.
SAMPLES = {
    "example-ml/loom": (
        ["mira-x", "tomas-x", "wen-x"],
        [
            ("Add gather and gather_nd ops", "ada-x", "merged"),
            ("Add scatter_nd op", "ada-x", "merged"),
            ("[CUDA] Speed up softmax for long rows", "kofi-x", "merged"),
            ("Fix gather with negative indices", "lena-x", "merged"),
            ("Add layer_norm op", "wen-x", "merged"),
            ("[CUDA] Fuse matmul and gelu", "kofi-x", "merged"),
            ("修复 layer_norm 算子的反向精度", "jun-x", "merged"),
            ("Fix scatter_nd race on repeated indices", "mira-x", "merged"),
            ("Drop Python 3.8", "tomas-x", "merged"),
            ("Support bf16 in softmax", "lena-x", "open"),
            ("Rewrite matmul with tiles", "kofi-x", "closed"),
        ],
    ),
    "example-ml/spindle": (
        ["noor-x", "ivan-x", "mira-x"],
        [
            ("[Frontend] Import gather", "ada-x", "merged"),
            ("Tune conv2d on ARM", "ivan-x", "merged"),
            ("Lower scatter_nd to loops", "priya-x", "merged"),
            ("Fix conv2d padding", "priya-x", "merged"),
            ("[Pass] Fold transpose into matmul", "noor-x", "merged"),
            ("Add topk op", "priya-x", "merged"),
            ("Vectorise softmax", "ivan-x", "merged"),
            ("Fix topk on ties", "sam-x", "merged"),
            ("Cache tuning logs", "sam-x", "closed"),
            ("Fix gather_nd shapes", "ada-x", "open"),
        ],
    ),
    "example-ml/bobbin": (
        ["yuki-x", "omar-x"],
        [
            ("[ARM] Add int8 conv2d", "omar-x", "merged"),
            ("[ARM] Add hard_swish kernel", "jun-x", "merged"),
            ("新增 pool2d 算子", "jun-x", "merged"),
            ("[GPU] Fix pool2d borders", "eva-x", "merged"),
            ("[GPU] Add transpose kernel", "eva-x", "merged"),
            ("Port tuned conv2d", "ivan-x", "merged"),
            ("Fix hard_swish in fp16", "yuki-x", "merged"),
            ("Shrink the library", "omar-x", "merged"),
            ("[GPU] Add layer_norm", "eva-x", "open"),
        ],
    ),
}
REMARKS = ["Could you add a test for empty inputs?", "The nightly build is green again.", "Rebased, and ready now."]


def samples() -> dict[str, str]:
    dice, pages = random.Random(7), {}
    for repository, (maintainers, pulls) in SAMPLES.items():
        number, opened = dice.randrange(100, 900), date(2024, 1, dice.randrange(1, 28))
        for position, (title, author, state) in enumerate(pulls):
            number, opened = number + dice.randrange(3, 40), opened + timedelta(dice.randrange(9, 45))
            others = dice.sample(
                [login for login in maintainers if login != author], len(maintainers) - (author in maintainers)
            )
            story = Story(repository, number, title, author, opened, state, days=dice.randrange(2, 15))
            story.description = "This pull request is invented, as are its people and its project."
            story.asked = others[:1]
            story.reviews = [(others[0], "approved these changes" if state == "merged" else "requested changes")]
            if len(others) > 1 and dice.random() < 0.3:
                story.reviews.insert(0, (others[1], "reviewed"))
            if title.startswith("Drop"):  # Merged without waiting.
                story.reviews = []
            story.comments = [(others[0], dice.choice(REMARKS))]
            story.labels = ["bug"] if title.startswith(("Fix", "修复", "[GPU] Fix")) else []
            # A shredded page shows its repository only through a fork.
            story.forks = ["zoe-x"] if state == "merged" and position % 3 == 1 else []
            pages[f"{repository.partition('/')[2]}-{number}.txt"] = (shredded if story.forks else lined)(story)
    return pages


if __name__ == "__main__":
    for file, page in samples().items():
        Path(sys.argv[1], file).write_text(page, encoding="utf-8")
