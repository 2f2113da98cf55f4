"""Decide which repositories are about deep learning. In the others, `reduce` and `split` are no operators."""

from extractors.model.addresses import repository_at
from extractors.settings import Settings

MIN_TOPICAL_SHARE = 0.03
"""A repository is about deep learning if this share of its records use words such as `conv2d` or tensor."""
STRAY_TOPICAL_SHARE = 0.01
"""Below this share, such words mean something else: algebra has tensors and kernels too."""
MIN_RECORDS_TO_RULE_OUT = 200
"""With fewer records than this, a low share proves nothing."""


def is_about_deep_learning(repository_url: str, records: int, topical: int, settings: Settings) -> bool | None:
    """Judge a repository by the lists of projects, or else by how many of its records use deep-learning words.

    `topical` is the number of those records. None means undecided, and leaves it to each pull request's own text.
    """
    declared = settings.is_deep_learning.get(repository_at(repository_url).name)
    if declared is not None:
        return declared
    if topical and topical >= MIN_TOPICAL_SHARE * records:
        return True
    if records >= MIN_RECORDS_TO_RULE_OUT and topical < STRAY_TOPICAL_SHARE * records:
        return False
    return None
