"""How predictions of an outcome are judged: the error, the goals that may be set, and their words."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import NormalDist
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from engine.advice import priors
from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import counted


@dataclass(frozen=True)
class GoalKind:
    name: str
    label: str
    phrase: str
    lowest: float
    highest: float
    limits: str


GOAL_KINDS = {
    "r2": GoalKind("R²", "R² of at least", "R² {}", 0, 1, "lie between 0 and 1, such as 0.8"),
    "r": GoalKind("r", "Correlation r of at least", "a correlation of {}", 0, 1, "lie between 0 and 1, such as 0.6"),
    "rmse": GoalKind("RMSE", "RMSE of at most", "an RMSE of {}", 0, math.inf, "be a positive number"),
    "auc": GoalKind("AUC", "AUC of at least", "an AUC of {}", 0.5, 1, "lie between 0.5 and 1, such as 0.85"),
    "c": GoalKind("C", "C of at least", "a C of {}", 0.5, 1, "lie between 0.5 and 1, such as 0.75"),
    "gain": GoalKind("gain", "Error lower by (%)", "{}% less error", 0, 100, "be a percentage between 0 and 100"),
}
_NEEDS = {"auc": "an outcome with two values", "c": "an outcome that is a time to an event"}


@dataclass(frozen=True)
class Goal:
    measure: str
    """A key of `GOAL_KINDS`."""
    value: float

    def __post_init__(self) -> None:
        kind = GOAL_KINDS[self.measure]
        if not kind.lowest < self.value < kind.highest:
            raise InputError(f"The goal {kind.name} must {kind.limits}; it is {self.value:g}.")

    def __str__(self) -> str:
        return GOAL_KINDS[self.measure].phrase.format(f"{self.value:g}")


class Ranking(ABC):
    """An outcome that is judged by the share of pairs that are ordered rightly: the AUC, or Harrell's C.

    Errors and that share are tied through a separation d, with AUC or C = Φ(d/√2).
    """

    goal: ClassVar[str]
    """A key of `GOAL_KINDS`."""
    events: int
    share: float
    """The share of the target's rows that are events."""
    separation_shift: float
    """By how much the measured ranking shows a wider separation than the measured error does."""

    @property
    def name(self) -> str:
        return GOAL_KINDS[self.goal].name

    @abstractmethod
    def _curve(self) -> Floats:
        """Returns the squared error over the outcome's variance at each separation of `_APART`."""

    def unexplained(self, apart: ArrayLike) -> Floats:
        """Returns the squared error over the outcome's variance, where the ranking shows this separation."""
        return np.asarray(np.interp(np.asarray(apart) - self.separation_shift, _APART, self._curve()))

    def separation(self, unexplained: float) -> float:
        return float(np.interp(-unexplained, -self._curve(), _APART)) + self.separation_shift


@dataclass(frozen=True)
class Classes(Ranking):
    goal: ClassVar[str] = "auc"
    other: str
    event: str
    events: int
    share: float
    separation_shift: float = 0.0

    def _curve(self) -> Floats:
        return _unexplained(self.share)


@dataclass(frozen=True)
class Times(Ranking):
    goal: ClassVar[str] = "c"
    events: int
    share: float
    separation_shift: float = 0.0

    def _curve(self) -> Floats:
        # For a normal pair with correlation r, C = 1/2 + arcsin(r)/π.
        r = np.sin(np.pi * (np.vectorize(separation_auc)(_APART) - 0.5))
        return 1 - r * np.abs(r)


