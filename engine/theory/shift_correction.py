"""Pooling with a shift correction: the Bayes rule when the covariance Ω of the studies' coefficients is known.

Study k has n_k rows of p features. In band j, a share m_j of the features, they have variance s_kj. There the studies'
coefficients keep the posterior covariance C_j, and r_k is study k's prediction error, noise included:

    C_j = Ω (I + diag(n_k s_kj / (p r_k)) Ω)⁻¹,    r_k = σ_k² + Σ_j m_j s_kj C_j[k, k].

Arrays here are indexed by study (K), then case (P), then band (J).
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.theory.cases import Cases

_TOLERANCE = 1e-7
_MOST_STEPS = 100
# The most numbers held at once: there is a matrix for every band of every case.
_CHUNK = 300_000


def two_study_error(
    eigenvalues: Floats,
    multiplicities: Floats,
    size: ArrayLike,
    penalty: ArrayLike,
    source_size: ArrayLike = 0.0,
    source_penalty: ArrayLike = 1.0,
    correlation: ArrayLike = 0.0,
) -> Floats:
    """Returns the target's error over its noise variance, beside one source. All but the spectrum broadcast together.

    A penalty is a study's noise variance over its signal variance, and `correlation` is that of the coefficients.
    `size` counts the target's rows, of which the intercept takes one; `source_size` has had its own taken.
    """
    given = np.array(np.broadcast_arrays(size, source_size, penalty, source_penalty, correlation), float)
    sizes, noise, (rho,) = np.split(given.reshape(5, -1), [2, 4])
    features, apart = multiplicities.sum(), 1 - rho**2

    def posterior(precision: Floats) -> Floats:
        # For Ω = [[1, ρ], [ρ, 1]] and diag(a, b), C = (Ω + (1 − ρ²) diag(b, a)) / (1 + a + b + ab(1 − ρ²)).
        (a, b), powers = precision, eigenvalues ** np.arange(3)[:, None]
        covariance = np.empty((2, 2, len(rho), len(eigenvalues)))
        determinant = np.column_stack([np.ones_like(a), a + b, a * b * apart]) @ powers
        covariance[0, 1] = covariance[1, 0] = rho[:, None] / determinant
        for study, other in enumerate((b, a)):
            np.divide(
                np.column_stack([np.ones_like(a), apart * other]) @ powers[:2], determinant, covariance[study, study]
            )
        return covariance

    rows, variances = (sizes - [[1], [0]]) / features, np.tile(eigenvalues, (2, 1))
    errors, *_ = _fixed_point(posterior, variances, multiplicities / features, rows, noise, 1.0)
    return (errors[0] / noise[0] * (1 + 1 / sizes[0])).reshape(given.shape[1:])


def bias_and_variance(cases: Cases, progress: Progress) -> tuple[Floats, Floats]:
    """Returns the two parts of the risk, or NaN where the coefficients are tied to the feature means."""
    if cases.geometry.signal_follows_means:
        return np.full(len(cases), np.nan), np.full(len(cases), np.nan)
    step = max(1, _CHUNK // (len(cases.geometry.shares) * cases.sizes.shape[1] ** 2))
    chunks = (cases.part(slice(start, start + step)) for start in range(0, len(cases), step))
    bias, variance = np.hstack([_chunk_bias_and_variance(chunk, progress) for chunk in chunks])
    return bias, variance


def _chunk_bias_and_variance(cases: Cases, progress: Progress) -> Floats:
    geometry, rows, signal = cases.geometry, cases.sizes.T / cases.features, (cases.coefficients**2).sum(-1).T
    variances, noise = geometry.variances[geometry.group], geometry.noise[:, None]
    posterior = partial(_posterior, cases.coefficients, variances)
    errors, covariance, feedback = _fixed_point(posterior, variances, geometry.shares, rows, noise, signal, progress)
    # The variance is Σ_k σ_k² ∂risk/∂σ_k², and the noise acts on the risk only through r.
    test_mass = geometry.test_variances * geometry.shares
    risk, slopes = covariance[0, 0] @ test_mass, np.matvec(covariance[0] ** 2, variances * test_mass) * rows / errors**2
    if geometry.uneven.any():
        # The fit expects coefficients that are spread evenly. What it misses beyond that acts on r as noise does.
        surplus = _surplus_bias(cases, variances, rows / errors)
        added_noise = _solve(feedback, np.matvec(surplus, variances))
        risk = risk + surplus[0] @ geometry.test_variances + (slopes * added_noise).sum(0)
    variance = (slopes * _solve(feedback, noise)).sum(0).clip(0, risk)
    return np.array([risk - variance, variance])


def _surplus_bias(cases: Cases, variances: Floats, precision: Floats) -> Floats:
    """Returns Σ_a (spread_ja − m_j)·(M_j A_k)_a², of shape (K, P, J).

    M_j = (I + Aᵀ diag(·) A)⁻¹ is what stays unlearnt.
    """
    geometry = cases.geometry
    unlearnt = _unlearnt(cases.coefficients, variances, precision)
    return np.einsum("pjak,ja->kpj", unlearnt**2, geometry.spread - geometry.shares[:, None])


def _unlearnt(factor: Floats, variances: Floats, precision: Floats) -> Floats:
    """Returns M_j Aᵀ, of shape (P, J, d, K)."""
    factor = factor[:, None]
    information = factor.mT * (precision.T[:, None] * variances.T)[:, :, None] @ factor
    return np.asarray(np.linalg.solve(information + np.eye(factor.shape[-1]), factor.mT))


def _fixed_point(
    posterior: Callable[[Floats], Floats],
    variances: Floats,
    shares: Floats,
    rows: Floats,
    noise: Floats,
    signal: Floats | float,
    progress: Progress = SILENT,
) -> tuple[Floats, Floats, Floats]:
    """Returns r, C and the equation's Jacobian.

    `rows` is n/p, `signal` is Ω's diagonal, and `posterior` gives C for n/(pr).
    """
    # As in the general solver the map is increasing and concave, so Newton's method falls from the prior's error.
    mass = variances * shares
    errors = noise + mass.sum(1, keepdims=True) * signal
    for _ in range(_MOST_STEPS):
        progress.check()
        covariance = posterior(rows / errors)
        # ∂C_j[k, k]/∂r_l = C_j[k, l]² s_lj n_l / (p r_l²)
        slopes = np.matvec(covariance**2, mass[:, None] * variances) * (rows / errors**2)
        feedback = np.eye(len(mass))[..., None] - slopes
        step = _solve(feedback, noise + np.matvec(np.einsum("kkpj->kpj", covariance), mass) - errors)
        errors = np.maximum(errors + step, noise)
        if (np.abs(step) < _TOLERANCE * errors).all():
            break
    return errors, covariance, feedback


def _solve(matrices: Floats, right: Floats) -> Floats:
    if len(matrices) == 2:  # Cramer's rule is many times quicker than LAPACK.
        (a, b), (c, d) = matrices
        return np.array([d * right[0] - b * right[1], a * right[1] - c * right[0]]) / (a * d - b * c)
    return np.asarray(np.linalg.solve(np.moveaxis(matrices, -1, 0), right.T[..., None])[..., 0].T)


def _posterior(factor: Floats, variances: Floats, precision: Floats) -> Floats:
    """Returns C = A (I + Aᵀ diag(·) A)⁻¹ Aᵀ from the (P, K, d) factor A of Ω = AAᵀ, since Ω may be singular."""
    count, studies, axes = factor.shape
    if variances.shape[1] > 1 and (variances == variances[0]).all():
        # One decomposition serves every band.
        _, roots, vectors = np.linalg.svd(factor * np.sqrt(precision.T)[..., None])
        values, rotated = np.hstack([roots**2, np.zeros((count, axes - roots.shape[1]))]), factor @ vectors.mT
        outer = (rotated[:, None] * rotated[:, :, None]).reshape(count, -1, axes)
        covariance = outer @ (1 / (1 + values[..., None] * variances[0]))
        return np.moveaxis(covariance.reshape(count, studies, studies, -1), 0, 2)
    return (factor[:, None] @ _unlearnt(factor, variances, precision)).transpose(2, 3, 0, 1)
