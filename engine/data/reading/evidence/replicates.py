"""Finds the replicates of the outcome: columns whose mean it is, or that it shares a mean with."""

from itertools import product

import numpy as np

from engine.data.cells.spelling import rounding_of
from engine.data.columns.column import Column, Kind
from engine.data.reading.evidence.pooled_rows import PooledRows

_MOST_COLUMNS, _MOST_ROWS, _LEAST_ROWS = 12, 60, 5
_ROUNDED, _MOSTLY = 0.05, 0.9
"""A mean is met to this share of the replicates' scatter, or to its last digit, in this share of the rows."""


def replicates_of_outcome(pooled: PooledRows, columns: list[Column]) -> list[Column]:
    if pooled.two_valued or pooled.times is not None:
        return []
    outcome, near = pooled.outcome, {}
    for column in (column for column in columns if column.kind is Kind.NUMBER):
        departures = (values := pooled.numbers(column.key)) - outcome
        known = np.abs(departures[np.isfinite(departures)])
        # Even replicates of pure noise lie nearer to their mean than this.
        if len(known) >= _LEAST_ROWS and (distance := np.median(known)) < 2 * outcome.std():
            near[column] = distance, values
    chosen = sorted(near, key=lambda column: near[column][0])[:_MOST_COLUMNS]
    if not chosen[1:]:
        return []
    table = np.array([outcome, *(near[column][1] for column in chosen)])
    table = table[:, np.isfinite(table).sum(axis=0) > 2]
    table = table[:, :: 1 + table.shape[1] // _MOST_ROWS]
    subsets = np.array([each for each in product((0.0, 1.0), repeat=len(table)) if sum(each) > 1])
    known, filled = np.isfinite(table), np.nan_to_num(table)
    with np.errstate(invalid="ignore"):
        means = subsets @ filled / (subsets @ known)
        scatter = np.sqrt(np.maximum(subsets @ filled**2 / (subsets @ known) - means**2, 0))
    # Rows in which the columns are all equal, as when all are 0, show nothing.
    telling = scatter > 1e-6 * outcome.std()
    scatter = np.nan_to_num(scatter).mean(axis=1, keepdims=True)
    found = np.zeros(len(table), bool)
    for place, values in enumerate(table):
        # The outcome is either the mean, or one of the replicates.
        allowed = (subsets[:, place] == 0) & (subsets[:, 0] == (place > 0))
        rounding = rounding_of(values[known[place]]).min(initial=np.inf)
        allowed &= scatter[:, 0] > 2 * rounding
        met = np.abs(means[allowed] - values) <= np.maximum(_ROUNDED * scatter[allowed], 1.01 * rounding)
        rows = telling[allowed] & known[place]
        shares = (met & rows).sum(axis=1) / np.maximum(rows.sum(axis=1), max(_LEAST_ROWS, known[place].sum() / 4))
        if shares.max(initial=0) >= _MOSTLY:
            found |= subsets[allowed][shares.argmax()] > 0
            found[place] = True
    return [column for column, is_replicate in zip(chosen, found[1:], strict=True) if is_replicate]
