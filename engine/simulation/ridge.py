"""Ridge fits that share one factorisation among many penalties, outcomes or sample sizes.

`x` has n rows and p columns. A `gram` is the smaller of xxᵀ and xᵀx, the former when n = p.
Each function returns coefficients as columns. No penalty means least squares of minimum norm.
"""

from contextlib import suppress

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.cholesky import SINGLE_PRECISION_PENALTY, Cholesky

# An eigendecomposition costs about as much as this many Cholesky factors.
_FACTORS_PER_EIGH = 10
_SIDE_WORTH_WALKING, _MOST_WALKED, _CLEARLY = 400, 5, 1.001


def is_wide(x: Floats) -> bool:
    return x.shape[0] <= x.shape[1]


def fit(x: Floats, gram: Floats, outcomes: Floats, penalties: Floats) -> Floats:
    """Returns a fit for each column of `outcomes`, with its own penalty."""
    right = outcomes if is_wide(x) else x.T @ outcomes
    solution = np.empty(right.shape)
    together = (penalties > 1e-8 * gram.trace()) & (len(np.unique(penalties)) > _FACTORS_PER_EIGH)
    try:
        for penalty in np.unique(penalties[~together]):
            columns = penalties == penalty
            solution[:, columns] = Cholesky(gram, penalty).solve(right[:, columns])
    except np.linalg.LinAlgError:
        return _fit_by_svd(x, outcomes, penalties)
    if together.any():
        values, vectors = np.linalg.eigh(gram)
        solution[:, together] = vectors @ (vectors.T @ right[:, together] / np.add.outer(values, penalties[together]))
    return x.T @ solution if is_wide(x) else solution


def _fit_by_svd(x: Floats, outcomes: Floats, penalties: Floats) -> Floats:
    """Fits data with repeated rows or constant features. The rank is judged as `numpy.linalg.lstsq` does."""
    left, values, right = np.linalg.svd(x, full_matrices=False)
    rank = np.count_nonzero(values > np.finfo(float).eps * max(x.shape) * values[0])
    kept = values[:rank, None]
    return right[:rank].T @ (kept / (kept**2 + penalties) * (left[:, :rank].T @ outcomes))


def fit_by_leave_one_out(x: Floats, gram: Floats, outcomes: Floats, grid: Floats, expected: float) -> Floats:
    """Returns, for each outcome, the fit whose penalty on `grid` has the least leave-one-out error."""
    if len(gram) >= _SIDE_WORTH_WALKING and outcomes.shape[1] == 1:
        with suppress(np.linalg.LinAlgError):
            return _walk(x, gram, outcomes[:, 0], grid, int(np.abs(np.log(grid / expected)).argmin()))[:, None]
    values, vectors = np.linalg.eigh(gram)
    inverse = 1 / np.add.outer(np.maximum(values, 0), grid)
    basis = vectors if is_wide(x) else x @ vectors
    projected = basis.T @ outcomes
    leverage = np.square(basis) @ inverse
    solution = np.empty(projected.shape)
    for number, column in enumerate(projected.T):
        path = inverse * column[:, None]
        # Row j's left-out residual is α_j / [(xxᵀ + λI)⁻¹]_jj, which is also its residual over 1 − h_jj.
        if is_wide(x):
            residuals = basis @ path / leverage
        else:
            residuals = (outcomes[:, [number]] - basis @ path) / np.maximum(1 - leverage, np.finfo(float).eps)
        solution[:, number] = path[:, np.square(residuals).sum(0).argmin()]
    return x.T @ (vectors @ solution) if is_wide(x) else vectors @ solution


