"""CSV files that a spreadsheet opens with numbers as numbers, and names as text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.base.atomic import write_bytes

Cell = str | float
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class CsvStyle:
    separator: str
    decimal: str


POINT, COMMA = CsvStyle(",", "."), CsvStyle(";", ",")


def table_text(rows: Iterable[Sequence[Cell]], style: CsvStyle = POINT) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=style.separator).writerows([_cell(value, style) for value in row] for row in rows)
    return text.getvalue()


def write_table(path: Path, rows: Iterable[Sequence[Cell]], style: CsvStyle = POINT) -> None:
    # Without the byte order mark, Excel misreads every accent.
    write_bytes(path, table_text(rows, style).encode("utf-8-sig", errors="replace"))


def _cell(value: Cell, style: CsvStyle) -> str:
    if not isinstance(value, str):
        if not math.isfinite(value):
            return ""
        return repr(float(value)).removesuffix(".0").replace(".", style.decimal)
    if re.fullmatch(r"\d+\.\d+", value):  # Or the wavelength 900.125 would open as 900125.
        return value.replace(".", style.decimal)
    # A colleague's spreadsheet may start a new cell at the other separator.
    other_separator = "," if style.separator == ";" else ";"
    return other_separator.join(map(_never_a_formula, value.split(other_separator)))


def _never_a_formula(text: str) -> str:
    return f"'{text}" if text.lstrip(' \t\r\n"').startswith(_FORMULA_STARTS) else text
