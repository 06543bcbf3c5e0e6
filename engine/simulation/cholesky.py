"""A Cholesky factor with triangular solves, made of matrix products.

numpy has no triangular solve, and scipy is slow to import and holds the interpreter lock while it works.
"""

import numpy as np

from engine.base.arrays import Floats

_BLOCK = 64
# Below this share of its diagonal entry, a pivot has lost too many digits to trust.
_SMALLEST_PIVOT = 1e-9


class Cholesky:
    """LLᵀ = matrix + ridge·I. Raises `LinAlgError` if that is singular, or nearly so."""

    def __init__(self, matrix: Floats, ridge: float = 0.0) -> None:
        size = len(matrix)
        self._lower = lower = np.empty((size, size))
        self._blocks: list[tuple[int, int, Floats]] = []
        for start in range(0, size, _BLOCK):
            stop = min(start + _BLOCK, size)
            panel = matrix[start:, start:stop] - lower[start:, :start] @ lower[start:stop, :start].T
            corner = np.linalg.cholesky(panel[: stop - start] + ridge * np.eye(stop - start))
            if (corner.diagonal() ** 2 < _SMALLEST_PIVOT * matrix.diagonal()[start:stop]).any():
                raise np.linalg.LinAlgError("The matrix is nearly singular.")
            inverse = np.linalg.inv(corner)
            lower[stop:, start:stop] = panel[stop - start :] @ inverse.T
            self._blocks.append((start, stop, inverse))

    def forward(self, right: Floats) -> Floats:
        """L⁻¹ right"""
        result = np.empty(right.shape)
        for start, stop, inverse in self._blocks:
            result[start:stop] = inverse @ (right[start:stop] - self._lower[start:stop, :start] @ result[:start])
        return result

    def backward(self, right: Floats) -> Floats:
        """L⁻ᵀ right"""
        result = np.empty(right.shape)
        for start, stop, inverse in reversed(self._blocks):
            result[start:stop] = inverse.T @ (right[start:stop] - self._lower[stop:, start:stop].T @ result[stop:])
        return result

    def solve(self, right: Floats) -> Floats:
        return self.backward(self.forward(right))