def _walk(x: Floats, gram: Floats, outcome: Floats, grid: Floats, start: int) -> Floats:
    """Walks downhill along the grid to a penalty that beats both of its neighbours, and returns that fit.

    With hundreds of rows the error is a smooth bowl, so three Cholesky factors do the work of an eigendecomposition.
    Raises `LinAlgError` if the bottom is far or unclear.
    """
    single, tried, best = gram.astype("f"), dict[int, tuple[float, Floats]](), start
    while untried := [index for index in (best, best - 1, best + 1) if 0 <= index < len(grid) and index not in tried]:
        if len(tried) == _MOST_WALKED:
            raise np.linalg.LinAlgError("An eigendecomposition is quicker.")
        penalty = grid[untried[0]]
        factor = Cholesky(single if penalty >= SINGLE_PRECISION_PENALTY * gram.diagonal().max() else gram, penalty)
        if is_wide(x):
            fitted, root = factor.solve(outcome), factor.inverse_factor()
            residuals = fitted / np.einsum("ij,ij->j", root, root)
        else:
            whitened, fitted = factor.forward(x.T), factor.solve(outcome @ x)
            residuals = (outcome - x @ fitted) / (1 - np.einsum("ij,ij->j", whitened, whitened))
        tried[untried[0]] = float(residuals @ residuals), fitted
        best = min(tried, key=lambda index: tried[index][0])
    if not 0 < best < len(grid) - 1 or max(tried[best - 1][0], tried[best + 1][0]) < _CLEARLY * tried[best][0]:
        raise np.linalg.LinAlgError("On a flat stretch, the least may lie anywhere.")
    return tried[best][1] @ x if is_wide(x) else tried[best][1]


def fit_prefixes(x: Floats, outcome: Floats, sizes: Ints, penalty: float) -> Floats:
    """Returns a fit to the first m rows for each m in the rising `sizes`.

    Raises `LinAlgError` if one is near singular.
    """
    features = x.shape[1]
    done = int(np.searchsorted(sizes, features, side="right"))
    fits = [_wide_prefixes(x, outcome, sizes[:done], penalty)]
    if done == len(sizes):
        return fits[0]
    gram, moment, used = np.zeros((features, features)), np.zeros(features), 0
    while done < len(sizes):
        # Recursive least squares: whitened by the fit so far, further rows are a ridge problem with penalty 1.
        base = sizes[done]
        gram += x[used:base].T @ x[used:base]
        moment += outcome[used:base] @ x[used:base]
        factor = Cholesky(gram, penalty)
        near = sizes[done : np.searchsorted(sizes, base + features, side="right")]
        start, further = factor.forward(moment), factor.forward(x[base : near[-1]].T).T
        steps = _wide_prefixes(further, outcome[base : near[-1]] - further @ start, near - base, 1.0)
        fits.append(factor.backward(start[:, None] + steps))
        done, used = done + len(near), base
    return np.hstack(fits)


def _wide_prefixes(x: Floats, outcome: Floats, sizes: Ints, penalty: float) -> Floats:
    most = sizes.max(initial=0)
    return x[:most].T @ _prefix_duals(Cholesky(x[:most] @ x[:most].T, penalty), outcome[:most], sizes)


def _prefix_duals(factor: Cholesky, outcome: Floats, sizes: Ints) -> Floats:
    """Solves for each count of first rows, whose factor is the leading block of the factor for all of them."""
    within = np.arange(len(outcome))[:, None] < sizes
    return factor.backward(np.where(within, factor.forward(outcome)[:, None], 0))


def fit_with_shift(
    x: Floats, row_gram: Floats, outcome: Floats, study: Ints, coefficient_gram: Floats, noise: Floats, sizes: Ints
) -> Floats:
    """Returns the posterior mean of study 0's coefficients from the first m rows, for each m in `sizes`.

    The inner products of all studies' coefficients are known, and their noises.
    """
    prior = coefficient_gram / x.shape[1]
    kernel = prior[:, study].astype(row_gram.dtype).take(study, axis=0)
    kernel *= row_gram
    kernel[np.diag_indices_from(kernel)] += noise[study]
    try:
        duals = _prefix_duals(Cholesky(kernel), outcome, sizes)
    except np.linalg.LinAlgError:
        duals = np.zeros((len(x), len(sizes)))
        for column, size in enumerate(sizes):
            duals[:size, column] = np.linalg.lstsq(kernel[:size, :size], outcome[:size])[0]
    return x.T @ (prior[0, study, None] * duals)
