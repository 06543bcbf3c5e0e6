"""The calibration slope: of the outcome on its predictions, or for two classes on their log odds."""

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.base.arrays import Floats
from engine.base.distributions import logistic, logit, normal_quantile

_MOST_STEPS = 25


def log_odds(probabilities: Floats) -> Floats:
    return logit(probabilities.clip(1e-6, 1 - 1e-6))


def calibration_slope(
    observed: Floats, scores: Floats, classes: bool, level: int, independent: float = 1.0
) -> Estimate | None:
    """Returns None where the scores do not vary, or part the classes fully. A share `independent` of rows count."""
    if len(scores) < 3 or not (spread := scores.std()) > 1e-9 * np.abs(scores).max():
        return None
    events, others = scores[observed > 0], scores[observed == 0]
    if classes and not (events.min() < others.max() and others.min() < events.max()):
        return None
    design = np.column_stack([np.ones(len(scores)), (scores - scores.mean()) / spread])
    slope, variance = _logistic_slope(design, observed) if classes else _linear_slope(design, observed)
    ends = slope + np.sqrt(variance / independent) * normal_quantile(middle_and_ends(level))
    return Estimate(*(ends / spread).tolist())


def _logistic_slope(design: Floats, observed: Floats) -> tuple[float, float]:
    """Returns the slope by Newton's method, and its variance."""
    line = np.zeros(2)
    for _ in range(_MOST_STEPS):
        fitted = logistic(design @ line)
        inverse = np.linalg.pinv(design.T * (fitted * (1 - fitted)) @ design)
        line += inverse @ ((observed - fitted) @ design)
    return float(line[1]), float(inverse[1, 1])


def _linear_slope(design: Floats, observed: Floats) -> tuple[float, float]:
    """Returns the slope by least squares, and its variance."""
    inverse = np.linalg.pinv(design.T @ design)
    line = inverse @ (observed @ design)
    # Errors may grow with the outcome, so the variance is the sandwich (XᵀX)⁻¹Xᵀdiag(e²/(1 − h)²)X(XᵀX)⁻¹.
    leverages = np.vecdot(design @ inverse, design)
    influence = design @ inverse[1] * (observed - design @ line) / np.maximum(1 - leverages, 1e-3)
    return float(line[1]), float(influence @ influence)


def held_out_slope(analysis: Analysis) -> Estimate | None:
    """Returns the slope of the study's own held-out predictions."""
    held_out, target, classes = analysis.held_out, analysis.target, bool(analysis.measure.classes)
    if not held_out or analysis.no_signal:
        return None
    observed, units = held_out.observed, target.groups or target.used
    if held_out.ranking is not None:
        scores = held_out.ranking
    elif classes:
        scores = log_odds(held_out.predicted)
    else:
        # Leaving a sample out moves the mean against it, which would lower the slope, so that move is undone.
        scores = held_out.predicted + (observed - observed.mean()) / (target.used - 1)
    return calibration_slope(observed, scores, classes, analysis.level, (units / target.used) ** 0.5)
