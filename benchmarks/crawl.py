"""Invent a crawl: python benchmarks/crawl.py FOLDER COUNT

Its pages have the size of real crawled ones, about 2.6 kB and 110 triples, and no two have the same words.
"""

import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from invent import Story, lined, shredded

from extractors.data_files import data_path, load_list

OPERATORS = [line.split()[0] for line in load_list(data_path("operators/paddle.txt"))]
TITLES = (
    *("Add {operator} op", "Fix {operator} with {words}", "[{tag}] Speed up {operator} and {other}"),
    *("[{tag}] Support {words} in the {operator} kernel", "修复 {operator} 算子的 {words}", "Remove {operator} op"),
    *("[{tag}] Tidy {words}", "Update {words}", "Make {words} optional", "Test {words}"),
)
PLAIN = "the a of to in for is this that it with on we not be when test build fix change case shape input output"
VERDICTS = ("approved these changes", "approved these changes", "reviewed", "requested changes")


def stories(count: int, seed: int = 1) -> Iterator[Story]:
    dice, plain = random.Random(seed), PLAIN.split()

    def skewed(size: int) -> int:
        """A few are common, and most are rare."""
        return int(size * dice.random() ** 3)

    def word() -> str:
        coined = "".join("bdgklmnprstv"[int(digit)] + "aeiou"[int(digit) % 5] for digit in str(100 + skewed(50_000)))
        return dice.choice(plain) if dice.random() < 0.6 else coined

    def words(least: int, most: int) -> str:
        return " ".join(word() for _ in range(dice.randint(least, most)))

    def operator() -> str:
        return OPERATORS[skewed(len(OPERATORS))]

    def people(least: int, most: int) -> list[str]:
        return list(dict.fromkeys(f"dev{skewed(count // 10 + 20)}-x" for _ in range(dice.randint(least, most))))

    for number in range(1, count + 1):
        tag = dice.choice(["CUDA", "ARM", "Frontend", "Pass", "Docs", "CI"])
        title = dice.choice(TITLES).format(operator=operator(), other=operator(), words=words(2, 5), tag=tag)
        opened = date(2018, 1, 1) + timedelta(dice.randrange(2500))
        story = Story(f"example-ml/project{skewed(20)}", number, title, people(1, 1)[0], opened)
        story.state = dice.choices(["merged", "closed", "open"], [8, 1, 1])[0]
        story.days = dice.randint(3, 40)
        story.description = f"{words(30, 90).capitalize()} `{operator()}` {words(10, 60)}."
        story.asked, story.forks = people(1, 5), people(1, 2)
        story.reviews = [(login, dice.choice(VERDICTS)) for login in people(1, 5)]
        story.comments = [(login, words(20, 85).capitalize() + ".") for login in people(1, 4)]
        story.labels = dice.sample(["bug", "feature", "contributor", "performance"], dice.randrange(3))
        yield story


def page(story: Story) -> str:
    return (shredded if story.number % 2 else lined)(story)


def write(folder: Path, count: int) -> None:
    for story in stories(count):
        path = folder / f"{story.number // 1000}" / f"{story.number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(page(story), encoding="utf-8")


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]))
