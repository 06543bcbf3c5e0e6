"""From the predicted mean time to the probability of the event by a time, under proportional hazards.

A row whose mean time is predicted to be s has the hazard h₀(t)·exp(γ(s − mean s)). The slope γ is averaged over its
posterior, so a small study's risks are no bolder than it can support.
"""

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles, normalised
from engine.advice.results.predictor import RiskCurve
from engine.base.arrays import Flags, Floats
from engine.base.distributions import normal_quantile
from engine.base.errors import InputError
from engine.base.phrases import number

_SLOPES, _POINTS = 25, 101


def risk_curve(times: Floats, events: Flags, held_out: Floats, horizon: float, time: float) -> RiskCurve:
    """Returns the risk by `time` for each mean time up to the horizon, from the target's held-out predictions."""
    if time > times.max():
        raise InputError(
            f"Your study's follow-up ends at {number(times.max(), 6)}, so it cannot give a risk by {number(time, 6)}. "
            "Choose an earlier time."
        )
    if not events[times <= time].any():
        raise InputError(
            f"Your study has no event by {number(time, 6)}, so it cannot give a risk. Choose a later time."
        )
    grid, places = np.unique(times, return_inverse=True)
    ended, centre = np.bincount(places, events).astype(float), held_out.mean()

    def at_risk(hazards: Floats) -> Floats:
        return np.cumsum(np.bincount(places, hazards)[::-1], dtype=float)[::-1]

    doubts = np.exp(priors.HAZARD_DOUBT * normal_quantile(even_quantiles(_SLOPES)))
    slopes = doubts * _expected_slope(grid, ended, at_risk(np.ones(len(times))), horizon)
    mean_times, risks, logs = np.linspace(0, horizon, _POINTS), [], []
    for slope in slopes:
        # With T = Σ exp η over those at risk, Cox has the log likelihood Σ_events(η − log T); H₀ = Σ d/T.
        log_hazards = slope * (held_out - centre)
        totals = at_risk(np.exp(log_hazards))
        logs.append(log_hazards[events].sum() - ended @ np.log(totals))
        baseline = (ended / totals)[grid <= time].sum()
        risks.append(1 - np.exp(-baseline * np.exp(slope * (mean_times - centre))))
    return RiskCurve(time, mean_times, normalised(np.array(logs)) @ np.array(risks))


def _expected_slope(grid: Floats, ended: Floats, at_risk: Floats, horizon: float) -> float:
    """Returns the γ at which the mean time follows its prediction one to one, for a typical row."""
    # The mean time is ∫exp(−H·exp η)dt up to the horizon, whose slope at η = 0 is −∫H·exp(−H)dt.
    hazard = np.cumsum(ended / at_risk)
    widths = np.diff(np.minimum(grid, horizon), append=horizon)
    return -1 / max(float(hazard * np.exp(-hazard) @ widths), horizon / priors.MOST_LOG_HAZARD)
