"""The tests that a validation passes or fails. Those of a number are ISO 12099's, at its 5% level."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.advice.priors import SIGNIFICANT
from engine.advice.results.analysis import HeldOut
from engine.advice.several.answers import Claim
from engine.advice.several.record import contradicts, independent_samples, measured
from engine.base.arrays import Ints
from engine.base.distributions import normal_quantile, student_quantile
from engine.presentation.agreement import Agreement, Discrimination, TimeAgreement
from engine.presentation.calibration import calibration_slope, log_odds

LEAST_SAMPLES = 20
"""ISO 12099 asks for so many to judge a calibration."""
OUTLIER_SEPS = 3
"""Its action limit: a residual that lies so many SEPs from the bias is an outlier."""
_CONFIDENCE = round(100 * (1 - SIGNIFICANT))


class Result(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TOO_FEW = "too_few"
    NO_CLAIM = "no_claim"


@dataclass(frozen=True)
class Criterion:
    key: str
    name: str
    value: float
    low: float = -math.inf
    high: float = math.inf
    """The limits within which it passes."""

    @property
    def passed(self) -> bool:
        return bool(self.low <= self.value <= self.high)


def criteria_of(samples: HeldOut, claim: Claim) -> list[Criterion]:
    """Returns the tests that these samples allow, the one against the model's own claim first."""
    if not claim.is_made:
        return []
    if claim.measure.classes:
        particular = _of_classes(samples, claim)
    elif claim.measure.times:
        particular = _of_times(samples, claim)
    else:
        particular = _of_numbers(samples, claim)
    usable = (found for found in particular if not np.isnan([found.value, found.low, found.high]).any())
    return [*_against_claim(samples, claim), *usable]


def result_of(samples: HeldOut, claim: Claim) -> Result:
    """Returns the overall result. A few samples cannot pass a model, and fail it only by contradicting its claim."""
    if not claim.is_made:
        return Result.NO_CLAIM
    if contradicts(samples, claim):
        return Result.FAIL
    if independent_samples(samples) < LEAST_SAMPLES:
        return Result.TOO_FEW
    if not all(criterion.passed for criterion in criteria_of(samples, claim)):
        return Result.FAIL
    return Result.PASS if measured(samples, claim) else Result.TOO_FEW


def outliers(samples: HeldOut) -> Ints:
    """Returns the rows whose residuals pass the action limit, the furthest first."""
    found = Agreement.of_samples(samples)
    distances = np.abs(samples.predicted - samples.observed - found.bias)
    rows = np.flatnonzero(distances > OUTLIER_SEPS * found.sep)
    return rows[np.argsort(-distances[rows])]


def _against_claim(samples: HeldOut, claim: Claim) -> list[Criterion]:
    """Returns the test whose limit is where these samples' interval would just meet that of the claim."""
    if not (found := measured(samples, claim)):
        return []
    if not (ranking := claim.measure.ranking):
        return [Criterion("rmsep", "RMSEP", found.value, high=claim.rmse.high * found.value / max(found.low, 1e-300))]
    if not claim.ranking:
        return []
    return [Criterion(ranking.goal, ranking.name, found.value, low=claim.ranking.low - (found.high - found.value))]


def _of_numbers(samples: HeldOut, claim: Claim) -> list[Criterion]:
    from scipy.special import fdtri  # An analysis, and a window with no validation, do without SciPy.

    found = Agreement.of_samples(samples)
    if (n := found.independent) < 3:
        return []
    # T_b = t(n − 1)·SEP/√n, T_UE = SEC·√F(n − 1, M), and the slope may lie t(n − 2) of its standard errors from 1.
    # The held-out RMSE stands for the SEC, since that of a penalised fit to its own rows would be too low.
    bias = float(student_quantile(n - 1, 1 - SIGNIFICANT / 2)) * found.sep / math.sqrt(n)
    sep = claim.rmse.value * math.sqrt(fdtri(n - 1, max(claim.samples - 1, 1), 1 - SIGNIFICANT))
    slope = float(student_quantile(n - 2, 1 - SIGNIFICANT / 2)) * found.slope_error
    return [
        Criterion("bias", "Bias", found.bias, -bias, bias),
        Criterion("sep", "SEP", found.sep, high=sep),
        Criterion("slope", "Slope", found.slope, 1 - slope, 1 + slope),
    ]


def _of_classes(samples: HeldOut, claim: Claim) -> list[Criterion]:
    observed, predicted = samples.observed, samples.predicted
    # The number of events has the mean Σp and the variance Σp(1 − p).
    expected = float(predicted.sum())
    reach = float(normal_quantile(1 - SIGNIFICANT / 2)) * math.sqrt(predicted @ (1 - predicted))
    if not Discrimination.of(observed, predicted, 0.5) and len(observed) < LEAST_SAMPLES:
        return []
    criteria = [Criterion("events", "Number of events", float(observed.sum()), expected - reach, expected + reach)]
    if np.ptp(observed) and (slope := calibration_slope(observed, log_odds(predicted), True, _CONFIDENCE)):
        reach = slope.high - slope.value
        criteria.append(Criterion("slope", "Calibration slope", slope.value, 1 - reach, 1 + reach))
    return criteria


def _of_times(samples: HeldOut, claim: Claim) -> list[Criterion]:
    found = TimeAgreement.of_samples(samples, claim)
    if not (found and found.overall):
        return []
    name, observed = "Predicted risk" if found.is_risk else "Predicted mean time", found.overall.observed
    return [Criterion("level", name, found.overall.predicted, observed.low, observed.high)]
