"""Changes to a scenario that touch more than one of its fields."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.curves import default_sweep, is_logarithmic
from engine.explore.spectra import Rows
from engine.theory.budget import MONEY, SampleBudget
from engine.theory.parameters import Parameter
from engine.theory.scenario import (
    RULE_CHOICES,
    SIMULATED_ONLY,
    STRATEGIES,
    Scenario,
    Source,
    Sweep,
    Tuning,
    widest_angle,
)

_FIRST_REPLICATES = 100
_FIRST_COSTS = 100.0, 20.0


def sweep_of(scenario: Scenario) -> Sweep:
    assert scenario.sweep, "The page gives every scenario a sweep."
    return scenario.sweep


def with_number(scenario: Scenario, parameter: Parameter, value: float) -> Scenario:
    """Sets a number. That ends any comparison of it, and a sweep of it moves to keep it in view."""
    if scenario.compare and scenario.compare.parameter.sets is parameter:
        scenario = replace(scenario, compare=None)
    scenario, sweep = scenario.with_value(parameter, value), sweep_of(scenario)
    if sweep.parameter.sets is parameter and not sweep.values[0] <= scenario.value(sweep.parameter) <= sweep.values[-1]:
        return with_swept(scenario, sweep.parameter)
    return scenario


def with_swept(scenario: Scenario, parameter: Parameter) -> Scenario:
    compare = None if scenario.compare and scenario.compare.parameter.sets is parameter.sets else scenario.compare
    return replace(scenario, sweep=default_sweep(scenario, parameter), compare=compare)


def with_range(scenario: Scenario, low: float | None = None, high: float | None = None, count: int = 0) -> Scenario:
    sweep = sweep_of(scenario)
    low = sweep.values[0] if low is None else low
    high = sweep.values[-1] if high is None else high
    if low >= high:
        raise InputError("The axis must start below where it ends.")
    count = count or max(len(sweep.values), 2)
    return replace(scenario, sweep=Sweep.between(sweep.parameter, low, high, count, is_logarithmic(sweep)))


def with_compared(scenario: Scenario, parameter: Parameter | None) -> Scenario:
    """Starts a comparison of half, once and twice the parameter's current value, or ends it for None."""
    if parameter is None:
        return replace(scenario, compare=None)
    current = np.nan_to_num(scenario.value(parameter))
    values = [parameter.limits.clip(factor * current) for factor in (0.5, 1, 2)] if current else [0, 1, 10]
    if parameter.limits.whole:
        values = [round(value) for value in values]
    return replace(scenario, compare=Sweep(parameter, tuple(sorted(set(values)))))


def with_compared_values(scenario: Scenario, values: Sequence[float]) -> Scenario:
    assert scenario.compare
    return replace(scenario, compare=Sweep(scenario.compare.parameter, tuple(sorted(set(values)))) if values else None)


def with_tuning(scenario: Scenario, tuning: Tuning | None) -> Scenario:
    if tuning is None:
        return replace(scenario, penalty=0.0) if isinstance(scenario.penalty, Tuning) else scenario
    compare = None if scenario.compare and scenario.compare.parameter is Parameter.PENALTY else scenario.compare
    return replace(scenario, penalty=tuning, compare=compare)


def with_strategy(scenario: Scenario, strategy: Strategy, shown: bool) -> Scenario:
    """Shows or hides a strategy. Song's rule comes with the two fits that it chooses between, and goes with either."""
    chosen, replicates = set(scenario.strategies), scenario.replicates
    if shown:
        chosen.add(strategy)
        if strategy is Strategy.SONG_RULE:
            chosen.update(RULE_CHOICES)
        if strategy in SIMULATED_ONLY and not replicates:
            replicates = _FIRST_REPLICATES
    else:
        chosen.discard(strategy)
        if strategy in RULE_CHOICES:
            chosen.discard(Strategy.SONG_RULE)
    if not chosen:
        raise InputError("Keep at least one strategy ticked.")
    return replace(scenario, strategies=tuple(sorted(chosen, key=STRATEGIES.index)), replicates=replicates)


def with_budget(scenario: Scenario, wanted: bool) -> Scenario:
    """Removes the budget, or adds one of what the samples at hand would cost."""
    if not wanted:
        return replace(scenario, budget=None)
    total = np.dot(_FIRST_COSTS, [scenario.target_size, scenario.value(Parameter.SOURCE_SIZE)])
    return replace(scenario, budget=SampleBudget(*_FIRST_COSTS, MONEY.clip(max(total, _FIRST_COSTS[0]))))


def with_sources(scenario: Scenario, rows: Rows) -> Scenario:
    """Sets the sources from rows of size, SSR and noise. The angles close up if more sources cannot be so far apart."""
    origins = _origins_of(rows, scenario.sources)
    sources = []
    for number, (origin, (size, ssr, noise)) in enumerate(zip(origins, rows, strict=True)):
        model = scenario.sources[origin]
        name = model.name if number < len(scenario.sources) else ""
        sources.append(replace(model, size=size, ssr=ssr, noise=noise, name=name))  # type: ignore[arg-type]

    def rearranged(by_study: tuple[float, ...] | None) -> tuple[float, ...] | None:
        return by_study and (by_study[0], *(by_study[1 + origin] for origin in origins))

    weights = rearranged(scenario.ensemble_weights)
    return replace(
        scenario,
        sources=tuple(sources),
        shift_angle=min(scenario.shift_angle, int(widest_angle(len(sources)))),
        mean_angle=min(scenario.mean_angle, int(widest_angle(len(sources) + 1))),
        ensemble_weights=weights if any(weights or ()) else None,
        ensemble_penalties=rearranged(scenario.ensemble_penalties),
    )


def _origins_of(rows: Rows, sources: Sequence[Source]) -> list[int]:
    """Returns the source whose other settings each row keeps. An added row copies the last source."""
    origins = list(range(len(sources)))
    if len(rows) < len(sources):
        # The source that was removed is the first that differs from its row.
        unchanged = [tuple(row) == (old.size, old.ssr, old.noise) for row, old in zip(rows, sources, strict=False)]
        del origins[[*unchanged, False].index(False)]
    origins += origins[-1:] * (len(rows) - len(origins))
    return origins[: len(rows)]
