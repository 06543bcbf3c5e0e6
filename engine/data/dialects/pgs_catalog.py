"""The PGS Catalog's scoring file, whose preamble says what its weights are."""

from dataclasses import replace

from engine.data.cells.marks import Marks
from engine.data.cells.table import Table


def plain(table: Table, _: Marks) -> Table:
    for line in table.preamble:
        key, _sign, value = line.lstrip("# ").partition("=")
        if key == "weight_type":
            return replace(table, weight_type=value.strip())
    return table
