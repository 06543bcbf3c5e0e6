"""Pooling with a shift correction: the Bayes rule when the covariance Ω of the studies' coefficients is known.

In a band with variances s_k, the studies' coefficients keep the posterior covariance
C = Ω (pI + diag(n_k s_k / r_k) Ω)⁻¹, where r_k = σ_k² + Σ_bands m s_k C_kk is study k's prediction error.
"""

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import Progress
from engine.theory.cases import Cases

_TOLERANCE = 1e-7
_MOST_STEPS = 100
# The most numbers held at once: there is a matrix for every band of every case.
_CHUNK = 300_000


def bias_and_variance(cases: Cases, progress: Progress) -> tuple[Floats, Floats]:
    """Both are NaN when the coefficients are tied to the feature means, which this theory leaves out."""
    if cases.geometry.signal_follows_means:
        return np.full(len(cases), np.nan), np.full(len(cases), np.nan)
    step = max(1, _CHUNK // (len(cases.geometry.shares) * cases.sizes.shape[1] ** 2))
    bias, variance = np.hstack([_solve(cases.part(slice(i, i + step)), progress) for i in range(0, len(cases), step)])
    return bias, variance


def _solve(cases: Cases, progress: Progress) -> Floats:
    geometry, features = cases.geometry, cases.features[:, None]
    variances = geometry.variances[geometry.group]
    mass, test_mass = variances * geometry.shares, geometry.test_variances * geometry.shares
    pair_mass = mass.T[:, :, None] * variances.T[:, None]

    # As in the general solver the map is increasing and concave, so Newton's method falls from the prior's error.
    errors = geometry.noise + mass.sum(1) * (cases.coefficients**2).sum(-1)
    for _ in range(_MOST_STEPS):
        progress.check()
        posterior = _posterior(cases, variances, cases.sizes / errors)
        left = features * np.einsum("pjkk,kj->pk", posterior, mass)
        risk = cases.features * (posterior[:, :, 0, 0] @ test_mass)
        squared, pull = np.square(posterior, out=posterior), features * cases.sizes / errors**2
        feedback = np.eye(len(variances)) - np.einsum("pjkl,jkl->pkl", squared, pair_mass) * pull[:, None]
        causes = np.stack(np.broadcast_arrays(geometry.noise + left - errors, geometry.noise), axis=-1)
        step, from_noise = np.moveaxis(np.linalg.solve(feedback, causes), -1, 0)
        if (np.abs(step) < _TOLERANCE * errors).all():
            break
        errors = np.maximum(errors + step, geometry.noise)
    variance = np.vecdot(np.einsum("pjk,kj->pk", squared[:, :, 0], variances * test_mass) * pull, from_noise)
    variance = variance.clip(0, risk)
    return np.array([risk - variance, variance])


def _posterior(cases: Cases, variances: Floats, precision: Floats) -> Floats:
    """(P, J, K, K) C in each band, through the factor A of Ω = AAᵀ, since Ω may be singular."""
    factor, features = cases.coefficients, cases.features[:, None, None]
    count, studies, axes = factor.shape
    if (variances == variances[0]).all():
        # One decomposition serves every band.
        _, roots, vectors = np.linalg.svd(factor * np.sqrt(precision)[..., None])
        values, rotated = np.pad(roots**2, ((0, 0), (0, axes - roots.shape[1]))), vectors @ factor.mT
        outer = (rotated[..., None] * rotated[..., None, :]).reshape(count, axes, -1)
        kept = 1 / (features + variances[0][:, None] * values[:, None])
        return (kept @ outer).reshape(count, -1, studies, studies)
    factor = factor[:, None]
    information = factor.mT * (precision[:, None] * variances.T)[:, :, None] @ factor
    return factor @ np.linalg.solve(information + features[..., None] * np.eye(axes), factor.mT)
