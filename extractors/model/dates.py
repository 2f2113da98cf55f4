"""Recognise the ways in which GitHub writes a date, and turn them into ISO 8601."""

import re
from datetime import UTC, date, datetime
from functools import lru_cache

_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_MONTH = "(?:" + "|".join([*_MONTHS, "Sept", *(month[:3] for month in _MONTHS)]) + r")\.?"
_CLOCK = r"(?:,?\s(?:at\s)?\d\d?:\d\d(?::\d\d)?(?:\s?[AP]M)?(?:\s(?:GMT|UTC)(?:[+-]\d\d?(?::\d\d)?)?| [A-Z]{2,3}T)?)?"
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|\s?[+-]\d\d:?\d\d|\+00\b|\sUTC\b(?![+-]))?)?"
_DAY = rf"(?:{_MONTH}\s\d\d?|\d\d?\s{_MONTH})"
_FULL = rf"(?:{_DAY}\s?,?\s\d{{4}}{_CLOCK}|{_ISO})"
_RELATIVE = (
    r"(?:(?:about\s|over\s|almost\s|less\sthan\s)?(?:an?|\d{1,3})\s(?:second|minute|hour|day|week|month|year)s?\sago"
    r"|yesterday|today|last\s(?:week|month|year)|(?:just\s)?now)"
)
_VAGUE = rf"(?:{_RELATIVE}|{_DAY}{_CLOCK})"
# A vague date may have the full one glued to it: "3 weeks agoSep 16, 2026".
DATE = rf"(?:on\s)?(?:{_FULL}|{_VAGUE}(?:\s?{_FULL})?)"

_SPELLED_DATE = re.compile(
    rf"(?:(?P<month>{_MONTH})\s(?P<day>\d+)|(?P<day2>\d+)\s(?P<month2>{_MONTH}))\s?,?\s(?P<year>\d{{4}})"
)
_ISO_PATTERN = re.compile(_ISO)
_MONTH_NUMBERS = {month[:3]: number for number, month in enumerate(_MONTHS, 1)}


@lru_cache(maxsize=2**14)
def parse_date(text: str) -> str:
    """The day or the UTC instant in a text, in ISO 8601, or "" if it has neither for certain, as in "yesterday".

    A time without a zone gives only the day.
    """
    try:
        if found := _SPELLED_DATE.search(text):
            month = _MONTH_NUMBERS[(found["month"] or found["month2"])[:3]]
            return date(int(found["year"]), month, int(found["day"] or found["day2"])).isoformat()
        if found := _ISO_PATTERN.search(text):
            moment = datetime.fromisoformat(re.sub(r"\sUTC", "Z", found[0]))
            if moment.tzinfo is None:
                return moment.date().isoformat()
            return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    except (ValueError, OverflowError):  # February 30
        return ""
    return ""


def is_instant(when: str) -> bool:
    """Whether a result of `parse_date` has a time as well as a day."""
    return "T" in when


def days_between(first: str, second: str) -> float:
    """The days from `first` to `second`: with a fraction if both are instants, and otherwise whole."""
    if is_instant(first) and is_instant(second):
        return (datetime.fromisoformat(second) - datetime.fromisoformat(first)).total_seconds() / 86400
    return (date.fromisoformat(second[:10]) - date.fromisoformat(first[:10])).days
