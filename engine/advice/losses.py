"""How sure a held-out error is, and how sure the difference between two is.

Held-out losses are not independent: each sample helps to predict the others, and the error of the one model that
is fitted differs from its average over studies. Textbook intervals are therefore too narrow (Bates, Hastie and
Tibshirani). Twice their variance, on the log scale and with Student's t, holds in the calibration study.
"""

from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.results.estimate import Estimate, middle_and_ends
from engine.advice.results.options import LEVEL
from engine.base.arrays import Flags, Floats
from engine.base.distributions import logistic, logit, student_below, student_quantile

_MOST_PAIRED = 2000


@dataclass(frozen=True, eq=False)
class Score:
    losses: Floats
    """One for each held-out sample, with the mean squared error as their mean."""
    usual_dispersion: float = 2.0
    """The squared coefficient of variation that the losses would have with normal residuals."""
    luck: float = 0.0
    """The log of the factor by which the true error seems to exceed these losses. No paired comparison uses it."""

    @classmethod
    def of(cls, residuals: Floats, present: Flags) -> "Score":
        squares, rows = (residuals**2).sum(axis=1) + 1e-200, present.sum(axis=1)
        # With a share b of a group's loss in its mean, and the rest in its m − 1 contrasts,
        # CV² = 2(b² + (1 − b)²/(m − 1))
        between = (residuals.sum(axis=1) ** 2 / rows + 1e-200).sum() / squares.sum()
        dispersion = 2 * (between**2 + (1 - between) ** 2 / max(rows.mean() - 1, 1))
        return cls(np.maximum(squares, 1e-30 * squares.max()) / rows.mean(), float(dispersion))

    @classmethod
    def of_rows(cls, misses: Floats) -> "Score":
        """Returns the score of rows that are each a sample of their own."""
        return cls.of(misses[:, None], np.ones((len(misses), 1), bool))

    @property
    def mse(self) -> float:
        return float(self.losses.mean())

    @property
    def steadied_mse(self) -> float:
        return self.mse * float(np.exp(self.luck))

    @property
    def log_error(self) -> float:
        """Returns the standard error of the log of `mse`: √(2·CV²/n), for the losses' coefficient of variation CV."""
        n, seen = len(self.losses), (self.losses / self.mse).var(ddof=1)
        dispersion = (n * seen + priors.PRIOR_SAMPLES * self.usual_dispersion) / (n + priors.PRIOR_SAMPLES)
        return float(np.sqrt(priors.DEPENDENCE * dispersion / n))

    def mse_at(self, quantiles: Floats, width: float = 1.0) -> Floats:
        """Returns quantiles of the true error. The log of a mean of skewed losses is too low by half its variance."""
        error = self.log_error
        deviations = student_quantile(len(self.losses) - 1, quantiles)
        return self.steadied_mse * np.exp(error**2 / 2 + width * error * deviations)

    def rmse(self, level: int = LEVEL) -> Estimate:
        return Estimate(*np.sqrt(self.mse_at(middle_and_ends(level))).tolist())

    def ratio_at(self, other: "Score", quantiles: Floats) -> Floats:
        """Returns quantiles of this true error over the other's."""
        deviations = student_quantile(len(self.losses) - 1, quantiles)
        return self.mse / other.mse * np.exp(self.paired_error(other) * deviations)

    def beats(self, other: "Score") -> float:
        """Returns the probability that this true error is below the other's."""
        return float(student_below(len(self.losses) - 1, np.log(other.mse / self.mse) / self.paired_error(other)))

    def paired_error(self, other: "Score") -> float:
        # By the delta method, log(mean a / mean b) varies as the mean of a/mean a − b/mean b.
        differences = self.losses / self.mse - other.losses / other.mse
        # The last term keeps two nearly equal models, whose spread of differences is tiny, from a sure verdict.
        n = len(differences)
        return float(np.sqrt(priors.DEPENDENCE * differences.var(ddof=1) / n + 1 / n**2))


def area_under_curve(
    events: Flags, scores: Floats, samples: int, level: int = LEVEL, dependence: float = priors.AUC_DEPENDENCE
) -> Estimate:
    """Returns the chance that an event scores above another row. `samples` counts the rows that are independent."""
    of_others, of_events = np.sort(scores[~events].round(9)), scores[events].round(9)
    below, up_to = np.searchsorted(of_others, of_events), np.searchsorted(of_others, of_events, side="right")
    area = float(np.mean(below + up_to) / 2 / len(of_others))
    # Hanley and McNeil's variance with Newcombe's mean of the two counts, on the logit scale, a little inside 0 and 1.
    inside, half = (area * len(scores) + 0.5) / (len(scores) + 1), len(scores) / 2 - 1
    variance = (1 + half * ((1 - inside) / (2 - inside) + inside / (1 + inside))) / (len(of_events) * len(of_others))
    error = np.sqrt(dependence * len(scores) / samples * variance / (inside * (1 - inside)))
    return _share(area, inside, error, samples, level)


def concordance(
    times: Floats,
    events: Flags,
    predicted: Floats,
    samples: int,
    level: int = LEVEL,
    dependence: float = priors.AUC_DEPENDENCE,
) -> Estimate:
    """Returns Harrell's C: of the pairs in which one surely had the event first, the share that is predicted so."""
    some = slice(None, None, 1 + len(times) // _MOST_PAIRED)
    samples = round(samples * len(times[some]) / len(times))
    times, events, predicted = times[some], events[some], predicted[some]
    first = events[:, None] & ((times[:, None] < times) | ((times[:, None] == times) & ~events))
    right = first * (1 + np.sign(predicted - predicted[:, None], dtype=np.float32)) / 2
    pairs = first.sum(axis=0, dtype=float) + first.sum(axis=1, dtype=float)
    agree = right.sum(axis=0, dtype=float) + right.sum(axis=1, dtype=float)
    # By the jackknife, a row moves C by (its agreements − C·its pairs)/(all pairs). The interval is on the logit scale.
    value, inside = agree.sum() / max(pairs.sum(), 1), (agree.sum() + 1) / (pairs.sum() + 2)
    variance = (np.square(agree - value * pairs).sum() + 1) / max(pairs.sum() / 2, 1) ** 2
    error = np.sqrt(dependence * len(times) / samples * variance) / (inside * (1 - inside))
    return _share(float(value), inside, error, samples, level)


def _share(value: float, inside: float, error: float, samples: int, level: int) -> Estimate:
    """Returns a share with its interval, which is on the logit scale around a value a little `inside` 0 and 1."""
    low, high = logistic(logit(inside) + error * student_quantile(samples - 1, middle_and_ends(level)[1:])).tolist()
    return Estimate(value, min(low, value), max(high, value))
