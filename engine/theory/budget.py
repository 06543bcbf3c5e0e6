"""What samples cost. The field names are those of the scenario file."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.theory.parameters import SIZE, Limits

MONEY = Limits(0.001, 10**12)


@dataclass(frozen=True)
class SampleBudget:
    target_cost: float
    source_cost: float
    total: float
    """The budget covers all samples, those at hand included."""

    def __post_init__(self) -> None:
        MONEY.check(self.target_cost, "The cost of a target sample")
        MONEY.check(self.source_cost, "The cost of a source sample")
        MONEY.check(self.total, "The budget")

    @property
    def most_targets(self) -> float:
        return float(_whole(self.total / self.target_cost))

    def most_sources(self, targets: ArrayLike) -> Floats:
        """Returns how many source samples the rest of the budget buys, after so many target samples."""
        return _whole((self.total - self.target_cost * np.asarray(targets)) / self.source_cost)

    def cost(self, targets: float, sources: float) -> float:
        return self.target_cost * targets + self.source_cost * sources


def _whole(samples: ArrayLike) -> Floats:
    # 0.3 / 0.1 falls just short of 3.
    return np.floor(np.asarray(samples) + 1e-6).clip(0, SIZE.high)
