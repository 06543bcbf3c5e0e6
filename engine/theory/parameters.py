"""The numbers of a scenario that can be varied, with their names in words and their limits."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from engine.base.errors import InputError


@dataclass(frozen=True)
class Limits:
    low: float
    high: float
    whole: bool = False

    def check(self, value: object, name: str) -> None:
        """Raises `InputError` unless `value` is a number within the limits."""
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise InputError(f"{name} must be a number, not {value!r}.")
        if not self.low <= value <= self.high or (self.whole and value != math.floor(value)):
            kind = "a whole number" if self.whole else "a number"
            raise InputError(f"{name} must be {kind} from {self.low:,.13g} to {self.high:,.13g}, not {value}.")

    def clip(self, value: float) -> float:
        return float(min(max(value, self.low), self.high))


SIZE = Limits(0, 10**7, whole=True)
ANGLE = Limits(0, 180)


class Parameter(StrEnum):
    """The values are the names used in files."""

    FEATURES = "features"
    TARGET_SIZE = "target_size"
    SOURCE_SIZE = "source_size"
    SNR = "snr"
    SSR = "ssr"
    PENALTY = "penalty"
    SOURCE_MEAN = "source_mean"
    MEAN_ANGLE = "mean_angle"
    FEATURES_PER_SAMPLE = "features_per_sample"

    @property
    def sets(self) -> "Parameter":
        """Returns the parameter that changes when this one is set."""
        return Parameter.FEATURES if self is Parameter.FEATURES_PER_SAMPLE else self

    @property
    def label(self) -> str:
        return _FACTS[self].label

    @property
    def axis_label(self) -> str:
        return _FACTS[self].axis_label

    @property
    def limits(self) -> Limits:
        return _FACTS[self].limits

    @property
    def meaning(self) -> str:
        return _FACTS[self].meaning


# These leave the directions of the coefficients and the means alone, so one batch of cases can vary them.
BASICS = tuple(Parameter)[:6]
SWEEPABLE = (*BASICS, Parameter.FEATURES_PER_SAMPLE)


class _Facts(NamedTuple):
    label: str
    axis_label: str
    limits: Limits
    meaning: str


_FACTS = {
    Parameter.FEATURES: _Facts(
        "Features",
        "Number of features",
        Limits(2, 10**7, whole=True),
        "How many things are measured on each sample, such as wavelengths or genes (p).",
    ),
    Parameter.TARGET_SIZE: _Facts(
        "Target size",
        "Your samples",
        SIZE,
        "How many samples there are in your own study, the one you want to predict for.",
    ),
    Parameter.SOURCE_SIZE: _Facts(
        "Source size",
        "Samples from the sources",
        SIZE,
        "How many samples the other studies offer in all; several sources keep their proportions.",
    ),
    Parameter.SNR: _Facts(
        "SNR",
        "Signal-to-noise ratio (SNR)",
        Limits(0, 10**9),
        "Signal-to-noise ratio: the outcome's variance that the features explain, over the variance they cannot.",
    ),
    Parameter.SSR: _Facts(
        "SSR",
        "Shift-to-signal ratio (SSR)",
        Limits(0, 10**6),
        "Shift-to-signal ratio: how far the sources' coefficients are from yours on average; "
        "at 0 they are the same, and at 1 the difference is as large as your signal.",
    ),
    Parameter.PENALTY: _Facts(
        "Penalty",
        "Ridge penalty",
        Limits(0, 10**12),
        "How hard ridge regression shrinks its coefficients; 0 gives least squares, "
        "or the smallest exact fit when features outnumber samples.",
    ),
    Parameter.SOURCE_MEAN: _Facts(
        "Source mean",
        "Length of the sources' mean",
        Limits(0, 1000),
        "How far the average sample of each source lies from zero, as a length over all features.",
    ),
    Parameter.MEAN_ANGLE: _Facts(
        "Mean angle",
        "Angle between the means (degrees)",
        ANGLE,
        "The angle between any two studies' feature means: 0° is the same direction and 180° the opposite.",
    ),
    Parameter.FEATURES_PER_SAMPLE: _Facts(
        "Features ÷ samples",
        "Features ÷ samples of all studies (γ)",
        Limits(0, 10**7),
        "The number of features over the number of samples in all studies; varying it changes the features.",
    ),
}
