"""The shared-plus-shift model of the target, given one source. With A = (ρX₀ − cX_r)X₁ᵀ and V = X₁X₁ᵀ + λ₁I,

    y₀/τ₀ | y₁  ~  N(m, C + λ₀I)      m = (AV⁻¹y₁ + c·y_r)/τ₁
    C = X₀X₀ᵀ − AV⁻¹Aᵀ + c²(X_r X_rᵀ + λ₁·unmatched) − ρc(X₀X_rᵀ + X_r X₀ᵀ)

where X_r and y_r are the source's rows for the target's samples. A *slice* fixes ρ, c, λ₁ and τ₁, so that one
eigendecomposition of C serves every τ₀ and λ₀. The fit is the average over all six, weighted by restricted likelihood.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis, indicator_products
from engine.advice.bayes.leave_out import Fit, held_out_variance, leave_out, reweigh
from engine.advice.bayes.penalty_posterior import (
    LOG_GRID,
    LogPrior,
    Nodes,
    even_quantiles,
    integrate,
    log_sum,
    normalised,
    null_log_evidence,
    penalty_posterior,
    pick,
    reference_prior,
)
from engine.advice.bayes.source_clusters import SourceCluster, prior_correlation
from engine.base.arrays import Flags, Floats, Ints
from engine.base.progress import Progress

_FLATTENING, _FROM_PRIOR = 0.7, 0.15
"""Samples of a posterior are drawn from this power of it, and this share from the prior, so as to reach its tails."""
_SLICES, _MANY_SAMPLES, _FEW_PRODUCTS = ((70, 24), (120, 14), (400, 9), (np.inf, 6)), 400, 3000
_GOLDEN, _SILVER = (np.sqrt(5) - 1) / 2, np.sqrt(2) - 1


@dataclass(frozen=True, eq=False)
class Slice:
    correlation: float
    noise_slope: float
    penalty: float
    scale: float
    """This scale and the penalty are the source's."""
    eigenvalues: Floats
    basis: Floats
    """With `eigenvalues`, the eigendecomposition of C."""
    mean: Floats
    """m, in that basis."""


