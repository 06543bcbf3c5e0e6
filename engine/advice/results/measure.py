"""How predictions of an outcome are judged: the error, the goals that may be set, and their words."""

import math
from dataclasses import dataclass

from engine.base.errors import InputError


@dataclass(frozen=True)
class GoalKind:
    name: str
    phrase: str
    highest: float
    limits: str


GOAL_KINDS = {
    "r2": GoalKind("R²", "R² {}", 1, "lie between 0 and 1, such as 0.8"),
    "rmse": GoalKind("RMSE", "an RMSE of {}", math.inf, "be a positive number"),
}


@dataclass(frozen=True)
class Goal:
    measure: str
    """A key of `GOAL_KINDS`."""
    value: float

    def __post_init__(self) -> None:
        kind = GOAL_KINDS[self.measure]
        if not 0 < self.value < kind.highest:
            raise InputError(f"The goal {kind.name} must {kind.limits}; it is {self.value:g}.")

    def __str__(self) -> str:
        return GOAL_KINDS[self.measure].phrase.format(f"{self.value:g}")


@dataclass(frozen=True)
class Measure:
    variance: float
    """Of the target's outcome."""
    error_name = "RMSE"

    def r2(self, rmse: float) -> float:
        return 1 - rmse**2 / self.variance

    def error_of(self, goal: Goal) -> float:
        return goal.value if goal.measure == "rmse" else math.sqrt((1 - goal.value) * self.variance)
