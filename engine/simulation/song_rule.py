"""Song, Bhattacharya and Sur's rule on one data set: estimate the SNR and SSR, then decide whether to pool."""

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress
from engine.simulation.lasso import Lassos, unit_scales
from engine.theory.interpolator import bias_and_variance
from engine.theory.song_estimates import FULLEST, RAISE, lasso_penalty, squared_length


def pools(x: Floats, outcomes: Floats, used: Flags, study: Ints, progress: Progress) -> Flags:
    """Returns, for each case, whether the estimated risk is lower with the sources (Proposition 3.3).

    `outcomes` and `used` are [case, row]. An estimate that cannot be true is moved to the nearest value that can.
    """
    scales, features = unit_scales(x, used), x.shape[1]
    members = [used & (study == number) for number in range(study.max(initial=0) + 1)]
    fits = [_debiased_fit(Lassos(x, outcomes, rows, scales, progress)) for rows in members]
    coefficients, errors, variances = map(np.array, zip(*fits, strict=True))
    sizes = np.sum(members, axis=2)
    signal = squared_length(coefficients[0], errors[0]).clip(0, variances[0])
    noise, shifts = variances[0] - signal, coefficients[1:] - coefficients[0]
    rows, source_sizes = sizes.sum(0), sizes[1:]
    # Σ n_k‖δ_k‖², and ‖Σ n_k δ_k‖², which is at most the first times Σ n_k.
    spread = (source_sizes * np.maximum(squared_length(shifts, errors[1:] + errors[0]), 0)).sum(0)
    drift_error = (source_sizes**2 * errors[1:]).sum(0) + source_sizes.sum(0) ** 2 * errors[0]
    drift = squared_length((source_sizes[..., None] * shifts).sum(0), drift_error).clip(0, source_sizes.sum(0) * spread)
    pooled = np.add(*bias_and_variance(features, rows, signal, rows * noise, spread, drift))
    alone = np.add(*bias_and_variance(features, sizes[0], signal, sizes[0] * noise, 0, 0))
    return pooled < alone


def _debiased_fit(lassos: Lassos) -> tuple[Floats, Floats, Floats]:
    """Returns the coefficients, the variance of their errors, and the outcome's."""
    penalties, unsettled = lasso_penalty(np.sqrt(lassos.mean_squares), lassos.rows), lassos.mean_squares > 0
    while unsettled.any():
        lassos.fit(penalties, unsettled)
        unsettled, penalties = np.count_nonzero(lassos.coefficients, axis=1) > FULLEST * lassos.rows, penalties * RAISE
    return *lassos.debiased(np.arange(len(unsettled))), lassos.mean_squares
