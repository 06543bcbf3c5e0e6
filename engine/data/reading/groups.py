"""Finds the column of cages, families, plates or people: labels within which features and outcome are both alike."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.likeness import likeness, ranked_within
from engine.data import hints
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import MOST_CATEGORIES, Apart, Column, Kind
from engine.data.matching.feature_reader import FeatureReader
from engine.data.names import column_key, id_key
from engine.data.reading.features import Selection
from engine.data.reading.guesses import columns_without_role
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows

_FOR_LABELS = (2.33, 0.03, 0.0)
"""The least z of each test, which is a 1% level, and the least correlation of outcomes and of features."""
_FOR_FEATURES = (3.09, 0.15, 0.1)
"""More is asked of whole numbers that would otherwise be a feature."""
_SHARED_Z = 1.64
_SHARED_ROWS = 0.8
_LEAST_GROUPS = 3
_MOST_LEVELS_OF_A_FACTOR = 5
"""Of a diet or a stage, say. In a table of unlike columns, where such factors abound, twice as many."""
_MOST_ROWS = 3000
_MOST_FEATURES = _MOST_CANDIDATES = 200
_LEVELS_FOR_A_CURVE = 12


@dataclass(frozen=True, eq=False)
class _Grouping:
    column: Column
    codes: Ints
    z: float


class GroupFinder:
    """Works on the rows of all the studies, the target's first. A label's code is 0 where a row has none."""

    def __init__(self, rows: list[StudyRows], selection: Selection, request: ImportRequest) -> None:
        self._rows, self._selection, self._request = rows, selection, request
        self._parts = [part for study in rows for part in study.parts]
        self._studies = np.repeat(np.arange(len(rows)), [study.size for study in rows])

    def guess(self) -> str:
        found = [grouping for column in self._candidates() if (grouping := self._grouping(column))]
        best = max(found, key=lambda each: (each.z, each.column.key), default=None)
        # Mice may share cages as visits share mice. The wider label counts if it makes the narrower ones alike.
        for other in sorted(found, key=lambda each: -len(np.unique(each.codes))):
            if best and _nested(best.codes, other.codes) and self._z(other.column, other.codes, one_of=best.codes):
                best = other
        return best.column.name if best else NO_COLUMN

    def spans_studies(self, name: str) -> bool:
        """Whether one label in two studies is one group, or each study has numbered its own."""
        codes = self._codes(name)
        rows = self._chosen(codes, repeats=True)
        cells, firsts, places = np.unique(self._by_study(codes)[rows], return_index=True, return_inverse=True)
        if len(cells) == len(np.unique(codes[rows])):
            return True
        values = np.c_[self._outcome[rows], self._features(rows, column_key(name))]
        np.add.at(means := np.zeros((len(cells), values.shape[1])), places, values)
        labels, studies = codes[rows][firsts], _indicators(self._studies[rows][firsts])
        means /= np.sqrt(np.bincount(places))[:, None]
        return any(likeness(each, labels, studies).z > _SHARED_Z for each in (means[:, :1], means[:, 1:]))

    def _candidates(self) -> list[Column]:
        dataset = next(iter(self._selection.offered))
        free = [each for each in columns_without_role([dataset], self._request) if each.named and not each.repeated]
        kinds = (Kind.CATEGORY, Kind.TEXT, Kind.ID, Kind.DATE)
        labels = (c for c in dataset.outside_family(free) if c.kind in kinds or (c.kind is Kind.NUMBER and c.whole))
        return [column for column in labels if column not in dataset.joined_by][:_MOST_CANDIDATES]

    def _grouping(self, column: Column) -> _Grouping | None:
        codes = self._codes(column.name)
        by_study, levels = self._by_study(codes), int(codes.max())
        target = self._studies == (0 if self._rows[0].size else self._studies.min())
        if len(np.unique(codes[target & (codes > 0)])) < _LEAST_GROUPS:
            return None
        nested = self._studies.min() < self._studies.max() and len(np.unique(by_study[codes > 0])) == levels
        most = _MOST_LEVELS_OF_A_FACTOR * (1 if len(self._selection.features) > 30 else 2)
        if levels <= most and not (nested or hints.names_groups(column.name)):
            return None
        z = self._z(column, by_study) or (not nested and self._z(column, codes))
        return _Grouping(column, by_study, z) if z and not self._is_predictor(column, codes) else None

    def _is_predictor(self, column: Column, codes: Ints) -> bool:
        """New samples will have the levels that the studies share, such as a cancer type, but never their cages."""
        few = column.kind is Kind.CATEGORY or (column.kind is Kind.NUMBER and codes.max() <= MOST_CATEGORIES)
        if not few or hints.names_groups(column.name):
            return False
        studies_with = np.bincount(np.unique(np.c_[codes, self._studies], axis=0)[:, 0])
        several = self._studies.min() < self._studies.max()
        if several and np.mean(studies_with[codes[codes > 0]] > 1) < _SHARED_ROWS:
            return False
        # Each study may have numbered its own cages, but a word means the same in all.
        if column.kind is Kind.CATEGORY and not all(hints.is_code(word.text) for word in column.words):
            return several or self._selection.mixed
        return several and self._selection.mixed and self.spans_studies(column.name)

    def _z(self, column: Column, codes: Ints, one_of: Ints | None = None) -> float:
        """The evidence that features and outcome are both alike, or 0 where it is too weak."""
        rows = self._chosen(codes)
        if one_of is not None:
            rows = rows[np.unique(one_of[rows], return_index=True)[1]]
        if len(rows) - len(np.unique(codes[rows])) < max(4, len(rows) / 10):
            return 0
        nuisance, selection = _indicators(self._studies[rows]), self._selection
        is_feature = column.key in next(iter(selection.offered.values()))
        is_feature |= selection.set_apart.get(column.name, Apart.UNLIKE) is not Apart.UNLIKE
        if column.kind is Kind.NUMBER and not hints.names_groups(column.name):
            nuisance = np.c_[nuisance, self._trend(column, rows, nuisance)]
        least_z, of_outcomes, of_features = _FOR_FEATURES if is_feature else _FOR_LABELS
        outcomes = likeness(self._outcome[rows], codes[rows], nuisance)
        if outcomes.z < least_z or outcomes.correlation < of_outcomes:
            return 0
        features = likeness(self._features(rows, column.key), codes[rows], nuisance)
        return outcomes.z + features.z if features.z >= least_z and features.correlation >= of_features else 0

    def _trend(self, column: Column, rows: Ints, studies: Floats) -> Floats:
        """People of one age are alike too, but so are those of the next age. Labels have no such order."""
        numbers = self._gathered({d: c.numbers() for d in self._selection.offered if (c := d.find(column.name))})[rows]
        ranks = ranked_within(numbers[:, None], np.zeros(len(rows), dtype=np.intp))
        return np.c_[studies * ranks, ranks**2, ranks**3] if len(np.unique(ranks)) >= _LEVELS_FOR_A_CURVE else ranks

    def _gathered(self, values: dict[Dataset, np.ndarray]) -> np.ndarray:
        pieces = (values[p.dataset][p.rows] if p.dataset in values else np.zeros(len(p.rows)) for p in self._parts)
        return np.concatenate(list(pieces))

    def _codes(self, name: str) -> Ints:
        return self._numbered({each: column for each in self._selection.offered if (column := each.find(name))})

    def _numbered(self, columns: dict[Dataset, Column]) -> Ints:
        distinct = {dataset: column.distinct() for dataset, column in columns.items()}
        keys = {label: id_key(label) for labels, _ in distinct.values() for label in labels}
        code = {key: place for place, key in enumerate(sorted({"", *keys.values()}))}
        codes = {d: np.array([code[keys[each]] for each in labels])[places] for d, (labels, places) in distinct.items()}
        return np.unique(np.append(self._gathered(codes), 0), return_inverse=True)[1][:-1]

    def _by_study(self, codes: Ints) -> Ints:
        return np.where(codes > 0, codes * len(self._rows) + self._studies, 0)

    def _chosen(self, codes: Ints, *, repeats: bool = False) -> Ints:
        """Labelled rows, one a sample. Of very many, whole groups or the first rows of large ones."""
        rows = np.flatnonzero((codes > 0) & (repeats | self._first_of_its_sample))
        if len(rows) > _MOST_ROWS:
            # The fractions shuffle the groups, and the rows of each, in a way that the file's order does not affect.
            rows = rows[np.lexsort((self._outcome[rows, 0] * 1e4 * np.pi % 1, codes[rows] * np.pi % 1))]
            _, firsts, places = np.unique(codes[rows], return_index=True, return_inverse=True)
            rows = rows[np.arange(len(rows)) - firsts[places] < max(10, _MOST_ROWS // len(firsts))][:_MOST_ROWS]
        return np.sort(rows)

    @cached_property
    def _first_of_its_sample(self) -> np.ndarray:
        """A sample that was measured twice is like itself, which says nothing of its labels."""
        ids = self._numbered({d: c for d in self._selection.offered if (c := d.id_column(self._request.id))})
        return (ids == 0) | np.isin(np.arange(len(ids)), np.unique(ids, return_index=True)[1])

    @cached_property
    def _outcome(self) -> Floats:
        return ranked_within(np.concatenate([part.outcome for part in self._parts])[:, None], self._studies)

    def _features(self, rows: Ints, but: str) -> Floats:
        features = [each for each in self._selection.features if each.key != but]
        features = features[:: 1 + len(features) // _MOST_FEATURES]
        pieces, start = [], 0
        for part in self._parts:
            reader = FeatureReader(features, self._selection.offered[part.dataset], self._request.below_limit)
            pieces.append(reader.rows(part.rows[rows[(rows >= start) & (rows < start + len(part.rows))] - start]))
            start += len(part.rows)
        return ranked_within(np.vstack(pieces), self._studies[rows])


def _indicators(studies: Ints) -> Floats:
    return (studies[:, None] == np.unique(studies)).astype(float)


def _nested(inner: Ints, outer: Ints) -> bool:
    return len(np.unique(outer)) < len(np.unique(inner)) == len(np.unique(np.c_[inner, outer], axis=0))
