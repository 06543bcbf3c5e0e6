"""The target sample size for a goal. It only reads the forecast, so a new goal is answered at once."""

import math
from dataclasses import dataclass

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.results.measure import Goal as Goal
from engine.base.arrays import Floats


@dataclass(frozen=True)
class Plan:
    goal: Goal
    suggested: bool
    """Whether the program chose the goal."""
    goal_r2: float
    goal_rmse: float
    needed: Estimate
    """Infinite where no practical size reaches the goal; likewise without the sources."""
    needed_without_sources: Estimate
    chance: float
    """The probability that some size reaches the goal."""
    best_rmse: Estimate
    """What unlimited samples would give."""

    @property
    def reachable(self) -> bool:
        return math.isfinite(self.needed.value)


def sizes_reaching(sizes: Floats, curves: Floats, errors: Floats | float) -> Floats:
    """For each falling curve, the size at which it reaches its error; infinite if it never does."""
    levels = np.broadcast_to(errors, len(curves))
    pairs = zip(np.log(levels), np.log(curves), strict=True)
    return np.exp([np.interp(-level, -curve, np.log(sizes), right=np.inf) for level, curve in pairs])


def suggest_goal(analysis: Analysis) -> Goal:
    """A round R² about halfway from today's to the best that is reachable."""
    now = max(analysis.measure.r2(analysis.recommendation.rmse.value), 0)
    best = analysis.measure.r2(math.sqrt(np.median(analysis.forecast.floor)))
    halfway = min(max((now + best) / 2, 0.05), 0.9999)
    for step in (0.05, 0.01, 0.001):
        if now + (best - now) / 4 < (rounded := round(round(halfway / step) * step, 3)) < best - (best - now) / 4:
            return Goal("r2", rounded)
    return Goal("r2", round(halfway, 2 if halfway < 0.99 else 4))


def plan(analysis: Analysis, goal: Goal | None = None) -> Plan:
    chosen, forecast = goal or suggest_goal(analysis), analysis.forecast
    rmse = analysis.measure.error_of(chosen)
    needed, alone = (
        np.ceil(sizes_reaching(forecast.sizes, curves, rmse**2) - 1e-6)
        for curves in (forecast.recommended, forecast.alone)
    )
    return Plan(
        goal=chosen,
        suggested=goal is None,
        goal_r2=chosen.value if chosen.measure == "r2" else analysis.measure.r2(rmse),
        goal_rmse=rmse,
        needed=Estimate.of(needed),
        needed_without_sources=Estimate.of(alone),
        chance=float(np.isfinite(needed).mean()),
        best_rmse=Estimate.of(np.sqrt(forecast.floor)),
    )


def rmse_band(curves: Floats) -> Floats:
    """Rows of median, low and high RMSE at each size."""
    return np.sqrt(np.quantile(curves, [0.5, 0.05, 0.95], axis=0))