class ShiftModel:
    def __init__(self, target: Eigenbasis, source: SourceCluster, progress: Progress, *, rough: bool = False) -> None:
        """A `rough` model has half the slices. They serve a prediction, and would give a coarse SSR."""
        self.target, self.source, self._progress = target, source, progress
        self._source_posterior = penalty_posterior(source.study)
        self._reference = reference_prior(target)
        self._cross = target.rows @ source.study.rows.T
        self.slices, self.nodes = self._sample_slices(rough=rough)
        self.weights = normalised(self.nodes.log_weights)

    def fit(self) -> Fit:
        return Fit(self._coefficients(), *self._leave_out())

    @property
    def source_signal(self) -> float:
        """Returns the log Bayes factor, from the source's own rows, that it has any signal."""
        return self._source_posterior.log_evidence - null_log_evidence(self.source.study)

    def chosen_nodes(self, weights: Floats, count: int) -> Iterator[tuple[Slice, Ints]]:
        """Returns an evenly spread sample of the nodes, as flat indices grouped by slice."""
        chosen = pick(weights.ravel(), even_quantiles(count))
        owners = chosen // weights[0].size
        for owner in np.unique(owners):
            self._progress.check()
            yield self.slices[owner], chosen[owners == owner]

    def reach(self, correlation: float, noise_slope: float) -> Floats:
        """Returns A, in the two studies' eigenbases."""
        if not noise_slope:
            return correlation * self._cross
        return correlation * self._cross - noise_slope * self._remeasured_products[0]

    @cached_property
    def unmatched_root(self) -> Floats:
        """Returns the symmetric square root of `RemeasuredRows.unmatched`."""
        assert self.source.remeasured
        values, vectors = np.linalg.eigh(self.source.remeasured.unmatched)
        return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T

    @cached_property
    def _remeasured_products(self) -> tuple[Floats, Floats, Floats]:
        """Returns X_r X₁ᵀ, X₀X_rᵀ + X_r X₀ᵀ and X_r X_rᵀ."""
        assert self.source.remeasured
        remeasured = self.source.remeasured.rows
        mixed = self.target.rows @ remeasured.T
        return remeasured @ self.source.study.rows.T, mixed + mixed.T, remeasured @ remeasured.T

    def _sample_slices(self, *, rough: bool) -> tuple[list[Slice], Nodes]:
        """Samples slices by importance.

        Many settings are tried with C taken as diagonal, to see where they are needed.
        """
        size, tried = len(self.target.eigenvalues), 144 if self.source.remeasured else 60
        # Steps by irrational numbers cover the other two dimensions evenly along any stretch of ρ.
        order = np.arange(tried)
        penalties, scales = self._source_posterior.at((0.5 + order * _GOLDEN) % 1)
        slopes = np.zeros(tried)
        if self.source.remeasured:
            slopes = np.interp((0.25 + order * _SILVER) % 1, *priors.NOISE_SLOPE_KNOTS)
        settings = np.array([prior_correlation(even_quantiles(tried)), slopes, penalties, scales])
        variances, means = self._diagonals(*settings)
        outcomes = np.broadcast_to(self.target.outcome, means.shape)
        trial = integrate(self.target, variances, outcomes, means, self._log_prior(settings), rough=True)
        found = normalised(_FLATTENING * log_sum(trial.log_weights, axis=(1, 2)))
        proposal = (1 - _FROM_PRIOR) * found + _FROM_PRIOR / tried
        # A slice costs the cube of the target's size, and a large target leaves few settings in doubt.
        count = next(slices for most, slices in _SLICES if size <= most)
        if rough:
            count //= 2
        chosen, times = np.unique(pick(proposal, even_quantiles(count)), return_counts=True)
        slices = [self._slice(*setting) for setting in settings.T[chosen]]
        nodes = integrate(
            self.target,
            np.array([setting.eigenvalues for setting in slices]),
            np.array([self.target.outcome @ setting.basis for setting in slices]),
            np.array([setting.mean for setting in slices]),
            self._log_prior(settings[:, chosen]),
        )
        masses = times / (count * tried * proposal[chosen])
        return slices, replace(nodes, log_weights=nodes.log_weights + np.log(masses)[:, None, None])

    def _diagonals(
        self, correlations: Floats, slopes: Floats, penalties: Floats, scales: Floats
    ) -> tuple[Floats, Floats]:
        """Returns the diagonal of C, and m, in the target's eigenbasis, for each setting."""
        study, remeasured, rho, c = self.source.study, self.source.remeasured, correlations[:, None], slopes[:, None]
        inverses = 1 / (study.eigenvalues + penalties[:, None])
        duals = inverses * study.outcome
        variances = self.target.eigenvalues - rho**2 * (inverses @ (self._cross**2).T)
        means = rho * (duals @ self._cross.T)
        if remeasured:
            again, mixed, gram = self._remeasured_products
            variances += rho * c * (2 * inverses @ (self._cross * again).T - np.diag(mixed))
            variances += c**2 * (
                np.diag(gram) + penalties[:, None] * np.diag(remeasured.unmatched) - inverses @ (again**2).T
            )
            means += c * (remeasured.responses[:, 0] - duals @ again.T)
        return np.maximum(variances, 0), means / scales[:, None]

    def _log_prior(self, settings: Floats) -> LogPrior:
        _, slopes, penalties, scales = settings[..., None, None]
        repeated_noise = slopes**2 * penalties
        source_signal, source_noise = np.log(scales), np.log(scales * np.sqrt(penalties))

        def log_prior(log_penalty: Floats, log_scale: Floats) -> Floats:
            # The prior is on the whole noise λ₀ + c²λ₁; the last two terms change variable to log λ₀.
            whole = np.log(np.exp(log_penalty) + repeated_noise)
            free = priors.SCALE_DENSITY * np.exp(np.interp(whole, LOG_GRID, self._reference))
            tied = _student(log_scale - source_signal, priors.SIGNAL_TIE) / 2
            tied = tied * _student(log_scale + whole / 2 - source_noise, priors.NOISE_TIE)
            return np.log(priors.TIED * tied + (1 - priors.TIED) * free) + log_penalty - whole

        return log_prior

    def _slice(self, correlation: float, noise_slope: float, penalty: float, scale: float) -> Slice:
        self._progress.check()
        learned = self.reach(correlation, noise_slope) / np.sqrt(self.source.study.eigenvalues + penalty)
        covariance = np.diag(self.target.eigenvalues) - learned @ learned.T
        if self.source.remeasured and noise_slope:
            _, mixed, gram = self._remeasured_products
            covariance += (
                noise_slope**2 * (gram + penalty * self.source.remeasured.unmatched) - correlation * noise_slope * mixed
            )
        eigenvalues, basis = np.linalg.eigh(covariance)
        study, remeasured = self.source.study, self.source.remeasured
        mean = learned @ (study.outcome / np.sqrt(study.eigenvalues + penalty))
        if remeasured:
            mean = mean + noise_slope * remeasured.responses[:, 0]
        return Slice(correlation, noise_slope, penalty, scale, np.maximum(eigenvalues, 0), basis, mean @ basis / scale)

    def _coefficients(self) -> Floats:
        study, remeasured = self.source.study, self.source.remeasured
        # With α = (C + λ₀I)⁻¹(y₀ − τ₀m): E[β₀] = X₀ᵀα + ρX₁ᵀV⁻¹(τ₀y₁/τ₁ − Aᵀα) − ρcX_rᵀα
        on_target, on_remeasured = np.zeros((2, len(self.target.eigenvalues)))
        on_source = np.zeros(len(study.eigenvalues))
        for number, setting in enumerate(self.slices):
            weights, scales = self.weights[number].ravel(), self.nodes.scales[number].ravel()
            residuals = self.target.outcome @ setting.basis - scales[:, None] * setting.mean
            dual = setting.basis @ (
                weights @ (residuals / (setting.eigenvalues + self.nodes.penalties[number].reshape(-1, 1)))
            )
            unexplained = weights @ scales / setting.scale * study.outcome - dual @ self.reach(
                setting.correlation, setting.noise_slope
            )
            on_target += dual
            on_remeasured -= setting.correlation * setting.noise_slope * dual
            on_source += setting.correlation * unexplained / (study.eigenvalues + setting.penalty)
        coefficients = on_target @ self.target.rows + on_source @ study.rows
        return coefficients + on_remeasured @ remeasured.rows if remeasured else coefficients

    def _leave_out(self) -> tuple[Floats, float, Floats, float]:
        # Flattened weights also reach the nodes that only matter once some sample is gone, as few of many do.
        proposal, samples = normalised(_FLATTENING * self.nodes.log_weights), len(self.target.present)
        present = np.hstack([self.target.present, self.source.study.present])
        residuals, logs, log_densities, gains = [], [], [], []
        if samples > _MANY_SAMPLES:
            count = 6
        elif samples * present.shape[1] ** 2 < _FEW_PRODUCTS:
            count = 96
        else:
            count = 24
        for setting, chosen in self.chosen_nodes(proposal, count):
            nodes, counts = np.unique(chosen, return_counts=True)
            products = self._precisions(setting, self.nodes.penalties.flat[nodes], self.nodes.scales.flat[nodes])
            held_out, densities = leave_out(products, present, self.target.present.shape[1])
            residuals.append(held_out)
            middle = len(nodes) // 2
            gains += [self._gain(setting, nodes[middle], products[middle], present)] * len(nodes)
            log_densities.append(densities)
            logs.append(np.log(counts) + (1 - _FLATTENING) * self.nodes.log_weights.flat[nodes])
        log_evidence, log_weights = float(log_sum(self.nodes.log_weights)), np.concatenate(logs)
        log_weights += log_evidence - log_sum(log_weights)
        averaged, without = reweigh(log_weights[:, None] - np.concatenate(log_densities), np.concatenate(residuals))
        return averaged, log_evidence, without, float(normalised(log_weights) @ gains)

    def _gain(self, setting: Slice, node: int, products: Floats, present: Flags) -> float:
        """Returns the log of the variance at a held-out row without the source over that with it, at one node."""
        target, slots = self.target, self.target.present.shape[1]
        penalty = self.nodes.penalties.flat[node] + setting.noise_slope**2 * setting.penalty
        alone = target.precisions(np.array([penalty])) / self.nodes.scales.flat[node] ** 2
        with_source = held_out_variance(products[None], present, slots)
        return float(np.log(held_out_variance(alone, target.present, slots) / with_source)[0])

    def _precisions(self, setting: Slice, penalties: Floats, scales: Floats) -> Floats:
        """Returns the products under the studies' joint precision at each node, but for that of y with y."""
        # p(y₀, y₁) = p(y₀ | y₁)·p(y₁), so yᵀPy = (y₀/τ₀ − m)ᵀ(C + λ₀I)⁻¹(y₀/τ₀ − m) + y₁ᵀV⁻¹y₁/τ₁².
        # An indicator of a target row stands in for y₀, and one of a source row for y₁, also within m.
        target, study, remeasured = self.target, self.source.study, self.source.remeasured
        samples, target_slots = target.present.shape
        source_slots = study.present.shape[1]
        slots = target_slots + source_slots
        indicators = setting.basis.T @ target.responses[:, 1:]
        if source_slots:
            reach = setting.basis.T @ self.reach(setting.correlation, setting.noise_slope) / -setting.scale
            means = reach / (study.eigenvalues + setting.penalty) @ study.responses[:, 1:]
            if remeasured:
                means -= setting.noise_slope / setting.scale * setting.basis.T @ remeasured.responses[:, 1:]
            indicators = np.hstack([indicators, means])
        weights, scales = 1 / (setting.eigenvalues + penalties[:, None]), scales[:, None]
        given = (weights * (target.outcome @ setting.basis / scales - setting.mean)) @ indicators
        factors = np.where(np.arange(slots) < target_slots, 1 / scales, 1)[:, None]
        products = np.zeros((len(penalties), samples, 1 + slots, 1 + slots))
        products[..., 1:, 0] = given.reshape(-1, slots, samples).mT * factors
        products[..., 1:, 1:] = indicator_products(indicators.reshape(-1, slots, samples), weights) * (
            factors[..., None] * factors[..., None, :]
        )
        products[..., : 1 + target_slots, : 1 + target_slots] += (
            target.residual_products / (penalties * scales[:, 0] ** 2)[:, None, None, None]
        )
        if source_slots:
            source = study.precisions(np.array([setting.penalty]))[0] / setting.scale**2
            products[..., 1 + target_slots :, 0] += source[:, 1:, 0]
            products[..., 1 + target_slots :, 1 + target_slots :] += source[:, 1:, 1:]
        return products


def _student(deviation: Floats, width: float) -> Floats:
    """Returns the density of Student's t with three degrees of freedom."""
    return 2 / (np.pi * np.sqrt(3) * width) / (1 + (deviation / width) ** 2 / 3) ** 2
