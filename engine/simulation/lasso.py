"""Lasso fits to many sets of rows of one data set, all at once. Arrays have a row for each case.

Each minimises ‖y − Xb‖²/(2n) + λ‖b‖₁ on features that are scaled to a mean square of 1. Accelerated proximal gradient
steps (Beck and Teboulle, 2009), restarted as O'Donoghue and Candès (2015) advise, need only two matrix products for all
cases together. Single precision is enough for that, and twice as quick.
"""

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress
from engine.theory.song_estimates import FULLEST, debiased

_TOLERANCE, _ROUGHLY = 0.02, 0.15
"""No feature's gradient misses its condition by much more than this share of the penalty. A risk moves by far less."""
_MOST_STEPS, _MOST_ROUNDS, _SETTLED = 3000, 20, 0.85
_THRESHOLDS = np.linspace(0.1, 4, 40)


class Lassos:
    def __init__(self, x: Floats, outcomes: Floats, used: Flags, scales: Floats, progress: Progress) -> None:
        """Takes `outcomes` and `used` by [case, row], and the features' multipliers, `scales`, by [case, feature]."""
        needed, self._progress = used.any(0), progress
        self._x, self._used, self._scales = _single(x[needed]), _single(used[:, needed]), _single(scales)
        self._y = _single(outcomes[:, needed]) * self._used
        self.rows = np.maximum(used.sum(1), 1)
        self.mean_squares = np.vecdot(self._y, self._y) / self.rows
        self.coefficients = np.zeros_like(self._scales)
        """These are the coefficients of the scaled features."""
        self._ends = len(self._x) - self._used[:, ::-1].argmax(1) if len(self._x) else np.zeros_like(self.rows)
        # Independent features give XᵀX a largest eigenvalue of (√n + √p)². Only a mean can stand out from that.
        self._bulk = _single((np.sqrt(self.rows) + np.sqrt(x.shape[1])) ** 2)
        self._curvature = np.maximum(self._bulk, 1.1 * self._outlying_eigenvalue())

    def fit(self, penalties: Floats, cases: Flags, tolerance: float = _TOLERANCE) -> None:
        """Moves these cases from their last fits to those with the given penalties."""
        limits, active = _single(penalties * self.rows / self._curvature)[:, None], np.flatnonzero(cases)
        ahead, momentum_steps = self.coefficients[active], np.zeros((len(active), 1), "f")
        for _ in range(_MOST_STEPS):
            if not len(active):
                return
            self._progress.check()
            moved = ahead + self._gradient(self._residuals(ahead, active), active) / self._curvature[active, None]
            limit = limits[active]
            fitted = moved - np.minimum(np.maximum(moved, -limit), limit)
            step, travel = fitted - ahead, fitted - self.coefficients[active]
            self.coefficients[active] = fitted
            # The momentum starts again wherever the step has turned against it.
            momentum_steps = np.where((np.vecdot(step, travel) > 0)[:, None], momentum_steps + 1, 0)
            unsettled = np.abs(step).max(1) > tolerance * limit[:, 0] * (self._bulk / self._curvature)[active]
            ahead = fitted + momentum_steps / (momentum_steps + 3) * travel
            ahead, momentum_steps, active = ahead[unsettled], momentum_steps[unsettled], active[unsettled]

    def debiased(self, cases: Ints) -> tuple[Floats, Floats]:
        """Returns coefficients that are the true ones plus normal errors, and the variance of those errors."""
        fitted = self.coefficients[cases]
        residuals = self._residuals(fitted, cases)
        rows = np.maximum(self.rows[cases], np.count_nonzero(fitted, axis=1) / FULLEST)
        return debiased(fitted, self._gradient(residuals, cases), np.vecdot(residuals, residuals), rows)

    def tuned(self) -> Floats:
        """Returns the coefficients of the unscaled features, each fit with the penalty that its own data suggest.

        The Lasso is the debiased fit, shrunk towards 0 by α standard errors, where λ = α‖residuals‖/n. So Stein's
        unbiased estimate of that shrinkage's risk gives the best α (Mousavi, Maleki and Baraniuk, 2018). Each round
        lowers the penalty to it, until it settles.
        """
        penalties, active = np.full(len(self.rows), np.inf), self.mean_squares > 0
        for _ in range(_MOST_ROUNDS):
            if not len(cases := np.flatnonzero(active)):
                break
            coefficients, variance = self.debiased(cases)
            free = 1 - np.count_nonzero(self.coefficients[cases], axis=1) / self.rows[cases]
            errors = np.sqrt(variance) + 1e-30
            wanted = _best_threshold(coefficients / errors[:, None]) * errors * free
            room = free > 1 - FULLEST
            active[cases] = room & (wanted < _SETTLED * penalties[cases])
            penalties[cases] = np.where(room, wanted, penalties[cases])
            self.fit(penalties, active, _ROUGHLY)
        self.fit(penalties, self.mean_squares > 0)
        return self.coefficients * self._scales

    def _residuals(self, coefficients: Floats, cases: Ints) -> Floats:
        """Returns the residuals up to the last row that any of these cases uses."""
        end = self._ends[cases].max()
        return (self._y[cases, :end] - (coefficients * self._scales[cases]) @ self._x[:end].T) * self._used[cases, :end]

    def _gradient(self, residuals: Floats, cases: Ints) -> Floats:
        return residuals @ self._x[: residuals.shape[1]] * self._scales[cases]

    def _outlying_eigenvalue(self) -> Floats:
        """Estimates the largest eigenvalue of XᵀX by two power steps from the mean."""
        vector, cases = self._gradient(self._used, np.arange(len(self.rows))), np.arange(len(self.rows))
        for _ in range(2):
            vector /= np.linalg.norm(vector, axis=1, keepdims=True) + np.float32(1e-30)
            vector = self._gradient((vector * self._scales) @ self._x.T * self._used, cases)
        return np.linalg.norm(vector, axis=1)


def _best_threshold(scores: Floats) -> Floats:
    """Returns, for each row of z-scores, the α with the least Σ min(z², α²) + 2·#(|z| > α)."""
    sizes = np.sort(np.abs(scores), axis=1)
    below = np.array([np.searchsorted(row, _THRESHOLDS) for row in sizes])
    squares = np.take_along_axis(np.cumsum(np.pad(sizes**2, ((0, 0), (1, 0))), axis=1), below, axis=1)
    return _THRESHOLDS[(squares + (sizes.shape[1] - below) * (_THRESHOLDS**2 + 2)).argmin(1)]


def _single(values: Floats | Flags) -> Floats:
    return np.ascontiguousarray(values, "f")


def unit_scales(x: Floats, used: Flags) -> Floats:
    """Returns, by [case, feature], the factor that gives a mean square of 1 in the rows used, or else 0."""
    squares = _single(used) @ np.square(_single(x)) / np.maximum(used.sum(1, keepdims=True), 1)
    return np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=squares > 0)
