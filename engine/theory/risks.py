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
    """The weights of an ensemble, of shape (P, learners)."""

    @property
    def total(self) -> Floats:
        return self.bias + self.variance


def expected_risks(
    cases: Cases, strategies: Sequence[Strategy] | None = None, progress: Progress = SILENT
) -> dict[Strategy, Risk]:
    """Returns the risk of the given strategies, or else of the scenario's. It is NaN for those that have no theory."""
    scenario = cases.scenario
    risks: dict[Strategy, Risk] = {}
    for strategy in strategies or scenario.strategies:
        if strategy in SIMULATED_ONLY:
            risks[strategy] = Risk(*np.full((2, len(cases)), np.nan))
        elif strategy is Strategy.POOLED_WITH_SHIFT:
            risks[strategy] = Risk(*shift_correction.bias_and_variance(cases, progress))
        elif strategy is Strategy.ENSEMBLE:
            risks[strategy] = _ensemble(cases, progress, risks.get(Strategy.TARGET_ONLY))
        elif strategy is Strategy.POOLED:
            risks[strategy] = _risk_of(learn(cases, cases.sizes, progress, scenario.source_weight))
        else:
            risks[strategy] = _risk_of(learn(cases, _rows_of_one_study(cases, 0), progress))
    return risks


def _risk_of(learner: Learner) -> Risk:
    return Risk(learner.fit.bias, learner.fit.variance, (learner,))


def _rows_of_one_study(cases: Cases, study: int) -> Floats:
    sizes = np.zeros_like(cases.sizes)
    sizes[:, study] = cases.sizes[:, study]
    return sizes


def _ensemble_members(cases: Cases, progress: Progress, target_only: Risk | None) -> list[Learner]:
    """Returns a fit for each study, or for each random part of a study's size."""
    scenario, sizes, members = cases.scenario, cases.sizes, list[Learner]()
    for study in range(sizes.shape[1]):
        tuned = cases
        if scenario.ensemble_penalties:
            tuned = replace(cases, penalty=np.full(len(cases), float(scenario.ensemble_penalties[study])))
        if scenario.random_partition:
            shares = sizes / np.maximum(sizes.sum(1, keepdims=True), 1)
            members.append(learn(tuned, shares * sizes[:, [study]], progress))
        elif study == 0 and target_only and not scenario.ensemble_penalties:
            members.append(target_only.learners[0])
        else:
            members.append(learn(tuned, _rows_of_one_study(cases, study), progress, aim=study))
    return members


def _ensemble(cases: Cases, progress: Progress, target_only: Risk | None) -> Risk:
    """Returns the risk of a weighted average of independent fits, whose fluctuations add in square."""
    scenario, sizes, identity = cases.scenario, cases.sizes, np.eye(cases.sizes.shape[1])
    members = _ensemble_members(cases, progress, target_only)
    offsets = np.stack([member.fit.offset.reshape(len(cases), -1) for member in members], axis=1)
    scatter = np.column_stack([member.fit.scatter for member in members])
    variance = np.column_stack([member.fit.variance for member in members])

    # A study with no rows has no fit. If none has rows, the target's empty fit stands, and predicts zero.
    present = sizes > 0
    present[:, 0] |= ~present.any(1)
    finite = np.isfinite(variance)
    scatter, variance = np.where(finite, scatter, 0), np.where(finite, variance, 0)
    bias_form = offsets @ offsets.mT + identity * scatter[:, None]
    mixture = present / present.sum(1, keepdims=True)
    if scenario.ensemble_weights:
        given = np.where(present, np.array(scenario.ensemble_weights, float), 0)
        mixture = np.divide(given, given.sum(1, keepdims=True), out=mixture, where=given.any(1, keepdims=True))
    elif not scenario.equal_ensemble_weights:
        best = best_convex_weights(bias_form + identity * variance[:, None], present & finite)
        mixture = np.where(best.any(1, keepdims=True), best, mixture)
    blow_up = np.where(((mixture > 0) & ~finite).any(1), np.inf, 0)
    bias = np.vecdot(mixture, np.matvec(bias_form, mixture))
    return Risk(bias + blow_up, np.vecdot(mixture**2, variance) + blow_up, tuple(members), mixture)
