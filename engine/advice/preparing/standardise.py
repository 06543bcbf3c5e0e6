"""Prepares each study's features, removes its baseline, and brings the features to one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from engine.advice.bayes.principal_axes import Design, compress
from engine.advice.results.preparation import Preparation
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Floats
from engine.base.progress import Progress


@dataclass(frozen=True, eq=False)
class Standardised:
    selections: tuple[Selection, ...]
    preparation: Preparation
    features: tuple[Floats, ...]
    """Prepared, less each study's baseline, and times `multipliers`."""
    multipliers: Floats
    """0 for a feature that is not used."""
    means: tuple[Floats, ...] = ()
    """The means of each study's prepared features."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.multipliers))

    @property
    def offsets(self) -> list[Floats]:
        """Returns how far each study's means lie from the target's, in standard deviations."""
        return [(means - self.means[0]) * self.multipliers for means in self.means]

    def outcomes(self, working: Callable[[Floats], Floats] = np.asarray) -> tuple[list[Floats], float]:
        """Returns each study's outcome, less its baseline and in units of the target's spread, and that spread."""
        centred = [selection.baseline.removed_from(working(selection.outcome)) for selection in self.selections]
        spread = float(np.sqrt(centred[0] @ centred[0] / self.selections[0].baseline.dof))
        return [outcome / spread for outcome in centred], spread

    def design(self, outcomes: Sequence[Floats], progress: Progress, slope_ratios: Sequence[float] = ()) -> Design:
        """Returns the studies on their principal axes.

        A study whose slopes and noise variance are r times the target's comes level as √r·X and y/√r.
        """
        features, outcomes = list(self.features), list(outcomes)
        for study, ratio in enumerate(slope_ratios):
            if ratio != 1:
                features[study] = features[study] * np.sqrt(ratio)
                outcomes[study] = outcomes[study] / np.sqrt(ratio)
        baselines = [selection.baseline for selection in self.selections]
        return compress(features, outcomes, baselines, self.count, progress)


def standardise(
    selections: Sequence[Selection], preparation: Preparation, usable: Flags, progress: Progress
) -> Standardised:
    """Returns the prepared features, less each study's baseline, in units of their spread within the studies."""
    features, means, family = [], [], np.array(preparation.family, np.intp)
    squares, dof = np.zeros(len(usable)), np.zeros(len(usable))
    for selection in selections:
        rows = selection.prepared(preparation, progress)
        fitted = selection.baseline.remove_from(rows)
        means.append(fitted[0] / np.sqrt(len(rows)))
        study_squares = np.einsum("ij,ij->j", rows, rows)
        # What is left of a constant is rounding error, of its own size or of the values that it was prepared from.
        varies = study_squares > 1e-22 * (fitted**2).sum(axis=0)
        if len(family):
            varies[family] &= study_squares[family] > 1e-22 * study_squares[family].max()
        rows[:, ~varies] = 0
        features.append(rows)
        squares[varies] += study_squares[varies]
        if selection.study.lacks is None:
            dof += selection.baseline.dof
        else:
            dof[~selection.study.lacks] += selection.baseline.dof
    used = usable & (squares > 0)
    used[list(preparation.unshared)] = False
    variances = np.where(used, squares / dof, np.inf)
    if not preparation.recipe.scaled and used.any():
        alike = used & np.isin(np.arange(len(used)), family) if len(family) else used
        variances[alike] = variances[alike].mean() if alike.any() else 0
    multipliers = variances**-0.5
    for rows in features:
        rows *= multipliers
    return Standardised(tuple(selections), preparation, tuple(features), multipliers, tuple(means))
