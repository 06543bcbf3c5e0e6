"""Learning curves in theory, for draws from the posterior: those of ridge regression, and those of the Lasso."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles, pick
from engine.advice.bayes.posterior_draws import SEED, Draws
from engine.advice.results.analysis import GainMap, Spectrum
from engine.base.arrays import Floats
from engine.theory.shift_correction import two_study_error


@dataclass(frozen=True, eq=False)
class Curves:
    """Mean squared errors by [draw, size], where the outcome that is fitted has variance 1."""

    pooled: Floats
    alone: Floats
    noise: Floats


class RidgeTheory:
    def __init__(self, spectrum: Spectrum, row_length: float) -> None:
        """`row_length` is the mean squared length of a row, in the coordinates to which the draws refer."""
        self._error, self._row_length = partial(two_study_error, spectrum.values, spectrum.multiplicities), row_length

    def curves(self, draws: Draws, samples: Floats, replaced: Floats | float = 0.0) -> Curves:
        """At these numbers of independent rows. `replaced` counts the source's rows that each size makes redundant."""
        penalty, noise = (draws.noise / draws.signal / self._row_length)[:, None], draws.noise[:, None]
        alone = noise * self._error(samples, penalty)
        if not draws.source_size.any():
            return Curves(alone, alone, draws.noise)
        lent, source_penalty = np.maximum(draws.source_size[:, None] - replaced, 0), draws.source_penalty[:, None]
        pooled = noise * self._error(
            samples, penalty, lent, source_penalty / self._row_length, draws.correlation[:, None]
        )
        return Curves(np.minimum(np.minimum.accumulate(pooled, axis=1), alone), alone, draws.noise)

    def plausible(self, draws: Draws, samples: float, count: int, measured: float = np.inf) -> Draws:
        """Some of the draws, with fewer of those in which nearly all of today's error could be learnt away.

        With more features than rows, the likelihood cannot tell noise from a signal spread thinly over all axes. The
        model's prior leaves that open, but in real data it is nearly always noise. Draws that have seen only
        part of the data are also doubted if their error is well above the `measured` one.
        """
        errors = self.curves(draws, np.array([samples])).pooled[:, 0]
        excess = np.log(np.maximum(errors / measured, 1)) / priors.STRAY_IF_WRONG
        weights = np.minimum(draws.noise / errors / priors.USUAL_NOISE_SHARE, 1) / (1 + excess**2 / 3) ** 2
        return draws.at(pick(weights, even_quantiles(count)))

    def gain(self, draws: Draws, samples: float) -> Floats:
        """log(MSE alone / MSE pooled) for each draw."""
        curves = self.curves(draws, np.array([samples]))
        return np.log(curves.alone / curves.pooled)[:, 0]

    def gain_map(self, draws: Draws, size: int, source_size: int, opposed: bool) -> GainMap:
        """The gain from a source like the target in all but its shift, for SNRs around the estimated one.

        An SSR above 2 gains only as reversed effects, so the map goes there only for an `opposed` source.
        """
        snr, some = float(np.median(draws.snr)), draws.snr > 0
        snrs = np.geomspace(min(0.1, max(snr, 0.01) / 2), max(100, snr * 5), 60)
        ssrs = np.geomspace(0.002, 4 if opposed else 2, 61)
        # With correlated features the realised SNR is not the prior's. Their ratio is kept as it is in the data.
        ratio = np.median((draws.snr * draws.noise / draws.signal)[some]) / self._row_length if some.any() else 1
        corrected = self._error(size, ratio / snrs, source_size, ratio / snrs, 1 - ssrs[:, None] / 2)
        return GainMap(snrs, ssrs, 1 - np.sqrt(corrected / self._error(size, ratio / snrs)))


def lasso_error(features: int, active: Floats, noise: Floats, samples: Floats) -> Floats:
    """The tuned Lasso's error, by the state evolution of Donoho, Maleki and Montanari. The arguments broadcast.

    The `active` coefficients are normal and hold the variance 1 − σ². Each is seen through noise of variance
    t² = error/n, and soft thresholded at the best of a few multiples of t. So error = σ² + Σ risk(t).
    """
    active, noise, samples = (each[..., None] for each in np.broadcast_arrays(active, noise, samples))
    multiples, variance, error = np.array([0.3, 0.9, 1.4, 1.9, 2.5, 3.2]), (1 - noise) / active, np.ones(noise.shape)

    def kept_squares(u: Floats) -> Floats:
        """E[η²] for a standard normal value thresholded at u: 2((1 + u²)Φ(−u) − uφ(u))."""
        return 2 * ((1 + u**2) * ndtr(-u) - u * np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi))

    of_zeros = (features - active) * kept_squares(multiples)
    for _ in range(20):
        seen = error / (samples - 1)
        u = multiples * np.sqrt(seen / (variance + seen))
        # E(η − β)² = E η² − 2·E[ηβ] + v, and by Stein's lemma E[ηβ] = 2vΦ(−u).
        of_active = active * ((variance + seen) * kept_squares(u) + variance * (1 - 4 * ndtr(-u)))
        error = np.minimum(noise + (seen * of_zeros + of_active).min(axis=-1, keepdims=True), 1)
    return (error * (1 + 1 / samples))[..., 0]


def lasso_curves(
    coefficients: Floats, features: int, errors: Floats, samples: Floats, fitted: float, lent: float
) -> Curves:
    """For each of the `errors` that `fitted` rows gave, the noise that explains it, given a number of active features.

    That number is drawn around the fit's own. Sources act as a drawn share of their `lent` rows.
    """
    rng, count, squares = np.random.default_rng(SEED), len(errors), coefficients**2 + 1e-100
    # (Σ|β|)²/Σβ² counts the Lasso's small false finds too, and (Σβ²)²/Σβ⁴ only its largest; this is their mean.
    own = np.abs(coefficients).sum() * np.sqrt(squares.sum() / (squares @ squares))
    active = np.clip(own * np.exp(priors.SUPPORT_DOUBT * rng.permutation(ndtri(even_quantiles(count)))), 1, features)
    extra = (lent * priors.LEAST_LENT ** rng.permutation(even_quantiles(count)))[:, None]
    trials = 1 / (1 + np.exp(-np.linspace(-9, 4, 20)))
    reached = np.maximum.accumulate(lasso_error(features, active[:, None], trials, fitted + extra), axis=1)
    pairs = zip(np.log(errors), np.log(reached), strict=True)
    noise = np.exp([np.interp(error, each, np.log(trials)) for error, each in pairs])
    noise = np.maximum(noise, errors * priors.LEAST_NOISE_SHARE).clip(max=trials[-1])
    alone = lasso_error(features, active[:, None], noise[:, None], samples)
    return Curves(
        lasso_error(features, active[:, None], noise[:, None], samples + extra) if lent else alone, alone, noise
    )
