"""Works out a file's decimal mark from its numbers, and asks where they could be a thousand times larger."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import chain

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.phrases import quoted
from engine.data.cells.spelling import could_be_thousands, fitting_marks
from engine.data.formats.delimited_text import Row
from engine.data.formats.find_header import Layout
from engine.data.formats.first_rows import is_comment

_ENOUGH_VOTES = 500


def decimal_mark(cells: Iterable[str], file: str, *, point_is_usual: bool) -> str | None:
    """Returns the mark that these cells use, or None if none of them has one."""
    votes: Counter[str] = Counter()
    undecided: dict[str, str] = {}
    for cell in cells:
        if "." not in cell and "," not in cell:
            continue
        fits = fitting_marks(cell)
        if len(fits) == 1:
            votes[fits[0]] += 1
            if votes.total() >= _ENOUGH_VOTES:
                break
        elif fits:
            undecided.setdefault("." if "." in cell else ",", cell)
    if votes:
        return "," if votes[","] > votes["."] else "."
    if not undecided:
        return None
    if point_is_usual and "," not in undecided:
        return "."
    raise _question(undecided.get(",") or undecided["."], file)


def sampled_decimal_mark(rows: list[Row], layout: Layout, file: str, separator: str) -> str | None:
    start = max(layout.header_row + 1, layout.first_row)
    body = [
        row.cells for row in rows if row.number >= start and (layout.ids_start_with_hash or not is_comment(row.cells))
    ]
    places = [place for place in np.flatnonzero(layout.numeric).tolist() if place not in layout.labels]
    if separator == ",":
        # Between commas the mark is nearly always a point, and a thousand columns will show it.
        places = places[:: 1 + len(places) // 1000]

    @cache
    def cells(place: int) -> list[str]:
        return [cell for row in body if place < len(row) and (cell := row[place].strip())]

    usual = separator == "," or (separator != ";" and not any(map(_mixes_in_whole_numbers, map(cells, places[:200]))))
    mark = decimal_mark(chain.from_iterable(map(cells, places)), file, point_is_usual=usual)
    if mark and (mark, separator) != (".", ","):
        # A column pasted in from another program may have the other mark, and three decimals throughout.
        for column in map(cells, places):
            numbers = (cell for cell in column if cell[-1].isdigit())
            if (first := next(numbers, "")) and all(could_be_thousands(cell, mark) for cell in chain([first], numbers)):
                if not any(_surely_grouped(cell, mark) for place in places for cell in cells(place)):
                    raise _question(first, file)
                break
    return mark


def _mixes_in_whole_numbers(column: list[str]) -> bool:
    """Returns whether many cells are whole numbers. Among 987 and 56, 1.234 is more likely a count."""
    return len(column) / 5 < sum(cell.isdigit() and len(cell) > 1 for cell in column) < len(column)


def _surely_grouped(cell: str, decimal: str) -> bool:
    return ("," if decimal == "." else ".") in cell and fitting_marks(cell) == [decimal]


def _question(example: str, file: str) -> NeedsChoice:
    return NeedsChoice(
        f"In {file}, {quoted(example)} could have a decimal mark or could mean {re.sub('[.,]', '', example)}, "
        "and the numbers around it do not show which.",
        Setting.DECIMAL,
        file=file,
    )
