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
    """That the advice is right."""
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
    """That the advised one beats each choice that it rejects."""
    gains: dict[Strategy, Floats]
    """Even quantiles of log(MSE alone / MSE pooled). The advised strategy's median is above 0 just if it borrows."""

    def case(self, any_useful: float) -> PoolingCase:
        """`any_useful` is the probability that the likeliest source has anything to lend."""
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
    if asked and asked not in scored:
        raise InputError(f'The strategy "{asked}" needs a source of another kind than there is.')
    candidates, mean, alone = dict(scored), scored[Strategy.MEAN_ONLY], scored[Strategy.TARGET_ONLY]
    shift = scored.get(Strategy.POOLED_WITH_SHIFT, alone)
    expected = shift.model.expected_gain
    borrowing = {strategy: candidate for strategy, candidate in scored.items() if candidate.unpooled}
    gains = {s: pooling_gain(own.score, (own.unpooled or alone).score, expected) for s, own in borrowing.items()}
    # A method that borrows must gain by it, and use no source that was dropped.
    pooling = [s for s in gains if np.median(gains[s]) > 0 and set(scored[s].model.sources) <= set(shift.model.sources)]
    if Strategy.SPARSE not in pooling:
        candidates[Strategy.SPARSE] = scored[Strategy.SPARSE].unpooled or scored[Strategy.SPARSE]
    default = Strategy.POOLED_WITH_SHIFT if Strategy.POOLED_WITH_SHIFT in pooling else Strategy.TARGET_ONLY
    default = default if _usable(candidates[default], mean) else Strategy.MEAN_ONLY
    scores = {strategy: candidate.score for strategy, candidate in candidates.items()}
    rivals = [Strategy.TARGET_ONLY, Strategy.SPARSE, *(s for s in (Strategy.POOLED, Strategy.ENSEMBLE) if s in pooling)]
    winners = [
        s for s in rivals if scores[s].beats(scores[default]) >= priors.CLEAR_WIN and scores[s].mse < mean.score.mse
    ]
    advised = min(winners, key=lambda strategy: scores[strategy].mse, default=default)
    if not candidates[advised].unpooled:
        # Where nothing is borrowed, at most half the posterior is on a gain.
        gain = gains.get(advised, pooling_gain(shift.score, alone.score, expected))
        gains[advised] = gain - max(np.median(gain), 0)
    return Decision(
        candidates, advised, asked or advised, _sureness(candidates, advised, default, gains[advised]), gains
    )


def _sureness(candidates: Mapping[Strategy, Candidate], advised: Strategy, default: Strategy, gain: Floats) -> float:
    """Returns the probability of the advice's least sure comparison with a choice that it turns down."""
    best, mean, chances = candidates[advised], candidates[Strategy.MEAN_ONLY], []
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
    centre, error = expected, priors.PAIRED_DOUBT * paired
    width = math.hypot(priors.GAIN_DOUBT * expected, priors.FIT_LUCK * paired, priors.LEAST_GAIN_DOUBT)
    steps = np.sinh(np.linspace(-3, 3, 400))
    gains = np.sort(np.r_[measured + error * steps, centre + width * steps])
    logs = -np.log1p(((gains - centre) / width) ** 2) - np.log1p((np.minimum(gains, 0) / priors.HARM) ** 2)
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
