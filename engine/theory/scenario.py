"""A what-if question about a target study and its sources. Theory and simulation both start from one.

The target's noise variance is 1, which is the unit of every risk. The field names and the defaults are
those of the scenario file, so none of them may change.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.theory.bands import Column, check_bands
from engine.theory.budget import SampleBudget
from engine.theory.origin import Origin
from engine.theory.parameters import ANGLE, SIZE, SWEEPABLE, Limits, Parameter

WITH_THEORY = (Strategy.TARGET_ONLY, Strategy.POOLED, Strategy.ENSEMBLE, Strategy.POOLED_WITH_SHIFT)
SIMULATED_ONLY = (Strategy.SPARSE, Strategy.SONG_RULE)
STRATEGIES = WITH_THEORY + SIMULATED_ONLY
RULE_CHOICES = (Strategy.TARGET_ONLY, Strategy.POOLED)
NOISE = Limits(1e-6, 10**6)
WEIGHT = Limits(1e-4, 10**4)
REPLICATES = Limits(0, 10**6, whole=True)
SEED = Limits(0, 2**31 - 1, whole=True)
MOST_SOURCES = 100
MOST_VALUES = 2000
MOST_COMPARED = 4


class Tuning(StrEnum):
    BEST = "best"
    LEAVE_ONE_OUT = "leave_one_out"


class Distribution(StrEnum):
    GAUSSIAN = "gaussian"
    HEAVY_TAILED = "heavy_tailed"
    GENOTYPE = "genotype"


@dataclass(frozen=True)
class Source:
    size: int
    ssr: float
    noise: float = 1.0
    """Its noise variance, relative to the target's."""
    mean: float = 0.0
    """The length of its features' mean."""
    variances: tuple[float, ...] | None = None
    """Its features' variance in each band; None for the target's."""
    name: str = ""

    def __post_init__(self) -> None:
        SIZE.check(self.size, "A source's size")
        Parameter.SSR.limits.check(self.ssr, "A source's SSR")
        NOISE.check(self.noise, "A source's noise")
        Parameter.SOURCE_MEAN.limits.check(self.mean, "A source's mean")


@dataclass(frozen=True)
class Sweep:
    """The values that one parameter takes in turn."""

    parameter: Parameter
    values: tuple[float, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.values) <= MOST_VALUES:
            raise InputError(f"A sweep needs from 1 to {MOST_VALUES:,} values, not {len(self.values):,}.")
        for value in self.values:
            self.parameter.limits.check(value, self.parameter.label)
        if list(self.values) != sorted(set(self.values)):
            raise InputError("A sweep's values must rise from first to last, with no repeats.")

    @classmethod
    def between(cls, parameter: Parameter, low: float, high: float, count: int, logarithmic: bool = False) -> "Sweep":
        values = np.geomspace(low, high, count) if logarithmic and low > 0 else np.linspace(low, high, count)
        rounded = np.rint(values).tolist() if parameter.limits.whole else [float(f"{value:.12g}") for value in values]
        return cls(parameter, tuple(sorted(set(rounded))))


