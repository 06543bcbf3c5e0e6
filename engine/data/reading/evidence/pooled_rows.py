"""The rows of all the studies that have an outcome, on which a guess about a column is tested."""

from functools import cached_property

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.likeness import Likeness, likeness, ranked_within
from engine.data.columns.column import Column, Kind
from engine.data.names import id_key
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows

_BINS = 5
"""A column of numbers is tested by its fifths, which show a trend and an optimum alike."""


class PooledRows:
    """Each method returns one value a row, in the order of the studies. A column is known by its key."""

    def __init__(self, studies: list[StudyRows], most: int | None = None) -> None:
        """Takes the studies' rows, or an even sample of them if there are more than `most`."""
        step = 1 + sum(study.size for study in studies) // most if most else 1
        self.parts, numbers = [], []
        for number, study in enumerate(studies):
            for part in study.parts:
                stride = step if len(part.rows) > 20 * step else 1
                kept = np.arange(len(part.rows)) % stride == 0
                self.parts.append(part.only(kept))
                numbers.append(np.full(kept.sum(), number))
        self.studies: Ints = np.concatenate(numbers)
        self.outcome: Floats = np.concatenate([part.outcome for part in self.parts])
        self.observed: Floats = np.concatenate([part.observed for part in self.parts])
        """The outcome or, where that is a time, whether the event ended it."""

    @cached_property
    def two_valued(self) -> bool:
        return len(np.unique(self.observed)) == 2

    @cached_property
    def ranks(self) -> Floats:
        """Returns the outcome's ranks within each study, as one column."""
        return ranked_within(self.outcome[:, None], self.studies)

    @cached_property
    def times(self) -> Floats | None:
        times = [part.follow_up[:, 0] for part in self.parts if part.follow_up is not None]
        return np.concatenate(times) if times else None

    def numbers(self, key: str) -> Floats:
        pieces = []
        for part in self.parts:
            column = part.dataset.columns.get(key)
            if column:
                pieces.append(column.conversion(column.table.numbers(column.cells[part.rows])))
            else:
                pieces.append(np.full(len(part.rows), np.nan))
        return np.concatenate(pieces)

    def filled(self, key: str) -> Flags:
        pieces = []
        for part in self.parts:
            column = part.dataset.columns.get(key)
            pieces.append(~column.table.is_gap(column.cells[part.rows]) if column else np.zeros(len(part.rows), bool))
        return np.concatenate(pieces)

    def labels(self, key: str) -> tuple[list[str], Ints]:
        datasets = (part.dataset for part in self.parts)
        return self.labels_of({dataset: dataset.columns[key] for dataset in datasets if key in dataset.columns})

    def labels_of(self, columns: dict[Dataset, Column]) -> tuple[list[str], Ints]:
        """Returns the labels' keys and each row's place among them. The first is the blank of a row that has none."""
        levels = {
            dataset: column.levels() if column.kind is Kind.CATEGORY else column.distinct()
            for dataset, column in columns.items()
        }
        key_of = {label: id_key(label) for labels, _ in levels.values() for label in labels}
        keys = sorted({"", *key_of.values()})
        place_of = {key: place for place, key in enumerate(keys)}
        codes = {
            dataset: np.array([place_of[key_of[label]] for label in labels])[of_row]
            for dataset, (labels, of_row) in levels.items()
        }
        pieces = [
            codes[part.dataset][part.rows] if part.dataset in codes else np.zeros(len(part.rows), int)
            for part in self.parts
        ]
        used, places = np.unique(np.concatenate([*pieces, [0]]), return_inverse=True)
        return [keys[place] for place in used.tolist()], places[:-1]

    def by_study(self, codes: Ints) -> Ints:
        """Returns codes in which one label in two studies is two."""
        return np.where(codes > 0, codes * (self.studies.max() + 1) + self.studies, 0)

    def outcome_likeness(self, codes: Ints) -> Likeness:
        """Returns how alike the outcomes of the rows with one code are. Rows with the code 0 do not count."""
        rows = np.flatnonzero(codes)
        return likeness(self.ranks[rows], codes[rows], indicators(self.studies[rows])) if len(rows) else Likeness()

    def association(self, column: Column) -> float:
        """Returns the evidence that the column tells of the outcome, as a standard normal z."""
        if column.is_label or len(np.unique(values := self.numbers(column.key))) <= _BINS:
            return self.outcome_likeness(self.labels(column.key)[1]).z
        fifths = (ranked_within(values[:, None], self.studies)[:, 0] + 0.5) * _BINS
        return self.outcome_likeness(np.where(np.isnan(values), 0, 1 + fifths.astype(int))).z


def indicators(labels: Ints) -> Floats:
    return (labels[:, None] == np.unique(labels)).astype(float)
