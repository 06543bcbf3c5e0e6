"""How predictions agree with observed outcomes: as ISO 12099 reports a calibration, and as clinicians do a risk."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.advice.losses import area_under_curve, concordance
from engine.advice.results.analysis import HeldOut
from engine.advice.results.estimate import Estimate, normal_reach
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import RiskCurve
from engine.advice.several.answers import Claim
from engine.advice.several.record import independent_samples
from engine.base.arrays import Flags, Floats, Ints
from engine.base.distributions import student_below
from engine.data.pseudo_values import pseudo_values

_LEAST_FOR_THIRDS = 30


@dataclass(frozen=True)
class Agreement:
    samples: int
    independent: int
    """The same, with repeat scans of one sample counted once. The tests rest on this number."""
    rmse: float
    """RMSE² = bias² + SEP²·(n − 1)/n"""
    bias: float
    """The mean of predicted less observed."""
    slope: float
    """Of observed on predicted."""
    sep: float
    rpd: float
    slope_error: float
    """The slope's standard error."""
    r: float

    @property
    def bias_p(self) -> float:
        # t = |bias|·√n/SEP
        with np.errstate(all="ignore"):
            return _two_sided(self.bias * np.sqrt(self.independent) / self.sep, self.independent - 1)

    @property
    def slope_p(self) -> float:
        with np.errstate(all="ignore"):
            return _two_sided((self.slope - 1) / np.float64(self.slope_error), self.independent - 2)

    def correlation(self, level: int) -> Estimate | None:
        """Returns r with Fisher's interval: artanh r is about normal, with the variance 1/(n − 3)."""
        if self.independent <= 3 or not abs(self.r) < 1:
            return None
        centre, reach = math.atanh(self.r), normal_reach(level) / math.sqrt(self.independent - 3)
        return Estimate(self.r, math.tanh(centre - reach), math.tanh(centre + reach))

    @classmethod
    def of_samples(cls, samples: HeldOut) -> "Agreement":
        return cls.of(samples.observed, samples.predicted, independent_samples(samples))

    @classmethod
    def of(cls, observed: Floats, predicted: Floats, independent: int | None = None) -> "Agreement":
        n, misses, centred = len(observed), predicted - observed, predicted - predicted.mean()
        independent = independent or n
        with np.errstate(all="ignore"):
            slope = centred @ observed / (centred @ centred) if np.ptp(predicted) > 0 else np.float64(math.nan)
            sep = np.sqrt(misses.var() * n / np.float64(n - 1))
            # The slope's variance is that around the fitted line, over (n − 2)·var(ŷ).
            slope_error = np.sqrt((observed - slope * centred).var() / centred.var() / np.float64(independent - 2))
            rpd = np.sqrt(observed.var() / misses.var())
            r = slope * centred.std() / observed.std()
        figures = np.sqrt(np.mean(misses**2)), misses.mean(), slope, sep, rpd, slope_error, r
        return cls(n, independent, *map(float, figures))


def _two_sided(t: float, dof: int) -> float:
    return float(2 * student_below(dof, -abs(t))) if dof > 0 else math.nan


@dataclass(frozen=True)
class Discrimination:
    auc: Estimate
    cut_off: float
    sensitivity: float
    specificity: float
    observed_events: int
    expected_events: float
    events_p: float
    """For there being as many as were predicted."""

    @classmethod
    def of(cls, observed: Floats, predicted: Floats, cut_off: float, level: int = LEVEL) -> "Discrimination | None":
        """Returns None unless both classes are there."""
        if (events := observed > 0).all() or not events.any():
            return None
        flagged, count, expected = predicted >= cut_off, int(events.sum()), float(predicted.sum())
        p = math.erfc(abs(count - expected) / math.sqrt(2 * predicted @ (1 - predicted) + 1e-12))
        rates = float(flagged[events].mean()), float(1 - flagged[~events].mean())
        return cls(area_under_curve(events, predicted, len(events), level, 1.0), cut_off, *rates, count, expected, p)


@dataclass(frozen=True)
class TimeGroup:
    samples: int
    predicted: float
    observed: Estimate
    """By the curve of Kaplan and Meier."""

    @property
    def differs(self) -> bool:
        return not self.observed.low <= self.predicted <= self.observed.high


@dataclass(frozen=True)
class TimeAgreement:
    """Predicted and observed are risks by `time` or, if those were not asked for, mean times up to it."""

    concordance: Estimate
    events: int
    time: float
    is_risk: bool
    overall: TimeGroup | None
    """None if no sample was followed so long."""
    thirds: tuple[TimeGroup, ...]
    """By the predicted risk, the lowest first."""

    @classmethod
    def of_samples(cls, samples: HeldOut, claim: Claim) -> Self | None:
        """Returns None for the samples of an older project, which were saved without their times."""
        if samples.follow_up is None or not claim.horizon:
            return None
        return cls.of(samples.follow_up, samples.predicted, claim.horizon, claim.risk, claim.level)

    @classmethod
    def of(cls, follow_up: Floats, mean_times: Floats, horizon: float, risk: RiskCurve | None, level: int) -> Self:
        times, events, time = follow_up[:, 0], follow_up[:, 1] > 0, risk.time if risk else horizon
        predicted = risk.at(mean_times) if risk else mean_times

        def group(rows: Ints) -> TimeGroup | None:
            last = times[rows].argmax()
            if times[rows][last] < time and not events[rows][last]:
                return None
            estimate = observed_risk if risk else observed_mean_time
            return TimeGroup(len(rows), float(predicted[rows].mean()), estimate(times[rows], events[rows], time, level))

        order, thirds = np.argsort(-mean_times, kind="stable"), []
        if len(order) >= _LEAST_FOR_THIRDS:
            thirds = list(map(group, np.array_split(order, 3)))
        order_rightly = concordance(times, events, mean_times, max(len(times), 2), level, 1.0)
        known = tuple(filter(None, thirds)) if all(thirds) else ()
        return cls(order_rightly, int(events.sum()), time, risk is not None, group(order), known)


def observed_risk(times: Floats, events: Flags, time: float, level: int) -> Estimate:
    """Returns Kaplan and Meier's, with Wilson's interval for the sample size that Greenwood's variance implies."""
    grid, places, leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk, ended = np.cumsum(leaving[::-1])[::-1][grid <= time], np.bincount(places, events)[grid <= time]
    risk, size, z = float(1 - np.prod(1 - ended / at_risk)), float(len(times)), normal_reach(level)
    if 0 < risk < 1:
        # Var = S²·Σ d/(r(r − d)), and n = S(1 − S)/Var
        size = risk / (1 - risk) / np.sum(ended / at_risk / (at_risk - ended))
    centre, reach = risk * size + z**2 / 2, z * math.sqrt(size * risk * (1 - risk) + z**2 / 4)
    return Estimate(risk, min((centre - reach) / (size + z**2), risk), max((centre + reach) / (size + z**2), risk))


def observed_mean_time(times: Floats, events: Flags, horizon: float, level: int) -> Estimate:
    """Returns the area under Kaplan and Meier's curve, with the jackknife's interval."""
    values = pseudo_values(times, events, horizon)
    reach = normal_reach(level) * float(values.std(ddof=1)) / math.sqrt(len(values)) if len(values) > 1 else horizon
    mean = float(values.mean())
    return Estimate(mean, max(mean - reach, 0), min(mean + reach, horizon))
