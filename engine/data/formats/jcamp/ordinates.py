"""Decodes the lines of an (X++(Y..Y)) table, in plain numbers or in the compressed forms SQZ, DIF and DUP."""

import math
import re
from collections.abc import Iterator

_SQZ = dict(zip("ihgfedcba@ABCDEFGHI", range(-9, 10), strict=True))
_DIF = dict(zip("rqponmlkj%JKLMNOPQR", range(-9, 10), strict=True))
_DUP = dict(zip("STUVWXYZs", range(1, 10), strict=True))
"""Each letter stands for the sign and the first digit of a value, of a difference, or of a count of repeats."""
_FIRST_DIGITS = _SQZ | _DIF | _DUP
_COMPRESSED = re.compile(r"[@%A-DF-Za-df-s]|[Ee]\d*[Ee]")
"""A lone E may be an exponent."""
_PLAIN_TOKEN = re.compile(r"[-+]?[\d.]+(?:[Ee][-+]?\d+)?|[^\s,;]")
_COMPRESSED_TOKEN = re.compile(r"[^\s,;][\d.]*")


def ordinates(lines: list[str], most: int) -> list[float]:
    """Returns the values, and raises `ValueError` where a check fails or there are more than `most`."""
    if not _COMPRESSED.search("\n".join(lines)):
        tokens = [token for line in lines for token in _PLAIN_TOKEN.findall(line)[1:]]
        return [math.nan if token == "?" else float(token) for token in tokens]
    values: list[float] = []
    checked = False
    for line in lines:
        tokens = _COMPRESSED_TOKEN.findall(line)[1:]
        decoded = list(_decoded(tokens, most))
        # After a line that ends in a difference, the next one starts by repeating its last value.
        if checked and decoded and not math.isclose(decoded.pop(0), values[-1]):
            raise ValueError
        values += decoded
        if len(values) > most:
            raise ValueError
        checked = next((token[0] in _DIF for token in reversed(tokens) if token[0] not in _DUP), checked)
    return values


def _decoded(tokens: list[str], most: int) -> Iterator[float]:
    value, step = math.nan, 0.0
    for token in tokens:
        lead = token[0]
        number = math.nan if lead == "?" else float(f"{_FIRST_DIGITS.get(lead, lead)}{token[1:]}")
        if lead in _DUP:
            # The count includes the value or the difference that it follows.
            for _ in range(min(int(number) - 1, most)):
                value += step
                yield value
        else:
            value, step = (value + number, number) if lead in _DIF else (number, 0.0)
            yield value
