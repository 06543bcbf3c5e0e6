"""Numbers that stand for a gap, such as −999. They are learnt once from the studies, and applied to every table."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.data.cells.spelling import read_word
from engine.data.cells.table import Table
from engine.data.cells.units import SAME
from engine.data.columns.column import Column, Key, Kind, on_copies
from engine.data.names import column_key

NINES = tuple(sign * (10.0**digits - 1) for digits in range(1, 7) for sign in (-1, 1) if (sign, digits) != (1, 1))
FAR = 3
"""A run of nines is far off at this many times the largest value."""
Blanked = dict[float, Counter[str]]
"""For each code, the number of cells that held it, by the column's name."""


@dataclass(frozen=True)
class GapCodes:
    by_column: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """The codes by the column's key, with those that would lie far off in it though no study has them."""
    otherwise: tuple[float, ...] = ()
    """The codes of every other column, which is one of the family of features."""

    def of(self, key: str) -> tuple[float, ...]:
        return self.by_column.get(key, self.otherwise)

    def without(self, reals: Sequence[str]) -> "GapCodes":
        """Returns the codes less those that the user calls real, each as NUMBER or COLUMN=NUMBER."""
        by_column, otherwise = dict(self.by_column), self.otherwise
        for mark in reals:
            name, _, text = mark.rpartition("=")
            number = read_word(text, ".").number
            for key in [column_key(name)] if name else by_column:
                by_column[key] = tuple(code for code in by_column.get(key, otherwise) if code != number)
            otherwise = tuple(code for code in otherwise if name or code != number)
        return GapCodes(by_column, otherwise)


def with_gaps(columns: Mapping[Key, Column], codes: GapCodes, blanked: Blanked) -> dict[Key, Column]:
    """Returns the columns with a gap in place of each code, and counts those in `blanked`. No table is written to."""
    alike: dict[tuple[Table, tuple[float, ...]], list[Column]] = defaultdict(list)
    for column in columns.values():
        if column.kind is Kind.NUMBER:
            alike[column.table, _in_its_unit(codes.of(column.key), column)].append(column)
    copies: dict[Table, Table] = {}
    for (table, numbers), group in alike.items():
        places = np.array([column.place for column in group])
        lows, highs = (ends[places] for ends in table.extremes)
        for code in numbers:
            # A code may also be a word, as one with a label is.
            worded = code in table.word_numbers
            if not len(reaching := np.flatnonzero(((lows <= code) & (code <= highs)) | worded)):
                continue
            cells = table.numbers(table.cells) if worded else table.cells
            hits = (cells == code).take(places[reaching], axis=1)
            rows, found = np.divmod(np.flatnonzero(hits), len(reaching))
            if not len(rows):
                continue
            if table not in copies:
                copies[table] = replace(table, cells=table.cells.copy())
            copies[table].cells[rows, places[reaching[found]]] = np.nan
            counts = enumerate(np.bincount(reaching[found]).tolist())
            blanked.setdefault(code, Counter()).update({group[member].name: count for member, count in counts if count})
    return on_copies(columns, copies)


def _in_its_unit(codes: tuple[float, ...], column: Column) -> tuple[float, ...]:
    """Returns the codes that are still far off once they are converted. A glucose of 99 mg/dL is 5.5 mmol/L."""
    if column.conversion == SAME:
        return codes

    def bound(code: float) -> float:
        """Returns the size that no study's values exceed on the code's side of 0."""
        return min(abs(other) for other in codes if other * code > 0) / FAR

    return tuple(code for code in codes if not code or abs(column.conversion(code)) > bound(code))
