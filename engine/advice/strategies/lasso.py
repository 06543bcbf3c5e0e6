"""The Lasso, ½βᵀGβ − bᵀβ + λ|β|₁. At its minimum, the score b − Gβ is λ·sign(β) where β ≠ 0, and at most λ elsewhere.

Alternating directions (Boyd, Parikh, Chu, Peleato and Eckstein, 2011) move every penalty of a path with one matrix
product. They are slow on correlated features, where few are active, so those are found a few signs at a time (Lee,
Battle, Raina and Ng, 2007). scikit-learn takes longer to import than a small analysis takes to run.
"""

import numpy as np

from engine.base.arrays import Floats
from engine.base.cholesky import Cholesky
from engine.base.progress import Progress

_RELAXATION = 1.7
_STIFF, _SLACK = (0.5, 50), (0.02, 100)
"""The ridge ρ as a share of the diagonal, and the steps. A fit that is nearly singular needs the slack one."""
_MANY_ACTIVE = 100
"""With more features in a fit, a second round of alternating costs less than finding its signs."""
_AT_ONCE = 4
"""Signs that are tried in one step. At least one of them stays, since the step lowers the loss."""
_FEW_DIRECTIONS = 0.05
"""With fewer directions than this share of the features, finding the signs is the quicker way."""


def lasso_path(gram: Floats, moment: Floats, penalties: Floats, tolerance: float, progress: Progress) -> Floats:
    """Returns the fits by [feature, falling penalty]. No score misses its condition by `tolerance` of the penalty."""
    # (tr G)²/tr G² counts the directions in which the features vary.
    spread = np.trace(gram) ** 2 > _FEW_DIRECTIONS * len(moment) * np.vdot(gram, gram)
    path = np.zeros((len(penalties), len(moment)))
    if spread:
        path = _alternating(gram, moment, penalties, path, *_STIFF)
    misses = _misses(gram, moment, penalties, path)
    again = (misses >= tolerance) & (np.count_nonzero(path, axis=1) > _MANY_ACTIVE)
    if again.any():
        path[again] = _alternating(gram, moment, penalties[again], path[again], *_SLACK)
        misses = _misses(gram, moment, penalties, path)
    for step in np.flatnonzero(misses >= tolerance):
        # Each sign costs a step, so the last penalty's answer is the nearer start while this one is smeared out.
        last = path[step - 1] if step else np.zeros_like(moment)
        smeared = np.count_nonzero(path[step]) > 2 * np.count_nonzero(last) and len(path) > 1
        start = last if smeared or not spread else path[step]
        path[step] = _by_signs(gram, moment, penalties[step], start.copy(), tolerance, progress)
    return path.T


def _misses(gram: Floats, moment: Floats, penalties: Floats, path: Floats) -> Floats:
    """Returns how far each fit's worst score is from its condition, as a share of the penalty."""
    scores = (moment - path @ gram) / penalties[:, None]
    return np.where(path == 0, np.abs(scores) - 1, np.abs(scores - np.sign(path))).max(axis=1)


def _alternating(gram: Floats, moment: Floats, penalties: Floats, start: Floats, share: float, steps: int) -> Floats:
    stiffness = share * np.maximum(np.diag(gram), 0.01 * max(np.diag(gram).mean(), 1))
    stiffened = gram.astype("f")
    stiffened[np.diag_indices(len(gram))] += stiffness
    root = Cholesky(stiffened).inverse_factor()
    inverse = root.T @ root
    ridge, limits = inverse @ moment.astype(np.float32), (penalties[:, None] / stiffness).astype(np.float32)
    inverse *= stiffness[:, None]
    both = (start + np.clip((moment - start @ gram) / stiffness, -limits, limits)).astype(np.float32)
    # With v = z + u: u = clip(v, ±λ/ρ), z = v − u, and v += α·((G + ρ)⁻¹(b + ρ(z − u)) − z).
    for _ in range(steps):
        dual = np.minimum(np.maximum(both, -limits), limits)
        sparse = both - dual
        both += _RELAXATION * (ridge + (sparse - dual) @ inverse - sparse)
    return sparse.astype(float)


def _by_signs(
    gram: Floats, moment: Floats, penalty: float, start: Floats, tolerance: float, progress: Progress
) -> Floats:
    coefficients, signs = start, np.sign(start)
    for _ in range(100 + 10 * len(signs)):
        progress.check()
        # Given the signs, Gβ = b − λ·sign(β) on the features that are not 0. Copies share their coefficient.
        active = np.flatnonzero(signs)
        rows, now = gram[active], coefficients[active]
        within = rows[:, active]
        within.flat[:: len(active) + 1] += 1e-10 * np.maximum(np.diag(within), 1)
        unconstrained = np.linalg.solve(within, moment[active] - penalty * signs[active])
        if len(crossing := np.flatnonzero(unconstrained * signs[active] < 0)):
            shares = now[crossing] / (now - unconstrained)[crossing]
            coefficients[active] += shares.min() * (unconstrained - now)
            first = active[crossing[shares == shares.min()]]
            coefficients[first] = signs[first] = 0
            continue
        coefficients[active], score = unconstrained, moment - unconstrained @ rows
        most = np.argsort(-np.abs(score))[:_AT_ONCE]
        if not len(most := most[np.abs(score[most]) > penalty * (1 + tolerance)]):
            break
        signs[most] = np.sign(score[most])
    return coefficients
