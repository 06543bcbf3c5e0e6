"""How predictions agree with observed outcomes: as ISO 12099 reports a calibration, and as clinicians do a risk."""

import math
from dataclasses import dataclass

import numpy as np

from engine.advice.results.analysis import Estimate
from engine.advice.results.options import LEVEL
from engine.base.arrays import Floats
from engine.base.distributions import student_below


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
        from engine.advice.losses import area_under_curve

        if (events := observed > 0).all() or not events.any():
            return None
        flagged, count, expected = predicted >= cut_off, int(events.sum()), float(predicted.sum())
        p = math.erfc(abs(count - expected) / math.sqrt(2 * predicted @ (1 - predicted) + 1e-12))
        rates = float(flagged[events].mean()), float(1 - flagged[~events].mean())
        return cls(area_under_curve(events, predicted, len(events), level, 1.0), cut_off, *rates, count, expected, p)
