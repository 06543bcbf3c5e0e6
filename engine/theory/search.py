"""Minimisers that solve one small problem for each case, all at once."""

from collections.abc import Callable, Sequence

import numpy as np

from engine.base.arrays import Flags, Floats, Ints

_GOLDEN = 0.382
_DIFFERENCE = 0.02


def minimise(cost: Callable[[Floats], Floats], centre: Floats, offsets: Sequence[float], steps: int) -> Floats:
    """Returns the best of `centre + offsets`, refined by `steps` parabolas through the three points around it."""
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
    """Returns the three points, or their costs, that bracket the least once the trial is known."""
    left, best, right = three
    middle, end = np.where(better, trial, best), np.where(better, best, trial)
    return np.where(rightwards == better, [end, middle, right], [left, middle, end])


def refine_pair(cost: Callable[[Floats, Floats], Floats], x: Floats, y: Floats, steps: int) -> tuple[Floats, Floats]:
    """Runs Newton's method in two variables, by finite differences, and keeps only moves that lower the cost."""
    h, least = _DIFFERENCE, cost(x, y)
    for _ in range(steps):
        east, west, north, south = cost(x + h, y), cost(x - h, y), cost(x, y + h), cost(x, y - h)
        twist = cost(x + h, y + h) - east - north + least
        curvature = np.array([[east + west - 2 * least, twist], [twist, north + south - 2 * least]]).T
        values, vectors = np.linalg.eigh(curvature)
        slope = np.vecmat(np.column_stack([east - west, north - south]) * h / 2, vectors)
        # Downhill along each principal direction, whatever the sign of its curvature, and not too far.
        move = np.matvec(vectors, np.clip(-slope / (np.abs(values) + 1e-12 * least[:, None] + 1e-300), -1.5, 1.5))
        for trial_x, trial_y in [(x + length * move[:, 0], y + length * move[:, 1]) for length in (0.4, 1, 2)]:
            at_trial = cost(trial_x, trial_y)
            x, y, least = np.where(at_trial < least, [trial_x, trial_y, at_trial], [x, y, least])
    return x, y


def descend(cost: Callable[[Ints], Floats], start: Ints, count: int) -> Ints:
    """Walks downhill over the indices below `count`, from the lower of `start` and the index before it."""
    before, at_start = cost(start - 1), cost(start)
    step = np.where(at_start < before, 1, -1)
    best, least = np.where(step > 0, start, start - 1), np.minimum(before, at_start)
    while True:
        trial = (best + step).clip(0, count - 1)
        at_trial = cost(trial)
        better = (at_trial < least) & (trial != best)
        if not better.any():
            return best
        best, least = np.where(better, trial, best), np.where(better, at_trial, least)


def best_convex_weights(forms: Floats, usable: Flags) -> Floats:
    """Returns, for each positive definite A, the w ≥ 0 of sum 1 that minimises wᵀAw and is 0 unless `usable`.

    That is v/Σv for the v ≥ 0 that minimises vᵀAv/2 − Σv, found by principal pivoting. Exchanging every
    offender at once is quick but can cycle; exchanging only the first always ends (Murty, 1974).
    """
    count = forms.shape[-1]
    identity, free = np.eye(count), usable.copy()
    diagonal = np.einsum("pii->pi", forms)
    # The small ridge settles ties between members whose errors are identical.
    forms = forms + identity * (1e-12 * diagonal[:, None] + 1e-100)
    for step in range(20 + 20 * count):
        among_free = np.where(free[:, None] & free[..., None], forms, identity)
        v = np.linalg.solve(among_free, free[..., None].astype(float))[..., 0]
        offends = usable & np.where(free, v < 0, np.matvec(forms, v) < 1 - 1e-9)
        if not offends.any():
            break
        if step >= 10:
            offends &= offends.cumsum(1) == 1
        free ^= offends
    v = np.maximum(v, 0)
    return v / np.maximum(v.sum(1, keepdims=True), 1e-300)
