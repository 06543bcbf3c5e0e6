"""The values at which a goal and a budget start, when the user turns to one of them."""

import math
from bisect import bisect_left

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import GOAL_KINDS, Goal
from engine.advice.sample_size.goal import Budget, Plan, plan
from engine.presentation.text.outcomes.metrics import METRICS, Metric

_SHARES = (*(step / 100 for step in range(1, 100)), 0.993, 0.995, 0.998, 0.999)
_MOST_GROWTH = 2
"""Times the plan's size. A goal that takes more is no place to start."""


def goal_kind(metric: Metric) -> str:
    """Returns the kind of goal that is set in this measure."""
    return metric.key if metric.key in metric.analysis.measure.goals else "gain"


def starting_goal(analysis: Analysis, now: Plan, kind: str) -> Goal:
    """Returns the boldest round goal that the present plan's size makes safe.

    If that is no better than today's figure, it is the first one that is, unless that needs a far larger study.
    """
    have, budget = analysis.target.used, Budget(now.budget.price)
    goals = [Goal(kind, value) for value in _round_values(analysis, kind)]

    def size_for(goal: Goal) -> float:
        return plan(analysis, goal, budget).assured or math.inf

    size = have or now.worthwhile.value
    if now.advised and now.advised.added and not now.confirms:
        size = now.advised.size
    boldest = goals[max(bisect_left(goals, True, key=lambda goal: size_for(goal) > size) - 1, 0)]
    if kind not in METRICS or analysis.planned:
        return boldest
    metric = METRICS[kind](analysis)
    today = metric.as_written(metric.today.value)
    better = [goal for goal in goals if (goal.value > today if metric.rises else goal.value < today)]
    if better and boldest not in better and size_for(better[0]) <= _MOST_GROWTH * size:
        return better[0]
    return boldest


def _round_values(analysis: Analysis, kind: str) -> list[float]:
    """Returns the goals that have about two digits, the easiest first."""
    if kind == "gain":
        return list(range(1, 100))
    if kind == "rmse":
        errors = analysis.measure.variance**0.5 * np.geomspace(1, 1e-3, 700)
        return list(dict.fromkeys(float(f"{error:.2g}") for error in errors))
    return [share for share in _SHARES if share > GOAL_KINDS[kind].lowest]


def starting_budget(analysis: Analysis) -> int:
    """Returns about as many samples again as there are, for a plan that advises none."""
    return int(float(f"{analysis.target.used or 50:.1g}"))
