"""Compare a file's new reading with the published one, pull request by pull request, and keep what it has lost."""

from collections import defaultdict
from collections.abc import Callable

from extractors.model.record import Record
from kg.ingest.shorter_copies import is_shorter_page, keep_fuller
from kg.store.records.record_table import NumberAndAddress, RecordTable
from kg.store.records.rows import decode, to_row
from kg.words import counted


class Rereading:
    """Two readings of one file: the published one, and the staged one that will take its place."""

    def __init__(self, records: RecordTable, published: int, staged: int, enrich: Callable[[Record], Record]) -> None:
        self.records, self.staged, self.enrich = records, staged, enrich
        self.old = records.rows_by_pull_request(published)
        self.new = records.rows_by_pull_request(staged)
        self.arrivals: dict[str, list[NumberAndAddress]] = defaultdict(list)
        """The pull requests that only the new reading has, by their number."""
        for pull in self.new:
            if pull not in self.old:
                self.arrivals[pull.number].append(pull)

    def keep_losses(self, has_gaps: bool) -> str:
        """Add to the staged reading what only the published one has. Returns that in words, or "".

        `has_gaps` says that a part of the file could not be read.
        """
        missing = shortened = 0
        for pull in self.old:
            successor = pull if pull in self.new else self._successor(pull)
            if successor:
                shortened += self._compare(self.old[pull], self.new[successor])
            elif has_gaps or not self._is_overwritten():
                self._add(self._load(self.old[pull]))
                missing += 1
        losses = []
        if missing:
            losses.append(counted(missing, "pull request"))
        if shortened:
            losses.append(f"a part of {counted(shortened, 'pull request')}")
        return " and ".join(losses)

    def _is_overwritten(self) -> bool:
        """Whether a file of one pull request now holds one other, and so is no copy of what it was."""
        return len(self.old) == len(self.new) == 1

    def _successor(self, pull: NumberAndAddress) -> NumberAndAddress | None:
        """Find a pull request again whose repository has been corrected, or whose address is cut off."""
        for old in self._load(self.old[pull][:1]):
            for length in range(len(pull.number), 0, -1):
                candidates = self.arrivals[pull.number[:length]]
                for candidate in candidates:
                    if _is_same_pull(pull, old, candidate, self._load(self.new[candidate][:1])[0]):
                        candidates.remove(candidate)
                        return candidate
        return None

    def _compare(self, old_rows: list[int], new_rows: list[int]) -> bool:
        """Keep the fuller version of one pull request's records. Returns whether the new ones lacked something."""
        old_bodies, new_bodies = self.records.bodies_at(old_rows), self.records.bodies_at(new_rows)
        if old_bodies == new_bodies:
            return False
        new = list(map(decode, new_bodies))
        fuller = keep_fuller(list(map(decode, old_bodies)), new, self.enrich)
        if fuller == new:
            return False
        self.records.delete(new_rows)
        self._add(fuller)
        return True

    def _load(self, rows: list[int]) -> list[Record]:
        return list(map(decode, self.records.bodies_at(rows)))

    def _add(self, records: list[Record]) -> None:
        self.records.add_all(self.staged, list(map(to_row, records)))


def _is_same_pull(pull: NumberAndAddress, old: Record, arrival: NumberAndAddress, new: Record) -> bool:
    """Whether a pull request that has left a file is the one that has arrived in it under another address."""
    has_same_title = old.text("title") == new.text("title")
    may_be_cut = new.last_field == "number" or is_shorter_page(old, new)
    if pull.number != arrival.number:
        return may_be_cut and (has_same_title or not new.fact("title"))
    if not (pull.address and arrival.address):
        return has_same_title or may_be_cut or not new.fact("title") or not old.fact("title")
    if may_be_cut and old.text("repository").startswith(new.text("repository")):
        return True
    if _states_repository(old) and _states_repository(new):
        return has_same_title and bool(old.fact("title"))
    return has_same_title


def _states_repository(record: Record) -> bool:
    """Whether the repository stands at the same place as the number, as it does in an address."""
    repository, number = record.fact("repository"), record.fact("number")
    return bool(repository and number and repository.evidence.place == number.evidence.place)
