"""The minimum size of Riley and others (2019, 2020) for a regression that is fitted to one study alone."""

import math
from itertools import count

import numpy as np

from engine.advice.results.measure import auc_separation

_SHRINKAGE, _OPTIMISM, _RISK_MARGIN, _FOR_RESIDUALS = 0.9, 0.05, 0.05, 234


def for_a_number(parameters: int, r2: float) -> int:
    """Returns the size for all of a shrinkage of 0.9, an optimism of 0.05 in R², and the residual SD within 10%."""

    def shrinkage(size: int) -> float:
        # S = 1 + (p − 2)/(n·log(1 − R²_apparent)), where 1 − R²_apparent = (1 − R²)(n − p − 1)/(n − 1)
        return 1 + (parameters - 2) / (size * math.log((1 - r2) * (size - parameters - 1) / (size - 1)))

    least = max(math.ceil(1 + parameters * (1 - r2) / _OPTIMISM), _FOR_RESIDUALS + parameters)
    return next(size for size in count(least) if shrinkage(size) >= _SHRINKAGE)


def for_two_classes(parameters: int, cox_snell: float, share: float) -> int:
    """Returns the size for all of a shrinkage of 0.9, an optimism of 0.05, and the overall risk within 0.05."""
    # n = p/((S − 1)·log(1 − R²/S)), and the optimism asks for S = R²/(R² + 0.05·R²_max)
    most = 1 - math.exp(-2 * _entropy(share))
    shrinkages = _SHRINKAGE, cox_snell / (cox_snell + _OPTIMISM * most)
    sizes = (parameters / ((shrinkage - 1) * math.log(1 - cox_snell / shrinkage)) for shrinkage in shrinkages)
    return math.ceil(max(*sizes, (1.96 / _RISK_MARGIN) ** 2 * share * (1 - share)))


def cox_snell_r2(auc: float, share: float) -> float:
    """Returns 1 − exp(−2·I) for normal scores, where I is the information that the score holds about the class."""
    apart, (z, weights) = auc_separation(auc), np.polynomial.hermite_e.hermegauss(40)
    # Within a class of share m, the log odds for that class are logit m + d²/2 + d·z.
    loss = sum(
        m * np.log1p((1 - m) / m * np.exp(-(apart**2) / 2 - apart * z)) @ weights / weights.sum()
        for m in (share, 1 - share)
    )
    return 1 - math.exp(-2 * (_entropy(share) - loss))


def _entropy(share: float) -> float:
    return -share * math.log(share) - (1 - share) * math.log(1 - share)
