"""The error of the shared-plus-shift model at any sample size, in theory.

With eigenvalues s (multiplicities m) and coefficient covariance Ω, each study's mean squared error solves

    r_k = σ_k² + Σ_j m_j s_j [Ω (I + s_j diag(n_k / r_k) Ω)⁻¹]_kk

Here the studies are the target and one lender. Arguments broadcast against each other.
"""

import numpy as np
from numpy.typing import ArrayLike

from engine.advice.results.analysis import Spectrum
from engine.base.arrays import Floats


def _weights(spectrum: Spectrum) -> tuple[Floats, Floats]:
    values = spectrum.values / spectrum.multiplicities.sum()
    return values, values * spectrum.multiplicities


def expected_error(
    spectrum: Spectrum,
    size: ArrayLike,
    penalty: ArrayLike,
    lender_size: ArrayLike = 0.0,
    lender_penalty: ArrayLike = 1.0,
    correlation: ArrayLike = 0.0,
) -> Floats:
    """The target's error over its noise variance. A penalty is a study's noise variance over its signal variance.

    `size` counts the target's rows, of which the intercept takes one; `lender_size` has had its own taken.
    """
    values, shares = _weights(spectrum)
    given = np.broadcast_arrays(size, penalty, lender_size, lender_penalty, correlation)
    rows, noise, lender_rows, lender_noise, rho = (np.array(each, float) for each in given)
    apart = 1 - rho[..., None] ** 2
    own, lent = noise + 1, lender_noise + 1
    # The map is concave and increasing, so Newton's steps from above descend to the root.
    for _ in range(60):
        a, b = ((rows - 1) / own)[..., None] * values, (lender_rows / lent)[..., None] * values
        determinant = 1 + a + b + a * b * apart
        here, there, across = (1 + b * apart) / determinant, (1 + a * apart) / determinant, (1 - apart) / determinant**2
        own_gap, lent_gap = own - noise - here @ shares, lent - lender_noise - there @ shares
        j00, j01 = 1 - (here**2 * a) @ shares / own, -(across * b) @ shares / lent
        j10, j11 = -(across * a) @ shares / own, 1 - (there**2 * b) @ shares / lent
        jacobian = j00 * j11 - j01 * j10
        own_step, lent_step = (j11 * own_gap - j01 * lent_gap) / jacobian, (j00 * lent_gap - j10 * own_gap) / jacobian
        own, lent = np.maximum(own - own_step, noise), np.maximum(lent - lent_step, lender_noise)
        if max(np.abs(own_step / own).max(), np.abs(lent_step / lent).max()) < 1e-7:
            break
    return own / noise * (1 + 1 / rows)
