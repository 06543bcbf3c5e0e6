"""Finds the columns that the rows show to be no predictors: those mostly empty, and those that the outcome caused."""

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.data import follow_up_hints
from engine.data.columns.column import Column, Kind
from engine.data.importing.split_studies import Part, StudyRows
from engine.data.names import study_key
from engine.data.studies import Apart

_NOTHING = ("", "0", "no", "n", "none", "false")
_MOST_ROWS = 4000
_NO_CHANCE = np.log(1e6)
"""A log likelihood ratio. A real risk factor can be missing from a few dozen controls, but not from hundreds."""
_LEAST_MARKED, _EXCEPTIONS = 1 / 3, 0.02
"""The share of one class that has an entry, and the most that the other may have beside it, for typing slips."""


def screen(rows: list[StudyRows], outcome: str, columns: list[Column]) -> dict[Column, Apart]:
    """`rows` starts with the target's, whose table has these columns. Some always stay."""
    own = [part for part in (rows[0].parts if rows[0].size else rows[0].unmeasured) or rows[1].parts if len(part.rows)]
    dataset, evidence = max(own, key=lambda part: len(part.rows)).dataset, _Evidence(rows)
    found = dict.fromkeys(_mostly_empty([part for part in own if part.dataset is dataset], columns), Apart.EMPTY)
    # A table that is mostly gaps has no better columns to fall back on.
    found = found if len(found) <= 0.9 * len(columns) else {}
    timed = any(part.follow_up is not None for part in own)
    for column in dataset.outside_family(columns):
        if follow_up_hints.names_follow_up(column.name, outcome, timed=timed) or evidence.shows_caused(column):
            found[column] = Apart.CAUSED
    return found if len(found) < len(columns) else {}


def _mostly_empty(parts: list[Part], columns: list[Column]) -> list[Column]:
    table, rows = parts[0].dataset.table, np.concatenate([part.rows for part in parts])
    holed = table.is_gap(table.cells[rows[:: 1 + len(rows) // 100]]).mean(axis=0) > 0.2
    return [column for column in columns if holed[column.place] and column.gaps()[rows].mean() > 0.5]


class _Evidence:
    def __init__(self, rows: list[StudyRows]) -> None:
        step = 1 + sum(study.size for study in rows) // _MOST_ROWS
        self._parts = [(part, step if part.rows.size > 20 * step else 1) for study in rows for part in study.parts]
        self._outcome = np.concatenate([part.observed[::step] for part, step in self._parts])
        self._studies = np.concatenate([np.full(len(p.rows[::step]), k) for k, (p, step) in enumerate(self._parts)])

    def shows_caused(self, column: Column) -> bool:
        cells = [(part.dataset.find(column.name), part.rows[::step]) for part, step in self._parts]
        if column.kind is Kind.CATEGORY or column.kind is Kind.BANDS:
            keys = np.concatenate([_keys(each, rows) for each, rows in cells])
            filled, marked = keys != "", ~np.isin(keys, _NOTHING)
            if self._restates(np.unique(keys[filled], return_inverse=True)[1], self._outcome[filled]):
                return True
        else:
            values = np.concatenate([c.cells[rows] if c else np.full(len(rows), np.nan) for c, rows in cells])
            filled = np.concatenate([~c.table.is_gap(c.cells[rows]) if c else rows < 0 for c, rows in cells])
            marked = filled & (values != 0)
        return any(map(self._follows, (filled, marked)))

    def _follows(self, marked: Flags) -> bool:
        """Whether the outcome decides which rows have an entry, in the studies where some have and some have not."""
        shares = np.bincount(self._studies, marked) / np.maximum(np.bincount(self._studies), 1)
        if not (telling := ((shares > 0) & (shares < 1))[self._studies]).any():
            return False
        marked, outcome = marked[telling], self._outcome[telling]
        if len(classes := np.unique(outcome)) != 2:
            return self._restates(marked.astype(np.intp), outcome)
        sides = [marked[outcome == each] for each in classes]
        low, high = sorted(side.mean() for side in sides)
        surprise = _information(marked) - sum(map(_information, sides))
        return bool(high >= _LEAST_MARKED and low <= _EXCEPTIONS * high and surprise > _NO_CHANCE)

    @staticmethod
    def _restates(levels: Ints, outcome: Floats) -> bool:
        """Whether the levels name the outcome's values, or cut it into ranges that touch, as BMI classes do."""
        if (count := levels.max(initial=0) + 1) < 2:
            return False
        lows, highs = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(lows, levels, outcome)
        np.maximum.at(highs, levels, outcome)
        if np.all(lows == highs):
            return _information(outcome) * (1 - count / len(levels)) > _NO_CHANCE
        # A strong cause leaves a wide gap between its levels, or none.
        gaps = np.sort(lows)[1:] - np.sort(highs)[:-1]
        cut = gaps.min() >= 0 and np.median(gaps) < np.median(highs - lows) / 10 and len(np.unique(outcome)) > 2 * count
        return bool(cut and _information(levels) - np.log(np.arange(1, count + 1)).sum() > _NO_CHANCE)


def _keys(column: Column | None, rows: Ints) -> np.ndarray:
    if not column:
        return np.full(len(rows), "")
    labels, places = column.levels()
    return np.array(list(map(study_key, labels)))[places[rows]]


def _information(values: np.ndarray) -> float:
    """n times the entropy: −Σ nₖ·log(nₖ/n)."""
    counts = np.unique(values, return_counts=True)[1]
    return float(-(counts * np.log(counts / len(values))).sum())
