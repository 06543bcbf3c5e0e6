"""Values that were typed on another scale than the rest of their column, such as metres among centimetres."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from engine.base.decisions import Decision, DecisionKind
from engine.base.phrases import counted, number, quoted
from engine.data.cells.marks import AsWritten
from engine.data.cells.table import Table
from engine.data.cells.units import Conversion
from engine.data.columns.column import Column, Key, Kind, on_copies


@dataclass(frozen=True)
class Rescaling:
    """It is learnt once from the studies, and converts the values between its two ends in every table."""

    low: float
    high: float
    scale: float
    offset: float = 0.0


def rescaled(
    columns: Mapping[Key, Column], rescalings: Mapping[str, Rescaling]
) -> tuple[dict[Key, Column], list[Decision]]:
    """Returns the columns with the `rescalings`, which go by key, applied to copies of their tables."""
    copies: dict[Table, Table] = {}
    decisions = []
    for column in dict.fromkeys(columns.values()):
        if not (rule := rescalings.get(column.key)) or column.kind is not Kind.NUMBER:
            continue
        values = column.numbers()
        if not (rows := (rule.low <= values) & (values <= rule.high)).any():
            continue
        if column.table not in copies:
            copies[column.table] = replace(column.table, cells=column.table.cells.copy())
        convert, count = Conversion(rule.scale, rule.offset), int(rows.sum())
        copies[column.table].cells[rows, column.place] = column.conversion.inverse(convert(values[rows]))
        span = " to ".join(dict.fromkeys(map(number, (values[rows].min(), values[rows].max()))))
        text = (
            f"In {column.table.file}, {quoted(column.name)} seems to have {counted(count, 'value')} in another unit "
            f"({span}). Converted {'those' if count > 1 else 'it'} by {convert}."
        )
        decisions.append(Decision(DecisionKind.UNITS, text, (column.name,), count, AsWritten.SCALES.undo, weighty=True))
    return on_copies(columns, copies), decisions
