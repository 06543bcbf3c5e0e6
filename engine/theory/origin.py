"""The real studies that a scenario was estimated from. The field names are those of the scenario file."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.theory.parameters import SWEEPABLE, Limits, Parameter

ESTIMATED = SWEEPABLE[:5]
_ERROR = Limits(0, 1e150)


@dataclass(frozen=True)
class MeasuredError:
    """A strategy's RMSE on held-out samples, with its 90% interval."""

    strategy: Strategy
    rmse: float
    low: float
    high: float

    def __post_init__(self) -> None:
        for value in (self.rmse, self.low, self.high):
            _ERROR.check(value, "A measured error")


@dataclass(frozen=True)
class Origin:
    outcome: str
    noise_sd: float
    """The target's, in the outcome's units."""
    setting: tuple[float, ...]
    """The values of the `ESTIMATED` parameters that describe the data."""
    recommended: Strategy
    recommended_sources: tuple[str, ...]
    measured: tuple[MeasuredError, ...]

    def __post_init__(self) -> None:
        Limits(1e-150, 1e150).check(self.noise_sd, "The noise's standard deviation")
        if len(self.setting) != len(ESTIMATED):
            raise InputError(f"The setting needs one number for each of: {', '.join(ESTIMATED)}.")
        for value in self.setting:
            _ERROR.check(value, "A number of the setting")
        if not {self.recommended, Strategy.TARGET_ONLY} <= {each.strategy for each in self.measured}:
            raise InputError(f'The recommended strategy and "{Strategy.TARGET_ONLY}" each need a measured error.')

    @property
    def pooling(self) -> Strategy:
        """The way of using the sources that theory follows: the recommended one, or the nearest that it has."""
        known = self.recommended in (Strategy.POOLED, Strategy.ENSEMBLE)
        return self.recommended if known else Strategy.POOLED_WITH_SHIFT

    def value(self, parameter: Parameter) -> float:
        return self.setting[ESTIMATED.index(parameter)]

    def error_of(self, strategy: Strategy) -> MeasuredError:
        return next(each for each in self.measured if each.strategy is strategy)

    def rmse(self, risk: ArrayLike) -> Floats:
        """A risk leaves the noise out, and has the noise's variance as its unit."""
        return self.noise_sd * np.sqrt(1 + np.maximum(risk, 0))
