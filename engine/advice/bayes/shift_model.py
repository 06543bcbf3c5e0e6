"""The shared-plus-shift model of the target, given one lender.

The lender's coefficients are ω·g and the target's are scale·(ρ·g + √(1−ρ²)·d), with g and d standard normal. A
*slice* fixes the correlation ρ, the lender's penalty, and how much of a twin's noise the target repeats. Given the
lender's data the target's outcome is then Gaussian, and one eigendecomposition of the target's size serves every
scale and noise level of its own. The fit is the average over all of these, weighted by restricted likelihood.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.advice.bayes.eigenbasis import Spectral, by_sample, join_products, join_responses, sample_products
from engine.advice.bayes.leave_out import Fit, leave_out, reweigh
from engine.advice.bayes.penalty_posterior import (
    LOG_GRID,
    SCALE_DENSITY,
    Nodes,
    even_quantiles,
    integrate,
    log_sum,
    normalised,
    penalty_posterior,
    pick,
    reference_prior,
)
from engine.advice.bayes.source_groups import Lender, prior_correlation
from engine.base.arrays import Floats, Ints
from engine.base.progress import Progress

_TIED = 0.6
"""The prior probability that target and lender have about the same signal and noise sizes."""
_SIGNAL_TIE, _NOISE_TIE = 0.15, 0.25
"""How closely, on the log scale."""
_CARRY_KNOTS = ((0.0, 0.1, 0.4, 1.0), (-0.4, 0.0, 0.0, 0.95))
_LEAVE_OUT_NODES = 96
_GOLDEN, _SILVER = (np.sqrt(5) - 1) / 2, np.sqrt(2) - 1


@dataclass(frozen=True, eq=False)
class Slice:
    correlation: float
    carry: float
    """The slope of the target's noise on its twin's, with each divided by its study's coefficient scale."""
    penalty: float
    scale: float
    """The lender's, like the penalty."""
    strengths: Floats
    basis: Floats
    """With `strengths`, the eigendecomposition of the target's signal covariance given the lender."""
    mean: Floats
    """The lender's prediction of the target's outcome over the target's scale, in that basis."""


