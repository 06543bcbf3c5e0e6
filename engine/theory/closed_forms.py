"""Fits without a penalty to uncorrelated features, whose risks are known exactly at every size."""

import numpy as np

from engine.base.arrays import Floats
from engine.theory import interpolator
from engine.theory.cases import Cases
from engine.theory.solver import FitError


def apply_to(cases: Cases) -> bool:
    return cases.geometry.uncorrelated and not cases.scenario.has_means


def exact_fit(cases: Cases, sizes: Floats) -> FitError:
    """Returns the error of the min-norm or least-squares fit to `sizes` rows of each study."""
    scale, rows = np.sqrt(cases.geometry.test_variances[0]), sizes.sum(1)
    noise, spread, drift = _sums(cases, sizes)
    bias, variance = interpolator.bias_and_variance(cases.features, rows, cases.snr, noise, spread, (drift**2).sum(1))
    # Each row adds its study's coefficients to the mean fit, with weight 1/p or, past the peak, 1/n.
    divisor = np.maximum(rows, cases.features)[:, None]
    offset = (drift + (rows[:, None] - divisor) * scale * cases.signal) / divisor
    return FitError(
        offset[:, None] * np.sqrt(cases.geometry.spread), np.maximum(bias - (offset**2).sum(1), 0), variance
    )


def best_target_size(cases: Cases) -> Floats:
    """Returns the target size below the peak where the pooled interpolator does best, or NaN if none."""
    sources = cases.sizes.copy()
    sources[:, 0] = 0
    p, source_rows = cases.features, sources.sum(1)
    if not apply_to(cases):
        return np.full(len(cases), np.nan)
    if sources.shape[1] == 2 and cases.geometry.noise[1] == 1:
        return interpolator.best_target_size(p, source_rows, cases.snr, cases.ssr[:, 1])

    # With u = p − n − 1 the risk is SNR·u/p + c/u and a constant, so the best whole u is next to √(cp/SNR).
    noise, spread, drift = _sums(cases, sources)
    room = p - source_rows - 1
    c = np.maximum(noise + room + ((p - 1) * spread - (drift**2).sum(1)) / p, 0)
    u = np.maximum(np.floor(np.sqrt(c * p / np.maximum(cases.snr, 1e-100))), 1)
    u = np.where(cases.snr * u * (u + 1) < c * p, u + 1, u)
    return np.where(room >= 1, np.maximum(room - u, 0), np.nan)


def _sums(cases: Cases, sizes: Floats) -> tuple[Floats, Floats, Floats]:
    """Returns Σ n_k σ_k², Σ n_k ‖δ_k‖² and the vector Σ n_k δ_k."""
    drift = np.sqrt(cases.geometry.test_variances[0]) * np.vecmat(sizes, cases.shifts)
    return sizes @ cases.geometry.noise, cases.snr * np.vecdot(sizes, cases.ssr), drift
