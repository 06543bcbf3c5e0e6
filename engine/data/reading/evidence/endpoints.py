"""Finds the other endpoints of a study. Survival is not known yet when a response is predicted, nor the reverse."""

from engine.data import vocabulary
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column
from engine.data.columns.follow_up import statuses_of
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.rows.dataset import Dataset

_ASSOCIATED = 1.64
"""The z of a 5% test. A column that tells less of the outcome has next to nothing to leak."""


def later_endpoints(dataset: Dataset, request: ImportRequest, pooled: PooledRows, columns: list[Column]) -> set[Column]:
    """Returns the columns that a name nominates, and that are a time with a status or tell of the outcome."""
    every = [column for column in dataset.loose if column.name != request.status]
    among_endpoints = pooled.two_valued or vocabulary.LATER_RESULT.fits(request.outcome or "")

    def is_associated(column: Column) -> bool:
        return pooled.association(column) > _ASSOCIATED

    found: set[Column] = set()
    for column in columns:
        survival = vocabulary.SURVIVAL.fits(column.name)
        if (survival or vocabulary.BARE_TIME.fits(column.name)) and (statuses := statuses_of(column, every)[0]):
            pair = {column, *statuses}.intersection(columns)
            if (survival and among_endpoints) or any(map(is_associated, pair)):
                found |= pair
        elif among_endpoints and (survival or vocabulary.LATER_RESULT.fits(column.name)) and is_associated(column):
            found.add(column)
    return found
