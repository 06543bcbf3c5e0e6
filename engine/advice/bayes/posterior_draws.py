"""Posterior draws of what the user asks about: SNR, SSR, and the variances that a forecast needs.

SNR and SSR are those of the signal as it is on the target's rows. The ratios of the prior variances would be far
off for correlated features.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import Eigenbasis
from engine.advice.bayes.penalty_posterior import even_quantiles, penalty_posterior, pick
from engine.advice.bayes.shift_model import ShiftModel, Slice
from engine.base.arrays import Floats, Ints

DRAWS = 600
SEED = 0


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
    """Returns draws from a mixture. Only the parts that get a draw are made."""
    owners = np.random.default_rng(SEED).permutation(pick(weights, even_quantiles(DRAWS)))
    made, owners = np.unique(owners, return_inverse=True)
    return Draws(*np.array([list(vars(makers[part]()).values()) for part in made])[owners, :, np.arange(DRAWS)].T)


def draw_null(target: Eigenbasis) -> Draws:
    squares = target.outcome @ target.outcome + target.residual_squares
    noise = squares / np.random.default_rng(SEED).chisquare(target.dof, DRAWS)
    return _without_source(np.zeros(DRAWS), 1e-9 * noise, noise)


def _without_source(snr: Floats, signal: Floats, noise: Floats) -> Draws:
    zeros, ones = np.zeros(DRAWS), np.ones(DRAWS)
    return Draws(
        snr, zeros, signal, noise, correlation=zeros, source_penalty=ones, source_noise=ones, source_size=zeros
    )


def draw_alone(target: Eigenbasis) -> Draws:
    return draw_signal(target)[0]


def draw_signal(target: Eigenbasis, prior: Floats | None = None) -> tuple[Draws, Floats]:
    """Returns draws with no source, and the signal on the target's rows by [draw, axis of its eigenbasis]."""
    rng = np.random.default_rng(SEED)
    penalties, scales = penalty_posterior(target, prior).at(rng.permutation(even_quantiles(DRAWS)))
    signal = scales**2 * target.dof / rng.chisquare(target.dof, DRAWS)
    # Uᵀf | y ~ N(s·Uᵀy, s·σ²), with s = D/(D + λ)
    shares = target.eigenvalues / (target.eigenvalues + penalties[:, None])
    noise = signal * penalties
    fitted = shares * target.outcome + np.sqrt(shares * noise[:, None]) * rng.standard_normal(shares.shape)
    return _without_source(_variance(fitted.T, target, rng) / noise, signal, noise), fitted


def draw_shift_model(model: ShiftModel) -> Draws:
    rng = np.random.default_rng(SEED)
    target, source = model.target, model.source
    # All noise is drawn first, so that a draw's noise does not depend on how many fall in each slice.
    counts = [target.rows.shape[1], len(source.study.rows), *[len(target.eigenvalues)] * 3]
    common, *noises = np.split(_normals.first(sum(counts)), np.cumsum(counts)[:-1])
    on_target = target.rows @ common
    remeasured = source.remeasured.rows @ common if source.remeasured else on_target
    unconditioned = [on_target, source.study.rows @ common, remeasured, *noises]
    columns, start = [], 0
    alike = np.array([abs(setting.correlation) > priors.ALIKE for setting in model.slices])[:, None, None]
    for setting, nodes in model.chosen_nodes(model.weights * np.where(alike, priors.ALIKE_WEIGHT, 1), DRAWS):
        penalties, scales = model.nodes.penalties.flat[nodes], model.nodes.scales.flat[nodes]
        of_slice = [part[:, start : start + len(nodes)] for part in unconditioned]
        target_signal, source_signal = _condition(model, setting, penalties, scales, of_slice)
        start += len(nodes)
        noise = scales**2 * (penalties + setting.noise_slope**2 * setting.penalty)
        fixed = np.tile([[setting.correlation], [setting.penalty], [setting.scale**2 * setting.penalty]], len(nodes))
        columns.append((target_signal, source_signal - target_signal, np.vstack([scales**2, noise, fixed])))
    target_signal, shift, variances = (np.hstack(part) for part in zip(*columns, strict=True))
    realised = _variance(target_signal, target, rng)
    size = np.full(DRAWS, float(source.study.dof))
    table = np.vstack([realised / variances[1], _variance(shift, target, rng) / realised, variances, size])
    return Draws(*table[:, rng.permutation(DRAWS)])


class _Normals:
    """Normal numbers by [row, draw]. Every model takes the same, since drawing them is a third of the work."""

    def __init__(self) -> None:
        self._rng, self._drawn, self._lock = np.random.default_rng(SEED + 2), np.empty((0, DRAWS)), Lock()

    def first(self, rows: int) -> Floats:
        with self._lock:
            if (more := rows - len(self._drawn)) > 0:
                self._drawn = np.vstack([self._drawn, self._rng.standard_normal((more, DRAWS))])
            return self._drawn[:rows]


_normals = _Normals()


def _condition(
    model: ShiftModel, setting: Slice, penalties: Floats, scales: Floats, unconditioned: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """Returns the target's and the source's signal on the target's rows, by Matheron's rule.

    A prior draw (f*, y*) gives the posterior draw f* + Cov(f, y)·Cov(y)⁻¹(y − y*): first for y₁, then for y₀ given y₁.
    """
    target, study, remeasured = model.target, model.source.study, model.source.remeasured
    on_target, on_source, on_remeasured, source_noise, shift, noise, unmatched_noise = unconditioned
    rho, noise_slope, eigenvalues = setting.correlation, setting.noise_slope, target.eigenvalues[:, None]
    spread, apart = (study.eigenvalues + setting.penalty)[:, None], np.sqrt(1 - rho**2)
    source_dual = (
        study.outcome[:, None] / setting.scale - on_source - np.sqrt(setting.penalty) * source_noise
    ) / spread
    shift = np.sqrt(eigenvalues) * shift
    reach = model.reach(rho, noise_slope)
    simulated = rho * on_target + reach @ source_dual + apart * shift + np.sqrt(penalties) * noise
    if remeasured:
        missing = np.sqrt(setting.penalty) * model.unmatched_root @ unmatched_noise
        simulated += noise_slope * (remeasured.responses[:, :1] / setting.scale - on_remeasured + missing)
    innovation = setting.basis.T @ (target.outcome[:, None] / scales - simulated)
    dual = setting.basis @ (innovation / (setting.eigenvalues[:, None] + penalties))
    common = on_target + rho * eigenvalues * dual + model.reach(1, 0) @ (source_dual - reach.T @ dual / spread)
    if remeasured:
        common -= noise_slope * target.rows @ (remeasured.rows.T @ dual)
    return scales * (rho * common + apart * (shift + apart * eigenvalues * dual)), setting.scale * common


def _variance(signals: Floats, target: Eigenbasis, rng: np.random.Generator) -> Floats:
    """Returns the variance over the population from which the target's rows are a sample."""
    return (signals**2).sum(axis=0) / rng.chisquare(target.dof, signals.shape[1])
