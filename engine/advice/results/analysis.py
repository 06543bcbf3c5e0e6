"""The result of an analysis. It is plain data, and holds all that the window, the JSON and a report need."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.advice.results.measure import Measure
from engine.advice.results.predictor import Predictor
from engine.base.arrays import Floats
from engine.base.notes import Note
from engine.base.strategies import Strategy


@dataclass(frozen=True)
class Estimate:
    """A value with its 90% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        """The median and central interval of draws, which may be infinite."""
        return cls(*np.quantile(draws, [0.5, 0.05, 0.95], method="inverted_cdf").tolist())


class Evidence(StrEnum):
    STRONG = "strong"
    MODERATE = "moderate"
    WEAK = "weak"


@dataclass(frozen=True)
class StudySize:
    name: str
    rows: int
    used: int
    """Rows left after the checks."""


@dataclass(frozen=True)
class SourceAdvice:
    study: StudySize
    ssr: Estimate
    worth: Estimate
    """How many more target samples would lower the error as much as this source does alone."""
    noise_ratio: float
    """Its noise variance over the target's."""
    keep: bool
    opposed: bool
    """Whether its features relate to the outcome with the opposite sign."""


@dataclass(frozen=True)
class Recommendation:
    strategy: Strategy
    sources: tuple[str, ...]
    rmse: Estimate
    probability: float
    """That the verdict is right, against the choice that it rejects."""
    evidence: Evidence


@dataclass(frozen=True)
class DebiasedLasso:
    snr: float
    ssr: dict[str, float]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class InterpolatorAdvice:
    pool: bool | None
    best_target_size: float | None
    reasons: tuple[str, ...]
    """Why an answer is missing, or should not be taken at face value."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenvalues of the features' covariance, with mean 1."""

    values: Floats
    multiplicities: Floats


@dataclass(frozen=True, eq=False)
class Forecast:
    """Draws of the mean squared error, indexed [draw, target size]."""

    sizes: Floats
    recommended: Floats
    alone: Floats
    floor: Floats
    """For each draw, the error that no number of samples removes."""


@dataclass(frozen=True, eq=False)
class GainMap:
    snr: Floats
    ssr: Floats
    """Evenly spaced: on a log scale, like `snr`, unless it starts at 0."""
    gain: Floats
    """[ssr, snr]: the share by which pooling with a shift correction lowers the RMSE of tuned ridge."""


@dataclass(frozen=True, eq=False)
class Analysis:
    outcome_name: str
    features_used: int
    target: StudySize
    measure: Measure
    snr: Estimate
    sources: tuple[SourceAdvice, ...]
    strategies: dict[Strategy, Estimate]
    """The RMSE of each on new target samples."""
    recommendation: Recommendation
    worth: Estimate
    """Of the recommended sources together, in target samples."""
    predictor: Predictor
    observed: Floats
    predicted: Floats
    """For `observed`, each by the recommended strategy without that sample."""
    forecast: Forecast
    spectrum: Spectrum
    gain_map: GainMap | None
    debiased_lasso: DebiasedLasso
    interpolator: InterpolatorAdvice
    notes: tuple[Note, ...]
    seed: int
    computed_by: str
    """The release of Poolwise."""
