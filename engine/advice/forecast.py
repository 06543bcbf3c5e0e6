"""Step 6: the error to expect at other target sizes.

Theory gives each draw's shape, and today's held-out error its level. The curve without the sources starts higher by
the gain from pooling, and falls to the same floor. So the verdict, the curves and the sources' worth are one posterior.
"""

from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.decide import Decision
from engine.advice.results.analysis import Forecast
from engine.advice.results.estimate import Estimate, normal_reach
from engine.advice.results.measure import Measure, auc_separation
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import Scale
from engine.advice.sample_size.goal import sizes_reaching
from engine.advice.sample_size.theory import shuffled_quantiles
from engine.advice.score import Candidate
from engine.base.arrays import Floats
from engine.base.distributions import normal_quantile
from engine.base.strategies import Strategy

_AVERAGE = priors.DEPENDENCE**-0.5
"""A curve is for the average fit of a size, whose error the losses give with the textbook variance: today's interval
is wider only since it is for the one model that was fitted."""


@dataclass(frozen=True, eq=False)
class Outlook:
    used: Forecast
    advised: Forecast
    measure: Measure
    """With the variance steadied as the errors are, and for two classes or a time tied to the AUC or C."""


def forecast_sizes(size: int) -> Floats:
    doublings = np.r_[np.arange(-12, -4), np.arange(-4, 4, 1 / 3), np.arange(4, 10.1, 0.5)]
    return np.unique(np.clip(np.round(size * 2.0**doublings), priors.LEAST_SAMPLES, max(100_000, 20 * size)))


def forecast(decision: Decision, measure: Measure) -> Outlook:
    """Returns the curves of the strategy in use and of the advised one, with the measure in which they are read."""
    if decision.candidates[decision.used].score.luck:
        luck = decision.candidates[Strategy.MEAN_ONLY].score.luck
        measure = replace(measure, variance=measure.variance * float(np.exp(luck)))
    curves = {strategy: _curves(decision, strategy, measure) for strategy in {decision.advised, decision.used}}
    used, candidate = curves[decision.used], decision.candidates[decision.used]
    if ranking := candidate.ranking():
        measure, variances = _tied_to_ranking(measure, candidate, ranking)
        used = replace(used, variance=variances)
    return Outlook(used, curves[decision.advised], measure)


def _tied_to_ranking(measure: Measure, candidate: Candidate, ranking: Estimate) -> tuple[Measure, Floats]:
    """Returns the measure tied to today's AUC or C, and the variance that gives each draw its place in the interval."""
    # A perfect ranking has no finite separation, so it counts as one tie among the n²/4 pairs of two even classes.
    pairs = candidate.model.lead.outcome.present.sum() ** 2 / 4
    today = min(ranking.value, 1 - 0.5 / pairs)
    errors = candidate.score.mse_at(shuffled_quantiles(0), _AVERAGE)
    measure = measure.tied_to(today, float(np.median(errors)))
    middle, low, high = map(auc_separation, (today, ranking.low, ranking.high))
    # A place of −1 is the interval's lower end, and one of 1 its upper end.
    places = -normal_quantile(shuffled_quantiles(0)) / normal_reach(LEVEL)
    separations = middle + places * np.where(places < 0, middle - low, high - middle)
    assert measure.ranking
    return measure, errors / measure.ranking.unexplained(separations)


