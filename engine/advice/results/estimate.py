"""A value with its interval."""

from dataclasses import dataclass

import numpy as np

from engine.advice.results.options import LEVEL
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile


def middle_and_ends(level: int) -> Floats:
    """Returns the quantiles of a median and of a central interval."""
    return np.array([100, 100 - level, 100 + level]) / 200


def normal_reach(level: int) -> float:
    """Returns the standard deviations on either side of a normal interval."""
    return float(normal_quantile(middle_and_ends(level)[2]))


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats, level: int = LEVEL) -> "Estimate":
        """Returns the median and central interval of draws, which may be infinite."""
        return cls(*np.quantile(draws, middle_and_ends(level), method="inverted_cdf").tolist())
