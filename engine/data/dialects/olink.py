"""Olink's export, which has the assay's own checks beside its proteins."""

import re

from engine.data.cells.table import Hint, Table

_CHECK = re.compile(r"qc[ _](?:warning|deviation)", re.IGNORECASE)


def hints(table: Table) -> dict[str, Hint]:
    return dict.fromkeys(filter(_CHECK.match, table.header), Hint.BOOKKEEPING)
