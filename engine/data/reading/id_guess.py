"""Guesses which column holds the ids of the samples."""

import numpy as np

from engine.base.choices import Setting
from engine.data import vocabulary
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.names import id_key
from engine.data.rows.dataset import Dataset, id_candidates

_LEAST_LINES, _MOST_ROWS_OF_LINE = 20, 10


def id_among(columns: list[Column], datasets: list[Dataset], request: ImportRequest) -> str:
    """Returns the name of the one of these columns that holds the samples' ids, if any does."""
    if datasets[0].id_name:
        return datasets[0].id_name
    free = {column.key: column for column in columns if column.kind is Kind.ID}
    keys = {column: set(map(id_key, column.distinct()[0])) - {""} for column in id_candidates(free, None)}
    # Of a visit's id and its subject's, the first is the sample's.
    for column in sorted(
        keys, key=lambda column: (not vocabulary.SAMPLE.fits(column.name), -len(keys[column]), column.key)
    ):
        unique, numbers = len(keys[column]) == column.table.size, all(key.isdecimal() for key in keys[column])
        # People's names that never recur would do nothing as ids but travel in the project.
        needless = len(datasets) == 1 and unique and vocabulary.GROUP.fits(column.name) and " " in "".join(keys[column])
        if needless or (vocabulary.HOLDER.fits(column.name) and not unique):
            continue
        if not numbers or (vocabulary.SAMPLE.fits(column.name) and _numbers_identify(datasets, column.name, request)):
            return column.name
    return next((column.name for column in columns if numbers_lines(column)), NO_COLUMN)


def numbers_lines(column: Column) -> bool:
    """Returns whether it numbers a breeder's lines: many whole numbers, of which each has only a few rows."""
    if not (column.kind is Kind.NUMBER and column.whole and vocabulary.LINE.fits(column.name)):
        return False
    lines = len(np.unique(column.numbers()))
    return lines >= _LEAST_LINES and column.table.size <= _MOST_ROWS_OF_LINE * lines


def _numbers_identify(datasets: list[Dataset], name: str, request: ImportRequest) -> bool:
    """Returns whether numbers are ids. Those from 1 may only count rows, unless equal ones have equal outcomes."""
    ids = np.concatenate([dataset.require(name, Setting.ID).numbers() for dataset in datasets])
    if len(np.unique(ids[np.isfinite(ids)])) < min(5, len(ids)):
        return False
    if np.fmin.reduce(ids) > 1:
        return True
    columns = [(dataset.find(request.outcome or ""), dataset.table.size) for dataset in datasets]
    outcomes = np.array([label for column, size in columns for label in (column.labels() if column else [""] * size)])
    known = np.isfinite(ids) & (outcomes != "")
    distinct = len(np.unique(ids[known]))
    return distinct < known.sum() and len(set(zip(ids[known], outcomes[known], strict=True))) == distinct
