"""Each strategy's expected risk in a batch of cases."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.theory import shift_correction
from engine.theory.cases import Cases
from engine.theory.learners import Learner, learn
from engine.theory.scenario import SIMULATED_ONLY
from engine.theory.search import best_convex_weights


@dataclass(frozen=True)
class Risk:
    """The excess squared error on a new sample, in units of the target's noise variance."""

    bias: Floats
    variance: Floats
    learners: tuple[Learner, ...] = ()
    """The ridge fits behind it, which a simulation repeats on drawn data."""
    mixture: Floats | None = None
    """(P, learners) the weights of an ensemble."""

    @property
    def total(self) -> Floats:
        return self.bias + self.variance


def expected_risks(
    cases: Cases, strategies: Sequence[Strategy] | None = None, progress: Progress = SILENT
) -> dict[Strategy, Risk]:
    """The risk of the given strategies, or else of the scenario's. It is NaN for those that have no theory."""
    scenario, alone = cases.scenario, np.eye(cases.sizes.shape[1])
    risks: dict[Strategy, Risk] = {}
    for strategy in strategies or scenario.strategies:
        if strategy in SIMULATED_ONLY:
            risks[strategy] = Risk(*np.full((2, len(cases)), np.nan))
        elif strategy is Strategy.POOLED_WITH_SHIFT:
            risks[strategy] = Risk(*shift_correction.bias_and_variance(cases, progress))
        elif strategy is Strategy.ENSEMBLE:
            risks[strategy] = _ensemble(cases, progress, risks.get(Strategy.TARGET_ONLY))
        else:
            pooled = strategy is Strategy.POOLED
            sizes, weight = (cases.sizes, scenario.source_weight) if pooled else (cases.sizes * alone[0], 1)
            learner = learn(cases, sizes, progress, weight)
            risks[strategy] = Risk(learner.fit.bias, learner.fit.variance, (learner,))
    return risks


def _ensemble(cases: Cases, progress: Progress, target_only: Risk | None) -> Risk:
    """Fits to separate rows are independent, so their mean errors add and their fluctuations add in square."""
    scenario, sizes, alone = cases.scenario, cases.sizes, np.eye(cases.sizes.shape[1])
    tuned = [replace(cases, penalty=np.full(len(cases), float(own))) for own in scenario.ensemble_penalties or ()]
    if scenario.random_partition:
        mix = sizes / np.maximum(sizes.sum(1, keepdims=True), 1)
        members = [learn(tuned[k] if tuned else cases, mix * sizes[:, [k]], progress) for k in range(len(alone))]
    else:
        members = list(target_only.learners) if target_only and not tuned else []
        for k in range(len(members), len(alone)):
            members.append(learn(tuned[k] if tuned else cases, sizes * alone[k], progress, aim=k))
    offsets = np.stack([member.fit.offset.reshape(len(cases), -1) for member in members], axis=1)
    scatter = np.column_stack([member.fit.scatter for member in members])
    variance = np.column_stack([member.fit.variance for member in members])

    # A study with no rows has no fit. If none has rows, the target's empty fit stands, and predicts zero.
    present = sizes > 0
    present[:, 0] |= ~present.any(1)
    finite = np.isfinite(variance)
    scatter, variance = np.where(finite, scatter, 0), np.where(finite, variance, 0)
    bias_form = offsets @ offsets.mT + alone * scatter[:, None]
    mixture = present / present.sum(1, keepdims=True)
    if scenario.ensemble_weights:
        given = present * np.array(scenario.ensemble_weights, float)
        mixture = np.divide(given, given.sum(1, keepdims=True), out=mixture, where=given.any(1, keepdims=True))
    elif not scenario.equal_ensemble_weights:
        best = best_convex_weights(bias_form + alone * variance[:, None], present & finite)
        mixture = np.where(best.any(1, keepdims=True), best, mixture)
    blow_up = np.where(((mixture > 0) & ~finite).any(1), np.inf, 0)
    bias = np.vecdot(mixture, np.matvec(bias_form, mixture))
    return Risk(bias + blow_up, np.vecdot(mixture**2, variance) + blow_up, tuple(members), mixture)
