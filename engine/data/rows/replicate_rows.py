"""The rows that a sample sheet has for each sample: one, or one for each plot or replicate."""

from collections import defaultdict

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.likeness import likeness, ranked_within
from engine.data import vocabulary
from engine.data.columns.column import Column, Kind
from engine.data.columns.profile import Profile

_ALIKE = 3.09
"""The z of a 0.1% test. Two cohorts that each number their samples from 1 have no such likeness."""


def rows_by_id(sheet: Profile, ids: Column, keys: list[str]) -> dict[str, list[int]]:
    """Returns each sample's rows. Where they are no replicates, one that is repeated exactly counts once."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        rows[key].append(row)
    rows.pop("", None)
    repeated, cells = [sample_rows for sample_rows in rows.values() if sample_rows[1:]], sheet.table.cells
    differing: list[tuple[int, int]] = []
    for first, *later in repeated:
        differing += ((row, first) for row in later if cells[row].tobytes() != cells[first].tobytes())
    if not differing:
        return {key: sample_rows[:1] for key, sample_rows in rows.items()}
    if not _are_replicates(sheet, repeated, len(rows)):
        second, first = min(differing)
        raise NeedsChoice(
            f"{ids.cell(second)}, as row {sheet.table.lines[first]} does, but the two rows differ. "
            "A sample sheet has to list each sample once, or number its rows in a column such as replicate.",
            Setting.ID,
        )
    return rows


def _are_replicates(sheet: Profile, repeated: list[list[int]], samples: int) -> bool:
    """Returns whether a column numbers each sample's replicates, or most samples have several rows that are alike."""
    rows, labels = np.concatenate(repeated), np.repeat(np.arange(len(repeated)), list(map(len, repeated)))
    for column in sheet.columns.values():
        numbering = vocabulary.OCCASION.fits(column.name) or vocabulary.REPLICATE.fits(column.name)
        if numbering and len(set(zip(labels, column.distinct()[1][rows], strict=True))) == len(rows):
            return True
    measured = [column.numbers()[rows] for column in sheet.columns.values() if column.kind is Kind.NUMBER]
    if not measured or 2 * len(repeated) < samples:
        return False
    ranks = ranked_within(np.column_stack(measured), np.zeros(len(rows), int))
    return any(likeness(column[:, None], labels, np.ones((len(rows), 1))).z > _ALIKE for column in ranks.T)
