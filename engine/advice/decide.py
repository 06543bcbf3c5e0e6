"""Step 5: the strategy to recommend, whether to pool, and how sure both are.

The least held-out error is a noisy guide. So the model that averages over all degrees of pooling is the default,
and another replaces it only with a clear win. Whether a method is used with its sources follows from one posterior,
that of the gain from pooling, from which the sources' worth and both forecasts follow too.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles
from engine.advice.losses import Score
from engine.advice.results.analysis import Evidence, Pool
from engine.advice.sample_size.theory import CURVES
from engine.advice.score import Candidate
from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class PoolingCase:
    """All that the verdict on pooling rests on."""

    gain: Floats
    """Even quantiles of log(MSE alone / MSE pooled)."""
    has_signal: bool
    borrows: bool
    probability: float
    """The probability that the advice is right."""
    is_useless: bool
    """Whether the sources have shown that they have nothing to lend."""
    little: float = priors.LITTLE_GAIN
    """The share by which the error can change and make little difference."""

    @property
    def chance_of_gain(self) -> float:
        return _chance_above_zero(self.gain)

    @property
    def verdict(self) -> Pool:
        low, high = 1 - np.exp(-np.quantile(self.gain, [1 - priors.STRONG, priors.STRONG]) / 2)
        losing = self.chance_of_gain <= 1 - priors.LIKELY and low < -self.little
        if not self.has_signal:
            return Pool.TOO_EARLY
        if not self.borrows and (self.is_useless or losing):
            return Pool.NO
        if self.borrows and self.probability >= priors.LIKELY and high > self.little:
            return Pool.YES
        return Pool.LITTLE_DIFFERENCE if max(-low, high) <= self.little else Pool.TOO_EARLY


@dataclass(frozen=True, eq=False)
class Decision:
    candidates: dict[Strategy, Candidate]
    advised: Strategy
    used: Strategy
    """The same, unless the user chose another."""
    probability: float
    """The probability that the advised one beats each choice that it rejects."""
    gains: dict[Strategy, Floats]
    """Even quantiles of log(MSE alone / MSE pooled). The advised strategy's median is above 0 just if it borrows."""

    def case(self, any_useful: float) -> PoolingCase:
        """Returns the case for pooling. `any_useful` is the chance that the likeliest source has anything to lend."""
        stacked, alone = self.candidates.get(Strategy.POOLED), self.candidates[Strategy.TARGET_ONLY]
        harmful = stacked is not None and alone.score.beats(stacked.score) >= priors.LIKELY and any_useful <= 0.5
        return PoolingCase(
            self.gains[self.advised],
            has_signal=self.advised is not Strategy.MEAN_ONLY,
            borrows=self.candidates[self.advised].unpooled is not None,
            probability=self.probability,
            is_useless=harmful or any_useful <= 1 - priors.LIKELY,
        )


def evidence(probability: float) -> Evidence:
    if probability >= priors.STRONG:
        return Evidence.STRONG
    return Evidence.MODERATE if probability >= priors.LIKELY else Evidence.WEAK


def decide(scored: Mapping[Strategy, Candidate], asked: Strategy | None = None) -> Decision:
    """Returns the strategy to advise. One that the user has `asked` for is used in its place."""
    if asked and asked not in scored:
        raise InputError(f'The strategy "{asked}" needs a source of another kind than there is.')
    alone = scored[Strategy.TARGET_ONLY]
    shift = scored.get(Strategy.POOLED_WITH_SHIFT, alone)
    expected = shift.model.expected_gain
    gains = {
        strategy: pooling_gain(candidate.score, candidate.unpooled.score, expected)
        for strategy, candidate in scored.items()
        if candidate.unpooled
    }
    # A method that borrows must gain by it, and use no source that was dropped.
    may_pool = {
        strategy
        for strategy, gain in gains.items()
        if np.median(gain) > 0 and set(scored[strategy].model.sources) <= set(shift.model.sources)
    }
    candidates = dict(scored)
    if Strategy.SPARSE not in may_pool:
        candidates[Strategy.SPARSE] = scored[Strategy.SPARSE].unpooled or scored[Strategy.SPARSE]
    default = _default(candidates, may_pool)
    advised = _clear_winner(candidates, may_pool, default) or default
    if not candidates[advised].unpooled:
        # Where nothing is borrowed, at most half the posterior is on a gain.
        gain = gains.get(advised, pooling_gain(shift.score, alone.score, expected))
        gains[advised] = gain - max(np.median(gain), 0)
    return Decision(
        candidates=candidates,
        advised=advised,
        used=asked or advised,
        probability=_sureness(candidates, advised, default, gains[advised]),
        gains=gains,
    )


