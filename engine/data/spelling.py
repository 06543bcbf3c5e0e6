"""How people spell numbers, gaps and dates in a cell."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from engine.data.names import quoted, tidy
from engine.data.problems import NeedsChoice, Setting

MISSING_MARKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "null", "none", "missing", "?", ".", "-", "--", "---"}
    | {"–", "—", "./.", ".|.", "#n/a", "#na", "#nv", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"}
)


class Form(Enum):
    MISSING = auto()
    NUMBER = auto()
    GROUPED = auto()
    """Such as 1,234: a thousand times too large if the mark was meant as a decimal one."""
    PERCENT = auto()
    NEARLY_NUMBER = auto()
    """Meant as a quantity, but not readable as one: <0.01, 12 mg, inf, or the other decimal mark."""
    DATE = auto()
    TEXT = auto()


class Word(NamedTuple):
    text: str
    form: Form
    number: float = math.nan


def _number_pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_TO_PLAIN = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_TYPOGRAPHY = str.maketrans("−–‐‑－＋．，％", "-----+.,%")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]*\.?"
_MAY_START_A_VALUE = frozenset({*_MONTHS, "inf"})
_DATE = re.compile(
    rf"(?:\d{{1,4}}([-/.])\d\d?\1\d{{1,4}}|\d{{4}}-\d\d|\d\d?[-. ]*{_MONTH}[- ]*\d{{2,4}}"
    rf"|{_MONTH}[- ]\d{{1,4}}(?:,? \d{{4}})?"
    rf"|\d\d?[- ]{_MONTH})(?:[ t]\d\d?:.*)?|\d\d?:\d\d.*",
    re.IGNORECASE,
)
_NEARLY_NUMBER = re.compile(
    r"[-+]?(?:inf|infinity|∞)|[<>≤≥~≈$€£(]?=? ?[-+]?[.,]?\d[\d.,' ]*(?:[ed][-+]?\d+)?[-)*]?"
    r"|[-+]?\d[\d.,]*(?: ?[%°€±µ].{0,12}| [^\d ]{1,6})|[-+]?\d*[.,]\d+[a-z/]{1,6}",
    re.IGNORECASE,
)


def read_word(cell: str, decimal: str) -> Word:
    text = tidy(cell)
    if text.casefold() in MISSING_MARKS:
        return Word(text, Form.MISSING)
    if text[0].isalpha() and text[:3].lower() not in _MAY_START_A_VALUE:
        return Word(text, Form.TEXT)
    plain = text if text.isascii() else text.translate(_TYPOGRAPHY)
    digits = plain.removesuffix("%").rstrip()
    if _NUMBER[decimal].fullmatch(digits) and math.isfinite(number := float(digits.translate(_TO_PLAIN[decimal]))):
        if digits != plain:
            return Word(text, Form.PERCENT, number / 100)
        grouped = decimal not in digits and _EITHER_WAY.fullmatch(digits)
        return Word(text, Form.GROUPED if grouped else Form.NUMBER, number)
    if _DATE.fullmatch(plain):
        return Word(text, Form.DATE)
    return Word(text, Form.NEARLY_NUMBER if _NEARLY_NUMBER.fullmatch(plain) else Form.TEXT)


def looks_numeric(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    cell = cell.strip()
    return any(pattern.fullmatch(cell) for pattern in _NUMBER.values())


def spell_number(number: float) -> str:
    return f"{number:.0f}" if number.is_integer() and abs(number) < 1e16 else repr(number)


def decimal_mark(cells: Iterable[str], file: str, *, point_is_usual: bool) -> str | None:
    """The mark that these cells use, or None if none of them has one. Asks where either would do."""
    votes: Counter[str] = Counter()
    undecided: dict[str, str] = {}
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        text = tidy(cell).translate(_TYPOGRAPHY).rstrip("% ")
        fits = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(text)]
        if len(fits) == 1:
            votes[fits[0]] += 1
            if votes.total() >= 500:
                break
        elif fits:
            undecided.setdefault("." if "." in text else ",", text)
    if votes:
        return "," if votes[","] > votes["."] else "."
    if not undecided:
        return None
    if point_is_usual and "," not in undecided:
        return "."
    example = undecided.get(",") or undecided["."]
    whole, fraction = re.split("[.,]", example)
    raise NeedsChoice(
        f"In {file}, {quoted(example)} could have a decimal mark or could mean {whole}{fraction}, "
        "and no other number shows which.",
        Setting.DECIMAL,
        file=file,
    )
