"""Finds the target's columns that are no predictors, such as those that the outcome caused."""

from itertools import pairwise
from math import lgamma

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.data import vocabulary
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import chosen_kinds
from engine.data.columns.column import Apart, Column, Kind
from engine.data.columns.follow_up import completing_time
from engine.data.reading.evidence.batches import marks_handling
from engine.data.reading.evidence.endpoints import later_endpoints
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.reading.evidence.replicates import replicates_of_outcome
from engine.data.reading.guesses import columns_without_role
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import Part, StudyRows

_NOTHING = ("", "0", "no", "n", "none", "false")
_MOST_ROWS, _LEAST_RANKS = 4000, 20
_NO_CHANCE = np.log(1e6)
"""A log likelihood ratio. A real risk factor can be missing from a few dozen controls, but not from hundreds."""
_LEAST_MARKED, _EXCEPTIONS = 1 / 3, 0.02
"""The share of one class that has an entry, and the most that the other may have beside it, for typing slips."""
_SAME_TIMES = 0.2
"""Whoever has had neither event has one time for both."""
_STEPS_PREDICT = 3.09
"""The z of a 0.1% test, by which whole numbers that look like a numbering prove to be a variable."""


def screen(dataset: Dataset, rows: list[StudyRows], request: ImportRequest, sites: list[Column]) -> dict[str, Apart]:
    """Returns, by key, why each is set apart. `rows` starts with the target's, and `dataset` is the target's table."""
    free = {column.key for column in columns_without_role([dataset], request) if column not in sites}
    columns = [column for key, column in dataset.own.items() if key in free]
    columns = [column for column in columns if column.is_measurement or column.is_label]
    family, apart = dataset.profile.family, {}
    for column in dataset.outside_family(columns):
        if column.is_label:
            if family or request.numbers_only:
                apart[column.key] = Apart.UNLIKE
            elif marks_handling(column):
                apart[column.key] = Apart.HANDLING
        elif family and column.kind is Kind.NUMBER and not request.all_features:
            apart[column.key] = Apart.UNLIKE
    if request.numbers_only:
        return apart
    unfit = _unfit(dataset, rows, request, [column for column in columns if column.key not in apart])
    return apart | {column.key: reason for column, reason in unfit.items()}


def _unfit(
    dataset: Dataset, rows: list[StudyRows], request: ImportRequest, columns: list[Column]
) -> dict[Column, Apart]:
    """Returns why each of the columns that cannot predict is set apart, unless that would leave none."""
    parts = _first_parts_in(dataset, rows)
    empty = _mostly_empty(parts, columns) if parts else []
    # A table that is mostly gaps has no better columns to fall back on.
    found = dict.fromkeys(empty, Apart.EMPTY) if len(empty) <= 0.9 * len(columns) else {}
    pooled, loose = PooledRows(rows, _MOST_ROWS), dataset.outside_family(columns)
    found |= {column: Apart.CAUSED for column in loose if _is_caused(column, pooled)}
    found |= dict.fromkeys(later_endpoints(dataset, request, pooled, loose), Apart.LATER)
    found |= dict.fromkeys(replicates_of_outcome(pooled, loose), Apart.REPLICATE)
    time = dataset.find(request.outcome or "") if request.status else None
    if time and (other := completing_time(time, loose)):
        found[other] = Apart.FOLLOW_UP
    return found if len(found) < len(columns) else {}


def _first_parts_in(dataset: Dataset, rows: list[StudyRows]) -> list[Part]:
    """Returns the target's measured rows in this table, or else its unmeasured ones, or else a source's."""
    for parts in (rows[0].parts, rows[0].unmeasured, *(study.parts for study in rows[1:])):
        if found := [part for part in parts if part.dataset is dataset and len(part.rows)]:
            return found
    return []


def designed_steps(dataset: Dataset, request: ImportRequest, pooled: PooledRows) -> list[str]:
    """Returns the keys of the columns that look like a numbering, but are shuffled and predict a measured outcome."""
    if pooled.two_valued:
        return []
    found, chosen = [], set(map(dataset.find, chosen_kinds(request)))
    for column in columns_without_role([dataset], request):
        if column.kind not in (Kind.ID, Kind.ROW_NUMBER) or column.words or not column.named:
            continue
        labelling = vocabulary.SAMPLE.fits(column.name) or vocabulary.SERIAL_NUMBER.fits(column.name)
        # A table that has been through R has its old row numbers under X.
        if labelling or column.name == "X" or column in chosen or column in dataset.joined_by:
            continue
        rises = np.mean(np.diff(column.numbers()) > 0)
        if 0.2 < rises < 0.8 and pooled.association(column) > _STEPS_PREDICT:
            found.append(column.key)
    return found


