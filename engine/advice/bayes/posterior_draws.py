"""Posterior draws of what the user asks about: SNR, SSR, and the variances that a forecast needs.

SNR and SSR are those of the signal as it is on the target's rows. The ratios of the prior variances would be far
off for correlated features.
"""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from engine.advice.bayes.eigenbasis import Spectral
from engine.advice.bayes.penalty_posterior import even_quantiles, penalty_posterior, pick
from engine.advice.bayes.shift_model import Slice, Transfer
from engine.base.arrays import Floats

DRAWS = 600
SEED = 0
_ALIKE, _ALIKE_WEIGHT = 0.97, 0.35
"""The prior that predicts best leans hard towards equal coefficients. For intervals it is flattened there."""


@dataclass(frozen=True, eq=False)
class Draws:
    """Arrays of one length, in random order. With no lender its size and the correlation are 0."""

    snr: Floats
    ssr: Floats
    signal: Floats
    """The prior variance of the target's coefficients."""
    noise: Floats
    correlation: Floats
    lender_penalty: Floats
    lender_noise: Floats
    lender_size: Floats

    def first(self, count: int) -> "Draws":
        return Draws(*(values[:count] for values in vars(self).values()))


def mix(draws: Sequence[Draws], weights: Floats) -> Draws:
    owners = np.random.default_rng(SEED).permutation(pick(weights, even_quantiles(DRAWS)))
    return Draws(*np.array([astuple(each) for each in draws])[owners, :, np.arange(DRAWS)].T)


def draw_alone(target: Spectral) -> Draws:
    rng = np.random.default_rng(SEED)
    penalties, scales = penalty_posterior(target).at(rng.permutation(even_quantiles(DRAWS)))
    signal = scales**2 * target.freedom / rng.chisquare(target.freedom, DRAWS)
    shares = target.strengths / (target.strengths + penalties[:, None])
    noise = signal * penalties
    fitted = shares * target.outcome + np.sqrt(shares * noise[:, None]) * rng.standard_normal(shares.shape)
    zeros, ones = np.zeros(DRAWS), np.ones(DRAWS)
    return Draws(_variance(fitted.T, target, rng) / noise, zeros, signal, noise, zeros, ones, ones, zeros)


def draw_transfer(transfer: Transfer) -> Draws:
    rng = np.random.default_rng(SEED)
    target, lender = transfer.target, transfer.lender
    # All noise is drawn first, so that a draw's noise does not depend on how many fall in each slice.
    common = rng.standard_normal((target.rows.shape[1], DRAWS))
    noises = rng.standard_normal((3, len(target.strengths), DRAWS))
    priors = [target.rows @ common, lender.study.rows @ common, (lender.twins or target).rows @ common]
    priors += [rng.standard_normal(priors[1].shape), *noises]
    columns, start = [], 0
    alike = np.array([abs(each.correlation) > _ALIKE for each in transfer.slices])[:, None, None]
    for each, nodes in transfer.chosen_nodes(transfer.weights * np.where(alike, _ALIKE_WEIGHT, 1), DRAWS):
        penalties, scales = transfer.nodes.penalties.flat[nodes], transfer.nodes.scales.flat[nodes]
        own, lent = _condition(transfer, each, penalties, scales, [p[:, start : start + len(nodes)] for p in priors])
        start += len(nodes)
        noise = scales**2 * (penalties + each.carry**2 * each.penalty)
        fixed = np.tile([[each.correlation], [each.penalty], [each.scale**2 * each.penalty]], len(nodes))
        columns.append((own, lent - own, np.vstack([scales**2, noise, fixed])))
    own, shift, variances = (np.hstack(part) for part in zip(*columns, strict=True))
    realised = _variance(own, target, rng)
    size = np.full(DRAWS, float(lender.study.freedom))
    table = np.vstack([realised / variances[1], _variance(shift, target, rng) / realised, variances, size])
    return Draws(*table[:, rng.permutation(DRAWS)])


def _condition(
    transfer: Transfer, each: Slice, penalties: Floats, scales: Floats, priors: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """The target's and the lender's signal on the target's rows: prior draws, moved to agree with the data."""
    target, study, twins = transfer.target, transfer.lender.study, transfer.lender.twins
    on_target, on_lender, on_twins, lender_noise, shift, noise, unmatched_noise = priors
    rho, carry, strengths = each.correlation, each.carry, target.strengths[:, None]
    spread, apart = (study.strengths + each.penalty)[:, None], np.sqrt(1 - rho**2)
    lent = (study.outcome[:, None] / each.scale - on_lender - np.sqrt(each.penalty) * lender_noise) / spread
    shift = np.sqrt(strengths) * shift
    reach = transfer.reach(rho, carry)
    simulated = rho * on_target + reach @ lent + apart * shift + np.sqrt(penalties) * noise
    if twins:
        missing = np.sqrt(each.penalty) * transfer.unmatched_root @ unmatched_noise
        simulated += carry * (twins.responses[:, :1] / each.scale - on_twins + missing)
    surprise = each.basis.T @ (target.outcome[:, None] / scales - simulated)
    dual = each.basis @ (surprise / (each.strengths[:, None] + penalties))
    common = on_target + rho * strengths * dual + transfer.reach(1, 0) @ (lent - reach.T @ dual / spread)
    if twins:
        common -= carry * target.rows @ (twins.rows.T @ dual)
    return scales * (rho * common + apart * (shift + apart * strengths * dual)), each.scale * common


def _variance(signals: Floats, target: Spectral, rng: np.random.Generator) -> Floats:
    """The variance over the population from which the target's rows are a sample."""
    return (signals**2).sum(axis=0) / rng.chisquare(target.freedom, signals.shape[1])
