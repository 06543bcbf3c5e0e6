"""The largest input, checked before memory is taken for it."""

import numpy as np

from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.phrases import counted

MOST_CELLS = 300_000_000
MOST_LINES = 2_000_000
"""This limits the rows and equally the columns, since a table may have its samples in either."""
MOST_WORKBOOK_CELLS = 30_000_000
MOST_DISTINCT_WORDS = 5_000_000
MOST_LINE_CHARACTERS = 50_000_000

# The table as read, and the studies made from it.
_BYTES_PER_CELL = 2 * 8


def check_size(file: str, rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS or max(rows, columns) > MOST_LINES:
        raise InputError(
            f"{file} is too large: it has at least {counted(rows, 'row')} of {counted(columns, 'column')}. "
            f"Poolwise reads up to {MOST_CELLS:,} cells, in at most {MOST_LINES:,} rows or columns. "
            "Keep fewer features or samples."
        )


def check_memory(file: str, cells: int) -> None:
    require_memory(file, needed := cells * _BYTES_PER_CELL)
    # Touches no page, but raises MemoryError now where the process has a cap of its own, as on a cluster.
    np.empty(needed, dtype=np.uint8)
