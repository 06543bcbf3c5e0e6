"""The dialects. Each returns a table that is not its own as it came."""

from dataclasses import replace

from engine.data.cells.marks import AsWritten, Marks
from engine.data.cells.table import Hint, Table
from engine.data.dialects import dart, maxquant, mothur, olink, orange, pgs_catalog, plink, read_counts, redcap, rqtl

_CONVERSIONS = (dart.plain, maxquant.plain, orange.plain, pgs_catalog.plain, rqtl.plain)
_HINTS = (maxquant.hints, mothur.hints, olink.hints, plink.hints, read_counts.hints, redcap.hints)


def plain_table(table: Table, marks: Marks) -> Table:
    """Returns a table as it stands in its file, without its program's own rows and codes."""
    if AsWritten.EXPORTS not in marks.as_written:
        for convert in _CONVERSIONS:
            table = convert(table, marks)
    return table


def with_hints(table: Table, marks: Marks) -> Table:
    """Returns a table that has one sample in each row, with what its program means by each of its own columns."""
    hints: dict[str, Hint] = {}
    if AsWritten.EXPORTS not in marks.as_written:
        for find in _HINTS:
            hints |= find(table)
    return replace(table, hints=hints)
