"""Finds the rows that hold the means, deviations and the like of a table or of its blocks, by their values."""

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data.cells.spelling import rounding_of
from engine.data.cells.table import Table

_MOST_ROWS, _LEAST_SAMPLES, _MOST_COLUMNS, _LONGEST_BLOCK = 10, 5, 16, 2000
_NO_CHANCE = 1e-4
"""A sample agrees with a statistic in every column less often than this."""
_MANY_LEVELS = 10
"""The centre point of a design is the mean of its few levels, so such a column is no evidence."""


def summary_rows(table: Table) -> Flags:
    if table.size <= _LEAST_SAMPLES:
        return np.zeros(table.size, bool)
    places = np.flatnonzero(np.isfinite(table.numbers(table.cells[:: 1 + table.size // 5])).mean(axis=0) > 0.5)
    if len(places) < 2:
        return np.zeros(table.size, bool)
    # The last column is often the outcome, which is what tells a sample with average features from a mean.
    places = places[:: -1 - len(places) // _MOST_COLUMNS]
    numbers = table.numbers(table.cells[:, places]).clip(-1e100, 1e100)
    with np.errstate(invalid="ignore", divide="ignore"):
        found = _after_blocks(numbers)
        rest = numbers[~found]
        found[~found] = _at_the_end(rest) | _at_the_end(rest[::-1])[::-1]
    return found


def _after_blocks(numbers: Floats) -> Flags:
    """Returns the rows that hold the mean or the sum of the block above them, and any statistics that follow."""
    found, start = np.zeros(len(numbers), bool), 0
    while (end := _block_end(numbers, start)) is not None:
        samples, rest = numbers[start:end], numbers[end : end + _MOST_ROWS]
        centre = np.nan_to_num(samples[0])
        moments = _moments(_sums(samples - centre), centre)
        agree = _agree(rest, np.vstack([moments, _other_statistics(samples, moments)]))
        start = end + max(1, int(np.logical_and.accumulate(agree).sum()))
        found[end:start] = True
    return found


def _block_end(numbers: Floats, start: int) -> int | None:
    rows = numbers[start : start + _LONGEST_BLOCK]
    totals = np.cumsum(np.nan_to_num(rows), axis=0)[:-1]
    means = totals / np.cumsum(np.isfinite(rows), axis=0)[:-1]
    for end in (np.flatnonzero(_agree(rows[1:], np.array([means, totals]))) + 1).tolist():
        # Any row could end a block, so each needs that much more evidence.
        if end >= _LEAST_SAMPLES and _chance(rows[end], rows[:end]) < _NO_CHANCE * _MOST_ROWS / len(rows):
            return start + end
    return None


def _at_the_end(numbers: Floats) -> Flags:
    """Returns the last rows that hold statistics. An extreme may be a sample's, so it counts only beside a moment."""
    found, start = np.zeros(len(numbers), bool), max(_LEAST_SAMPLES, len(numbers) - _MOST_ROWS)
    centre = np.nan_to_num(numbers[len(numbers) // 2])
    sums = _sums(numbers[:start] - centre)
    for end in range(start, len(numbers)):
        samples, rest, moments = numbers[:end], numbers[end:], _moments(sums, centre)
        sums = sums + _sums(rest[:1] - centre)
        agree = _agree(rest, moments)
        if any(_chance(row, samples) < _NO_CHANCE for row in rest[agree]):
            agree |= _agree(rest, _other_statistics(samples, moments))
            if agree[0]:
                found[end:] = agree
                break
    return found


def _sums(centred: Floats) -> Floats:
    filled = np.nan_to_num(centred)
    return np.array([np.isfinite(centred).sum(axis=0), filled.sum(axis=0), np.square(filled).sum(axis=0)])


def _moments(sums: Floats, centre: Floats) -> Floats:
    """Returns the mean, the sum, both standard deviations, the standard error and the variance of each column."""
    count, total, squares = sums
    mean, variance = centre + total / count, np.maximum(squares - total**2 / count, 0) / (count - 1)
    return np.array([mean, mean * count, *np.sqrt([variance, variance * (1 - 1 / count), variance / count]), variance])


def _other_statistics(samples: Floats, moments: Floats) -> Floats:
    quartiles = np.nanquantile(samples, [0, 0.25, 0.5, 0.75, 1], axis=0)
    variation = moments[2] / moments[0]
    return np.array(
        [*quartiles, np.ptp(quartiles, axis=0), np.isfinite(samples).sum(axis=0), variation, 100 * variation]
    )


def _agree(rows: Floats, statistics: Floats) -> Flags:
    """Returns the rows in which two or more numbers, and all that they have, are one statistic to their last digit."""
    room = 1.001 * rounding_of(rows) + 1e-6 * np.abs(rows)
    close = np.abs(rows - statistics.reshape(len(statistics), -1, rows.shape[1])) <= room
    return (close | np.isnan(rows)).all(axis=2).any(axis=0) & (np.isfinite(rows).sum(axis=1) > 1)


def _chance(row: Floats, samples: Floats) -> float:
    """Returns the chance that a sample has these values: each last digit's width times the normal density there."""
    chance = 1.0
    for value, rounding, column in zip(row, rounding_of(row), samples.T, strict=True):
        column = column[np.isfinite(column)]
        if np.isnan(value) or not (len(column) and np.ptp(column)):
            continue
        distance = min(abs(value - column.mean()) / column.std(), 3)
        is_measured = len(np.unique(column)) > min(_MANY_LEVELS, len(column) / 2)
        width = min(1, rounding / column.std()) if is_measured else 1
        chance *= np.exp(-(distance**2) / 2) * width
        # A value that no sample comes near, such as a sum, is evidence however it is rounded.
        if not column.min() <= value <= column.max():
            chance *= 0.1
    return float(chance)
