"""The counts of STAR, HTSeq, featureCounts and HUMAnN, which also tally the reads that they gave to no gene."""

import re

from engine.data.cells.table import Hint, Table

_TALLY = re.compile(
    r"n_(?:unmapped|multimapping|nofeature|ambiguous)|__[a-z_]+|unassigned_\w+|unmapped|unintegrated", re.IGNORECASE
)


def hints(table: Table) -> dict[str, Hint]:
    return dict.fromkeys(filter(_TALLY.fullmatch, table.header), Hint.BOOKKEEPING)
