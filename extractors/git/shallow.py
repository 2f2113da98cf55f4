"""The ends of a shallow clone: commits that seem to have no parents, until the clone is deepened."""

from extractors.git.clone import Clone


def is_cut_off(clone: Clone, tips: list[str]) -> bool:
    """Whether the history of these commits has a shallow end. One on some other branch does no harm."""
    if not clone.shallow_ends:
        return False
    roots = clone.read("rev-list", "--max-parents=0", "--ignore-missing", "--stdin", lines=tips)
    return not set(roots.split()).isdisjoint(clone.shallow_ends.split())
