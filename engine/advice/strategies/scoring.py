"""How sure a held-out error is, and how sure the difference between two is.

Held-out losses are not independent: each sample helps to predict the others, and the error of the one model that
is fitted differs from its average over studies. Textbook intervals are therefore too narrow (Bates, Hastie and
Tibshirani). Twice their variance, on the log scale and with Student's t, holds in the calibration study.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from engine.advice import priors
from engine.advice.results.analysis import Estimate
from engine.base.arrays import Flags, Floats


@dataclass(frozen=True, eq=False)
class Score:
    losses: Floats
    """One for each held-out sample, with the mean squared error as their mean."""

    @classmethod
    def of(cls, residuals: Floats, present: Flags) -> "Score":
        return cls(np.maximum((residuals**2).sum(axis=1) * len(present) / present.sum(), 1e-30))

    @property
    def mse(self) -> float:
        return float(self.losses.mean())

    def mse_at(self, quantiles: Floats) -> Floats:
        """Quantiles of the true mean squared error."""
        # log MSE ~ log(mean loss) + t·√(2·CV²/n), for the losses' coefficient of variation CV
        n = len(self.losses)
        seen = (self.losses / self.mse).var(ddof=1)
        dispersion = (n * seen + priors.PRIOR_SAMPLES * priors.GAUSSIAN_DISPERSION) / (n + priors.PRIOR_SAMPLES)
        return self.mse * np.exp(np.sqrt(priors.DEPENDENCE * dispersion / n) * stdtrit(n - 1, quantiles))

    def rmse(self, scale: float) -> Estimate:
        return Estimate(*(scale * np.sqrt(self.mse_at(np.array([0.5, 0.05, 0.95])))).tolist())

    def ratio_at(self, other: "Score", quantiles: Floats) -> Floats:
        """Quantiles of this true error over the other's."""
        return self.mse / other.mse * np.exp(self._paired_error(other) * stdtrit(len(self.losses) - 1, quantiles))

    def beats(self, other: "Score") -> float:
        """The probability that this true error is below the other's."""
        return float(stdtr(len(self.losses) - 1, np.log(other.mse / self.mse) / self._paired_error(other)))

    def _paired_error(self, other: "Score") -> float:
        # By the delta method, log(mean a / mean b) varies as the mean of a/mean a − b/mean b.
        differences = self.losses / self.mse - other.losses / other.mse
        # The last term keeps two nearly equal models, whose spread of differences is tiny, from a sure verdict.
        n = len(differences)
        return float(np.sqrt(priors.DEPENDENCE * differences.var(ddof=1) / n + 1 / n**2))


def prediction_margin(residuals: Floats) -> float:
    """Half the width of a 90% prediction interval: from the residuals' ranks, or Student's t when they are few."""
    n = len(residuals)
    if n < 40:
        return float(stdtrit(n - 1, 0.95) * np.sqrt(np.mean(residuals**2)))
    return float(np.sort(np.abs(residuals))[int(np.ceil(0.9 * (n + 1))) - 1])
