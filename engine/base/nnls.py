"""Least squares with no negative coefficient. SciPy's takes longer to import than a small analysis takes to run."""

import numpy as np

from engine.base.arrays import Floats


def nnls(system: Floats, wanted: Floats) -> Floats:
    """By Lawson and Hanson's active set, for columns of about length 1."""
    solution, free = np.zeros(system.shape[1]), np.zeros(system.shape[1], bool)
    least = 1e-13 * np.linalg.norm(wanted)
    for _ in range(5 * len(free)):
        pull = np.where(free, 0, (wanted - system @ solution) @ system)
        if pull.max() <= least:
            break
        free[entering := pull.argmax()] = True
        while True:
            aim = np.zeros(len(free))
            aim[free] = np.linalg.lstsq(system[:, free], wanted)[0]
            if not (blocking := free & (aim <= 0)).any():
                break
            # Go towards the aim until the first coefficient reaches 0, and fix that one there.
            shares = np.divide(solution, solution - aim + 1e-300, out=np.full(len(free), np.inf), where=blocking)
            solution += shares.min() * (aim - solution)
            free[shares.argmin()] = False
        solution = aim
        if not free[entering]:  # Only rounding error pulled it.
            break
    return solution
