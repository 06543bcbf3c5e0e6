"""The eigenvalues and eigenvectors of NNᵀ for a standard Gaussian N, drawn without N. The two are independent."""

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.random import Generator

from engine.base.arrays import Floats
from engine.base.progress import Progress

_BLOCK = 96


def eigenvalues(rng: Generator, rows: int, columns: int) -> Floats:
    """Draws the eigenvalues that are not 0.

    N's singular values are those of a bidiagonal matrix of χ variables (Silverstein, 1985).
    """
    count = min(rows, columns)
    squares, beside = rng.chisquare(max(rows, columns) - np.arange(count)), rng.chisquare(np.arange(count - 1, 0, -1))
    diagonal, off_diagonal = squares + np.append(0, beside), np.sqrt(squares[:-1] * beside)
    size, status = np.array([count]), np.array([0])
    _tridiagonal_eigenvalues()(*(argument.ctypes.data for argument in (size, diagonal, off_diagonal, status)))
    if status[0]:
        raise np.linalg.LinAlgError("The eigenvalues did not converge.")
    return np.maximum(diagonal, 0)


@cache
def _tridiagonal_eigenvalues() -> Callable[..., None]:
    """Returns LAPACK's dsterf, which overwrites the diagonal. SciPy's wrapper holds the interpreter lock."""
    from scipy.linalg import cython_lapack

    capsule, python = cython_lapack.__pyx_capi__["dsterf"], ctypes.pythonapi
    name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", python))
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", python))
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)(address(capsule, name(capsule)))


def eigenvectors(rng: Generator, rows: int, count: int, progress: Progress) -> Floats:
    """Draws orthonormal columns, uniformly random but for their signs, by random reflections (Stewart, 1980)."""
    vectors = np.eye(rows, count)
    for start in reversed(range(0, count, _BLOCK)):
        progress.check()
        normals = np.tril(rng.standard_normal((rows - start, min(_BLOCK, count - start))))
        first = np.einsum("ii->i", normals[: normals.shape[1]])
        first += np.copysign(np.linalg.norm(normals, axis=0), first)
        # With the normals as V, the reflections multiply to I − V T⁻¹ Vᵀ, where T is upper triangular and T + Tᵀ = VᵀV.
        products = normals.T @ normals
        triangle = np.triu(products) - np.diag(products.diagonal() / 2)
        corner = vectors[start:, start:]
        corner -= normals @ (np.linalg.inv(triangle) @ (normals.T @ corner))
    return vectors
