"""Risk over two parameters at once: whether to pool, and how many rows of each kind to use."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.theory import closed_forms, interpolator
from engine.theory.cases import Cases
from engine.theory.parameters import Parameter
from engine.theory.risks import expected_risks
from engine.theory.scenario import Scenario

_CELLS = 41
_CHUNK = 600


@dataclass(frozen=True)
class PoolingMap:
    scenario: Scenario
    snr: Floats
    ssr: Floats
    ratio: Floats
    """The pooled risk over the target-only risk, by [SSR, SNR]. With an origin it is the ratio of RMSEs."""
    break_even: Floats
    """For each SNR, the SSR from which pooling hurts: negative if it always does, NaN if nowhere on the map."""
    threshold: Floats
    """The same by Song, Bhattacharya and Sur's Proposition 3.3; NaN where that does not apply."""


@dataclass(frozen=True)
class Subsample:
    target_size: int
    source_size: int
    risk: float


@dataclass(frozen=True)
class SizeMap:
    scenario: Scenario
    target_sizes: Floats
    source_sizes: Floats
    risk: Floats
    """The pooled risk, by [source size, target size]."""
    best: Subsample
    """The best choice among the samples at hand or, with a budget, among those that it buys."""


def pooling_map(scenario: Scenario, progress: Progress = SILENT) -> PoolingMap:
    here = max(scenario.snr, 1e-6)
    snr = np.geomspace(min(0.1, here / 2), max(100, 2 * here), _CELLS)
    ssr = np.linspace(0, max(1, 1.5 * scenario.value(Parameter.SSR)), _CELLS)
    cases = Cases.of(scenario, {Parameter.SNR: snr, Parameter.SSR: ssr[:, None]})
    pooled, alone = (
        _risk(cases, strategy, progress).reshape(_CELLS, -1) for strategy in (scenario.pooling, Strategy.TARGET_ONLY)
    )
    if scenario.origin:
        pooled, alone = scenario.origin.rmse([pooled, alone])
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = pooled / alone
        # The first crossing, by linear interpolation, which is exact for a fixed penalty and shifts at right angles.
        hurts = ratio > 1 + 1e-6
        above = np.maximum(hurts.argmax(0), 1)
        before, after = ratio[above - 1, np.arange(_CELLS)], ratio[above, np.arange(_CELLS)]
        crossing = ssr[above - 1] + ssr[1] * (1 - before) / (after - before)
    break_even = np.where(hurts.any(0) & (after > before), crossing, np.nan)

    source, *others = scenario.sources
    threshold = interpolator.pooling_threshold(scenario.features, scenario.target_size, source.size, snr)
    one_plain_source = not others and source.noise == 1 and 0 < source.size < scenario.features - scenario.target_size
    interpolates = scenario.pooling is Strategy.POOLED and cases.unpenalised
    if not (one_plain_source and interpolates and closed_forms.apply_to(cases)):
        threshold = np.full(_CELLS, np.nan)
    return PoolingMap(scenario, snr, ssr, ratio, break_even, threshold)


def size_map(scenario: Scenario, progress: Progress = SILENT) -> SizeMap:
    """Maps the risk up to about twice the rows at hand or, with a budget, a little past all that it buys."""
    at_hand = _most(replace(scenario, budget=None))
    ends = 1.05 * np.maximum(at_hand, _most(scenario)) if scenario.budget else 2 * at_hand
    targets, sources = np.arange(_CELLS) * np.ceil(np.maximum(ends, 1) / (_CELLS - 1))[:, None]
    risk = _pooled_risk(scenario, targets, sources[:, None], progress)
    return SizeMap(scenario, targets, sources, risk, best_subsample(scenario, progress))


def best_subsample(scenario: Scenario, progress: Progress = SILENT) -> Subsample:
    """Returns how many rows of each kind give the least pooled risk, by ever finer grids.

    The grids count the source rows that are forgone, so that the budget line, where the best usually is, is an edge.
    """
    budget, source_rows, most = scenario.budget, scenario.value(Parameter.SOURCE_SIZE), _most(scenario)
    if scenario.pooling is Strategy.POOLED_WITH_SHIFT:
        # The shift correction is a Bayes rule, which never loses by a sample, so none is forgone.
        most[1] = 0
    low, high = np.zeros(2), most
    while True:
        targets, forgone = (np.unique(np.rint(np.linspace(*ends, 25))) for ends in zip(low, high, strict=True))
        available = budget.most_sources(targets) if budget else np.full(len(targets), source_rows)
        sources = np.maximum(available - forgone[:, None], 0)
        risk = _pooled_risk(scenario, targets, sources, progress)
        row, column = np.unravel_index(risk.argmin(), risk.shape)
        best, step = np.array([targets[column], forgone[row]]), (high - low) / 24
        if (step <= 1).all():
            return Subsample(int(best[0]), int(sources[row, column]), float(risk[row, column]))
        reach = np.maximum(np.ceil(3 * step), 12)
        low, high = np.maximum(best - reach, 0), np.minimum(best + reach, most)


def _most(scenario: Scenario) -> Floats:
    """Returns the target's and the sources' rows that there are, or that the whole budget would buy of each."""
    budget, at_hand = scenario.budget, [scenario.target_size, scenario.value(Parameter.SOURCE_SIZE)]
    return np.array([budget.most_targets, budget.most_sources(0)] if budget else at_hand, float)


def _pooled_risk(scenario: Scenario, targets: Floats, sources: Floats, progress: Progress) -> Floats:
    cases = Cases.of(scenario, {Parameter.TARGET_SIZE: targets, Parameter.SOURCE_SIZE: sources})
    return _risk(cases, scenario.pooling, progress).reshape(len(sources), -1)


def _risk(cases: Cases, strategy: Strategy, progress: Progress) -> Floats:
    parts = (cases.part(slice(start, start + _CHUNK)) for start in range(0, len(cases), _CHUNK))
    return np.concatenate([expected_risks(part, [strategy], progress)[strategy].total for part in parts])
