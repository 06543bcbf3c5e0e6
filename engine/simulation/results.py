"""Running means of simulated risks, with their uncertainty."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.distributions import student_quantile
from engine.base.strategies import Strategy


@dataclass(frozen=True)
class RunningMean:
    """A mean risk. It is NaN where the expected risk is infinite, and one replicate has no interval."""

    mean: Floats
    standard_error: Floats
    replicates: int

    @property
    def interval(self) -> tuple[Floats, Floats]:
        """Returns Student's 95% interval."""
        half = student_quantile(max(self.replicates - 1, 1), 0.975) * self.standard_error
        return self.mean - half, self.mean + half


@dataclass(frozen=True)
class SimulatedRisks:
    strategies: tuple[Strategy, ...]
    replicates: int
    means: Floats
    """The mean risks, of shape (cases, strategies)."""
    products: Floats
    """The sums of products of deviations from the means, of shape (cases, strategies, strategies)."""

    @classmethod
    def of(cls, strategies: tuple[Strategy, ...], risks: Floats) -> "SimulatedRisks":
        """Summarises an array of shape (replicates, cases, strategies)."""
        means = risks.mean(0)
        return cls(strategies, len(risks), means, np.einsum("rcs,rct->cst", risks - means, risks - means))

    def __add__(self, other: "SimulatedRisks") -> "SimulatedRisks":
        """Merges two batches by Chan, Golub and LeVeque's update, which loses no digits to large means."""
        count, gap = self.replicates + other.replicates, other.means - self.means
        between = gap[:, None] * gap[..., None] * (self.replicates * other.replicates / count)
        means = self.means + gap * (other.replicates / count)
        return SimulatedRisks(self.strategies, count, means, self.products + other.products + between)

    def risk(self, strategy: Strategy) -> RunningMean:
        i = self.strategies.index(strategy)
        return self._running_mean(self.means[:, i], self.products[:, i, i])

    def ratio(self, numerator: Strategy, denominator: Strategy) -> RunningMean:
        """Returns the ratio of two mean risks. Its error, by the delta method, allows for the data that they share."""
        i, j = self.strategies.index(numerator), self.strategies.index(denominator)
        below = np.where(self.means[:, j] > 0, self.means[:, j], np.nan)
        ratio = self.means[:, i] / below
        squares = self.products[:, i, i] - 2 * ratio * self.products[:, i, j] + ratio**2 * self.products[:, j, j]
        return self._running_mean(ratio, np.maximum(squares, 0) / below**2)

    def _running_mean(self, mean: Floats, squares: Floats) -> RunningMean:
        divisor = self.replicates * (self.replicates - 1) if self.replicates > 1 else np.nan
        return RunningMean(mean, np.sqrt(squares / divisor), self.replicates)
