"""Posterior draws of what the user asks about: SNR, SSR, and the variances that a forecast needs.

SNR and SSR are those of the signal as it is on the target's rows. The ratios of the prior variances would be far
off for correlated features.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.advice.bayes.penalty_posterior import even_quantiles, penalty_posterior, pick
from engine.advice.bayes.shift_model import ShiftModel, Slice
from engine.base.arrays import Floats, Ints

DRAWS = 600
SEED = 0
_POOL_STEP = 512


@dataclass(frozen=True, eq=False)
class Draws:
    """Arrays of one length, in random order. With no source its size and the correlation are 0."""

    snr: Floats
    ssr: Floats
    signal: Floats
    """The prior variance of the target's coefficients."""
    noise: Floats
    correlation: Floats
    source_penalty: Floats
    source_noise: Floats
    source_size: Floats

    def at(self, places: Ints) -> "Draws":
        return Draws(*(values[places] for values in vars(self).values()))


def mix(makers: Sequence[Callable[[], Draws]], weights: Floats) -> Draws:
    """Only the parts that get a draw are made."""
    owners = np.random.default_rng(SEED).permutation(pick(weights, even_quantiles(DRAWS)))
    made, owners = np.unique(owners, return_inverse=True)
    return Draws(*np.array([list(vars(makers[k]()).values()) for k in made])[owners, :, np.arange(DRAWS)].T)


def draw_null(target: Eigenbasis) -> Draws:
    squares = target.outcome @ target.outcome + target.residual_squares
    noise, zeros, ones = (
        squares / np.random.default_rng(SEED).chisquare(target.dof, DRAWS),
        np.zeros(DRAWS),
        np.ones(DRAWS),
    )
    return Draws(zeros, zeros, 1e-9 * noise, noise, zeros, ones, ones, zeros)


def draw_alone(target: Eigenbasis) -> Draws:
    return draw_signal(target)[0]


def draw_signal(target: Eigenbasis, prior: Floats | None = None) -> tuple[Draws, Floats]:
    """With no source. The second result is the signal on the target's rows, [draw, axis of its eigenbasis]."""
    rng = np.random.default_rng(SEED)
    penalties, scales = penalty_posterior(target, prior).at(rng.permutation(even_quantiles(DRAWS)))
    signal = scales**2 * target.dof / rng.chisquare(target.dof, DRAWS)
    # Uᵀf | y ~ N(s·Uᵀy, s·σ²), with s = D/(D + λ)
    shares = target.eigenvalues / (target.eigenvalues + penalties[:, None])
    noise = signal * penalties
    fitted = shares * target.outcome + np.sqrt(shares * noise[:, None]) * rng.standard_normal(shares.shape)
    zeros, ones = np.zeros(DRAWS), np.ones(DRAWS)
    return Draws(_variance(fitted.T, target, rng) / noise, zeros, signal, noise, zeros, ones, ones, zeros), fitted


def draw_shift_model(model: ShiftModel) -> Draws:
    rng = np.random.default_rng(SEED)
    target, source = model.target, model.source
    # All noise is drawn first, so that a draw's noise does not depend on how many fall in each slice.
    counts = [target.rows.shape[1], len(source.study.rows), *[len(target.eigenvalues)] * 3]
    common, *noises = np.split(_normals(sum(counts)), np.cumsum(counts)[:-1])
    on_target = target.rows @ common
    remeasured = source.remeasured.rows @ common if source.remeasured else on_target
    unconditioned = [on_target, source.study.rows @ common, remeasured, *noises]
    columns, start = [], 0
    alike = np.array([abs(each.correlation) > priors.ALIKE for each in model.slices])[:, None, None]
    for each, nodes in model.chosen_nodes(model.weights * np.where(alike, priors.ALIKE_WEIGHT, 1), DRAWS):
        penalties, scales = model.nodes.penalties.flat[nodes], model.nodes.scales.flat[nodes]
        own, lent = _condition(
            model, each, penalties, scales, [p[:, start : start + len(nodes)] for p in unconditioned]
        )
        start += len(nodes)
        noise = scales**2 * (penalties + each.noise_slope**2 * each.penalty)
        fixed = np.tile([[each.correlation], [each.penalty], [each.scale**2 * each.penalty]], len(nodes))
        columns.append((own, lent - own, np.vstack([scales**2, noise, fixed])))
    own, shift, variances = (np.hstack(part) for part in zip(*columns, strict=True))
    realised = _variance(own, target, rng)
    size = np.full(DRAWS, float(source.study.dof))
    table = np.vstack([realised / variances[1], _variance(shift, target, rng) / realised, variances, size])
    return Draws(*table[:, rng.permutation(DRAWS)])


def _normals(rows: int) -> Floats:
    """[row, draw]. Every model takes the same ones, since drawing them is a third of the work."""
    return _normal_pool(-(-rows // _POOL_STEP) * _POOL_STEP)[:rows]


@lru_cache(2)
def _normal_pool(rows: int) -> Floats:
    return np.random.default_rng(SEED + 2).standard_normal((rows, DRAWS))


def _condition(
    model: ShiftModel, each: Slice, penalties: Floats, scales: Floats, unconditioned: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """The target's and the source's signal on the target's rows, by Matheron's rule.

    A prior draw (f*, y*) gives the posterior draw f* + Cov(f, y)·Cov(y)⁻¹(y − y*): first for y₁, then for y₀ given y₁.
    """
    target, study, remeasured = model.target, model.source.study, model.source.remeasured
    on_target, on_source, on_remeasured, source_noise, shift, noise, unmatched_noise = unconditioned
    rho, noise_slope, eigenvalues = each.correlation, each.noise_slope, target.eigenvalues[:, None]
    spread, apart = (study.eigenvalues + each.penalty)[:, None], np.sqrt(1 - rho**2)
    lent = (study.outcome[:, None] / each.scale - on_source - np.sqrt(each.penalty) * source_noise) / spread
    shift = np.sqrt(eigenvalues) * shift
    reach = model.reach(rho, noise_slope)
    simulated = rho * on_target + reach @ lent + apart * shift + np.sqrt(penalties) * noise
    if remeasured:
        missing = np.sqrt(each.penalty) * model.unmatched_root @ unmatched_noise
        simulated += noise_slope * (remeasured.responses[:, :1] / each.scale - on_remeasured + missing)
    innovation = each.basis.T @ (target.outcome[:, None] / scales - simulated)
    dual = each.basis @ (innovation / (each.eigenvalues[:, None] + penalties))
    common = on_target + rho * eigenvalues * dual + model.reach(1, 0) @ (lent - reach.T @ dual / spread)
    if remeasured:
        common -= noise_slope * target.rows @ (remeasured.rows.T @ dual)
    return scales * (rho * common + apart * (shift + apart * eigenvalues * dual)), each.scale * common


def _variance(signals: Floats, target: Eigenbasis, rng: np.random.Generator) -> Floats:
    """The variance over the population from which the target's rows are a sample."""
    return (signals**2).sum(axis=0) / rng.chisquare(target.dof, signals.shape[1])
