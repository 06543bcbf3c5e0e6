"""Song, Bhattacharya and Sur's rule on one data set: estimate the SNR and SSR, then decide whether to pool."""

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress
from engine.simulation.lasso import Lassos, unit_scales
from engine.theory.interpolator import bias_and_variance
from engine.theory.song_estimates import FULLEST, RAISE, lasso_penalty, squared_length


def pools(x: Floats, outcomes: Floats, used: Flags, study: Ints, progress: Progress) -> Flags:
    """For each case, whether the interpolator's risk at the estimates is lower with the sources (Proposition 3.3).

    `outcomes` and `used` are [case, row]. An estimate that cannot be true is moved to the nearest value that can.
    """
    scales, features = unit_scales(x, used), x.shape[1]
    members = [used & (study == k) for k in range(study.max(initial=0) + 1)]
    fits = [_debiased_fit(Lassos(x, outcomes, rows, scales, progress)) for rows in members]
    (coefficients, errors, variances), sizes = map(np.array, zip(*fits, strict=True)), np.sum(members, axis=2)
    signal = squared_length(coefficients[0], errors[0]).clip(0, variances[0])
    noise, rows, lent, shifts = variances[0] - signal, sizes.sum(0), sizes[1:], coefficients[1:] - coefficients[0]
    # Σ n_k‖δ_k‖², and ‖Σ n_k δ_k‖², which is at most the first times Σ n_k.
    spread = (lent * np.maximum(squared_length(shifts, errors[1:] + errors[0]), 0)).sum(0)
    drift_error = (lent**2 * errors[1:]).sum(0) + lent.sum(0) ** 2 * errors[0]
    drift = squared_length((lent[..., None] * shifts).sum(0), drift_error).clip(0, lent.sum(0) * spread)
    pooled = np.add(*bias_and_variance(features, rows, signal, rows * noise, spread, drift))
    alone = np.add(*bias_and_variance(features, sizes[0], signal, sizes[0] * noise, 0, 0))
    return pooled < alone


def _debiased_fit(lassos: Lassos) -> tuple[Floats, Floats, Floats]:
    """The coefficients, the variance of their errors, and the outcome's."""
    penalties, going = lasso_penalty(np.sqrt(lassos.mean_squares), lassos.rows), lassos.mean_squares > 0
    while going.any():
        lassos.fit(penalties, going)
        going, penalties = np.count_nonzero(lassos.coefficients, axis=1) > FULLEST * lassos.rows, penalties * RAISE
    return *lassos.debiased(np.arange(len(going))), lassos.mean_squares
