"""Names and labels that a spreadsheet has turned into dates, as it turns SEPT2 into 2-Sep and 10-19 into Oct-19."""

import re
from collections.abc import Iterable

from engine.base.phrases import listed
from engine.data.cells.spelling import MONTHS, Form, read_word

_MONTH = f"(?P<month>{'|'.join(MONTHS)})"
_NAME = re.compile(rf"{_MONTH}(?:t|tin|c|ch|chf|il)?(?P<number>\d\d?)")
_DATES = (
    re.compile(rf"(?P<number>\d\d?)[-. ]+{_MONTH}t?(?:[- ]\d+)?"),
    re.compile(rf"{_MONTH}t?[- ](?P<number>\d\d?)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<number>\d\d)(?:[ t]00:00.*)?"),
)
Typed = tuple[int, int]
"""What a spreadsheet took for a month, and the number beside it."""


def typed_in_date(text: str) -> Typed | None:
    return next(filter(None, (_typed(pattern, text) for pattern in _DATES)), None)


def typed_in_name(text: str) -> Typed | None:
    """Returns the month and number of a name that a spreadsheet takes for a date, or of its newer form, SEPTIN2."""
    return _typed(_NAME, text)


def _typed(pattern: re.Pattern[str], text: str) -> Typed | None:
    if not (found := pattern.fullmatch(text.casefold())):
        return None
    month = found["month"]
    month_number = int(month) if month.isdecimal() else MONTHS.index(month) + 1
    return month_number, int(found["number"])


def remark_on_dates(labels: Iterable[str]) -> str:
    """Returns a further sentence for a message on labels that do not match, if some of them are dates."""
    if not (dates := [label for label in dict.fromkeys(labels) if read_word(label, ".").form is Form.DATE]):
        return ""
    return f" A spreadsheet may have turned some into dates, such as {listed(dates[:2])}. Save them as text."
