"""Equation (3.9) of Song, Bhattacharya and Sur: the sizes of the signal and the shifts, from debiased Lasso fits.

Leading axes are cases, or none. The features have variance 1, and study 0 is the target.
"""

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats

FULLEST, RAISE = 0.9, 1.25
"""Debiasing divides by the rows that the Lasso leaves free. So its penalty is raised by the second factor while it
keeps more features than the first share of the rows."""


def lasso_penalty(outcome_sd: ArrayLike, rows: ArrayLike) -> Floats:
    """Returns λ_L/√n, with λ_L the outcome's standard deviation."""
    return np.divide(outcome_sd, np.sqrt(rows))


def debiased(lasso: Floats, pull: Floats, squares: ArrayLike, rows: ArrayLike) -> tuple[Floats, Floats]:
    """Returns the coefficients, and the variance τ² of each one's error.

    For the residuals r, `pull` is Xᵀr and `squares` is rᵀr.
    """
    free = np.asarray(rows - np.count_nonzero(lasso, axis=-1))
    return lasso + pull / free[..., None], squares / free**2


def squared_length(coefficients: Floats, variance: Floats) -> Floats:
    """Estimates ‖β‖² as ‖β̂‖² − pτ². For a difference of two studies' coefficients, the variances add."""
    return np.vecdot(coefficients, coefficients) - coefficients.shape[-1] * variance
