"""Orange's table, which gives each column's type and use in two rows under its name."""

from engine.data.cells.marks import AsWritten, Marks
from engine.data.cells.table import Table

_TYPES = {"", "continuous", "discrete", "string", "time", "c", "d", "s", "t"}
_USES = {"", "class", "meta", "ignore", "weight", "c", "m", "i"}


def plain(table: Table, _: Marks) -> Table:
    start = table.rows_above_header
    if table.size < start + 3 or set(table.texts(table.cells[start + 1, :200])) - _USES:
        return table
    types = table.texts(table.cells[start])
    # A column of categories may list its levels in place of its type.
    if not {"continuous", "c"} & set(types) or any(word not in _TYPES and " " not in word for word in types):
        return table
    return table.without_descriptions(2, AsWritten.EXPORTS.undo)
