"""The rows of a study that an analysis uses."""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice.bayes.baseline import Baseline
from engine.advice.results.preparation import Preparation
from engine.base.arrays import Floats, Ints
from engine.base.progress import SILENT, Progress
from engine.data.cells.table import blocks
from engine.data.studies import Study


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows of a study that are used, in an order that follows from their values and never from the file."""

    study: Study
    rows: Ints
    labels: Ints
    """Rows with one label, in any study, are held out together."""
    baseline: Baseline

    @classmethod
    def of(cls, study: Study, rows: Ints, labels: Ints) -> "Selection":
        covariates = None if study.covariates is None else study.covariates[rows]
        return cls(study, rows, labels, Baseline.of(labels, covariates))

    @property
    def outcome(self) -> Floats:
        return self.study.outcome[self.rows]

    @property
    def follow_up(self) -> Floats | None:
        return None if self.study.follow_up is None else self.study.follow_up[self.rows]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.study.name_of, self.rows.tolist()))

    def columns(self, places: Ints | slice = slice(None)) -> Floats:
        """Returns the features and then the covariates, as a predictor takes them, at these places among its rows."""
        parts = (self.study.features, self.study.covariates)
        return np.hstack([part[self.rows[places]] for part in parts if part is not None])

    def without_covariates(self) -> "Selection":
        """Returns the same rows, with a baseline that is only their mean."""
        return Selection.of(replace(self.study, covariates=None), self.rows, self.labels)

    def thinned(self, most: int) -> "Selection":
        """Returns no more than `most` rows, evenly spaced. In the outcome's order, that is a stratified sample."""
        if len(self.rows) <= most:
            return self
        places = np.linspace(0, len(self.rows) - 1, most).round().astype(int)
        return Selection.of(self.study, self.rows[places], self.labels[places])

    def prepared(self, preparation: Preparation, progress: Progress = SILENT) -> Floats:
        """Returns the prepared features. They are made a few rows at a time, since each step makes a copy."""
        rows = np.empty((len(self.rows), self.study.features.shape[1]))
        for part in blocks(*rows.shape):
            progress.check()
            rows[part] = preparation.apply(self.study.features[self.rows[part]], self.study.lacks)
        return rows
