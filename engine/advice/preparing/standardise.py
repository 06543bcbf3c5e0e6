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
    """Of each study's prepared features."""

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.multipliers))

    @property
    def offsets(self) -> list[Floats]:
        """How far each study's means lie from the target's, in standard deviations."""
        return [(means - self.means[0]) * self.multipliers for means in self.means]

    def outcomes(self, working: Callable[[Floats], Floats] = np.asarray) -> tuple[list[Floats], float]:
        """Each study's, less its baseline and in units of the target's spread; and that spread."""
        left = [each.baseline.removed_from(working(each.outcome)) for each in self.selections]
        spread = float(np.sqrt(left[0] @ left[0] / self.selections[0].baseline.dof))
        return [each / spread for each in left], spread

    def design(self, outcomes: Sequence[Floats], progress: Progress, slope_ratios: Sequence[float] = ()) -> Design:
        """A study whose slopes and noise variance are r times the target's comes level as √r·X and y/√r."""
        features, outcomes = list(self.features), list(outcomes)
        for k, ratio in enumerate(slope_ratios):
            if ratio != 1:
                features[k], outcomes[k] = features[k] * np.sqrt(ratio), outcomes[k] / np.sqrt(ratio)
        return compress(features, outcomes, [each.baseline for each in self.selections], self.count, progress)


def standardise(
    selections: Sequence[Selection], preparation: Preparation, usable: Flags, progress: Progress
) -> Standardised:
    features, squares, dof = [], np.zeros(len(usable)), np.zeros(len(usable))
    means = []
    for each in selections:
        rows = each.prepared(preparation, progress)
        fitted = each.baseline.remove_from(rows)
        means.append(fitted[0] / np.sqrt(len(rows)))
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
    return Standardised(tuple(selections), preparation, tuple(features), multipliers, tuple(means))