def _default(candidates: Mapping[Strategy, Candidate], may_pool: set[Strategy]) -> Strategy:
    """Returns ridge regression, with the sources if they help, or else the mean if that fit is of no use."""
    ridge = Strategy.POOLED_WITH_SHIFT if Strategy.POOLED_WITH_SHIFT in may_pool else Strategy.TARGET_ONLY
    return ridge if _usable(candidates[ridge], candidates[Strategy.MEAN_ONLY]) else Strategy.MEAN_ONLY


def _clear_winner(
    candidates: Mapping[Strategy, Candidate], may_pool: set[Strategy], default: Strategy
) -> Strategy | None:
    """Returns the best of the strategies that clearly beat the default and do better than the mean, if any does."""
    held_out = candidates[default].model.lead.outcome.present.sum()
    if held_out < priors.LEAST_TO_JUDGE and default is not Strategy.MEAN_ONLY:
        return None  # Among so few, a win that looks clear is mostly luck.
    scores = {strategy: candidate.score for strategy, candidate in candidates.items()}
    rivals = [Strategy.TARGET_ONLY, Strategy.SPARSE]
    rivals += [strategy for strategy in (Strategy.POOLED, Strategy.ENSEMBLE) if strategy in may_pool]
    winners = [
        rival
        for rival in rivals
        if scores[rival].beats(scores[default]) >= priors.CLEAR_WIN
        and scores[rival].mse < scores[Strategy.MEAN_ONLY].mse
    ]
    return min(winners, key=lambda strategy: scores[strategy].mse, default=None)


def _sureness(candidates: Mapping[Strategy, Candidate], advised: Strategy, default: Strategy, gain: Floats) -> float:
    """Returns the probability of the advice's least sure comparison with a choice that it turns down."""
    best, mean = candidates[advised], candidates[Strategy.MEAN_ONLY]
    chances = []
    if advised is Strategy.MEAN_ONLY:
        rejected = [Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT]
    elif best.unpooled:
        # The sources have shown a signal, which a small target need not show again on its own.
        promised = float(np.log1p(_departure(best, mean) / best.score.mse))
        chances = [_chance_above_zero(gain), _chance_above_zero(pooling_gain(best.score, mean.score, promised))]
        rejected = []
    else:
        rejected = [Strategy.MEAN_ONLY, Strategy.POOLED]
    if advised is Strategy.SPARSE:
        rejected.append(default)
    chances += [best.score.beats(candidates[strategy].score) for strategy in rejected if strategy in candidates]
    return min(chances)


def pooling_gain(pooled: Score, alone: Score, expected: float) -> Floats:
    """Returns quantiles of the gain's posterior, from the `expected` gain as prior and held-out errors as likelihood.

    Both are Student's t, and the prior has the longer tails: where they disagree, what was measured wins. Below 0 the
    prior also falls away, since a fit that may borrow nothing seldom does much harm.
    """
    measured, dof = np.log(alone.mse / pooled.mse), len(pooled.losses) - 1
    paired = pooled.paired_error(alone)
    error = priors.PAIRED_DOUBT * paired
    width = math.hypot(priors.GAIN_DOUBT * expected, priors.FIT_LUCK * paired, priors.LEAST_GAIN_DOUBT)
    steps = np.sinh(np.linspace(-3, 3, 400))
    gains = np.sort(np.r_[measured + error * steps, expected + width * steps])
    logs = -np.log1p(((gains - expected) / width) ** 2) - np.log1p((np.minimum(gains, 0) / priors.HARM) ** 2)
    logs -= (dof + 1) / 2 * np.log1p(((gains - measured) / error) ** 2 / dof)
    masses = np.exp(logs - logs.max()) * np.gradient(gains)
    return np.interp(even_quantiles(CURVES), (np.cumsum(masses) - masses / 2) / masses.sum(), gains)


def _chance_above_zero(quantiles: Floats) -> float:
    return float(np.interp(0, quantiles, 1 - even_quantiles(len(quantiles))))


def _departure(fit: Candidate, mean: Candidate) -> float:
    """Returns the mean square by which a fit departs from the mean. A posterior mean expects to gain that much."""
    return float(np.mean((fit.predictions - mean.predictions)[mean.model.lead.outcome.present] ** 2))


def _usable(fit: Candidate, mean: Candidate) -> bool:
    """Returns whether a fit beats the mean, or promises to by its departure, which is far less noisy than its score.

    The fit takes some signal for granted, so that promise is void where there is more likely none.
    """
    least = mean.model.lead.outcome.usable_spread * mean.score.mse
    promising = _departure(fit, mean) > least and np.median(fit.model.ridge_theory.snr) > 0
    return bool(promising or fit.score.mse < mean.score.mse - least)
