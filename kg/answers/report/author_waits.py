"""Tell from its labels and title that an open pull request waits for its author, and not for a reviewer."""

import re
from collections.abc import Iterable

from extractors.data_files import load_table


def reasons_to_set_aside(labels: Iterable[str], title: str) -> list[str]:
    """The labels that say so, and "its title" if that does. The patterns are in data/waiting_for_author.toml."""
    patterns = load_table("waiting_for_author.toml")
    any_label = re.compile(rf"\b(?:{'|'.join(patterns['labels'])})\b")
    reasons = [label for label in labels if any_label.search(re.sub(r"[\W_]+", " ", label.lower()).strip())]
    if any(re.match(pattern, title, re.IGNORECASE) for pattern in patterns["titles"]):
        reasons.append("its title")
    return reasons
