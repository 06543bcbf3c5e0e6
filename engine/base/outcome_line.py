"""The line of the outcome on one column, and what it says of values that may not mean what they seem to.

Each test returns a log likelihood ratio. The caller adds the log of its prior odds, which is where a name may count.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats, Ints

TIP = 2.0
"""The log odds by which a name or a convention tips a case. Clear evidence from the values outweighs it."""
_USUAL_CORRELATION = 0.3
"""The spread of a column's correlation with the outcome. Half of all columns are taken to have none."""
_BEND = 0.3
"""The share by which a line misses far outside its rows, or in another study."""
_WILD = 3.0
"""An outcome counts as lying at most this many interquartile ranges from the middle of its rows."""
_STEP_CHANCE, _STEP_OF_A_GAP, _STEP_OF_A_LEVEL = 0.1, 0.7, 3.0
"""The rows with one value may have an outcome of their own, by about this many of its standard deviations.

Those of a gap differ a little, as when the sickest patients miss a test. The untreated may differ by a great deal.
"""


@dataclass(frozen=True)
class Line:
    slope: float
    variance: float
    """This is the variance of the estimated slope."""
    usual_slope: float
    """The spread of slopes to expect before the outcome is seen."""

    @classmethod
    def of(cls, values: Floats, outcome: Floats) -> "Line | None":
        """Fits centred values to a centred outcome. There is no line where either is constant."""
        squares, total = float(values @ values), float(outcome @ outcome)
        if len(values) < 4 or not (squares > 0 and total > 0):
            return None
        slope = float(values @ outcome) / squares
        residual = max(total - slope**2 * squares, 1e-12 * total)
        return cls(slope, residual / (len(values) - 2) / squares, _USUAL_CORRELATION * np.sqrt(total / squares))


def evidence_for_real(values: Floats, outcome: Floats, studies: Ints, suspect: Flags, *, own_level: bool) -> float:
    """Weighs whether the `suspect` rows' value is real against whether it marks a gap.

    If it is real, the line through the other rows predicts their outcomes, and if it is a gap their outcomes are
    ordinary. A value with its `own_level`, as 0 has for "none", is also borne out by outcomes far off that line.
    """
    outcome = _without_wild_values(outcome, suspect)
    counts = np.bincount(studies[~suspect], minlength=studies.max() + 1)

    def centred(column: Floats) -> Floats:
        means = np.bincount(studies[~suspect], column[~suspect], len(counts)) / np.maximum(counts, 1)
        return column - means[studies]

    x, y = centred(values), centred(outcome)
    # A study in which every row is suspect has nothing to compare them with.
    compared = suspect & (counts[studies] > 0)
    if not (compared.any() and (line := Line.of(x[~suspect], y[~suspect]))):
        return 0.0
    distance, departure, spread = x[compared].mean(), y[compared].mean(), y[~suspect].var()
    noise = spread * (1 / compared.sum() + 1 / counts.sum())

    def likelihood(expected: float, variance: float, step: float) -> float:
        plain = np.log1p(-_STEP_CHANCE) + _log_normal(departure - expected, variance)
        stepped = np.log(_STEP_CHANCE) + _log_normal(departure - expected, variance + step**2 * spread)
        return np.logaddexp(plain, stepped)

    # Either the column has no effect, or its slope b has the prior N(0, τ²) and so the posterior N(s·b̂, s·v).
    prior = line.usual_slope**2
    shrinkage = prior / (prior + line.variance)
    flat, sloped = _log_normal(line.slope, line.variance), _log_normal(line.slope, line.variance + prior)
    expected = shrinkage * line.slope * distance
    doubt = shrinkage * line.variance * distance**2 + (_BEND * expected) ** 2
    step = _STEP_OF_A_LEVEL if own_level else _STEP_OF_A_GAP
    if_real = np.logaddexp(flat + likelihood(0, noise, step), sloped + likelihood(expected, noise + doubt, step))
    return float(if_real - np.logaddexp(flat, sloped) - likelihood(0, noise, _STEP_OF_A_GAP))


def _without_wild_values(outcome: Floats, suspect: Flags) -> Floats:
    """Clips the outcome, so that one mistyped value neither hides the line nor speaks for all suspect rows."""
    if suspect.all() or not (reach := _WILD * np.ptp(np.quantile(outcome[~suspect], [0.25, 0.75]))):
        return outcome
    middles = np.where(suspect, np.median(outcome[suspect]), np.median(outcome[~suspect]))
    return np.clip(outcome, middles - reach, middles + reach)


def evidence_for_factor(target: Line | None, other: Line | None, factor: float) -> float:
    """Weighs whether the other study's values must be multiplied by `factor` against whether they share a unit.

    In other units its slope is `factor` times the target's, and in one unit the two are alike.
    """
    if not (target and other):
        return 0.0
    slopes, errors = np.array([target.slope, other.slope]), np.diag([target.variance, other.variance])

    def likelihood(ratio: float) -> float:
        # (b̂₀, b̂₁) ~ N(0, τ²·[[1, r], [r, r²(1 + bend²)]] + errors), or N(0, errors) where there is no effect.
        effects = target.usual_slope**2 * np.array([[1, ratio], [ratio, ratio**2 * (1 + _BEND**2)]])
        return np.logaddexp(_log_normal_pair(slopes, errors), _log_normal_pair(slopes, errors + effects))

    return float(likelihood(factor) - likelihood(1))


def _log_normal(value: float, variance: float) -> float:
    return -0.5 * (value**2 / variance + np.log(variance))


def _log_normal_pair(values: Floats, covariance: Floats) -> float:
    """Returns the log density of the first value, times that of the second given the first."""
    slope = covariance[0, 1] / covariance[0, 0]
    conditional_variance = covariance[1, 1] - slope * covariance[0, 1]
    return _log_normal(values[0], covariance[0, 0]) + _log_normal(values[1] - slope * values[0], conditional_variance)
