"""Recognises a designed experiment whose factors are each described by many columns, as reagents are."""

from math import prod

import numpy as np

from engine.advice import priors
from engine.base.arrays import Floats, Ints

_MOST_FACTORS = 12


def is_crossed_design(features: Floats) -> bool:
    """Returns whether the rows run through much of the combinations of two or more factors.

    Another study of that design repeats its rows with samples of its own, and so will the target's next ones.
    """
    factors: list[Ints] = []
    for column in features.T:
        levels = np.unique(column, return_inverse=True)[1]
        if any(_determines(factor, levels) for factor in factors):
            continue
        factors = [*(factor for factor in factors if not _determines(levels, factor)), levels]
        if len(factors) > _MOST_FACTORS or 2 * levels.max() >= len(features):
            return False
    combinations = prod(int(factor.max()) + 1 for factor in factors)
    return len(factors) > 1 and len(features) >= priors.FILLED_DESIGN * combinations


def _determines(fine: Ints, coarse: Ints) -> bool:
    level_of = np.zeros(fine.max() + 1, int)
    level_of[fine] = coarse
    return bool(np.array_equal(level_of[fine], coarse))
