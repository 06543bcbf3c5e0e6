"""Finds the column of cages, families, plates or people: labels whose rows are alike, and that new samples lack."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.likeness import Likeness, likeness, ranked_within
from engine.base.phrases import quoted
from engine.data import vocabulary
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import MOST_CATEGORIES, Apart, Column, Kind
from engine.data.matching.feature_reader import FeatureReader
from engine.data.reading.evidence.pooled_rows import PooledRows, indicators
from engine.data.reading.features import Selection
from engine.data.reading.guesses import loose_without_role

_FOR_LABELS = (2.33, 0.03, 0.0)
"""The least z of each test, which is a 1% level, and the least correlation of outcomes and of features."""
_FOR_FEATURES = (3.09, 0.15, 0.1)
"""More is asked of a column that would otherwise be a feature."""
_SHARED_Z, _SHARED_ROWS = 1.64, 0.6
_ONE_INDIVIDUAL = 0.5
"""Features that correlate so within a label are repeated measurements. Those of a diagnosis are far less alike."""
_SMALL_GROUP = 12
"""Where a row shares its label with more, the labels are few enough for new samples to have them too."""
_EVEN, _UNEVEN = 1.15, 2.0
"""The size of a row's group, over the mean size. Cages are even, and a measurement may tie mostly at one value."""
_QUANTITY = re.compile(r"(?:[^\W\d_]{3,}[ _]?)?(?:[<>≤≥]\d+|\d+(?: ?[-–] ?\d+|\+)|\d+[.,]\d+ ?[^\W\d].*)")
"""An amount or a band that is written with words, such as 0.5 kg or Ages 7-12."""
_LEAST_GROUPS = 3
_MOST_LEVELS_OF_A_FACTOR = 5
"""A diet or a stage has this many. A table of unlike columns, where such factors abound, is allowed twice that."""
_MOST_ROWS = 3000
_MOST_FEATURES = _MOST_CANDIDATES = 200
_LEVELS_FOR_A_CURVE = 12


@dataclass(frozen=True, eq=False)
class _Grouping:
    column: Column
    codes: Ints
    outcomes: Likeness
    features: Likeness | None
    """The likeness of the features, or None unless they are alike too."""

    @property
    def z(self) -> float:
        return self.outcomes.z + (self.features.z if self.features else 0)


def group_decision(name: str) -> Decision:
    text = (
        f"Took {quoted(name)} as the group, since rows that share one are alike. They are held out together, so the "
        "error is that for a new group."
    )
    return Decision(DecisionKind.GROUP, text, (name,), 0, (Undo("--group", NO_COLUMN),), weighty=True)


