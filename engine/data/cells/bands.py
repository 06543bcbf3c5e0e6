"""Bands of a quantity, such as 50 - 59, [18, 30), <18 and 90+."""

import re
from collections.abc import Iterable
from math import inf

import numpy as np

from engine.data.cells.spreadsheet_dates import typed_in_date

_N, _UNIT = r"(\d+(?:[.,]\d+)?)", r"(?: ?(?:%|[^\W\d]{1,6}\.?))?"
_CLOSED = re.compile(rf"[>≥]?{_N} ?(?:[-–—]|to) ?[<≤]?{_N}{_UNIT}|[\[(](\d+(?:\.\d+)?), ?(\d+(?:\.\d+)?)[\])]")
_FROM = re.compile(
    rf"(?:[>≥]=?|over|above|more than) ?{_N}{_UNIT}|{_N}{_UNIT} ?(?:\+|(?:and|or) (?:over|above|older|more)){_UNIT}"
    r"|[\[(](\d+(?:\.\d+)?), ?inf[\])]"
)
_UP_TO = re.compile(
    rf"(?:[<≤]=?|under|below|less than|up to) ?{_N}{_UNIT}|{_N}{_UNIT} (?:and|or) (?:under|below|younger|less)"
    r"|[\[(]-inf, ?(\d+(?:\.\d+)?)[\])]"
)

Band = tuple[float, float]


def read_band(text: str) -> Band | None:
    """Returns a band's two ends, of which one may be infinite, or None if the text is no band."""
    for pattern in (_CLOSED, _FROM, _UP_TO):
        if found := pattern.fullmatch(text.casefold()):
            ends = [float(end.replace(",", ".")) for end in found.groups() if end]
            low = -inf if pattern is _UP_TO else ends[0]
            high = inf if pattern is _FROM else ends[-1]
            return (low, high) if low < high else None
    # A spreadsheet turns 5-9 into 9-May or 5-Sep, and 10-19 into Oct-19.
    typed = typed_in_date(text) if len(text) <= len("10-Oct") else None
    return (min(typed), max(typed)) if typed and typed[0] != typed[1] else None


def middle(band: Band, reach: float) -> float:
    """Returns the middle of a band. That of an open band lies `reach` beyond its end."""
    low, high = band
    if low == -inf:
        return high - reach
    if high == inf:
        return low + reach
    return (low + high) / 2


def usual_reach(bands: Iterable[Band]) -> float:
    """Returns half the usual step between bands, so that an open band counts as one more like the others."""
    starts = sorted({high if low == -inf else low for low, high in bands})
    return float(np.median(np.diff(starts))) / 2 if len(starts) > 1 else 0.5
