"""Finds the replicates of the outcome: columns whose mean or median it is, or that it shares a mean with."""

from itertools import compress, product

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data.cells.spelling import rounding_of
from engine.data.columns.column import Column, Kind
from engine.data.reading.evidence.pooled_rows import PooledRows

_MOST_COLUMNS, _MOST_ROWS, _LEAST_ROWS = 10, 60, 5
_ROUNDED, _MOSTLY = 0.05, 0.9
"""A mean is met to this share of the replicates' scatter, or to its last digit, in this share of the rows."""
_OFTEN = 0.1
"""Each of up to five replicates is their median, or the best of them, in at least this share of the rows."""
_SAME_SCATTER = 0.98
"""The correlation with the replicates' deviation, or with their CV, of a column that states it."""


def replicates_of_outcome(pooled: PooledRows, columns: list[Column]) -> list[Column]:
    """Returns the outcome's replicates among the columns, with any column of their mean or scatter."""
    if pooled.two_valued or pooled.times is not None:
        return []
    outcome = pooled.outcome
    values = {column: pooled.numbers(column.key) for column in columns if column.kind is Kind.NUMBER}
    distances = {column: _distance(numbers, outcome) for column, numbers in values.items()}
    # Even replicates of pure noise lie nearer to their mean than this.
    near = [column for column in values if distances[column] < 2 * outcome.std()]
    near = sorted(near, key=distances.__getitem__)[:_MOST_COLUMNS]
    if len(near) < 2:
        return []
    table = np.array([outcome, *map(values.__getitem__, near)])
    means, replicates = _means_and_replicates(table)
    if not replicates.any():
        replicates = _chosen_from(table)
    if not replicates.any():
        return []
    found = list(compress(near, (means | replicates)[1:]))
    whole = np.isfinite(table[replicates]).all(axis=0)
    deviations, levels = table[replicates][:, whole].std(axis=0), table[replicates][:, whole].mean(axis=0)
    scatters = deviations, deviations / np.where(levels, levels, np.inf)
    for column, numbers in values.items():
        if column not in found and any(_follows(numbers[whole], scatter) for scatter in scatters):
            found.append(column)
    return found


def _distance(values: Floats, outcome: Floats) -> float:
    known = np.isfinite(values)
    return float(np.median(np.abs(values - outcome)[known])) if known.sum() >= _LEAST_ROWS else np.inf


def _means_and_replicates(table: Floats) -> tuple[Flags, Flags]:
    """Returns which columns are means and which are their replicates, by trying every subset.

    `table` is [column, row], with the outcome first.
    """
    table = table[:, np.isfinite(table).sum(axis=0) > 2]
    table = table[:, :: 1 + table.shape[1] // _MOST_ROWS]
    is_mean, is_replicate = np.zeros((2, len(table)), bool)
    if table.shape[1] < _LEAST_ROWS:
        return is_mean, is_replicate
    subsets = np.array([subset for subset in product((0.0, 1.0), repeat=len(table)) if sum(subset) > 1])
    known, filled = np.isfinite(table), np.nan_to_num(table)
    with np.errstate(invalid="ignore"):
        means = subsets @ filled / (subsets @ known)
        scatter = np.sqrt(np.maximum(subsets @ filled**2 / (subsets @ known) - means**2, 0))
    # Rows in which the columns are all equal, as when all are 0, show nothing.
    telling = scatter > 1e-6 * table[0].std()
    scatter = np.nan_to_num(scatter).mean(axis=1, keepdims=True)
    for place, values in enumerate(table):
        # The outcome is either the mean, or one of the replicates.
        allowed = (subsets[:, place] == 0) & (subsets[:, 0] == (place > 0))
        rounding = rounding_of(values[known[place]]).min(initial=np.inf)
        allowed &= scatter[:, 0] > 2 * rounding
        met = np.abs(means[allowed] - values) <= np.maximum(_ROUNDED * scatter[allowed], 1.01 * rounding)
        rows = telling[allowed] & known[place]
        shares = (met & rows).sum(axis=1) / np.maximum(rows.sum(axis=1), max(_LEAST_ROWS, known[place].sum() / 4))
        if shares.max(initial=0) >= _MOSTLY:
            is_replicate |= subsets[allowed][shares.argmax()] > 0
            is_mean[place] = True
    return is_mean, is_replicate


def _chosen_from(table: Floats) -> Flags:
    """Returns the columns of which the outcome is now one and now another, though it seldom ties by chance."""
    equal = table == table[0]
    shares = equal.mean(axis=1)
    chosen = (shares >= _OFTEN) & (shares < _MOSTLY)
    seldom_ties = 2 * len(np.unique(table[0])) > table.shape[1]
    return chosen if seldom_ties and equal[chosen].any(axis=0).mean() >= _MOSTLY else np.zeros_like(chosen)


def _follows(values: Floats, scatter: Floats) -> bool:
    known = np.isfinite(values)
    if known.sum() < _LEAST_ROWS or not (np.ptp(values[known]) and np.ptp(scatter[known])):
        return False
    return bool(np.corrcoef(values[known], scatter[known])[0, 1] > _SAME_SCATTER)
