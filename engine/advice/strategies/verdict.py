"""Chooses the strategy to recommend, and says how sure that choice is.

The least held-out error is a noisy guide. So the model that averages over all degrees of pooling is the default,
and another replaces it only with a clear win.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.advice import priors
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.results.analysis import Evidence
from engine.advice.strategies.scoring import Score
from engine.base.arrays import Floats
from engine.base.strategies import Strategy

_RESAMPLES = 100


@dataclass(frozen=True, eq=False)
class Candidate:
    coefficients: Floats
    """On the standardised features."""
    residuals: Floats
    score: Score
    sources: tuple[int, ...] = ()
    rival: Score | None = None
    """The same method without its sources, where that is not plain ridge."""


@dataclass(frozen=True, eq=False)
class Verdict:
    strategy: Strategy
    score: Score
    """Raised by the luck that picking a winner brings."""
    probability: float


def evidence(probability: float) -> Evidence:
    if probability >= priors.STRONG:
        return Evidence.STRONG
    return Evidence.MODERATE if probability >= priors.LIKELY else Evidence.WEAK


def decide(candidates: Mapping[Strategy, Candidate], clear_wins: Mapping[Strategy, float]) -> Verdict:
    scores = {strategy: candidate.score for strategy, candidate in candidates.items()}
    shift = candidates.get(Strategy.POOLED_WITH_SHIFT)
    pools = shift and shift.sources and _departure(shift, candidates[Strategy.TARGET_ONLY]) > priors.LEAST_BORROWING
    default = Strategy.POOLED_WITH_SHIFT if pools else Strategy.TARGET_ONLY
    if not _usable(candidates[default], candidates[Strategy.MEAN_ONLY]):
        default = Strategy.MEAN_ONLY
    # An ensemble that gives its sources no weight is the target's own fit under another name.
    rivals = {s: scores[s] for s in clear_wins if s in scores and (s is not Strategy.ENSEMBLE or candidates[s].sources)}
    rivals = {strategy: score for strategy, score in rivals.items() if score.mse < scores[Strategy.MEAN_ONLY].mse}
    chosen = _choose(default, scores[default], rivals, clear_wins)
    score = scores[chosen]
    if chosen is not default:
        score = Score(
            score.losses * min(_optimism(default, scores[default], rivals, clear_wins), scores[default].mse / score.mse)
        )
    return Verdict(chosen, score, min(score.beats(other) for other in _rejected(chosen, default, candidates)))


def _usable(model: Candidate, mean: Candidate) -> bool:
    """A posterior mean expects to gain as much as it departs from the mean, which is far less noisy than its score."""
    promising = _departure(model, mean) > priors.USABLE_SPREAD and mean.score.beats(model.score) < priors.LIKELY
    return promising or model.score.mse < (1 - priors.USABLE_GAIN) * mean.score.mse


def _departure(model: Candidate, plain: Candidate) -> float:
    """The mean squared difference of their held-out predictions, as a share of the plain one's error."""
    return float(((model.residuals - plain.residuals) ** 2).sum() / max((plain.residuals**2).sum(), 1e-300))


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
    """The choices that the verdict turns down. It is only as sure as its least sure comparison."""
    if chosen is Strategy.MEAN_ONLY:
        return [each.score for s, each in candidates.items() if s in (Strategy.TARGET_ONLY, Strategy.POOLED_WITH_SHIFT)]
    own = candidates[chosen]
    others = [Strategy.MEAN_ONLY, Strategy.TARGET_ONLY if own.sources else Strategy.POOLED]
    others += [default] if chosen is Strategy.SPARSE else []
    return [candidates[s].score for s in others if s in candidates] + ([own.rival] if own.rival else [])