@dataclass(frozen=True)
class Measure:
    """For a two-valued outcome the mean squared error is the Brier score, and the error is its root."""

    variance: float
    """The variance of the target's outcome."""
    classes: Classes | None = None
    times: Times | None = None

    @property
    def ranking(self) -> Classes | Times | None:
        return self.classes or self.times

    @property
    def error_name(self) -> str:
        return "root Brier score" if self.classes else "RMSE"

    @property
    def goals(self) -> tuple[str, ...]:
        """Returns the keys of `GOAL_KINDS` to offer."""
        return (self.ranking.goal, "gain") if self.ranking else ("r2", "r", "rmse", "gain")

    def tied_to(self, auc: float, error: float) -> "Measure":
        """Returns the measure by which this mean squared error has this AUC or C."""
        assert self.ranking
        shift = auc_separation(auc) - self.ranking.separation(error / self.variance) + self.ranking.separation_shift
        tied = replace(self.ranking, separation_shift=shift)
        return replace(self, classes=tied) if isinstance(tied, Classes) else replace(self, times=tied)

    def too_few(self, units: int, rows: int) -> str:
        """Says what a target of so many held-out samples or groups has too few of to be judged, or returns ""."""
        if units < priors.LEAST_TO_JUDGE:
            return counted(units, "group" if units < rows else "sample")
        rarer = min(self.classes.events, rows - self.classes.events) if self.classes else rows
        return f"{counted(rarer, 'sample')} of the rarer outcome" if rarer < priors.EVENTS_TO_JUDGE else ""

    def after_link(self, linear: Floats) -> Floats:
        """Turns the share u of the variance that a linear fit leaves into the share that its predictions leave."""
        if not self.classes:
            return linear
        # The classes lie d apart, with d² = (1 − u)/(u·m(1 − m)) for a share m of events.
        share = self.classes.share
        apart = np.sqrt(np.maximum(1 / linear - 1, 0) / (share * (1 - share)))
        shares = np.interp(apart, _APART, _unexplained(share))
        return linear * np.clip(shares / np.minimum(linear, 1), priors.LEAST_AFTER_LINK, 1)

    def r2(self, rmse: float) -> float:
        return 1 - rmse**2 / self.variance

    def r(self, rmse: float) -> float:
        """Returns the correlation of predicted and observed, which for a calibrated model is √R²."""
        return math.sqrt(max(self.r2(rmse), 0))

    def auc(self, rmse: float) -> float:
        """Returns the AUC or, for a time to an event, Harrell's C."""
        assert self.ranking
        return separation_auc(self.ranking.separation(rmse**2 / self.variance))

    def little_gain(self, rmse: float) -> float:
        """Returns the share by which this error can fall, and make little difference to it or to the AUC or C."""
        if not self.ranking:
            return priors.LITTLE_GAIN
        today = self.auc(rmse)
        now, worse = self.ranking.unexplained([auc_separation(today), auc_separation(today - priors.LITTLE_RANKING)])
        return min(priors.LITTLE_GAIN, 1 - math.sqrt(now / worse))

    def squared_error_of(self, goal: Goal, today: ArrayLike, variance: ArrayLike) -> Floats:
        """Returns the squared error that meets the goal, from today's and the outcome's variance, or their draws."""
        today, variance = np.asarray(today, float), np.asarray(variance, float)
        if self.ranking and goal.measure == self.ranking.goal:
            return variance * self.ranking.unexplained(auc_separation(goal.value))
        if goal.measure in _NEEDS:
            offered = GOAL_KINDS[self.goals[0]].name
            raise InputError(
                f"A goal in {GOAL_KINDS[goal.measure].name} needs {_NEEDS[goal.measure]}. Set one in {offered}."
            )
        if goal.measure == "gain":
            return today * (1 - goal.value / 100) ** 2
        if goal.measure == "rmse":
            return np.full_like(today, goal.value**2)
        r2 = goal.value**2 if goal.measure == "r" else goal.value
        return variance * (1 - r2)


_APART = np.linspace(-3, 8, 221)


@lru_cache(8)
def _unexplained(share: float) -> Floats:
    """Returns the Brier score over m(1 − m), for normal scores whose classes lie d standard deviations apart.

    Among events the log odds are logit m + d²/2 + d·z, and the Brier score is m·E[1 − P]. A model that does worse
    than the share itself is taken as the mirror image of one that does as much better.
    """
    z, weights = np.polynomial.hermite_e.hermegauss(40)
    odds = share / (1 - share) * np.exp(_APART[:, None] ** 2 / 2 + _APART[:, None] * z)
    shares = (1 / (1 + odds)) @ weights / weights.sum() / (1 - share)
    return np.where(_APART < 0, 2 - shares, shares)


def separation_auc(apart: float) -> float:
    return NormalDist().cdf(apart / math.sqrt(2))


def auc_separation(auc: float) -> float:
    """Returns the d for which AUC = Φ(d/√2)."""
    return math.sqrt(2) * NormalDist().inv_cdf(min(max(auc, 1e-4), 1 - 1e-4))
