"""The error to expect at other target sizes.

Theory gives the shape: what share of today's removable error is left at each size. The level is the held-out error
that was measured, with its uncertainty. So the forecast passes through what the data show.
"""

from functools import partial

import numpy as np

from engine.advice.bayes.penalty_posterior import even_quantiles
from engine.advice.bayes.posterior_draws import SEED, Draws
from engine.advice.results.analysis import Estimate, Forecast, GainMap, Spectrum
from engine.advice.sample_size.goal import sizes_reaching
from engine.advice.strategies.scoring import Score
from engine.base.arrays import Floats
from engine.theory.shift_correction import two_study_error

_DRAWS = 200


class Forecaster:
    def __init__(
        self, spectrum: Spectrum, row_length: float, draws: Draws, size: int, samples: int, alone: Score
    ) -> None:
        """`size` counts the target's rows, and `samples` the distinct samples that they come from."""
        self._row_length, self._size, self._alone = row_length, size, alone
        self._error = partial(two_study_error, spectrum.values, spectrum.multiplicities)
        self._draws = draws.first(_DRAWS)
        doublings = np.r_[np.arange(-4, 4, 1 / 3), np.arange(4, 10.1, 0.5)]
        self._sizes = np.unique(np.clip(np.round(size * 2**doublings), 4, max(100_000, 20 * size)))
        self._now = int(np.searchsorted(self._sizes, size))
        self._penalties = (self._draws.noise / self._draws.signal / row_length)[:, None]
        self._samples = np.maximum(self._sizes * samples / size, 2)
        self._without = self._error(self._samples, self._penalties)
        rng = np.random.default_rng(SEED)
        self._level, self._gain = (rng.permutation(even_quantiles(_DRAWS)) for _ in range(2))

    def forecast(self, recommended: Score, pooled: bool, overlap: float, scale: float) -> Forecast:
        """`pooled` says whether the recommended strategy uses sources, and `scale` restores the outcome's units.

        `overlap` is the share of target rows whose outcome a source repeats. Further rows are taken to overlap alike,
        so each replaces that much of a source row, until the source has none left that is new.
        """
        draws, theory = self._draws, self._without
        if pooled:
            lent = np.maximum(draws.source_size[:, None] - overlap * (self._samples - self._samples[self._now]), 0)
            source = lent, draws.source_penalty[:, None] / self._row_length, draws.correlation[:, None]
            theory = np.minimum.accumulate(self._error(self._samples, self._penalties, *source), axis=1)
        now = recommended.mse_at(self._level)
        now_alone = now * self._alone.ratio_at(recommended, self._gain) if pooled else now
        # Copies make today's fit better than the theory of distinct samples, but cannot lower the noise.
        floor = np.maximum(now / theory[:, self._now], draws.noise * (overlap > 0))
        floor = np.minimum(floor, np.minimum(now, now_alone) / (1 + 1 / self._size))
        curve = self._anchored(theory, now, floor)
        alone = self._anchored(self._without, now_alone, floor) if pooled else curve
        return Forecast(self._sizes, curve * scale**2, alone * scale**2, floor * scale**2)

    def worth(self, forecast: Forecast, with_sources: Score, without: Score, most: float) -> Estimate:
        """How many more target samples alone would match this error, up to what the sources' rows could tell."""
        matched = forecast.alone[:, self._now] / without.ratio_at(with_sources, self._gain)
        return Estimate.of(
            np.clip(sizes_reaching(forecast.sizes, forecast.alone, matched) - self._size, 0, most).round()
        )

    def _anchored(self, theory: Floats, now: Floats, floor: Floats) -> Floats:
        left = (theory - 1) / (theory[:, self._now, None] - 1)
        # With fewer samples a tuned fit falls back on the mean, whose error is about 1 in these units.
        ceiling = np.maximum(now / (1 + 1 / self._size), 1)[:, None] * (1 + 1 / self._sizes)
        return np.minimum(floor[:, None] + (now - floor)[:, None] * left, ceiling)


def gain_map(
    spectrum: Spectrum, row_length: float, draws: Draws, size: int, source_size: int, opposed: bool
) -> GainMap:
    """The gain from a source like the target in all but its shift, for SNRs around the estimated one.

    An SSR above 2 gains only as reversed effects, so the map goes there only for an `opposed` source.
    """
    snr = float(np.median(draws.snr))
    snrs = np.geomspace(min(0.1, max(snr, 0.01) / 2), max(100, snr * 5), 60)
    ssrs = np.geomspace(0.002, 4 if opposed else 2, 61)
    # With correlated features the realised SNR is not the prior's. Their ratio is kept as it is in the data.
    penalties = np.median(draws.noise / draws.signal / row_length) * snr / snrs
    error = partial(two_study_error, spectrum.values, spectrum.multiplicities)
    alone = error(size, penalties)
    corrected = error(size, penalties, source_size, penalties, 1 - ssrs[:, None] / 2)
    return GainMap(snrs, ssrs, 1 - np.sqrt(corrected / alone))
