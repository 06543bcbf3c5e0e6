"""Exact risks of the min-norm interpolator and least squares for uncorrelated Gaussian features.

These are the finite-sample forms of Song, Bhattacharya and Sur (2024), Theorem 3.1 and Propositions 3.2
to 3.5. Risks are in units of the target's noise variance. Every argument may be an array.
"""

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats


def bias_and_variance(
    features: ArrayLike, rows: ArrayLike, signal: ArrayLike, noise: ArrayLike, spread: ArrayLike, drift: ArrayLike
) -> tuple[Floats, Floats]:
    """Returns the two parts of the risk of one fit to `rows` rows. Both are infinite within one row of the peak.

    With δ_k the shift of study k's coefficients from the target's β: `signal` is ‖β‖², `noise` is Σ n_k σ_k²,
    `spread` is Σ n_k ‖δ_k‖² and `drift` is ‖Σ n_k δ_k‖². For the target alone the last two are 0.
    """
    p, n, b, s, a, m = (np.asarray(value, float) for value in (features, rows, signal, noise, spread, drift))
    with np.errstate(divide="ignore", invalid="ignore"):
        wide_bias = b * (p - n) / p + ((p - 1) * a - m) / (p * (p - n - 1))
        scatter = (n * a - m) / (n * (n - 1) * (n + 2))
        tall_bias = m / n**2 + scatter * (1 - 2 / n + (n * p - 2) / (n - p - 1))
        regimes = [p > n + 1, n > p + 1]
        bias = np.select(regimes, [wide_bias, tall_bias], np.inf)
        variance = np.select(regimes, [s / (p - n - 1), s / n * p / (n - p - 1)], np.inf)
    return bias, variance


def pooling_threshold(features: ArrayLike, target_size: ArrayLike, source_size: ArrayLike, snr: ArrayLike) -> Floats:
    """Returns the SSR below which pooling one source lowers the risk (Proposition 3.3).

    It holds only with more features than rows.
    """
    p, n0, n1 = (np.asarray(value, float) for value in (features, target_size, source_size))
    with np.errstate(divide="ignore", invalid="ignore"):
        return (p - n0 - n1) / (p - n1) - p**2 / (np.asarray(snr, float) * (p - n1) * (p - n0))


def best_target_size(features: ArrayLike, source_size: ArrayLike, snr: ArrayLike, ssr: ArrayLike) -> Floats:
    """Returns the target size below the peak with the least pooled risk (Proposition 3.4), or NaN if none.

    The paper's estimate prints n₁·SSR under the root, where minimising its own risk gives n₁(p − n₁)·SSR.
    """
    p, n1 = np.asarray(features, float), np.asarray(source_size, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        size = p - n1 - np.sqrt(p**2 / np.asarray(snr, float) + n1 * (p - n1) * np.asarray(ssr, float))
    return np.where(n1 < p, np.maximum(size, 0), np.nan)
