"""Prepares each study's features, removes its baseline, and brings the features to one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.advice.bayes.baseline import Baseline
from engine.advice.bayes.principal_axes import Design, compress
from engine.advice.results.preparation import Preparation
from engine.base.arrays import Flags, Floats, Ints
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
        return cls(
            study, rows, labels, Baseline.of(labels, None if study.covariates is None else study.covariates[rows])
        )

    @property
    def outcome(self) -> Floats:
        return self.study.outcome[self.rows]

    @property
    def follow_up(self) -> Floats | None:
        return None if self.study.follow_up is None else self.study.follow_up[self.rows]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.study.name_of, self.rows.tolist()))

    def thinned(self, most: int) -> "Selection":
        """The rows are in the outcome's order, so an even thinning is a stratified sample."""
        if len(self.rows) <= most:
            return self
        places = np.linspace(0, len(self.rows) - 1, most).round().astype(int)
        return Selection.of(self.study, self.rows[places], self.labels[places])

    def prepared(self, preparation: Preparation, progress: Progress = SILENT) -> Floats:
        """A few rows at a time, since each step makes a copy."""
        rows = np.empty((len(self.rows), self.study.features.shape[1]))
        for part in blocks(*rows.shape):
            progress.check()
            rows[part] = preparation.apply(self.study.features[self.rows[part]], self.study.lacks)
        return rows


@dataclass(frozen=True, eq=False)
class Standardised:
    selections: tuple[Selection, ...]
    preparation: Preparation
    features: tuple[Floats, ...]
    """Prepared, less each study's baseline, and times `multipliers`."""
    multipliers: Floats
    """0 for a feature that is not used."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.multipliers))

    def outcomes(self, working: Callable[[Floats], Floats] = np.asarray) -> tuple[list[Floats], float]:
        """Each study's, less its baseline and in units of the target's spread; and that spread."""
        left = [each.baseline.removed_from(working(each.outcome)) for each in self.selections]
        spread = float(np.sqrt(left[0] @ left[0] / self.selections[0].baseline.dof))
        return [each / spread for each in left], spread

    def design(self, outcomes: Sequence[Floats], progress: Progress) -> Design:
        return compress(self.features, outcomes, [each.baseline for each in self.selections], self.count, progress)


def standardise(
    selections: Sequence[Selection], preparation: Preparation, usable: Flags, progress: Progress
) -> Standardised:
    features, squares, dof = [], np.zeros(len(usable)), np.zeros(len(usable))
    for each in selections:
        rows = each.prepared(preparation, progress)
        fitted = each.baseline.remove_from(rows)
        own = np.einsum("ij,ij->j", rows, rows)
        # What is left of a constant is rounding error, of its own size or of the values that it was prepared from.
        varies = own > 1e-22 * (fitted**2).sum(axis=0)
        if family := list(preparation.family):
            varies[family] &= own[family] > 1e-22 * own[family].max()
        rows[:, ~varies] = 0
        features.append(rows)
        squares += own * varies
        dof += each.baseline.dof * (True if each.study.lacks is None else ~each.study.lacks)
    used = usable & (squares > 0)
    used[list(preparation.unshared)] = False
    variances = np.where(used, squares / dof, np.inf)
    if not preparation.recipe.scaled and used.any():
        alike = used & np.isin(np.arange(len(used)), preparation.family) if preparation.family else used
        variances[alike] = variances[alike].mean() if alike.any() else 0
    multipliers = variances**-0.5
    for rows in features:
        rows *= multipliers
    return Standardised(tuple(selections), preparation, tuple(features), multipliers)
