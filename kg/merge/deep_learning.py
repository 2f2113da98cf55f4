"""Decide which repositories are about deep learning. In the others, `reduce` and `split` are no operators."""

from extractors.model.addresses import repository_at
from extractors.settings import Settings

SHARE = 0.03
"""Of a repository's records, how many must show the subject in their own words."""
STRAY_SHARE, MANY = 0.01, 200
"""Below this share of so many records, such words mean something else: algebra has tensors and kernels too."""


def is_about_deep_learning(repository_url: str, records: int, topical: int, settings: Settings) -> bool | None:
    """From the lists, or else from how many of its records show the subject. None leaves it to each record's text."""
    declared = settings.subjects.get(repository_at(repository_url).name)
    if declared is not None:
        return declared
    if topical and topical >= SHARE * records:
        return True
    if records >= MANY and topical < STRAY_SHARE * records:
        return False
    return None
