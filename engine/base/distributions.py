"""The normal, Student's t and the logistic. Importing SciPy's would add a tenth to an analysis."""

from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats


def normal_quantile(shares: ArrayLike) -> Floats:
    return np.vectorize(NormalDist().inv_cdf, [float])(shares)


def student_quantile(freedom: int, shares: ArrayLike) -> Floats:
    grid, below = _student(freedom)
    return np.sinh(np.interp(np.asarray(shares, float), below, grid))


def student_below(freedom: int, values: ArrayLike) -> Floats:
    return np.interp(np.arcsinh(values), *_student(freedom))


@lru_cache(32)
def _student(freedom: int) -> tuple[Floats, Floats]:
    """Returns a grid of u, and the distribution function at t = sinh u.

    It applies the trapezium rule to the density (1 + t²/ν)^(−(ν + 1)/2)·cosh u.
    """
    grid = np.linspace(-1, 1, 20_001) * (3 + 20 / freedom)
    density = np.exp(-(freedom + 1) / 2 * np.log1p(np.sinh(grid) ** 2 / freedom)) * np.cosh(grid)
    return grid, (np.cumsum(density) - density / 2) / density.sum()


def logit(shares: ArrayLike) -> Floats:
    return np.log(shares) - np.log1p(np.negative(shares))


def logistic(log_odds: ArrayLike) -> Floats:
    return (1 + np.tanh(np.divide(log_odds, 2))) / 2