class Transfer:
    def __init__(self, target: Spectral, lender: Lender, progress: Progress) -> None:
        self.target, self.lender, self._progress = target, lender, progress
        self._own_posterior = penalty_posterior(lender.study)
        self._reference = reference_prior(target)
        self._cross = target.rows @ lender.study.rows.T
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

    def reach(self, correlation: float, carry: float) -> Floats:
        """Inner products of the lender's rows with the rows through which g reaches the target's outcome."""
        return correlation * self._cross - carry * self._twin_products[0] if carry else correlation * self._cross

    @cached_property
    def unmatched_root(self) -> Floats:
        """The symmetric square root of `Twins.unmatched`."""
        assert self.lender.twins
        values, vectors = np.linalg.eigh(self.lender.twins.unmatched)
        return (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T

    @cached_property
    def _twin_products(self) -> tuple[Floats, Floats, Floats]:
        assert self.lender.twins
        twins = self.lender.twins.rows
        mixed = self.target.rows @ twins.T
        return twins @ self.lender.study.rows.T, mixed + mixed.T, twins @ twins.T

    def _sample_slices(self) -> Nodes:
        """Spread slices over the prior of ρ, then as many again where the first found the posterior."""
        count = 12 if len(self.target.strengths) > 400 else 48 if self.lender.twins else 24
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
        carries = np.interp((0.25 + order * _SILVER) % 1, *_CARRY_KNOTS) * bool(self.lender.twins)
        added = [
            self._slice(*each) for each in zip(prior_correlation(quantiles), carries, penalties, scales, strict=True)
        ]
        self.slices += added
        carried, lender_signal = (carries**2 * penalties)[:, None, None], np.log(scales)[:, None, None]
        lender_noise = lender_signal + np.log(penalties)[:, None, None] / 2

        def log_prior(log_penalty: Floats, log_scale: Floats) -> Floats:
            whole = np.log(np.exp(log_penalty) + carried)
            free = SCALE_DENSITY * np.exp(np.interp(whole, LOG_GRID, self._reference))
            tied = _student(log_scale - lender_signal, _SIGNAL_TIE) / 2
            tied = tied * _student(log_scale + whole / 2 - lender_noise, _NOISE_TIE)
            return np.log(_TIED * tied + (1 - _TIED) * free) + log_penalty - whole

        return integrate(
            self.target,
            np.array([each.strengths for each in added]),
            np.array([self.target.outcome @ each.basis for each in added]),
            np.array([each.mean for each in added]),
            log_prior,
        )

    def _slice(self, correlation: float, carry: float, penalty: float, scale: float) -> Slice:
        self._progress.check()
        learned = self.reach(correlation, carry) / np.sqrt(self.lender.study.strengths + penalty)
        covariance = np.diag(self.target.strengths) - learned @ learned.T
        if self.lender.twins and carry:
            _, mixed, own = self._twin_products
            covariance += carry**2 * (own + penalty * self.lender.twins.unmatched) - correlation * carry * mixed
        strengths, basis = np.linalg.eigh(covariance)
        mean = self._predicted(correlation, carry, penalty, slice(1))[:, 0] @ basis / scale
        return Slice(correlation, carry, penalty, scale, np.maximum(strengths, 0), basis, mean)

    def _predicted(self, correlation: float, carry: float, penalty: float, columns: slice) -> Floats:
        """What these columns of the lender's responses predict for the target, in the lender's units."""
        study, twins = self.lender.study, self.lender.twins
        predicted = self.reach(correlation, carry) @ (
            study.responses[:, columns] / (study.strengths + penalty)[:, None]
        )
        return predicted + carry * twins.responses[:, columns] if twins else predicted

    def _coefficients(self) -> Floats:
        study, twins = self.lender.study, self.lender.twins
        on_target, on_twins = np.zeros((2, len(self.target.strengths)))
        on_lender = np.zeros(len(study.strengths))
        for i, each in enumerate(self.slices):
            weights, scales = self.weights[i].ravel(), self.nodes.scales[i].ravel()
            left = self.target.outcome @ each.basis - scales[:, None] * each.mean
            dual = each.basis @ (weights @ (left / (each.strengths + self.nodes.penalties[i].reshape(-1, 1))))
            lent = weights @ scales / each.scale * study.outcome - dual @ self.reach(each.correlation, each.carry)
            on_target += dual
            on_twins -= each.correlation * each.carry * dual
            on_lender += each.correlation * lent / (study.strengths + each.penalty)
        return on_target @ self.target.rows + on_lender @ study.rows + (on_twins @ twins.rows if twins else 0)

    def _leave_out(self) -> tuple[Floats, float, Floats]:
        # Flattened weights also reach the nodes that only matter once some sample is gone.
        proposal = normalised(0.7 * self.nodes.log_weights)
        present = np.hstack([self.target.present, self.lender.study.present])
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
        """The products of outcome and indicators under the joint precision of target and lender, at each node."""
        target, study, samples = self.target, self.lender.study, len(self.target.present)
        predicted = self._predicted(each.correlation, each.carry, each.penalty, slice(None)) / each.scale
        parts = join_responses([each.basis.T @ target.responses, each.basis.T @ predicted])
        observed, expected = (by_sample(part, samples) for part in parts)
        lender = study.precisions(np.array([each.penalty]))[0] / each.scale**2
        return np.array(
            [
                sample_products(observed / scale - expected, 1 / (each.strengths + penalty))
                + join_products([target.spare / (penalty * scale**2), lender])
                for penalty, scale in zip(penalties, scales, strict=True)
            ]
        )


def _student(deviation: Floats, width: float) -> Floats:
    """The density of Student's t with three degrees of freedom."""
    return 2 / (np.pi * np.sqrt(3) * width) / (1 + (deviation / width) ** 2 / 3) ** 2
