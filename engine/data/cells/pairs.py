"""Two readings in one cell, as in a blood pressure of 126/83."""

import re

PARTS = ("first number", "second number")
_PAIR = re.compile(r"([1-9]\d{1,2}) ?/ ?([1-9]\d{1,2})(?: ?[^\W\d]{2,5})?")


def read_pair(text: str) -> tuple[float, float] | None:
    return (float(found[1]), float(found[2])) if (found := _PAIR.fullmatch(text)) else None
