"""Song, Bhattacharya and Sur's two answers for the min-norm interpolator, at the estimated SNR and SSR."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.advice.results.analysis import InterpolatorAdvice
from engine.base.arrays import Floats
from engine.base.phrases import counted
from engine.theory.interpolator import best_target_size, bias_and_variance, pooling_threshold


def interpolator_risk(
    features: int, target_size: ArrayLike, snr: ArrayLike, sizes: Sequence[int] = (), ssrs: Sequence[ArrayLike] = ()
) -> Floats:
    """Returns the risk for equal noise, and for shifts that are at right angles to each other."""
    rows = np.asarray(target_size) + sum(sizes)
    shifts = [np.asarray(snr, float) * np.asarray(ssr, float) for ssr in ssrs]
    spread = sum(size * shift for size, shift in zip(sizes, shifts, strict=True))
    drift = sum(size**2 * shift for size, shift in zip(sizes, shifts, strict=True))
    return np.add(*bias_and_variance(features, rows, snr, rows, spread, drift))


def interpolator_advice(
    features: int, target_size: int, snr: float, sizes: Sequence[int], ssrs: Sequence[float], correlated: bool
) -> InterpolatorAdvice:
    rows, source_rows = target_size + sum(sizes), sum(sizes)
    pooled = interpolator_risk(features, target_size, snr, sizes, ssrs)
    alone = interpolator_risk(features, target_size, snr)
    pool, best, reasons = None, None, []
    if not sizes:
        reasons.append("The pooling rule needs a source with rows, and there is none.")
    elif features <= rows + 1:
        sizes_now = f"{rows:,} rows for {counted(features, 'feature')}"
        reason = f"The pooling rule needs more features than rows, and there are {sizes_now}."
        if np.isfinite(pooled):
            reason += f" For plain least squares, pooling would {'lower' if pooled < alone else 'raise'} the risk."
        reasons.append(reason)
    elif len(sizes) == 1:
        pool = bool(ssrs[0] < pooling_threshold(features, target_size, source_rows, snr))
    else:
        pool = bool(pooled < alone)
    if source_rows >= features - 2:
        reasons.append("There is no best target size, since the sources alone have as many rows as there are features.")
    elif len(sizes) <= 1:
        best = float(np.round(best_target_size(features, source_rows, snr, sum(ssrs))))
    else:
        best = float(interpolator_risk(features, np.arange(features - source_rows - 1), snr, sizes, ssrs).argmin())
    if correlated and (pool is not None or best is not None):
        reasons.append("The formulas assume uncorrelated features, and yours are correlated.")
    return InterpolatorAdvice(pool, best, tuple(reasons))
