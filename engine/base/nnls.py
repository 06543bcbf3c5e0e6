"""Least squares with no negative coefficient. SciPy's takes longer to import than a small analysis takes to run."""

import numpy as np

from engine.base.arrays import Floats


def nnls(system: Floats, wanted: Floats) -> Floats:
    """Returns the solution by Lawson and Hanson's active set. The columns should have a length of about 1."""
    solution, free = np.zeros(system.shape[1]), np.zeros(system.shape[1], bool)
    least = 1e-13 * np.linalg.norm(wanted)
    for _ in range(5 * len(free)):
        gradient = np.where(free, 0, (wanted - system @ solution) @ system)
        if gradient.max() <= least:
            break
        free[entering := gradient.argmax()] = True
        while True:
            unconstrained = np.zeros(len(free))
            unconstrained[free] = np.linalg.lstsq(system[:, free], wanted)[0]
            if not (blocking := free & (unconstrained <= 0)).any():
                break
            # Go towards that solution until the first coefficient reaches 0, and fix that one there.
            shares = np.divide(
                solution, solution - unconstrained + 1e-300, out=np.full(len(free), np.inf), where=blocking
            )
            solution += shares.min() * (unconstrained - solution)
            free[shares.argmin()] = False
        solution = unconstrained
        if not free[entering]:  # Only rounding error pulled it.
            break
    return solution
