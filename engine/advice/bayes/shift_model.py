"""The shared-plus-shift model of the target, given one source. With A = (ρX₀ − cX_r)X₁ᵀ and V = X₁X₁ᵀ + λ₁I,

    y₀/τ₀ | y₁  ~  N(m, C + λ₀I)      m = (AV⁻¹y₁ + c·y_r)/τ₁
    C = X₀X₀ᵀ − AV⁻¹Aᵀ + c²(X_r X_rᵀ + λ₁·unmatched) − ρc(X₀X_rᵀ + X_r X₀ᵀ)

where X_r and y_r are the source's rows for the target's samples. A *slice* fixes ρ, c, λ₁ and τ₁, so that one
eigendecomposition of C serves every τ₀ and λ₀. The fit is the average over all six, weighted by restricted likelihood.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, by_sample, join_products, join_responses, sample_products
from engine.advice.bayes.leave_out import Fit, leave_out, reweigh
from engine.advice.bayes.penalty_posterior import (
    LOG_GRID,
    Nodes,
    even_quantiles,
    integrate,
    log_sum,
    normalised,
    penalty_posterior,
    pick,
    reference_prior,
)
from engine.advice.bayes.source_clusters import SourceCluster, prior_correlation
from engine.base.arrays import Floats, Ints
from engine.base.progress import Progress

_LEAVE_OUT_NODES = 96
_GOLDEN, _SILVER = (np.sqrt(5) - 1) / 2, np.sqrt(2) - 1


@dataclass(frozen=True, eq=False)
class Slice:
    correlation: float
    noise_slope: float
    penalty: float
    scale: float
    """The source's, like the penalty."""
    eigenvalues: Floats
    basis: Floats
    """With `eigenvalues`, the eigendecomposition of C."""
    mean: Floats
    """m, in that basis."""


