"""Find how many pull requests GitHub will give at a time. Each time-out costs ten seconds and extra points."""

from math import ceil

REPLIES_BEFORE_GROWTH = 10


class PageSize:
    """A size that halves after a time-out, and grows by half after a run of replies.

    If the grown size times out at once, the last one comes back, and stays ten times as long.
    """

    def __init__(self, largest: int) -> None:
        self.current = self._largest = largest
        self._replies = 0
        self._replies_before_growth = REPLIES_BEFORE_GROWTH
        self._grown_from: int | None = None
        """The size before the last growth, until the new one has had a reply."""

    def note_reply(self, size: int) -> None:
        if size < self.current:  # That says nothing of the current size.
            return
        self._grown_from = None
        self._replies += 1
        if self._replies >= self._replies_before_growth and self.current < self._largest:
            self._grown_from, self._replies = self.current, 0
            self.current = min(self._largest, ceil(1.5 * self.current))

    def note_time_out(self, size: int) -> None:
        if self._grown_from and size > self._grown_from:
            self.current = self._grown_from
            self._replies_before_growth *= 10
        else:
            self.current = max(1, size // 2)
        self._grown_from, self._replies = None, 0
