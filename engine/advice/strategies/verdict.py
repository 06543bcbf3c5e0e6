"""Chooses the strategy to recommend, and says how sure that choice is.

The least held-out error is a noisy guide. So the model that averages over all degrees of pooling is the default,
and another replaces it only with a clear win. Whether a method is used with its sources follows from one posterior,
that of the gain from pooling, from which the sources' worth and both forecasts follow too.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.advice import priors
from engine.advice.bayes.penalty_posterior import even_quantiles
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.results.analysis import Evidence, Pool
from engine.advice.strategies.compare import Candidate
from engine.advice.strategies.scoring import Score
from engine.base.arrays import Floats
from engine.base.strategies import Strategy

GAIN_DRAWS = 201
_RESAMPLES = 100


@dataclass(frozen=True, eq=False)
class Verdict:
    strategy: Strategy
    candidates: dict[Strategy, Candidate]
    """The winner's score is raised by the luck that picking a winner brings."""
    probability: float
    gain: Floats
    """Even quantiles of log(MSE alone / MSE pooled), for the chosen method. The median is above 0 just if it pools."""


def evidence(probability: float) -> Evidence:
    if probability >= priors.STRONG:
        return Evidence.STRONG
    return Evidence.MODERATE if probability >= priors.LIKELY else Evidence.WEAK


def pooling_gain(pooled: Score, alone: Score, expected: Floats, harm: float = priors.HARM) -> Floats:
    """Quantiles of the gain's posterior. Theory's `expected` draws give the prior, and held-out errors the likelihood.

    Both are Student's t, and the prior has the longer tails: where they disagree, what was measured wins. Below 0 the
    prior also falls away on the scale of the `harm` that the method can do.
    """
    measured, error, dof = np.log(alone.mse / pooled.mse), pooled.paired_error(alone), len(pooled.losses) - 1
    centre = float(expected.mean())
    width = np.sqrt(expected.var() + (priors.GAIN_DOUBT * centre) ** 2 + priors.LEAST_GAIN_DOUBT**2)
    steps = np.sinh(np.linspace(-3, 3, 400))
    gains = np.sort(np.r_[measured + error * steps, centre + width * steps])
    logs = -np.log1p(((gains - centre) / width) ** 2) - (dof + 1) / 2 * np.log1p(
        ((gains - measured) / error) ** 2 / dof
    )
    logs -= np.log1p((np.minimum(gains, 0) / harm) ** 2)
    masses = np.exp(logs - logs.max()) * np.gradient(gains)
    return np.interp(even_quantiles(GAIN_DRAWS), (np.cumsum(masses) - masses / 2) / masses.sum(), gains)


def decide(
    given: Mapping[Strategy, Candidate], clear_wins: Mapping[Strategy, float], expected: Floats, snr: Floats
) -> Verdict:
    """`expected` has theory's draws of the gain from pooling, and `snr` those of the target's SNR."""
    candidates, mean, alone = dict(given), given[Strategy.MEAN_ONLY], given[Strategy.TARGET_ONLY]
    shift, gains = given.get(Strategy.POOLED_WITH_SHIFT, alone), {}
    for strategy, each in given.items():
        if each.sources and strategy in clear_wins:
            gains[strategy] = pooling_gain(each.score, (each.unpooled or alone).score, expected)
            if each.unpooled and np.median(gains[strategy]) <= 0:
                candidates[strategy] = each.unpooled
    gain = pooling_gain(shift.score, alone.score, expected, priors.HARM_OF_CORRECTION)
    pools = shift.sources and _departure(shift, alone) > priors.LEAST_BORROWING and np.median(gain) > 0
    default = Strategy.POOLED_WITH_SHIFT if pools else Strategy.TARGET_ONLY
    default = default if _usable(candidates[default], mean, snr) else Strategy.MEAN_ONLY

    def may_challenge(strategy: Strategy) -> bool:
        """One that pools must gain by it, and use no source that was dropped."""
        own = candidates[strategy]
        sound = set(own.sources) <= set(shift.sources) and (not own.sources or np.median(gains[strategy]) > 0)
        # An ensemble that gives its sources no weight is the target's own fit under another name.
        return bool(sound and own.score.mse < mean.score.mse and (own.sources or strategy is not Strategy.ENSEMBLE))

    rivals = {s: candidates[s].score for s in clear_wins if s in candidates and may_challenge(s)}
    standard = candidates[default].score
    chosen = _choose(default, standard, rivals, clear_wins)
    winner, gain = candidates[chosen], gains.get(chosen, gain)
    if chosen is not default:
        luck = min(_optimism(default, standard, rivals, clear_wins), standard.mse / winner.score.mse)
        candidates[chosen] = winner = replace(winner, score=replace(winner.score, losses=winner.score.losses * luck))
    chances = [winner.score.beats(other) for other in _rejected(chosen, default, candidates)]
    if winner.sources:
        chances.append(chance_of_gain(gain))
    else:
        gain = gain - max(np.median(gain), 0)  # Where nothing is borrowed, at most half the posterior is on a gain.
    return Verdict(chosen, candidates, min(chances), gain)