def _curves(decision: Decision, strategy: Strategy, measure: Measure) -> Forecast:
    candidate, mean = decision.candidates[strategy], decision.candidates[Strategy.MEAN_ONLY].score
    theory, quantiles = candidate.model.theory, shuffled_quantiles(0)
    sizes, errors = forecast_sizes(theory.rows), candidate.score.mse_at(quantiles, _AVERAGE)
    now = int(np.searchsorted(sizes, theory.rows))
    pooled, alone, noise = map(measure.after_link, (*theory.errors(sizes), theory.draws.noise[:, None]))
    shape = pooled if candidate.unpooled else alone
    floor = errors[:, None] * noise / shape[:, now, None]
    unit = mean.steadied_mse / (1 + 1 / theory.rows)

    def tied(curves: Floats, today: Floats) -> Floats:
        """Returns theory's curves through `today`: with more rows to the floor, and with fewer to the mean's error."""
        # Later: floor + (today − floor)·(T(n) − σ²)/(T(now) − σ²)
        untied = curves[:, now, None]
        later = floor + np.maximum(today - floor, 0) * (curves - noise) / (untied - noise)
        # Earlier: T(n)·(today/T(now))^f, where f falls from 1 to 0 as log T rises to that of a fit with no features.
        fading = np.clip(1 - np.log(curves / untied) / np.maximum(-np.log(untied), 0.5), 0, 1)
        earlier = np.minimum(unit * curves * (today / unit / untied) ** fading, unit * (1 + 1 / sizes))
        both = np.where(sizes < theory.rows, np.maximum(earlier, today), later)
        return np.minimum.accumulate(both, axis=1)

    recommended = without = tied(shape, errors[:, None])
    if candidate.unpooled:
        # No draw's curves cross against the median gain, so that no size that is read from them contradicts it.
        gains = np.quantile(decision.gains[strategy], shuffled_quantiles(1))
        bound = np.maximum if np.median(gains) > 0 else np.minimum
        without = bound(tied(alone, (errors * np.exp(gains))[:, None]), recommended)
    # A goal in R² needs the outcome's variance: each draw's error over its draw of the paired ratio to the mean's.
    variances = errors / candidate.score.ratio_at(mean, quantiles) ** _AVERAGE
    variances = np.maximum(variances * measure.variance / np.median(variances), errors / (1 + 1 / theory.rows))
    return Forecast(sizes, recommended, without, floor[:, 0], variances, fixed_luck=False, prices_r=True)


def tied_snr(decision: Decision, variance: float, level: int) -> Estimate:
    """Returns the linear fit's SNR: that of its forecast's floor, so that it agrees with the best reachable R².

    Its interval pools the posterior's draws as they are, and as they become when their median is moved there.
    """
    advised, mean = decision.candidates[decision.advised], decision.candidates[Strategy.MEAN_ONLY].score
    snr, theory = advised.model.linear_theory.snr, advised.model.fits[0].theory or advised.model.linear_theory
    if advised.model.lead.outcome.link.scale is not Scale.PLAIN or not np.median(snr) or advised.score is mean:
        return Estimate.of(snr, level)
    pooled, alone = theory.errors(np.array([theory.rows]))
    today = pooled[:, 0] if advised.unpooled else alone[:, 0]
    floor = np.median(advised.linear().score.mse_at(shuffled_quantiles(0), _AVERAGE) * theory.draws.noise / today)
    # The noise's share, 1/(1 + SNR), moves linearly on either side of its median, and stays put at 0 and 1.
    steadied_variance = min(variance, mean.mse) * np.exp(mean.luck)
    shares, share = 1 / (1 + snr), min(floor / steadied_variance, 1 - 1e-6)
    moved = 1 / np.interp(shares, [0, np.median(shares), 1], [0, share, 1]) - 1
    return replace(Estimate.of(np.r_[snr, moved], level), value=float(1 / share - 1))


def settling_size(gains: Floats, curves: Forecast, size: int, little: float) -> int | None:
    """Returns the size, at least twice today's, at which the gain should be likely, unlikely or surely small."""
    later, excess = curves.sizes >= 2 * size, np.log(curves.alone / curves.floor[:, None]).mean(axis=0)
    # With a share u = n₀/n of today's variance left, the posterior's centre has moved by √(1 − u) of each draw's way.
    left, middle = size / curves.sizes[later], np.median(gains)
    centres = np.abs(middle + (gains - middle)[:, None] * np.sqrt(1 - left))
    reach = normal_quantile(priors.STRONG)
    spreads = np.ptp(np.quantile(gains, [1 - priors.STRONG, priors.STRONG])) / 2 / reach * np.sqrt(left)
    # The gain itself fades with the part of the error that samples can remove.
    fading = excess[later] / max(np.interp(size, curves.sizes, excess), 1e-9)
    small = fading * (centres + reach * spreads) < 2 * little
    clear = centres > normal_quantile(priors.LIKELY) * spreads
    settled = curves.sizes[later][np.mean(small | clear, axis=0) >= priors.ASSURANCE]
    return int(settled[0]) if len(settled) else None


def worth(curves: Forecast, size: int, gain: Floats, most: float, level: int) -> Estimate:
    """Returns how many more target samples alone would lower the error by these gains, up to `most`."""
    later = curves.sizes >= size
    curve = np.exp(np.log(curves.alone[:, later]).mean(axis=0))
    sizes = sizes_reaching(curves.sizes[later], np.tile(curve / curve[0], (len(gain), 1)), np.exp(-gain))
    return Estimate.of(np.where(gain > 0, np.ceil(np.clip(sizes - size, 1, max(most, 1))), 0), level)