def _mostly_empty(parts: list[Part], columns: list[Column]) -> list[Column]:
    table, rows = parts[0].dataset.table, np.concatenate([part.rows for part in parts])
    holed = table.is_gap(table.cells[rows[:: 1 + len(rows) // 100]]).mean(axis=0) > 0.2
    return [column for column in columns if holed[column.place] and column.gaps()[rows].mean() > 0.5]


def _is_caused(column: Column, pooled: PooledRows) -> bool:
    if column.is_label:
        keys, codes = pooled.labels(column.key)
        filled, marked = codes > 0, ~np.isin(keys, _NOTHING)[codes]
        restated = _restates(np.unique(codes[filled], return_inverse=True)[1], pooled.observed[filled])
    else:
        values, filled = pooled.numbers(column.key), pooled.filled(column.key)
        marked, restated = filled & (values != 0), _is_restated_by(values, pooled)
    return restated or _follows(filled, pooled) or (pooled.two_valued and _follows(marked, pooled))


def _is_restated_by(values: Floats, pooled: PooledRows) -> bool:
    """Finds a flag cut from the outcome, its ranks, what its classes were cut from, or another endpoint's time."""
    known = np.isfinite(values)
    if pooled.times is not None and np.mean(values == pooled.times) > _SAME_TIMES:
        return True
    values, outcome = values[known], pooled.observed[known]
    distinct = np.unique(values)
    count = len(distinct)
    if count == 2:
        return _restates((values > values.min()).astype(np.intp), outcome)
    if pooled.two_valued:
        return _cuts(outcome.astype(np.intp), values)
    if count < max(len(values), _LEAST_RANKS) or np.ptp(distinct) != count - 1:
        return False
    steps = np.diff(outcome[np.argsort(values)])
    # A response to even steps could rise just as surely, but not in steps that differ so much.
    return bool((steps.min() >= 0 or steps.max() <= 0) and steps.std() > abs(steps.mean()))


def _follows(marked: Flags, pooled: PooledRows) -> bool:
    """Returns whether the outcome decides which rows have an entry, in the studies where only some have one."""
    shares = np.bincount(pooled.studies, marked) / np.maximum(np.bincount(pooled.studies), 1)
    if not (telling := ((shares > 0) & (shares < 1))[pooled.studies]).any():
        return False
    marked, outcome = marked[telling], pooled.observed[telling]
    if not (pooled.two_valued and np.ptp(outcome)):
        return _restates(marked.astype(np.intp), outcome)
    sides = marked[outcome == 0], marked[outcome == 1]
    low, high = sorted(side.mean() for side in sides)
    surprise = _information(marked) - sum(map(_information, sides))
    return bool(high >= _LEAST_MARKED and low <= _EXCEPTIONS * high and surprise > _NO_CHANCE)


def _restates(levels: Ints, outcome: Floats) -> bool:
    """Returns whether each level has one value of the outcome, or one range of it."""
    count = len(np.unique(levels))
    if count > 1 and len(np.unique(levels + 1j * outcome)) == count:
        return _information(outcome) * (1 - count / len(levels)) > _NO_CHANCE
    return _cuts(levels, outcome)


def _cuts(levels: Ints, values: Floats) -> bool:
    """Returns whether the levels are ranges of the values, as classes of BMI are.

    A strong cause can part them too, but leaves their middle halves further apart than those are wide.
    """
    ranges = sorted((values[levels == level] for level in np.unique(levels)), key=np.min)
    if len(ranges) < 2 or any(lower.max() > upper.min() for lower, upper in pairwise(ranges)):
        return False
    lows, highs = np.array([np.quantile(level_values, [0.25, 0.75]) for level_values in ranges]).T
    touching = np.median(lows[1:] - highs[:-1]) < 2 * np.mean(highs - lows) and len(np.unique(values)) > 2 * len(ranges)
    return bool(touching and _information(levels) - lgamma(len(ranges) + 1) > _NO_CHANCE)


def _information(values: np.ndarray) -> float:
    """Returns n times the entropy, −Σ nₖ·log(nₖ/n)."""
    counts = np.unique(values, return_counts=True)[1]
    return float(-(counts * np.log(counts / len(values))).sum())
