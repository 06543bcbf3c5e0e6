"""The Lasso, ½βᵀGβ − bᵀβ + λ|β|₁, by alternating directions (Boyd, Parikh, Chu, Peleato and Eckstein, 2011).

One matrix product moves every penalty of a path at once. That is as quick as scikit-learn's coordinate descent, which
takes longer to import than a small analysis takes to run.
"""

import numpy as np
from scipy.linalg import inv

from engine.base.arrays import Floats
from engine.base.progress import Progress

_STIFFNESS, _RELAXATION = 1.5, 1.7


def lasso_path(gram: Floats, moment: Floats, penalties: Floats, steps: int = 40) -> Floats:
    """By [feature, penalty], and near enough to the minimum to predict as well as it does."""
    stiffness = _STIFFNESS * np.maximum(np.diag(gram), 1e-4 * np.diag(gram).mean() + 1e-20)
    pull = gram.astype(np.float32)
    pull[np.diag_indices(len(pull))] += stiffness
    pull = inv(pull, overwrite_a=True, check_finite=False)
    ridge, limits = pull @ moment.astype(np.float32), (penalties[:, None] / stiffness).astype(np.float32)
    pull *= stiffness[:, None]
    both = np.clip(moment / stiffness, -limits, limits).astype(np.float32)
    # With v = z + u: u = clip(v, ±λ/ρ), z = v − u, and v += α·((G + ρ)⁻¹(b + ρ(z − u)) − z).
    for _ in range(steps):
        dual = np.minimum(np.maximum(both, -limits), limits)
        sparse = both - dual
        both += _RELAXATION * (ridge + (sparse - dual) @ pull - sparse)
    return (both - np.clip(both, -limits, limits)).T.astype(float)


def exact_lasso(gram: Floats, moment: Floats, penalty: float, progress: Progress) -> Floats:
    """Mends the rough answer one sign at a time (Lee, Battle, Raina and Ng, 2007)."""
    coefficients = lasso_path(gram, moment, np.array([penalty]), 150)[:, 0]
    signs = np.sign(coefficients)
    for _ in range(100 + 3 * len(signs)):
        progress.check()
        # Given the signs, Gβ = b − λ·sign(β) on the features that are not 0. Copies share their coefficient.
        active = np.flatnonzero(signs)
        within, now = gram[np.ix_(active, active)], coefficients[active]
        within[np.diag_indices(len(active))] *= 1 + 1e-10
        aim = np.linalg.solve(within, (moment - penalty * signs)[active])
        if len(crossing := np.flatnonzero(aim * signs[active] < 0)):
            shares = now[crossing] / (now - aim)[crossing]
            coefficients[active] += shares.min() * (aim - now)
            first = active[crossing[shares.argmin()]]
            coefficients[first] = signs[first] = 0
            continue
        coefficients[active] = aim
        pull = moment - gram @ coefficients
        if abs(pull[most := np.abs(pull).argmax()]) <= penalty * (1 + 1e-6):
            break
        signs[most] = np.sign(pull[most])
    return coefficients
