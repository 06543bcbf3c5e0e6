"""The real studies that a scenario was estimated from. The field names are those of the scenario file."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.theory.parameters import BASICS, Limits, Parameter

ESTIMATED = BASICS[:5]
_ERROR = Limits(0, 1e150)


@dataclass(frozen=True)
class MeasuredError:
    """A strategy's RMSE on held-out samples, with its interval."""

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
    """The standard deviation of the target's noise, in the outcome's units."""
    setting: tuple[float, ...]
    """The values of the `ESTIMATED` parameters that describe the data."""
    recommended: Strategy
    recommended_sources: tuple[str, ...]
    measured: tuple[MeasuredError, ...]
    scale: tuple[tuple[float, float], ...] = ()
    """Rising pairs of a risk and the error that the answer gives for it."""
    error_name: str = "RMSE"

    def __post_init__(self) -> None:
        Limits(1e-150, 1e150).check(self.noise_sd, "The noise's standard deviation")
        if len(self.setting) != len(ESTIMATED):
            raise InputError(f"The setting needs one number for each of: {', '.join(ESTIMATED)}.")
        for value in (*self.setting, *chain(*self.scale)):
            _ERROR.check(value, "A number of the setting or the scale")
        if (np.diff(self.scale or [()], axis=0) < 0).any():
            raise InputError("The scale's risks and errors must rise from first to last.")
        if not {self.recommended, Strategy.TARGET_ONLY} <= {error.strategy for error in self.measured}:
            raise InputError(f'The recommended strategy and "{Strategy.TARGET_ONLY}" each need a measured error.')

    def value(self, parameter: Parameter) -> float:
        return self.setting[ESTIMATED.index(parameter)]

    def error_of(self, strategy: Strategy) -> MeasuredError:
        return next(error for error in self.measured if error.strategy is strategy)

    def rmse(self, risk: ArrayLike) -> Floats:
        """Returns the RMSE, whose square is linear in the risk along the scale, and grows as 1 + risk beyond it."""
        risks, errors = np.transpose(self.scale or [(0, self.noise_sd)])
        beyond = (1 + np.maximum(risk, risks[-1])) / (1 + risks[-1])
        return np.sqrt(np.interp(np.asarray(risk, float), risks, errors**2) * beyond)
