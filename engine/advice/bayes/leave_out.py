"""Errors on samples that a model never saw, with the model's own tuning redone without each of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.advice.bayes.penalty_posterior import log_sum, normalised
from engine.base.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """A model of the target, or an average of models weighted by their evidence."""

    coefficients: Floats
    residuals: Floats
    """The outcome less its prediction from all other samples, by [sample, target slot]. An empty slot has 0."""
    log_evidence: float
    log_evidence_without: Floats
    """The log evidence with each sample's target rows left out."""
    gain: float = 0.0
    """What it expects of its sources: the log of its variance at a held-out row without them over that with them."""


def block_residuals(products: Floats, present: Flags) -> Floats:
    """Returns what the other rows fail to predict in a sample's rows J: y_J − E[y_J | the rest] = (P_JJ)⁻¹(Py)_J."""
    block, given = _blocks(products, present), products[..., 1:, :1]
    return np.asarray(given / block if present.shape[1] == 1 else np.linalg.solve(block, given), float)[..., 0]


def held_out_variance(products: Floats, present: Flags, target_slots: int) -> Floats:
    """Returns each model's mean variance of a target row without its sample, from Var(y_J | the rest) = (P_JJ)⁻¹."""
    block = _blocks(products, present)
    variances = np.diagonal(1 / block if present.shape[1] == 1 else np.linalg.inv(block), axis1=-2, axis2=-1)
    return variances[..., :target_slots][:, present[:, :target_slots]].mean(axis=1)


def _blocks(products: Floats, present: Flags) -> Floats:
    # A source that lies wholly in one held-out group loses its intercept with it, which makes the block singular.
    diagonal = np.eye(present.shape[1])
    return products[..., 1:, 1:] * (1 + 1e-11 * diagonal) + diagonal * ~present[:, None, :]


def leave_out(products: Floats, present: Flags, target_slots: int) -> tuple[Floats, Floats]:
    """Returns the target's residuals without the whole sample, and the log density that its target rows add.

    `products` is indexed [model, sample, …] and the target's slots come first.
    """
    # log p(y_J | the rest) = (log|P_JJ| − (Py)_Jᵀ(P_JJ)⁻¹(Py)_J)/2 + constant, for the target rows J
    target, target_present = products[..., : 1 + target_slots, : 1 + target_slots], present[:, :target_slots]
    block = target[..., 1:, 1:] + np.eye(target_slots) * ~target_present[:, None, :]
    log_precision = np.log(block[..., 0, 0]) if target_slots == 1 else np.linalg.slogdet(block)[1]
    residuals = block_residuals(target, target_present)
    log_densities = (log_precision - (residuals * target[..., 1:, 0]).sum(axis=-1)) / 2
    if present.shape[1] > target_slots:
        residuals = block_residuals(products, present)[..., :target_slots]
    return residuals, log_densities


def reweigh(log_weights_without: Floats, residuals: Floats) -> tuple[Floats, Floats]:
    """Averages the models' residuals, for each sample with weights that have not seen it."""
    weights = normalised(log_weights_without, axis=0)
    return (weights[..., None] * residuals).sum(axis=0), log_sum(log_weights_without, axis=0)


def weighed_by_errors(fit: Fit, present: Flags) -> Fit:
    """Makes the likelihood of the held-out errors the evidence, halved since each pair of samples enters twice."""
    # log evidence = −(n/4)·log Σ loss. A sample of several rows counts as between one and all: their geometric mean.
    losses = (fit.residuals**2).sum(axis=1) + 1e-30
    power = -np.sqrt(len(losses) * present.sum()) / 4
    without = power * np.log(np.maximum(losses.sum() - losses, 1e-30))
    return replace(fit, log_evidence=power * float(np.log(losses.sum())), log_evidence_without=without)


def average(fits: Sequence[Fit], masses: Floats) -> tuple[Fit, Floats]:
    """Returns the Bayesian average of the fits, and the posterior weight of each."""
    log_priors = np.log(masses / masses.sum())
    logs = log_priors + [fit.log_evidence for fit in fits]
    residuals, without = reweigh(
        log_priors[:, None] + [fit.log_evidence_without for fit in fits], np.array([fit.residuals for fit in fits])
    )
    weights = normalised(logs)
    coefficients, gain = weights @ np.array([fit.coefficients for fit in fits]), weights @ [fit.gain for fit in fits]
    return Fit(coefficients, residuals, float(log_sum(logs)), without, float(gain)), weights