class ShiftModel:
    def __init__(self, target: Eigenbasis, source: SourceCluster, progress: Progress) -> None:
        self.target, self.source, self._progress = target, source, progress
        self._own_posterior = penalty_posterior(source.study)
        self._reference = reference_prior(target)
        self._cross = target.rows @ source.study.rows.T
        self.slices: list[Slice] = []
        self.nodes = self._sample_slices()
        self.weights = normalised(self.nodes.log_weights)

    def fit(self) -> Fit:
        return Fit(self._coefficients(), *self._leave_out())

    def chosen_nodes(self, weights: Floats, count: int) -> Iterator[tuple[Slice, Ints]]:
        """An evenly spread sample of the nodes, as flat indices grouped by slice."""
        chosen = pick(weights.ravel(), even_quantiles(count))
        owners = chosen // weights[0].size
        for owner in np.unique(owners):
            self._progress.check()
            yield self.slices[owner], chosen[owners == owner]

    def reach(self, correlation: float, noise_slope: float) -> Floats:
        """A, in the two studies' eigenbases."""
        return (
            correlation * self._cross - noise_slope * self._remeasured_products[0]
            if noise_slope
            else correlation * self._cross
        )

    @cached_property
    def unmatched_root(self) -> Floats:
        """The symmetric square root of `RemeasuredRows.unmatched`."""
        assert self.source.remeasured
        values, vectors = np.linalg.eigh(self.source.remeasured.unmatched)
        return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T

    @cached_property
    def _remeasured_products(self) -> tuple[Floats, Floats, Floats]:
        assert self.source.remeasured
        remeasured = self.source.remeasured.rows
        mixed = self.target.rows @ remeasured.T
        return remeasured @ self.source.study.rows.T, mixed + mixed.T, remeasured @ remeasured.T

    def _sample_slices(self) -> Nodes:
        """Spread slices over the prior of ρ, then as many again where the first found the posterior."""
        count = 12 if len(self.target.eigenvalues) > 400 else 48 if self.source.remeasured else 24
        first = self._add_slices(even_quantiles(count))
        found = normalised(log_sum(first.log_weights, axis=(1, 2)))
        found = np.convolve(found, [0.2, 0.6, 0.2], mode="same") + 1e-6
        found /= found.sum()
        quantiles = np.interp(even_quantiles(count), np.r_[0, np.cumsum(found)], np.linspace(0, 1, count + 1))
        second = self._add_slices(quantiles)
        strata = np.r_[np.arange(count), (quantiles * count).astype(int)]
        prior = 1 / (count * np.bincount(strata)[strata])
        return Nodes(
            np.concatenate([first.penalties, second.penalties]),
            np.concatenate([first.scales, second.scales]),
            np.concatenate([first.log_weights, second.log_weights]) + np.log(prior)[:, None, None],
        )

    def _add_slices(self, quantiles: Floats) -> Nodes:
        # Steps by irrational numbers cover the other two dimensions evenly for any run of slices.
        order = len(self.slices) + np.arange(len(quantiles))
        penalties, scales = self._own_posterior.at((0.5 + order * _GOLDEN) % 1)
        noise_slopes = np.interp((0.25 + order * _SILVER) % 1, *priors.NOISE_SLOPE_KNOTS) * bool(self.source.remeasured)
        added = [
            self._slice(*each)
            for each in zip(prior_correlation(quantiles), noise_slopes, penalties, scales, strict=True)
        ]
        self.slices += added
        repeated_noise, source_signal = (noise_slopes**2 * penalties)[:, None, None], np.log(scales)[:, None, None]
        source_noise = source_signal + np.log(penalties)[:, None, None] / 2

        def log_prior(log_penalty: Floats, log_scale: Floats) -> Floats:
            # The prior is on the whole noise λ₀ + c²λ₁; the last two terms change variable to log λ₀.
            whole = np.log(np.exp(log_penalty) + repeated_noise)
            free = priors.SCALE_DENSITY * np.exp(np.interp(whole, LOG_GRID, self._reference))
            tied = _student(log_scale - source_signal, priors.SIGNAL_TIE) / 2
            tied = tied * _student(log_scale + whole / 2 - source_noise, priors.NOISE_TIE)
            return np.log(priors.TIED * tied + (1 - priors.TIED) * free) + log_penalty - whole

        return integrate(
            self.target,
            np.array([each.eigenvalues for each in added]),
            np.array([self.target.outcome @ each.basis for each in added]),
            np.array([each.mean for each in added]),
            log_prior,
        )

    def _slice(self, correlation: float, noise_slope: float, penalty: float, scale: float) -> Slice:
        self._progress.check()
        learned = self.reach(correlation, noise_slope) / np.sqrt(self.source.study.eigenvalues + penalty)
        covariance = np.diag(self.target.eigenvalues) - learned @ learned.T
        if self.source.remeasured and noise_slope:
            _, mixed, own = self._remeasured_products
            covariance += (
                noise_slope**2 * (own + penalty * self.source.remeasured.unmatched) - correlation * noise_slope * mixed
            )
        eigenvalues, basis = np.linalg.eigh(covariance)
        mean = self._predicted(correlation, noise_slope, penalty, slice(1))[:, 0] @ basis / scale
        return Slice(correlation, noise_slope, penalty, scale, np.maximum(eigenvalues, 0), basis, mean)

    def _predicted(self, correlation: float, noise_slope: float, penalty: float, columns: slice) -> Floats:
        """τ₁m, with each of these columns of the source's responses in the place of y₁."""
        study, remeasured = self.source.study, self.source.remeasured
        predicted = self.reach(correlation, noise_slope) @ (
            study.responses[:, columns] / (study.eigenvalues + penalty)[:, None]
        )
        return predicted + noise_slope * remeasured.responses[:, columns] if remeasured else predicted

    def _coefficients(self) -> Floats:
        study, remeasured = self.source.study, self.source.remeasured
        # With α = (C + λ₀I)⁻¹(y₀ − τ₀m): E[β₀] = X₀ᵀα + ρX₁ᵀV⁻¹(τ₀y₁/τ₁ − Aᵀα) − ρcX_rᵀα
        on_target, on_remeasured = np.zeros((2, len(self.target.eigenvalues)))
        on_source = np.zeros(len(study.eigenvalues))
        for i, each in enumerate(self.slices):
            weights, scales = self.weights[i].ravel(), self.nodes.scales[i].ravel()
            left = self.target.outcome @ each.basis - scales[:, None] * each.mean
            dual = each.basis @ (weights @ (left / (each.eigenvalues + self.nodes.penalties[i].reshape(-1, 1))))
            lent = weights @ scales / each.scale * study.outcome - dual @ self.reach(each.correlation, each.noise_slope)
            on_target += dual
            on_remeasured -= each.correlation * each.noise_slope * dual
            on_source += each.correlation * lent / (study.eigenvalues + each.penalty)
        return (
            on_target @ self.target.rows
            + on_source @ study.rows
            + (on_remeasured @ remeasured.rows if remeasured else 0)
        )

    def _leave_out(self) -> tuple[Floats, float, Floats]:
        # Flattened weights also reach the nodes that only matter once some sample is gone.
        proposal = normalised(0.7 * self.nodes.log_weights)
        present = np.hstack([self.target.present, self.source.study.present])
        residuals, logs, log_densities = [], [], []
        for each, chosen in self.chosen_nodes(proposal, _LEAVE_OUT_NODES):
            nodes, counts = np.unique(chosen, return_counts=True)
            products = self._precisions(each, self.nodes.penalties.flat[nodes], self.nodes.scales.flat[nodes])
            left, densities = leave_out(products, present, self.target.present.shape[1])
            residuals.append(left)
            log_densities.append(densities)
            logs.append(np.log(counts) + 0.3 * self.nodes.log_weights.flat[nodes])
        log_evidence, log_weights = float(log_sum(self.nodes.log_weights)), np.concatenate(logs)
        log_weights += log_evidence - log_sum(log_weights)
        averaged, without = reweigh(log_weights[:, None] - np.concatenate(log_densities), np.concatenate(residuals))
        return averaged, log_evidence, without

    def _precisions(self, each: Slice, penalties: Floats, scales: Floats) -> Floats:
        """The products of outcome and indicators under the joint precision of target and source, at each node."""
        # p(y₀, y₁) = p(y₀ | y₁)·p(y₁), so yᵀPy = (y₀/τ₀ − m)ᵀ(C + λ₀I)⁻¹(y₀/τ₀ − m) + y₁ᵀV⁻¹y₁/τ₁²
        target, study, samples = self.target, self.source.study, len(self.target.present)
        predicted = self._predicted(each.correlation, each.noise_slope, each.penalty, slice(None)) / each.scale
        parts = join_responses([each.basis.T @ target.responses, each.basis.T @ predicted])
        observed, expected = (by_sample(part, samples) for part in parts)
        source = study.precisions(np.array([each.penalty]))[0] / each.scale**2
        return np.array(
            [
                sample_products((observed / scale - expected) / np.sqrt(each.eigenvalues + penalty))
                + join_products([target.residual_products / (penalty * scale**2), source])
                for penalty, scale in zip(penalties, scales, strict=True)
            ]
        )


def _student(deviation: Floats, width: float) -> Floats:
    """The density of Student's t with three degrees of freedom."""
    return 2 / (np.pi * np.sqrt(3) * width) / (1 + (deviation / width) ** 2 / 3) ** 2
