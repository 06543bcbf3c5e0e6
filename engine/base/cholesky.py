"""A Cholesky factor with triangular solves, made of matrix products.

numpy has no triangular solve, and scipy is slow to import and holds the interpreter lock while it works.
"""

import numpy as np

from engine.base.arrays import Floats

_BLOCK, _WIDE_BLOCK = 64, 256
# Below this share of its diagonal entry, a pivot has lost too many digits to trust.
_SMALLEST_PIVOT = 1e-9
SINGLE_PRECISION_PENALTY = 1e-3
"""From this share of the largest diagonal entry, a ridge keeps single precision good to about four digits of a fit."""


class Cholesky:
    """Holds L, where LLᵀ = matrix + ridge·I, in the matrix's precision.

    It raises `LinAlgError` if that is singular, or nearly so.
    """

    def __init__(self, matrix: Floats, ridge: float = 0.0) -> None:
        size = len(matrix)
        self._lower = lower = np.empty((size, size), matrix.dtype)
        self._blocks: list[tuple[int, int, Floats]] = []
        for start in range(0, size, _BLOCK):
            stop = min(start + _BLOCK, size)
            panel = matrix[start:, start:stop] - lower[start:, :start] @ lower[start:stop, :start].T
            corner = np.linalg.cholesky(panel[: stop - start] + ridge * np.eye(stop - start))
            if (corner.diagonal() ** 2 < _SMALLEST_PIVOT * matrix.diagonal()[start:stop]).any():
                raise np.linalg.LinAlgError("The matrix is nearly singular.")
            inverse = np.linalg.inv(corner).astype(matrix.dtype)
            lower[stop:, start:stop] = panel[stop - start :] @ inverse.T
            self._blocks.append((start, stop, inverse))

    def forward(self, right: Floats) -> Floats:
        """Returns L⁻¹·right."""
        result = np.array(right, self._lower.dtype, order="C")
        for start, stop, inverse in self._blocks:
            result[start:stop] = inverse @ (result[start:stop] - self._lower[start:stop, :start] @ result[:start])
        return result

    def backward(self, right: Floats) -> Floats:
        """Returns L⁻ᵀ·right."""
        result = np.array(right, self._lower.dtype, order="C")
        for start, stop, inverse in reversed(self._blocks):
            result[start:stop] = inverse.T @ (result[start:stop] - self._lower[stop:, start:stop].T @ result[stop:])
        return result

    def inverse_factor(self) -> Floats:
        """Returns L⁻¹, which is triangular too."""
        result = np.zeros_like(self._lower)
        for start, stop, inverse in self._blocks:
            rows = -inverse @ self._lower[start:stop, :start]
            for first in range(0, start, _WIDE_BLOCK):
                last = min(first + _WIDE_BLOCK, start)
                result[start:stop, first:last] = rows[:, first:] @ result[first:start, first:last]
            result[start:stop, start:stop] = inverse
        return result

    def solve(self, right: Floats) -> Floats:
        return self.backward(self.forward(right))
