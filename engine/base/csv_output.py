"""CSV files that a spreadsheet opens with numbers as numbers, and names as text."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from engine.base.atomic import write_bytes

Cell = str | float
_FORMULA_STARTS = ("=", "+", "-", "@")


def write_table(path: Path, rows: Iterable[Sequence[Cell]]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    # Without the byte order mark, Excel misreads every accent.
    write_bytes(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def _cell(value: Cell) -> str:
    if not isinstance(value, str):
        return repr(float(value)).removesuffix(".0") if math.isfinite(value) else ""
    # Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon.
    return ";".join(
        f"'{part}" if part.lstrip(' \t\r\n"').startswith(_FORMULA_STARTS) else part for part in value.split(";")
    )