@dataclass(frozen=True)
class Scenario:
    """A what-if question, whose fields docs/file-formats.md describes. Angles are in degrees."""

    features: int
    target_size: int
    snr: float
    sources: tuple[Source, ...]
    penalty: float | Tuning = 0.0
    source_weight: float | None = 1.0
    """The weight of a source's row in the pooled fit; None for the best."""
    equal_ensemble_weights: bool = False
    random_partition: bool = False
    shift_angle: float = 90.0
    shift_signal_angle: float = 90.0
    band_shares: tuple[float, ...] = (1.0,)
    """The features fall into bands of equal variance; these are the bands' relative sizes."""
    target_variances: tuple[float, ...] = (1.0,)
    test_variances: tuple[float, ...] | None = None
    target_mean: float = 0.0
    mean_angle: float = 90.0
    signal_mean_angle: float | None = None
    """The angle between the coefficients and the target's mean (fixed effects), or None for random effects."""
    distribution: Distribution = Distribution.GAUSSIAN
    strategies: tuple[Strategy, ...] = STRATEGIES[:3]
    sweep: Sweep | None = None
    compare: Sweep | None = None
    """A second parameter, with a set of curves for each value."""
    replicates: int = 0
    seed: int = 0
    origin: Origin | None = None
    """The real studies that it was estimated from, if any."""
    signal_shares: Column | None = None
    """How the squared coefficients are shared among the bands; None for evenly over the features."""
    shift_shares: Column | None = None
    """How the part of each shift that is at right angles to the signal is shared among the bands."""
    ensemble_weights: tuple[float, ...] | None = None
    """The relative weight of each study's fit, the target's first."""
    ensemble_penalties: tuple[float, ...] | None = None
    """The penalty of each study's fit, the target's first, or None for the scenario's."""
    budget: SampleBudget | None = None

    def __post_init__(self) -> None:
        self._check_numbers()
        self._check_choices()
        self._check_ensemble()
        self._check_spectra()
        self._check_angles()

    @property
    def has_means(self) -> bool:
        return self.target_mean > 0 or any(source.mean > 0 for source in self.sources)

    @property
    def rows(self) -> int:
        return self.target_size + sum(source.size for source in self.sources)

    @property
    def pooling(self) -> Strategy:
        """Returns the strategy that the headline and the maps set against the target alone."""
        return Strategy.POOLED_WITH_SHIFT if self.origin else Strategy.POOLED

    def value(self, parameter: Parameter) -> float:
        """Returns the parameter's current value. A tuned penalty has none, and gives NaN."""
        match parameter:
            case Parameter.SOURCE_SIZE:
                return sum(source.size for source in self.sources)
            case Parameter.SSR:
                return sum(source.ssr for source in self.sources) / len(self.sources)
            case Parameter.SOURCE_MEAN:
                return max(source.mean for source in self.sources)
            case Parameter.PENALTY if isinstance(self.penalty, Tuning):
                return math.nan
            case Parameter.FEATURES_PER_SAMPLE:
                return self.features / max(self.rows, 1)
        return getattr(self, parameter.value)

    def with_value(self, parameter: Parameter, value: float) -> "Scenario":
        """Returns the scenario with one number changed. The sources keep the proportions of their sizes and SSRs."""
        parameter.limits.check(value, parameter.label)
        match parameter:
            case Parameter.SOURCE_SIZE:
                sizes = zip(self.sources, self.source_sizes(value), strict=True)
                sources = [replace(source, size=int(size)) for source, size in sizes]
            case Parameter.SSR:
                ssrs = zip(self.sources, self.source_ssrs(value), strict=True)
                sources = [replace(source, ssr=float(ssr)) for source, ssr in ssrs]
            case Parameter.SOURCE_MEAN:
                sources = [replace(source, mean=value) for source in self.sources]
            case Parameter.FEATURES_PER_SAMPLE:
                return replace(self, features=int(self.features_at(value)))
            case _:
                return replace(self, **{parameter.value: int(value) if parameter.limits.whole else value})  # type: ignore[arg-type]
        return replace(self, sources=tuple(sources))

    def features_at(self, per_sample: ArrayLike) -> Floats:
        limits = Parameter.FEATURES.limits
        return np.rint(np.asarray(per_sample, float) * max(self.rows, 1)).clip(limits.low, limits.high)

    def source_sizes(self, total: ArrayLike) -> Floats:
        """Shares `total` rows among the sources, along a new last axis. No source shrinks as the total grows."""
        shares = _proportions([source.size for source in self.sources])
        left, sizes = np.asarray(total, float), []
        for share, shares_left in zip(shares, np.cumsum(shares[::-1])[::-1], strict=True):
            sizes.append(np.floor(left * (share / shares_left if share else 0) + 0.5))
            left = left - sizes[-1]
        return np.stack(sizes, axis=-1)

    def source_ssrs(self, mean: ArrayLike) -> Floats:
        """Returns each source's SSR, along a new last axis, when their average is `mean`."""
        shares = _proportions([source.ssr for source in self.sources])
        return np.multiply.outer(np.asarray(mean, float), shares * len(shares))

    def variants(self) -> list["Scenario"]:
        """Returns one scenario for each compared value, or else this one alone."""
        if self.compare is None:
            return [self]
        single = replace(self, compare=None)
        return [single.with_value(self.compare.parameter, value) for value in self.compare.values]

    def _check_numbers(self) -> None:
        for parameter in (Parameter.FEATURES, Parameter.TARGET_SIZE, Parameter.SNR, Parameter.MEAN_ANGLE):
            parameter.limits.check(self.value(parameter), parameter.label)
        if not isinstance(self.penalty, Tuning):
            Parameter.PENALTY.limits.check(self.penalty, "The penalty")
        if self.source_weight is not None:
            WEIGHT.check(self.source_weight, "The source weight")
        Parameter.SOURCE_MEAN.limits.check(self.target_mean, "The target's mean")
        REPLICATES.check(self.replicates, "The number of replicates")
        SEED.check(self.seed, "The seed")

    def _check_choices(self) -> None:
        if not 1 <= len(self.sources) <= MOST_SOURCES:
            raise InputError(f"A scenario needs from 1 to {MOST_SOURCES} sources. For none, give one of size 0.")
        if not self.strategies or len(set(self.strategies) & set(STRATEGIES)) < len(self.strategies):
            raise InputError(f"Choose at least one strategy, each once, from: {', '.join(STRATEGIES)}.")
        if Strategy.SONG_RULE in self.strategies and not set(RULE_CHOICES) <= set(self.strategies):
            raise InputError(f"{Strategy.SONG_RULE} chooses between {' and '.join(RULE_CHOICES)}, so list those too.")
        if self.sweep and self.sweep.parameter not in SWEEPABLE:
            raise InputError(f"A sweep can vary one of: {', '.join(SWEEPABLE)}.")
        if self.compare:
            if len(self.compare.values) > MOST_COMPARED:
                raise InputError(f"At most {MOST_COMPARED} values can be compared at once.")
            if self.sweep and self.sweep.parameter.sets is self.compare.parameter.sets:
                raise InputError(f"{self.sweep.parameter.label} cannot be both swept and compared.")
            self.variants()

    def _check_ensemble(self) -> None:
        for noun, values in (("weight", self.ensemble_weights), ("penalty", self.ensemble_penalties)):
            if values is not None and len(values) != (count := len(self.sources) + 1):
                raise InputError(f"Give one {noun} for each of the {count} studies, your own first, not {len(values)}.")
            for value in values or ():
                Parameter.PENALTY.limits.check(value, f"A study's {noun}")
        if self.ensemble_weights and not any(self.ensemble_weights):
            raise InputError("At least one study needs a weight above 0.")

    def _check_spectra(self) -> None:
        target = self.target_variances
        studies = [target, *(target if source.variances is None else source.variances for source in self.sources)]
        test = target if self.test_variances is None else self.test_variances
        masses = [shares for shares in (self.signal_shares, self.shift_shares) if shares is not None]
        check_bands(self.band_shares, studies, test, masses)
        if self.has_means and not (all(target) and all(test)):
            raise InputError("Feature means need every variance to be above 0. Set the means to 0.")

    def _check_angles(self) -> None:
        ANGLE.check(self.shift_angle, "The angle between shifts")
        ANGLE.check(self.shift_signal_angle, "The angle between shift and signal")
        if self.signal_mean_angle is not None:
            ANGLE.check(self.signal_mean_angle, "The angle between signal and mean")
        for name, angle, count in (
            ("shifts", self.shift_angle, len(self.sources)),
            ("means", self.mean_angle, len(self.sources) + 1 if self.has_means else 1),
        ):
            if angle > widest_angle(count) + 1e-9:
                raise InputError(
                    f"{count} {name} cannot all be {angle:g}° apart. The most is {math.floor(widest_angle(count))}°."
                )


def widest_angle(count: int) -> float:
    """Returns the largest angle that `count` directions can all make with each other."""
    return math.degrees(math.acos(-1 / max(count - 1, 1)))


def _proportions(amounts: Sequence[float]) -> Floats:
    values = np.array(amounts if any(amounts) else [1] * len(amounts), float)
    return values / values.sum()
