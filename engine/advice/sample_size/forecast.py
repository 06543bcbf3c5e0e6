"""The error to expect at other target sizes.

Theory gives each draw's shape, and today's error its level. The curve without the sources starts higher by the
gain from pooling, and falls to the same floor. So the verdict, the curves and the sources' worth are one posterior.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles, quantiles_of
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.results.analysis import Estimate, Forecast
from engine.advice.results.measure import Measure, auc_separation, separation
from engine.advice.sample_size.curves import Curves
from engine.advice.sample_size.goal import sizes_reaching
from engine.advice.strategies.scoring import Score
from engine.base.arrays import Floats


def forecast_sizes(size: int) -> Floats:
    doublings = np.r_[np.arange(-12, -4), np.arange(-4, 4, 1 / 3), np.arange(4, 10.1, 0.5)]
    return np.unique(np.clip(np.round(size * 2.0**doublings), priors.LEAST_SAMPLES, max(100_000, 20 * size)))


def shuffled_quantiles(count: int, stream: int) -> Floats:
    return np.random.default_rng([SEED, 1 + stream]).permutation(even_quantiles(count))


def todays_error(score: Score, modelled: Floats | None, count: int) -> Floats:
    """Draws of it. The model's own know more than held-out errors do, and stand as far as those bear them out."""
    quantiles = shuffled_quantiles(count, 0)
    if modelled is None:
        return score.mse_at(quantiles)
    # Held-out errors and model have seen the same rows, so if the model is right they differ by little.
    gap, right = np.log(score.mse / np.median(modelled)), (priors.STRAY_IF_RIGHT * score.log_error) ** 2
    wrong = right + priors.STRAY_IF_WRONG**2
    odds = priors.MODEL_IS_RIGHT / (1 - priors.MODEL_IS_RIGHT) * np.sqrt(wrong / right)
    odds *= np.exp(gap**2 / 2 * (1 / wrong - 1 / right))
    ranks = quantiles_of(modelled)
    return np.where(quantiles < odds / (1 + odds), modelled * np.exp(score.skew_bias / 2), score.mse_at(ranks))


def outcome_variances(variance: float, score: Score, mean: Score, errors: Floats) -> Floats:
    """Draws that go with those of the error: samples that were luckily easy to predict often also vary little."""
    own, plain = score.losses / score.mse, mean.losses / mean.mse
    together = float(np.mean(own * plain) - 1) / max(float(own.std() * plain.std()), 1e-12)
    together, logs = float(np.clip(together, 0, 1)), np.log(errors / np.median(errors))
    apart = np.log(mean.mse_at(shuffled_quantiles(len(errors), 1)) / mean.mse_at(np.array([0.5])))
    # The outcome's variance is no held-out loss, so the part that is its own has the textbook spread.
    own_part = np.sqrt((1 - together**2) / priors.DEPENDENCE) * apart
    return variance * np.exp(together * min(mean.log_error / score.log_error, 1) * logs + own_part)


def anchor(
    curves: Curves, sizes: Floats, now: int, errors: Floats, gain: Floats | None, variances: Floats, unit: float
) -> Forecast:
    """`errors` are today's and `unit` is that of a model with no features, both in the outcome's own units."""
    theory = curves.alone if gain is None else curves.pooled
    floor = errors * curves.noise / theory[:, now]
    recommended = alone = _through(theory * unit, sizes, now, errors, unit)
    if gain is not None:
        # The gains keep the order that theory gives them, and rounding errors must not break its ties.
        expected = (curves.alone[:, now] / curves.pooled[:, now]).round(6)
        gain = gain[np.argsort(np.argsort(expected, kind="stable"))]
        errors_alone = errors * np.exp(gain)
        alone = _through(curves.alone * unit, sizes, now, errors_alone, unit)
        left = (curves.alone - curves.noise[:, None]) / (curves.alone[:, now] - curves.noise)[:, None]
        alone[:, now:] = floor[:, None] + np.maximum(errors_alone - floor, 0)[:, None] * left[:, now:]
        alone = np.where(gain[:, None] > 0, np.maximum(alone, recommended), np.minimum(alone, recommended))
        alone = np.minimum.accumulate(alone, axis=1)
    return Forecast(sizes, recommended, alone, floor, np.maximum(variances, errors / (1 + 1 / sizes[now])))


def _through(theory: Floats, sizes: Floats, now: int, errors: Floats, unit: float) -> Floats:
    """Theory times the factor that it is off by today. That fades towards few samples, as all fits near the mean."""
    today = theory[:, now, None]
    fading = np.clip(1 - np.log(theory / today) / np.maximum(np.log(unit / today), 0.5), 0, 1)
    curves = theory * (errors[:, None] / today) ** fading
    ceiling = np.maximum(errors / (1 + 1 / sizes[now]), unit)[:, None] * (1 + 1 / sizes)
    return np.maximum.accumulate(np.minimum(curves, ceiling)[:, ::-1], axis=1)[:, ::-1]


def with_auc(measure: Measure, forecast: Forecast, now: int, auc: Estimate) -> tuple[Measure, Forecast]:
    """Ties the forecast to the measured AUC. Each draw gets the variance that gives it an AUC from that interval."""
    assert measure.classes
    errors = forecast.recommended[:, now]
    middle, low, high = (auc_separation(min(each, 1 - 0.5 / forecast.sizes[now])) for each in vars(auc).values())
    shift = middle - separation(measure.classes.share, float(np.median(errors)) / measure.variance)
    classes = replace(measure.classes, separation_shift=shift)
    z = ndtri(quantiles_of(-errors)) / ndtri(0.95)
    variances = errors / classes.unexplained(middle + z * np.where(z < 0, middle - low, high - middle))
    return replace(measure, classes=classes), replace(forecast, variance=variances)


def worth(forecast: Forecast, now: int, gain: Floats, most: float) -> Estimate:
    """How many more target samples alone would lower the error by these gains, up to what the sources could tell."""
    curve = np.exp(np.log(forecast.alone[:, now:] / forecast.alone[:, now, None]).mean(axis=0))
    sizes = sizes_reaching(forecast.sizes[now:], np.broadcast_to(curve, (len(gain), len(curve))), np.exp(-gain))
    return Estimate.of(np.where(gain > 0, np.ceil(np.clip(sizes - forecast.sizes[now], 1, max(most, 1))), 0))
