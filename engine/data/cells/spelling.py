"""How people spell numbers, gaps and dates in a cell."""

import math
import re
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from engine.base.arrays import Floats
from engine.data.names import tidy

MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "none", "missing", "?", ".", "-", "--", "---"}
    | {"–", "—", "./.", ".|.", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)
LEVELS_OR_GAPS = ("-", "–", "none")
"""Marks of a gap that can also be a level: "-" beside "+", or "none" beside "severe"."""

YES_WORDS, NO_WORDS = frozenset({"yes", "y", "true", "1"}), frozenset({"no", "n", "false", "0"})

CODE = re.compile(r"0\d+|\d{16,}")
"""Digits that are no quantity, and would lose their spelling as a number."""


class Form(IntEnum):
    MISSING = auto()
    NUMBER = auto()
    GROUPED = auto()
    """A number such as 1,234, which is a thousand times too large if the mark was meant as a decimal one."""
    PERCENT = auto()
    BELOW_LIMIT = auto()
    """A cell such as <LOD, ND or <0.01."""
    NEARLY_NUMBER = auto()
    """A cell that is meant as a quantity but cannot be read as one: >100, 12 mg, inf, or the other decimal mark."""
    DATE = auto()
    TEXT = auto()


class Word(NamedTuple):
    text: str
    form: Form
    number: float = math.nan
    limit: float = math.nan
    """The 0.01 of <0.01."""
    is_coded: bool = False
    """Whether the text is a label that its file gives to the number."""


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_TYPOGRAPHY = str.maketrans("−–‐‑－＋．，％", "-----+.,%")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(MONTHS)})[a-z]*\.?"
_MAY_START_A_VALUE = frozenset({*MONTHS, "inf"})
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d{{4}}-\d\d|\d\d?[-. ]*{_MONTH}[- ]*\d{{2,4}}"
    rf"|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?"
    rf"|\d\d?[- ]{_MONTH})(?:[ t]\d\d?:.*)?|\d\d?:\d\d.*",
    re.IGNORECASE,
)
_BELOW_LIMIT = re.compile(
    r"[<≤]=? ?([.,]?\d[\d.,]*(?:e-?\d+)?)|(?:[<≤]=? ?|below |b)(?:l?lo[dq]|[mi]?dl|lq|ql|rl|lor|detection(?: limit)?)"
    r"|n\.?d\.?|not detected|oor ?<",
    re.IGNORECASE,
)
_WORD_FOR_A_GAP = re.compile(
    r"\[?(?:not[ _](?:available|applicable|collected|provided|recorded|reported|measured|done|tested|evaluated|assessed"
    r"|known)|no[ _](?:data|value|result)|unknown|unavailable|missing(?::.*|[ _](?:data|value))?|filtered|pending)\]?",
    re.IGNORECASE,
)
_NEARLY_NUMBER = re.compile(
    r"[-+]?(?:inf|infinity|∞)|[<>≤≥~≈$€£(]?=? ?[-+]?[.,]?\d[\d.,' ]*(?:[ed][-+]?\d+)?[-)*]?"
    r"|[-+]?\d[\d.,]*(?: ?[%°€±µ].{0,12}| [^\d ]{1,6})|[-+]?\d*[.,]\d+[a-z/]{1,6}",
    re.IGNORECASE,
)


_UNIT = re.compile(
    r"[(\[].*[)\]]|[%°µ].{0,6}|(?!n/[ad]$)\w{1,5}/\w.{0,8}|units?|[kmn]?[gml]|cm|mm|ppm|ppb|a\.?u\.?|abs|years|days",
    re.IGNORECASE,
)


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))


def marks_no_value(cell: str) -> bool:
    return cell.casefold() in MISSING_MARKS or bool(_BELOW_LIMIT.fullmatch(cell) or _WORD_FOR_A_GAP.fullmatch(cell))


def could_be_thousands(cell: str, decimal: str) -> bool:
    return decimal not in cell and bool(_EITHER_WAY.fullmatch(cell))


def plain_number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) and "_" not in text else None
    except ValueError:
        return None


def read_word(cell: str, decimal: str) -> Word:
    text = cell if cell.isascii() and cell.isalnum() else tidy(cell)
    if text.casefold() in MISSING_MARKS:
        return Word(text, Form.MISSING)
    if text[0] in "[nNuUmMfFpP" and _WORD_FOR_A_GAP.fullmatch(text):
        return Word(text, Form.MISSING)
    if text[0] in "<≤bBnNoO" and (below := _BELOW_LIMIT.fullmatch(text)):
        return Word(text, Form.BELOW_LIMIT, limit=read_word(below[1], decimal).number if below[1] else math.nan)
    if text[0].isalpha() and text[:3].lower() not in _MAY_START_A_VALUE:
        return Word(text, Form.TEXT)
    plain = text if text.isascii() else text.translate(_TYPOGRAPHY)
    digits = plain.removesuffix("%").rstrip()
    if _NUMBER[decimal].fullmatch(digits) and math.isfinite(number := float(digits.translate(_TO_PLAIN[decimal]))):
        if digits != plain:
            return Word(text, Form.PERCENT, number / 100)
        return Word(text, Form.GROUPED if could_be_thousands(digits, decimal) else Form.NUMBER, number)
    if _DATE.fullmatch(plain):
        return Word(text, Form.DATE)
    return Word(text, Form.NEARLY_NUMBER if _NEARLY_NUMBER.fullmatch(plain) else Form.TEXT)


def looks_numeric(cell: str) -> bool:
    """Returns whether the cell is a number with either decimal mark."""
    cell = cell.strip()
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def spell_number(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() and abs(number) < 1e16 else repr(number)


def rounding_of(numbers: Floats) -> Floats:
    """Returns half a unit of each number's last decimal, which is how far rounding may have moved it."""
    rounding = np.zeros_like(numbers)
    for decimals in range(8, -1, -1):
        rounding[np.abs(numbers.round(decimals) - numbers) <= 1e-14 * np.abs(numbers)] = 0.5 / 10**decimals
    return rounding


def fitting_marks(cell: str) -> list[str]:
    """Returns the decimal marks with which the cell is a number."""
    text = tidy(cell).translate(_TYPOGRAPHY).rstrip("% ")
    return [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text)]
