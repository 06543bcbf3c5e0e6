"""How predictions agree with observed outcomes: as ISO 12099 reports a calibration, and as clinicians do a risk."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.advice.losses import area_under_curve, concordance
from engine.advice.results.analysis import Estimate, normal_reach
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import RiskCurve
from engine.base.arrays import Flags, Floats, Ints
from engine.base.distributions import student_below
from engine.data.pseudo_values import pseudo_values

_LEAST_FOR_THIRDS = 30


@dataclass(frozen=True)
class Agreement:
    samples: int
    rmse: float
    """RMSE² = bias² + SEP²·(n − 1)/n"""
    bias: float
    """The mean of predicted less observed."""
    slope: float
    """Of observed on predicted."""
    sep: float
    rpd: float
    bias_t: float
    slope_t: float
    """Student's t, for a bias of 0 and a slope of 1."""

    @property
    def bias_p(self) -> float:
        return _two_sided(self.bias_t, self.samples - 1)

    @property
    def slope_p(self) -> float:
        return _two_sided(self.slope_t, self.samples - 2)

    @classmethod
    def of(cls, observed: Floats, predicted: Floats) -> "Agreement":
        n, misses, centred = len(observed), predicted - observed, predicted - predicted.mean()
        with np.errstate(all="ignore"):
            slope = centred @ observed / (centred @ centred) if np.ptp(predicted) > 0 else np.float64(math.nan)
            sep = np.sqrt(misses.var() * n / np.float64(n - 1))
            # t = |bias|·√n/SEP, and t = |slope − 1|·√Σ(ŷ − mean ŷ)²/s, with s the spread around the fitted line
            around = np.sqrt((observed - slope * centred).var() * n / np.float64(n - 2))
            ts = misses.mean() * np.sqrt(n) / sep, (slope - 1) * np.sqrt(centred @ centred) / around
            rpd = np.sqrt(observed.var() / misses.var())
        return cls(n, *map(float, (np.sqrt(np.mean(misses**2)), misses.mean(), slope, sep, rpd, *ts)))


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
        """None unless both classes are there."""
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
