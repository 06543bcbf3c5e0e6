"""The calibration slope: of the outcome on its predictions, or for two classes on their log odds."""

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate, middle_and_ends
from engine.base.arrays import Floats
from engine.base.distributions import logistic, logit, normal_quantile

_MOST_STEPS = 25


def log_odds(probabilities: Floats) -> Floats:
    return logit(probabilities.clip(1e-6, 1 - 1e-6))


def calibration_slope(
    observed: Floats, scores: Floats, classes: bool, level: int, independent: float = 1.0
) -> Estimate | None:
    """None where the scores do not vary, or part the classes fully. `independent` is the share of rows that count."""
    if len(scores) < 3 or not (spread := scores.std()) > 1e-9 * np.abs(scores).max():
        return None
    events, others = scores[observed > 0], scores[observed == 0]
    if classes and not (events.min() < others.max() and others.min() < events.max()):
        return None
    x, line = np.column_stack([np.ones(len(scores)), (scores - scores.mean()) / spread]), np.zeros(2)
    for _ in range(_MOST_STEPS if classes else 2):
        fitted = logistic(x @ line) if classes else x @ line
        inverse = np.linalg.pinv(x.T * (fitted * (1 - fitted) if classes else 1) @ x)
        line += inverse @ ((observed - fitted) @ x)
    # For a number, errors may grow with it, so the variance is the sandwich (XᵀX)⁻¹Xᵀdiag(e²/(1 − h)²)X(XᵀX)⁻¹.
    influence = x @ inverse[1] * (observed - fitted) / np.maximum(1 - np.vecdot(x @ inverse, x), 1e-3)
    error = np.sqrt((inverse[1, 1] if classes else influence @ influence) / independent)
    return Estimate(*((line[1] + error * normal_quantile(middle_and_ends(level))) / spread).tolist())


def held_out_slope(analysis: Analysis) -> Estimate | None:
    """Leaving a sample out moves the mean against it, which would lower the slope, so that move is undone."""
    held_out, target, classes = analysis.held_out, analysis.target, bool(analysis.measure.classes)
    if not held_out or analysis.no_signal:
        return None
    observed, units = held_out.observed, target.groups or target.used
    scores = (
        log_odds(held_out.predicted)
        if classes
        else held_out.predicted + (observed - observed.mean()) / (target.used - 1)
    )
    scores = scores if held_out.ranking is None else held_out.ranking
    return calibration_slope(observed, scores, classes, analysis.level, (units / target.used) ** 0.5)
