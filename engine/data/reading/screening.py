"""Finds the columns that the rows show to be no predictors: those mostly empty, and those that the outcome caused."""

from itertools import pairwise
from math import lgamma

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.data import follow_up_hints
from engine.data.columns.column import Apart, Column
from engine.data.names import study_key
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import Part, StudyRows

_NOTHING = ("", "0", "no", "n", "none", "false")
_MOST_ROWS = 4000
_NO_CHANCE = np.log(1e6)
"""A log likelihood ratio. A real risk factor can be missing from a few dozen controls, but not from hundreds."""
_LEAST_MARKED, _EXCEPTIONS = 1 / 3, 0.02
"""The share of one class that has an entry, and the most that the other may have beside it, for typing slips."""
_SAME_TIMES = 0.2
"""Whoever has had neither event has one time for both."""


def screen(rows: list[StudyRows], dataset: Dataset, outcome: str, columns: list[Column]) -> dict[Column, Apart]:
    """`rows` starts with the target's, and the `dataset` has these columns. Some always stay."""
    kinds = rows[0].parts, rows[0].unmeasured, *(study.parts for study in rows[1:])
    own = next(filter(None, ([p for p in parts if p.dataset is dataset and len(p.rows)] for parts in kinds)), [])
    found, evidence = dict.fromkeys(_mostly_empty(own, columns) if own else (), Apart.EMPTY), _Evidence(rows)
    # A table that is mostly gaps has no better columns to fall back on.
    found = found if len(found) <= 0.9 * len(columns) else {}
    timed = evidence.times is not None
    for column in dataset.outside_family(columns):
        if follow_up_hints.names_follow_up(column.name, outcome, timed=timed) or evidence.shows_caused(column):
            found[column] = Apart.CAUSED
    return found if len(found) < len(columns) else {}


def _mostly_empty(parts: list[Part], columns: list[Column]) -> list[Column]:
    table, rows = parts[0].dataset.table, np.concatenate([part.rows for part in parts])
    holed = table.is_gap(table.cells[rows[:: 1 + len(rows) // 100]]).mean(axis=0) > 0.2
    return [column for column in columns if holed[column.place] and column.gaps()[rows].mean() > 0.5]


class _Evidence:
    """Some rows of every study."""

    def __init__(self, rows: list[StudyRows]) -> None:
        step, parts = 1 + sum(study.size for study in rows) // _MOST_ROWS, [p for study in rows for p in study.parts]
        self._parts = [(part, slice(None, None, step if part.rows.size > 20 * step else 1)) for part in parts]
        self._outcome = np.concatenate([part.observed[some] for part, some in self._parts])
        self._studies = np.concatenate([np.full(len(p.rows[some]), k) for k, (p, some) in enumerate(self._parts)])
        self._two_valued = len(np.unique(self._outcome)) == 2
        times = [part.follow_up[some, 0] for part, some in self._parts if part.follow_up is not None]
        self.times = np.concatenate(times) if times else None

    def shows_caused(self, column: Column) -> bool:
        cells = [(part.dataset.find(column.name), part.rows[some]) for part, some in self._parts]
        if column.is_label:
            keys = np.concatenate([_keys(each, rows) for each, rows in cells])
            filled, marked = keys != "", ~np.isin(keys, _NOTHING)
            restated = _restates(np.unique(keys[filled], return_inverse=True)[1], self._outcome[filled])
        else:
            values = np.concatenate(
                [c.table.numbers(c.cells[rows]) if c else np.full(len(rows), np.nan) for c, rows in cells]
            )
            filled = np.concatenate([~c.table.is_gap(c.cells[rows]) if c else rows < 0 for c, rows in cells])
            marked, restated = filled & (values != 0), self._is_restated_by(values)
        return restated or self._follows(filled) or (self._two_valued and self._follows(marked))

    def _is_restated_by(self, values: Floats) -> bool:
        """A flag cut from the outcome, the measurement that its classes were cut from, or another endpoint's time."""
        known = np.isfinite(values)
        if self.times is not None and np.mean(values == self.times) > _SAME_TIMES:
            return True
        if len(np.unique(values[known])) == 2:
            return _restates((values[known] > values[known].min()).astype(np.intp), self._outcome[known])
        return self._two_valued and _cuts(self._outcome[known].astype(np.intp), values[known])

    def _follows(self, marked: Flags) -> bool:
        """Whether the outcome decides which rows have an entry, in the studies where some have and some have not."""
        shares = np.bincount(self._studies, marked) / np.maximum(np.bincount(self._studies), 1)
        if not (telling := ((shares > 0) & (shares < 1))[self._studies]).any():
            return False
        marked, outcome = marked[telling], self._outcome[telling]
        if not (self._two_valued and np.ptp(outcome)):
            return _restates(marked.astype(np.intp), outcome)
        sides = marked[outcome == 0], marked[outcome == 1]
        low, high = sorted(side.mean() for side in sides)
        surprise = _information(marked) - sum(map(_information, sides))
        return bool(high >= _LEAST_MARKED and low <= _EXCEPTIONS * high and surprise > _NO_CHANCE)


def _restates(levels: Ints, outcome: Floats) -> bool:
    """Whether each level has one value of the outcome, or one range of it."""
    count = len(np.unique(levels))
    if count > 1 and len(np.unique(levels + 1j * outcome)) == count:
        return _information(outcome) * (1 - count / len(levels)) > _NO_CHANCE
    return _cuts(levels, outcome)


def _cuts(levels: Ints, values: Floats) -> bool:
    """Whether the levels are ranges of the values, as classes of BMI are.

    A strong cause can part them too, but leaves their middle halves further apart than those are wide.
    """
    ranges = sorted((values[levels == level] for level in np.unique(levels)), key=np.min)
    if not ranges[1:] or any(lower.max() > upper.min() for lower, upper in pairwise(ranges)):
        return False
    lows, highs = np.array([np.quantile(each, [0.25, 0.75]) for each in ranges]).T
    touching = np.median(lows[1:] - highs[:-1]) < 2 * np.mean(highs - lows) and len(np.unique(values)) > 2 * len(ranges)
    return bool(touching and _information(levels) - lgamma(len(ranges) + 1) > _NO_CHANCE)


def _keys(column: Column | None, rows: Ints) -> np.ndarray:
    if not column:
        return np.full(len(rows), "")
    labels, places = column.levels()
    return np.array(list(map(study_key, labels)))[places[rows]]


def _information(values: np.ndarray) -> float:
    """n times the entropy: −Σ nₖ·log(nₖ/n)."""
    counts = np.unique(values, return_counts=True)[1]
    return float(-(counts * np.log(counts / len(values))).sum())
