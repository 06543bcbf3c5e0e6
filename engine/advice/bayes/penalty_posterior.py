"""The posterior of a ridge penalty λ, read as the ratio of noise variance to coefficient variance.

The model is Uᵀy ~ N(τ·mean, τ²(D + λ)). The mean is what a source predicts, or zero. The scale τ is integrated
out by quadrature, and λ on a grid that zooms in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import lgamma

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.base.arrays import Floats, Ints

LOG_GRID = np.linspace(np.log(1e-9), np.log(1e4), 131)

_NODES = 24
_ZOOMS = 3
_NEGLIGIBLE = 9.0
_HERMITE_NODES = np.array([-np.sqrt(3), 0, np.sqrt(3)])
_HERMITE_LOG_WEIGHTS = np.log([1 / 6, 2 / 3, 1 / 6]) + _HERMITE_NODES**2 / 2 + np.log(2 * np.pi) / 2

LogPrior = Callable[[Floats, Floats], Floats]
"""The log density of (log penalty, log scale), for arrays indexed [model, penalty node, scale node]."""


def log_sum(logs: Floats, axis: int | tuple[int, ...] | None = None) -> Floats:
    top = np.max(logs, axis=axis, keepdims=True)
    return np.squeeze(top + np.log(np.exp(logs - top).sum(axis=axis, keepdims=True)), axis=axis)


def normalised(logs: Floats, axis: int | None = None) -> Floats:
    weights = np.exp(logs - np.max(logs, axis=axis, keepdims=True))
    return weights / weights.sum(axis=axis, keepdims=True)


def pick(weights: Floats, quantiles: Floats) -> Ints:
    """Returns the index at each quantile of a discrete distribution."""
    total = np.cumsum(weights)
    return np.minimum(np.searchsorted(total, quantiles * total[-1]), len(total) - 1)


def even_quantiles(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def quantiles_of(values: Floats) -> Floats:
    """Returns the even quantiles, in the order of these values."""
    return even_quantiles(len(values))[np.argsort(np.argsort(values))]


def reference_prior(study: Eigenbasis) -> Floats:
    """Returns the log density on `LOG_GRID` of the reference prior (Berger, De Oliveira and Sansó, 2001).

    It is flat in the signal's share of the variance for independent features, and nearly flat in the log penalty
    for spectra, whose best penalties lie many powers of ten lower.
    """
    # p(log λ) ∝ the standard deviation of D/(D + λ) over all dof directions
    share = study.eigenvalues / (study.eigenvalues + np.exp(LOG_GRID)[:, None])
    mean = share.sum(axis=1) / study.dof
    spread = (((share - mean[:, None]) ** 2).sum(axis=1) + study.residual_dof * mean**2) / study.dof
    # The second term decides only when all eigenvalues are equal and the first vanishes.
    density = np.sqrt(spread) + 1e-3 * mean * (1 - mean) + 1e-30
    return np.log(density / np.trapezoid(density, LOG_GRID))


@dataclass(frozen=True, eq=False)
class Nodes:
    """Quadrature nodes, indexed [model, penalty node, scale node]. The weights of a model sum to its evidence."""

    penalties: Floats
    scales: Floats
    log_weights: Floats


def integrate(
    study: Eigenbasis, eigenvalues: Floats, outcomes: Floats, means: Floats, log_prior: LogPrior, *, rough: bool = False
) -> Nodes:
    """Returns the nodes for several models of `study`'s outcome at once. Each array has a row for each model."""
    low, high = np.full(len(eigenvalues), LOG_GRID[0]), np.full(len(eigenvalues), LOG_GRID[-1])
    count, zooms = (_NODES // 2, _ZOOMS - 1) if rough else (_NODES, _ZOOMS)
    for _ in range(zooms):
        step = ((high - low) / count)[:, None]
        logs = low[:, None] + step * (np.arange(count) + 0.5)
        penalties = np.exp(logs)
        scales, log_weights = _integrate_scale(study, eigenvalues, outcomes, means, penalties)
        log_weights += log_prior(logs[..., None], np.log(scales)) + np.log(step)[..., None]
        profile = log_sum(log_weights, axis=2)
        matters = profile > profile.max(axis=1, keepdims=True) - _NEGLIGIBLE
        if matters.sum(axis=1).min() >= count // 2:
            break
        low = np.maximum(np.where(matters, logs - step, np.inf).min(axis=1), LOG_GRID[0])
        high = np.minimum(np.where(matters, logs + step, -np.inf).max(axis=1), LOG_GRID[-1])
    return Nodes(np.broadcast_to(penalties[..., None], scales.shape), scales, log_weights)


def _integrate_scale(
    study: Eigenbasis, eigenvalues: Floats, outcomes: Floats, means: Floats, penalties: Floats
) -> tuple[Floats, Floats]:
    variances = eigenvalues[:, None, :] + penalties[..., None]
    products = (1 / variances) @ np.stack([outcomes**2, outcomes * means, means**2], axis=2)
    observed, cross, predicted = products[..., :1], products[..., 1:2], products[..., 2:]
    observed = observed + study.residual_squares / penalties[..., None]
    log_volume = (np.log(variances).sum(axis=2) + study.residual_dof * np.log(penalties))[..., None]
    # With t = 1/τ, log p(y) = n·log t − (observed·t² − 2·cross·t + predicted + log|D + λ|)/2. Its peak is a root.
    n = study.dof
    peak = (cross + np.sqrt(cross**2 + 4 * observed * n)) / (2 * observed)
    width = 1 / np.sqrt(observed * peak**2 + n)
    t = peak * np.exp(width * _HERMITE_NODES)
    log_likelihood = n * np.log(t) - (observed * t**2 - 2 * cross * t + predicted + log_volume) / 2
    return 1 / t, log_likelihood + np.log(width) + _HERMITE_LOG_WEIGHTS


@dataclass(frozen=True, eq=False)
class PenaltyPosterior:
    penalties: Floats
    scales: Floats
    """The most likely coefficient scale at each penalty."""
    weights: Floats
    log_evidence: float

    def at(self, quantiles: Floats) -> tuple[Floats, Floats]:
        """Returns the penalties and the scales at these quantiles."""
        middles = np.cumsum(self.weights) - self.weights / 2
        penalties = np.exp(np.interp(quantiles, middles, np.log(self.penalties)))
        scales = np.exp(np.interp(quantiles, middles, np.log(self.scales)))
        return penalties, scales


def penalty_posterior(study: Eigenbasis, prior: Floats | None = None) -> PenaltyPosterior:
    """Returns the posterior for one study alone. `prior` is a log density on `LOG_GRID`, by default the reference."""
    density = (reference_prior(study) if prior is None else prior) + np.log(priors.SCALE_DENSITY)

    def log_prior(log_penalty: Floats, _: Floats) -> Floats:
        return np.interp(log_penalty, LOG_GRID, density)

    outcome = study.outcome[None]
    nodes = integrate(study, study.eigenvalues[None], outcome, np.zeros_like(outcome), log_prior)
    logs = log_sum(nodes.log_weights[0], axis=1)
    return PenaltyPosterior(nodes.penalties[0, :, 1], nodes.scales[0, :, 1], normalised(logs), float(log_sum(logs)))


def log_likelihoods(study: Eigenbasis) -> Floats:
    """Returns the log likelihood of each penalty in `LOG_GRID`, with the scale integrated out."""
    outcome = study.outcome[None]
    _, logs = _integrate_scale(study, study.eigenvalues[None], outcome, np.zeros_like(outcome), np.exp(LOG_GRID)[None])
    return log_sum(logs[0], axis=1)


def rough_log_evidence(study: Eigenbasis) -> float:
    """Returns the log evidence on a coarse grid, less a constant of the dof: enough to choose between whole models."""
    # With τ integrated out, log p(y | λ) = −(log|D + λ| + dof·log yᵀ(XXᵀ + λI)⁻¹y)/2 + constant.
    penalties = np.exp(LOG_GRID[::2])
    variances = study.eigenvalues + penalties[:, None]
    squares = (1 / variances) @ study.outcome**2 + study.residual_squares / penalties
    log_volume = np.log(variances).sum(axis=1) + study.residual_dof * np.log(penalties)
    return float(log_sum(reference_prior(study)[::2] - (log_volume + study.dof * np.log(squares + 1e-300)) / 2))


def null_log_evidence(study: Eigenbasis) -> float:
    """Returns the log evidence for no signal at all."""
    # ∫ σ⁻ⁿ exp(−yᵀy/2σ²) d log σ = Γ(n/2)·(yᵀy/2)^(−n/2)/2, times the scale's prior
    squares = study.outcome @ study.outcome + study.residual_squares
    return float(np.log(priors.SCALE_DENSITY / 2) + lgamma(study.dof / 2) - study.dof / 2 * np.log(squares / 2))