class GroupFinder:
    """Works on the rows of all the studies, the target's first. A label's code is 0 where a row has none."""

    def __init__(self, pooled: PooledRows, selection: Selection, request: ImportRequest) -> None:
        self._pooled, self._selection, self._request = pooled, selection, request
        self._studies = pooled.studies
        self._several = bool(np.ptp(self._studies))

    def guess(self) -> str:
        found = [grouping for column in self._candidates() if (grouping := self._grouping(column))]
        best = max(found, key=lambda grouping: (grouping.z, grouping.column.key), default=None)
        # Mice may share cages as visits share mice. The wider label counts if it makes the narrower ones alike.
        for other in sorted(found, key=lambda grouping: -len(np.unique(grouping.codes))):
            if best and _nested(best.codes, other.codes):
                wider = self._tested(other.column, other.codes, one_of=best.codes)
                best = other if wider and wider.features else best
        return best.column.name if best else NO_COLUMN

    def spans_studies(self, column: Column) -> bool:
        """Returns whether one label in two studies is one group, or each study has numbered its own."""
        codes = self._pooled.labels(column.key)[1]
        rows = self._chosen(codes, repeats=True)
        cells, firsts, places = np.unique(self._pooled.by_study(codes)[rows], return_index=True, return_inverse=True)
        if len(cells) == len(np.unique(codes[rows])):
            return True
        values = np.c_[self._pooled.ranks[rows], self._features(rows, column.key)]
        means = np.zeros((len(cells), values.shape[1]))
        np.add.at(means, places, values)
        labels, studies = codes[rows][firsts], indicators(self._studies[rows][firsts])
        means /= np.sqrt(np.bincount(places))[:, None]
        return any(likeness(part, labels, studies).z > _SHARED_Z for part in (means[:, :1], means[:, 1:]))

    def _candidates(self) -> list[Column]:
        dataset = next(iter(self._selection.offered))
        taken = {*dataset.joined_by, *(dataset.find(covariate.column_name) for covariate in self._selection.covariates)}
        free = [column for column in loose_without_role(dataset, self._request) if column.named and not column.repeated]
        kinds = (Kind.CATEGORY, Kind.TEXT, Kind.ID, Kind.DATE)
        labels = (column for column in free if column.kind in kinds or (column.kind is Kind.NUMBER and column.whole))
        return [column for column in labels if column not in taken][:_MOST_CANDIDATES]

    def _grouping(self, column: Column) -> _Grouping | None:
        codes = self._pooled.labels(column.key)[1]
        by_study, levels = self._pooled.by_study(codes), int(codes.max())
        if len(np.unique(codes[(self._studies == self._studies.min()) & (codes > 0)])) < _LEAST_GROUPS:
            return None
        nested = self._several and len(np.unique(by_study[codes > 0])) == levels
        most = _MOST_LEVELS_OF_A_FACTOR if len(self._selection.features) > 30 else 2 * _MOST_LEVELS_OF_A_FACTOR
        if levels <= most and not (nested or vocabulary.GROUP.fits(column.name)):
            return None
        if self._holds_quantities(column, codes):
            return None
        tried = [self._tested(column, by_study)]
        if not nested:
            tried.append(self._tested(column, codes))
        found = next((grouping for grouping in tried if grouping and self._is_group(grouping, codes)), None)
        return found and _Grouping(column, by_study, found.outcomes, found.features)

    def _holds_quantities(self, column: Column, codes: Ints) -> bool:
        named = vocabulary.GROUP.fits(column.name)
        if column.kind is not Kind.NUMBER:
            words = column.words[:100] if column.kind in (Kind.CATEGORY, Kind.TEXT) and not named else ()
            return 2 * sum(bool(_QUANTITY.fullmatch(word.text)) for word in words) > len(words)
        sizes = np.bincount(codes[codes > 0])[1:]
        unevenness = sizes @ sizes / sizes.sum() / sizes.mean()
        if named:
            return bool(unevenness > 2 * _UNEVEN)
        return bool(unevenness > _UNEVEN or (unevenness > _EVEN and self._is_ordered(column, codes)))

    def _is_ordered(self, column: Column, codes: Ints) -> bool:
        """Returns whether rows with nearby numbers are alike, when each number gives one row."""
        rows = self._chosen(codes)
        rows = rows[np.lexsort((self._pooled.ranks[rows, 0] * 1e4 * np.pi % 1, codes[rows]))]
        rows = np.sort(rows[np.unique(codes[rows], return_index=True)[1]])
        thirds = np.argsort(np.argsort(self._pooled.numbers(column.key)[rows])) * 3 // len(rows)
        values = np.c_[self._pooled.ranks[rows], self._features(rows, column.key)]
        return likeness(values, thirds, indicators(self._studies[rows])).z > _FOR_LABELS[0]

    def _would_be_feature(self, column: Column) -> bool:
        apart = self._selection.set_apart.get(column.name, Apart.UNLIKE)
        return column.key in next(iter(self._selection.offered.values())) or apart is not Apart.UNLIKE

    def _is_group(self, grouping: _Grouping, codes: Ints) -> bool:
        """Tells groups from the levels of a predictor, such as a cancer type, which new samples will have too."""
        column, features = grouping.column, grouping.features
        # A model can learn a label only from the features, or from the label itself.
        if not (features or self._would_be_feature(column)):
            return False
        if vocabulary.GROUP.fits(column.name) and (column.holds_codes or codes.max() > _MOST_LEVELS_OF_A_FACTOR):
            return True
        if column.kind is not Kind.CATEGORY and (column.kind is not Kind.NUMBER or codes.max() > MOST_CATEGORIES):
            return bool(features)
        sizes = np.bincount(codes[codes > 0])
        small = sizes @ sizes / sizes.sum() <= _SMALL_GROUP
        individuals = bool(features and features.correlation >= _ONE_INDIVIDUAL)
        if self._several and self._shared(codes).mean() >= _SHARED_ROWS:
            # Each study may have numbered its own cages, but a word means the same in all.
            renumbered = column.holds_codes and not (self._selection.mixed and self.spans_studies(column))
            return bool(features) and (renumbered or (individuals and small))
        if column.kind is Kind.NUMBER or not self._would_be_feature(column):
            return bool(features)
        if self._several or individuals:
            return True
        return not vocabulary.VARIETY.fits(column.name) and bool(small or (features and column.holds_codes))

    def _shared(self, codes: Ints) -> Flags:
        """Returns, for each labelled row of the target, whether another study has its label."""
        in_target = self._studies == self._studies.min()
        return np.isin(codes[in_target & (codes > 0)], codes[~in_target])

    def _tested(self, column: Column, codes: Ints, one_of: Ints | None = None) -> _Grouping | None:
        """Returns None unless the outcomes of the rows with one label are alike."""
        rows = self._chosen(codes)
        if one_of is not None:
            rows = rows[np.unique(one_of[rows], return_index=True)[1]]
        if len(rows) - len(np.unique(codes[rows])) < max(4, len(rows) / 10):
            return None
        may_measure = column.kind is Kind.NUMBER and not vocabulary.GROUP.fits(column.name)
        if may_measure:
            # A measurement ties where it is small, and there everything varies less than among its other rows.
            rows = rows[np.bincount(codes[rows])[codes[rows]] > 1]
        nuisance = indicators(self._studies[rows])
        if may_measure:
            nuisance = np.c_[nuisance, self._trend(column, rows, nuisance)]
        least_z, of_outcomes, of_features = _FOR_FEATURES if self._would_be_feature(column) else _FOR_LABELS
        outcomes = likeness(self._pooled.ranks[rows], codes[rows], nuisance)
        if outcomes.z < least_z or outcomes.correlation < of_outcomes:
            return None
        features = likeness(self._features(rows, column.key), codes[rows], nuisance)
        alike = features.z >= least_z and features.correlation >= of_features
        return _Grouping(column, codes, outcomes, features if alike else None)

    def _trend(self, column: Column, rows: Ints, studies: Floats) -> Floats:
        """Returns a smooth trend in the numbers. People of one age are alike, but so are those of the next age."""
        ranks = ranked_within(self._pooled.numbers(column.key)[rows, None], np.zeros(len(rows), dtype=np.intp))
        return np.c_[studies * ranks, ranks**2, ranks**3] if len(np.unique(ranks)) >= _LEVELS_FOR_A_CURVE else ranks

    def _chosen(self, codes: Ints, *, repeats: bool = False) -> Ints:
        """Returns labelled rows, one a sample. Of very many, it takes whole groups or the first rows of large ones."""
        rows = np.flatnonzero((codes > 0) & (repeats | self._first_of_its_sample))
        if len(rows) > _MOST_ROWS:
            # The fractions shuffle the groups, and the rows of each, in a way that the file's order does not affect.
            rows = rows[np.lexsort((self._pooled.ranks[rows, 0] * 1e4 * np.pi % 1, codes[rows] * np.pi % 1))]
            _, firsts, places = np.unique(codes[rows], return_index=True, return_inverse=True)
            rows = rows[np.arange(len(rows)) - firsts[places] < max(10, _MOST_ROWS // len(firsts))][:_MOST_ROWS]
        return np.sort(rows)

    @cached_property
    def _first_of_its_sample(self) -> Flags:
        """Returns each sample's first row. A second measurement is like the first, whatever their labels."""
        datasets = self._selection.offered
        columns = {dataset: column for dataset in datasets if (column := dataset.id_column(self._request.id))}
        ids = self._pooled.labels_of(columns)[1]
        return (ids == 0) | np.isin(np.arange(len(ids)), np.unique(ids, return_index=True)[1])

    def _features(self, rows: Ints, excluded_key: str) -> Floats:
        features = [feature for feature in self._selection.features if feature.key != excluded_key]
        features = features[:: 1 + len(features) // _MOST_FEATURES]
        pieces, start = [], 0
        for part in self._pooled.parts:
            reader = FeatureReader(features, self._selection.offered[part.dataset], self._request.below_limit_in_force)
            pieces.append(reader.rows(part.rows[rows[(rows >= start) & (rows < start + len(part.rows))] - start]))
            start += len(part.rows)
        return ranked_within(np.vstack(pieces), self._studies[rows])


def _nested(inner: Ints, outer: Ints) -> bool:
    return len(np.unique(outer)) < len(np.unique(inner)) == len(np.unique(np.c_[inner, outer], axis=0))
