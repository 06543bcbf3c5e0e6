"""Minimisers that solve one small problem for each case, all at once."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.arrays import Flags, Floats

_GOLDEN = 0.382


def minimise(cost: Callable[[Floats], Floats], centre: Floats, offsets: Sequence[float], steps: int) -> Floats:
    """The best of `centre + offsets`, refined by `steps` parabolas through the three points around it."""
    grid = centre + np.array(offsets, float)[:, None]
    costs = np.array([cost(row) for row in grid])
    around = np.clip(costs.argmin(0) + np.array([[-1], [0], [1]]), 0, len(grid) - 1)
    points, values = np.take_along_axis(grid, around, 0), np.take_along_axis(costs, around, 0)
    for _ in range(steps):
        (left, best, right), (at_left, at_best, at_right) = points, values
        with np.errstate(divide="ignore", invalid="ignore"):
            a, b = (best - left) * (at_right - at_best), (right - best) * (at_left - at_best)
            move = ((right - best) * b - (best - left) * a) / (2 * (a + b))
        wider_side = np.where(right - best > best - left, right, left) - best
        trial = best + np.where(np.abs(move) > 0.01 * np.abs(wider_side), move, _GOLDEN**2 * wider_side)
        at_trial = cost(trial)
        rightwards, better = trial > best, at_trial < at_best
        points, values = _narrow(points, trial, rightwards, better), _narrow(values, at_trial, rightwards, better)
    return points[1]


def _narrow(three: Floats, trial: Floats, rightwards: Flags, better: Flags) -> Floats:
    left, best, right = three
    middle, end = np.where(better, trial, best), np.where(better, best, trial)
    return np.where(rightwards == better, [end, middle, right], [left, middle, end])


def best_convex_weights(forms: Floats, usable: Flags) -> Floats:
    """For each positive definite A, the w ≥ 0 with Σw = 1 that minimises wᵀAw and is 0 where not `usable`.

    That is v/Σv for the v ≥ 0 that minimises vᵀAv/2 − Σv, found by principal pivoting. Exchanging every
    offender at once is quick but can cycle; exchanging only the first always ends (Murty, 1974).
    """
    count = forms.shape[-1]
    identity, free = np.eye(count), usable.copy()
    diagonal = np.einsum("pii->pi", forms)
    # The small ridge settles ties between members whose errors are identical.
    forms = forms + identity * (1e-12 * diagonal[:, None] + 1e-100)
    for step in range(20 + 20 * count):
        v = np.linalg.solve(np.where(free[:, None] & free[..., None], forms, identity), 1.0 * free[..., None])[..., 0]
        offends = usable & np.where(free, v < 0, np.matvec(forms, v) < 1 - 1e-9)
        if not offends.any():
            break
        free ^= offends if step < 10 else offends & (offends.cumsum(1) == 1)
    v = np.maximum(v, 0)
    return v / np.maximum(v.sum(1, keepdims=True), 1e-300)