def chance_of_gain(gain: Floats) -> float:
    return float(np.interp(0, gain, 1 - even_quantiles(len(gain))))


def whether_to_pool(verdict: Verdict, any_useful: float) -> Pool:
    """`any_useful` is the probability that the likeliest source has anything to lend."""
    low, high = 1 - np.exp(-np.quantile(verdict.gain, [0.05, 0.95]) / 2)
    own, chance = verdict.candidates[verdict.strategy], chance_of_gain(verdict.gain)
    if verdict.strategy is Strategy.MEAN_ONLY:
        return Pool.TOO_EARLY
    if own.sources and verdict.probability >= priors.LIKELY and high > priors.LITTLE_GAIN:
        return Pool.YES
    if not own.sources:
        stacked, alone = verdict.candidates.get(Strategy.POOLED), verdict.candidates[Strategy.TARGET_ONLY]
        harmful = stacked and alone.score.beats(stacked.score) >= priors.LIKELY and any_useful <= 0.5
        if harmful or any_useful <= 1 - priors.LIKELY or (chance <= 1 - priors.LIKELY and low < -priors.LITTLE_GAIN):
            return Pool.NO
    return Pool.LITTLE_DIFFERENCE if max(-low, high) <= priors.LITTLE_GAIN else Pool.TOO_EARLY


def _usable(model: Candidate, mean: Candidate, snr: Floats) -> bool:
    """A posterior mean expects to gain as much as it departs from the mean, which is far less noisy than its score."""
    promising = _departure(model, mean) > priors.USABLE_SPREAD and mean.score.beats(model.score) < priors.LIKELY
    # The fit takes some signal for granted, so its promise is void where there is more likely none.
    return bool(promising and np.median(snr) > 0) or model.score.mse < (1 - priors.USABLE_GAIN) * mean.score.mse


def _departure(model: Candidate, plain: Candidate) -> float:
    """The mean squared difference of their held-out predictions, as a share of the plain one's error."""
    rows = max(np.count_nonzero(plain.predictions), len(plain.predictions))
    return float(((model.predictions - plain.predictions) ** 2).sum() / rows / plain.score.mse)


def _choose(
    default: Strategy, standard: Score, rivals: Mapping[Strategy, Score], clear_wins: Mapping[Strategy, float]
) -> Strategy:
    winners = [strategy for strategy, score in rivals.items() if score.beats(standard) >= clear_wins[strategy]]
    return min(winners, key=lambda strategy: rivals[strategy].mse, default=default)


def _optimism(
    default: Strategy, standard: Score, rivals: Mapping[Strategy, Score], clear_wins: Mapping[Strategy, float]
) -> float:
    """By what factor a winner looks too good: the choice is made again on resampled losses."""
    count, scores = len(standard.losses), {**rivals, default: standard}
    gaps = []
    for rows in np.random.default_rng(SEED).integers(count, size=(_RESAMPLES, count)):
        resampled = {strategy: Score(score.losses[rows]) for strategy, score in scores.items()}
        winner = _choose(
            default, resampled[default], {strategy: resampled[strategy] for strategy in rivals}, clear_wins
        )
        gaps.append(np.log(scores[winner].mse / standard.mse * resampled[default].mse / resampled[winner].mse))
    return float(np.exp(max(float(np.mean(gaps)), 0)))


def _rejected(chosen: Strategy, default: Strategy, candidates: Mapping[Strategy, Candidate]) -> list[Score]:
    """The choices that the verdict turns down, beside not pooling. It is only as sure as its least sure comparison."""
    if chosen is Strategy.MEAN_ONLY:
        others = [Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT]
    else:
        others = [Strategy.MEAN_ONLY] + [default] * (chosen is Strategy.SPARSE)
        others += [Strategy.POOLED] * (not candidates[chosen].sources)
    return [candidates[strategy].score for strategy in others if strategy in candidates]
