"""Ridge fits that share one factorisation among many penalties, outcomes or sample sizes.

`x` has n rows and p columns. A `gram` is the smaller of xxᵀ and xᵀx, the former when n = p.
Each function returns coefficients as columns. No penalty means least squares of minimum norm.
"""

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.simulation.cholesky import Cholesky

# An eigendecomposition costs about as much as this many Cholesky factors.
_FACTORS_PER_EIGH = 10
_ROWS_WORTH_SCREENING = 400
_SINGLE_PRECISION_DOUBT = 16 * float(np.finfo(np.float32).eps)


def is_wide(x: Floats) -> bool:
    return x.shape[0] <= x.shape[1]


def fit(x: Floats, gram: Floats, outcomes: Floats, penalties: Floats) -> Floats:
    """One fit for each column of `outcomes`, with its own penalty."""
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
    """For repeated rows, constant features and the like. The rank is judged as `numpy.linalg.lstsq` does."""
    left, values, right = np.linalg.svd(x, full_matrices=False)
    rank = np.count_nonzero(values > np.finfo(float).eps * max(x.shape) * values[0])
    kept = values[:rank, None]
    return right[:rank].T @ (kept / (kept**2 + penalties) * (left[:, :rank].T @ outcomes))


def fit_by_leave_one_out(x: Floats, gram: Floats, outcomes: Floats, grid: Floats) -> Floats:
    """For each outcome, the fit with the penalty on `grid` that has the least leave-one-out error."""
    if is_wide(x) and len(x) >= _ROWS_WORTH_SCREENING and (chosen := screen(gram, outcomes, grid)) is not None:
        return fit(x, gram, outcomes, chosen)
    values, vectors = np.linalg.eigh(gram)
    inverse = 1 / np.add.outer(np.maximum(values, 0), grid)
    basis = vectors if is_wide(x) else x @ vectors
    projected = basis.T @ outcomes
    leverage = np.square(basis) @ inverse
    solution = np.empty(projected.shape)
    for i, column in enumerate(projected.T):
        path = inverse * column[:, None]
        # Row j's left-out residual is α_j / [(xxᵀ + λI)⁻¹]_jj, which is also its residual over 1 − h_jj.
        if is_wide(x):
            residuals = basis @ path / leverage
        else:
            residuals = (outcomes[:, [i]] - basis @ path) / np.maximum(1 - leverage, np.finfo(float).eps)
        solution[:, i] = path[:, np.square(residuals).sum(0).argmin()]
    return x.T @ (vectors @ solution) if is_wide(x) else vectors @ solution


def screen(gram: Floats, outcomes: Floats, grid: Floats) -> Floats | None:
    """Each outcome's leave-one-out penalty, found in single precision; None if rounding could have decided one.

    The eigendecomposition of xxᵀ is nearly all of the work, and this halves it.
    """
    try:
        # numpy.linalg.eigh always works in double precision, and scipy's holds the interpreter lock.
        decompose = np.linalg._umath_linalg.eigh_lo
    except AttributeError:
        return None
    scale = gram.diagonal().max() or 1.0
    values, vectors = decompose(np.divide(gram, scale, dtype=np.float32), signature="f->ff")
    shifted = np.add.outer(np.maximum(values, 0) * scale, grid)
    inverse = (shifted[0] / shifted).astype(np.float32)
    diagonal = np.square(vectors) @ inverse
    projected = outcomes.T.astype(np.float32) @ vectors
    errors = np.array(
        [np.square(vectors @ (inverse * row[:, None]) / diagonal, dtype=float).sum(0) for row in projected]
    )
    # Rounding error grows with each penalty's condition number. The winner must lead by more than it.
    doubt = _SINGLE_PRECISION_DOUBT * shifted[-1] / shifted[0]
    contenders = errors * np.maximum(1 - doubt, 0) <= (errors * (1 + doubt)).min(1, keepdims=True)
    return grid[contenders.argmax(1)] if (contenders.sum(1) == 1).all() else None


def fit_prefixes(x: Floats, outcome: Floats, sizes: Ints, penalty: float) -> Floats:
    """A fit to the first m rows for each m in the rising `sizes`. Raises `LinAlgError` if one is near singular."""
    features = x.shape[1]
    done = int(np.searchsorted(sizes, features, side="right"))
    fits = [_wide_prefixes(x, outcome, sizes[:done], penalty)]
    gram, moment, used = np.zeros((features, features)) if done < len(sizes) else np.empty(0), np.zeros(features), 0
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
    """The factor for the first m rows is the leading block of the factor for all of them."""
    most = sizes.max(initial=0)
    x = x[:most]
    factor = Cholesky(x @ x.T, penalty)
    return x.T @ factor.backward(factor.forward(outcome[:most])[:, None] * (np.arange(most)[:, None] < sizes))


def fit_with_shift(
    x: Floats, row_gram: Floats, outcome: Floats, study: Ints, coefficient_gram: Floats, noise: Floats
) -> Floats:
    """The posterior mean of study 0's coefficients, given the inner products of all studies' and their noises."""
    prior = coefficient_gram / x.shape[1]
    kernel = row_gram * prior[study][:, study]
    kernel[np.diag_indices_from(kernel)] += noise[study]
    try:
        dual = Cholesky(kernel).solve(outcome)
    except np.linalg.LinAlgError:
        dual = np.linalg.lstsq(kernel, outcome)[0]
    return (prior[0, study] * dual) @ x
