"""How a list of samples to measure names them, so that it finds them again once it has been filled in."""

import re

from engine.base.arrays import Ints
from engine.data.cells.table import Table
from engine.data.columns.column import Column
from engine.data.columns.profile import Profile
from engine.data.rows.dataset import id_candidates

SAMPLE_HEADING, STUDY_HEADING = "Sample", "Study"
"""For data that have no such columns of their own."""
_ESCAPE = re.compile(r"""(^|[;,])'(?=[\s"]*[=+\-@])""")
_PLACE = re.compile(r"(?:row|column) \d+")


def list_ids(table: Profile, name: str | None) -> list[Column]:
    """Returns the column that names a list's samples, if it has one."""
    exported = table.find(name or SAMPLE_HEADING)
    return [exported] if exported else id_candidates(table.columns, None)[:1]


def unescaped(name: str) -> str:
    """Returns the name without the apostrophe that kept a spreadsheet from running it as a formula."""
    return _ESCAPE.sub(r"\1", name)


def place_names(table: Table, rows: Ints, *, with_file: bool = False) -> list[str]:
    """Returns where these samples stand, as a spreadsheet numbers them."""
    noun = "column" if table.input.options.samples_in_columns else "row"
    file = f" of {table.file}" if with_file else ""
    return [f"{noun} {line}{file}" for line in table.lines[rows].tolist()]


def is_place(name: str) -> bool:
    return bool(_PLACE.fullmatch(name))


def places_column(table: Profile) -> Column | None:
    """Returns the column in which a list names its samples by their places, if it does."""
    column = table.find(SAMPLE_HEADING)
    labels = list(filter(None, column.distinct()[0])) if column else []
    return column if labels and all(is_place(label.partition(" of ")[0]) for label in labels) else None
