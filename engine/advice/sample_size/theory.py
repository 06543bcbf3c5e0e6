"""Learning curves in theory, for draws from the posterior. The outcome that is fitted has variance 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles, pick
from engine.advice.bayes.posterior_draws import SEED, Draws
from engine.advice.bayes.problem import Problem
from engine.advice.results.analysis import GainMap, Spectrum
from engine.advice.sample_size.spectrum import estimate_spectrum
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile
from engine.theory.shift_correction import two_study_error

CURVES = 201


def shuffled_quantiles(stream: int, count: int = CURVES) -> Floats:
    return np.random.default_rng([SEED, 1 + stream]).permutation(even_quantiles(count))


@dataclass(frozen=True, eq=False)
class Theory:
    spectrum: Spectrum
    row_length: float
    """The mean squared length of a row, in the coordinates to which the draws refer."""
    draws: Draws
    snr: Floats
    """The SNR's draws from the whole posterior, of which `draws` are a part."""
    rows: int
    """The number of the target's rows today."""
    pace: Floats | float
    """How many independent rows one more is worth, for all draws or as a column."""
    overlap: float = 0.0
    """Further rows repeat a source's as today's do, so each makes this much of a source's row redundant."""
    head_start: int = 0
    """The rows that the pooled model has beside the target's own, as standards are."""

    def errors(self, sizes: Floats) -> tuple[Floats, Floats]:
        """Returns the mean squared errors by [draw, size], with the sources and without."""
        pooled, alone = self._errors(sizes)
        if self.head_start:
            pooled = self._errors(sizes + self.head_start)[0]
        return pooled, alone

    def _errors(self, sizes: Floats) -> tuple[Floats, Floats]:
        draws, samples = self.draws, np.maximum(sizes * self.pace, 2)
        error = partial(two_study_error, self.spectrum.values, self.spectrum.multiplicities, samples)
        penalty, noise = (draws.noise / draws.signal / self.row_length)[:, None], draws.noise[:, None]
        alone = noise * error(penalty)
        if not draws.source_size.any():
            return alone, alone
        source_rows = np.maximum(draws.source_size[:, None] - self.overlap * (samples - self.rows * self.pace), 0)
        pooled = noise * error(
            penalty, source_rows, draws.source_penalty[:, None] / self.row_length, draws.correlation[:, None]
        )
        return np.minimum(np.minimum.accumulate(pooled, axis=1), alone), alone

    def gain(self) -> Floats:
        """Returns today's log(MSE alone / MSE pooled) for each draw."""
        pooled, alone = self.errors(np.array([self.rows]))
        return np.log(alone / pooled)[:, 0]

    def gain_map(self, source_size: int, opposed: bool) -> GainMap:
        """Returns the gain from a source like the target in all but its shift, for SNRs around the estimated one.

        An SSR above 2 gains only as reversed effects, so the map goes there only for an `opposed` source.
        """
        draws, snr, some = self.draws, float(np.median(self.snr)), self.draws.snr > 0
        snrs = np.geomspace(min(0.1, max(snr, 0.01) / 2), max(100, snr * 5), 60)
        ssrs = np.geomspace(0.002, 4 if opposed else 2, 61)
        # With correlated features the realised SNR is not the prior's. Their ratio is kept as it is in the data.
        ratio = np.median((draws.snr * draws.noise / draws.signal)[some]) / self.row_length if some.any() else 1
        error = partial(two_study_error, self.spectrum.values, self.spectrum.multiplicities, self.rows, ratio / snrs)
        return GainMap(snrs, ssrs, 1 - np.sqrt(error(source_size, ratio / snrs, 1 - ssrs[:, None] / 2) / error()))


def ridge_theory(problem: Problem, features: int, draws: Draws, kept: Sequence[int]) -> Theory:
    """Returns ridge's theory, with fewer of the draws in which nearly all of today's error could be learnt away.

    With more features than rows, the likelihood cannot tell noise from a signal spread thinly over all axes. The
    model's prior leaves that open, but in real data it is nearly always noise.
    """
    rows = len(problem.labels[0])
    pace, overlap = problem.effective_rows / rows, problem.overlap(kept)
    theory = Theory(*estimate_spectrum(problem, features), draws, draws.snr, rows, pace, overlap)
    noise_shares = draws.noise / theory.errors(np.array([rows]))[0][:, 0]
    weights = np.minimum(noise_shares / priors.USUAL_NOISE_SHARE, 1)
    return replace(theory, draws=draws.at(pick(weights, even_quantiles(CURVES))))


def lasso_theory(problem: Problem, features: int, coefficients: Floats, error: float, source_rows: int) -> Theory:
    """Returns the theory of a Lasso with k active features, which learns as ridge does on d = k(1 + 2·log(p/k)).

    That d is about the number of rows from which it finds them without noise (Donoho and Tanner). Each draw has its own
    k, its own share of the `source_rows`, and the signal that explains the held-out `error` with those.
    """
    # (Σ|β|)²/Σβ² counts the Lasso's small false finds too, and (Σβ²)²/Σβ⁴ only its largest; k is their geometric mean.
    squares = coefficients**2 + 1e-100
    active = np.abs(coefficients).sum() * np.sqrt(squares.sum() / (squares @ squares))
    active = np.clip(active * np.exp(priors.SUPPORT_DOUBT * normal_quantile(shuffled_quantiles(6))), 1, features)
    dimensions = np.minimum(active * (1 + priors.LASSO_COST * np.log(features / active)), features)
    extra, rows = source_rows * priors.LEAST_LENT ** shuffled_quantiles(7), problem.effective_rows
    # Ridge has e = 1 − s + s/(1 + sa), with a = n/(de). So the signal is s = (u + √(u² + 4u/a))/2, with u = 1 − e.
    error = min(error, 0.99)
    explained = 1 - error
    signal = (explained + np.sqrt(explained**2 + 4 * explained * dimensions * error / (rows + extra))) / 2
    noise, scale = np.maximum(1 - signal, priors.LEAST_NOISE_SHARE * error + 1e-9), features / dimensions
    draws = Draws(
        snr=signal / noise,
        ssr=np.zeros(CURVES),
        signal=1 - noise,
        noise=noise,
        correlation=np.ones(CURVES),
        source_penalty=noise / (1 - noise),
        source_noise=noise,
        source_size=extra * scale,
    )
    pace = rows / len(problem.labels[0]) * scale[:, None]
    return Theory(Spectrum(np.ones(1), np.array([features])), 1.0, draws, draws.snr, len(problem.labels[0]), pace)
