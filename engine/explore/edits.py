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
    """Setting a compared number ends the comparison, and setting the swept one keeps it in view."""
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
    low, high = sweep.values[0] if low is None else low, sweep.values[-1] if high is None else high
    if low >= high:
        raise InputError("The axis must start below where it ends.")
    count = count or max(len(sweep.values), 2)
    return replace(scenario, sweep=Sweep.between(sweep.parameter, low, high, count, is_logarithmic(sweep)))


def with_compared(scenario: Scenario, parameter: Parameter | None) -> Scenario:
    """Half, once and twice the current value, as a start."""
    if parameter is None:
        return replace(scenario, compare=None)
    value = np.nan_to_num(scenario.value(parameter))
    values = [parameter.limits.clip(factor * value) for factor in (0.5, 1, 2)] if value else [0, 1, 10]
    return replace(
        scenario, compare=Sweep(parameter, tuple(sorted({round(v) if parameter.limits.whole else v for v in values})))
    )


def with_compared_values(scenario: Scenario, values: Sequence[float]) -> Scenario:
    assert scenario.compare
    return replace(scenario, compare=Sweep(scenario.compare.parameter, tuple(sorted(set(values)))) if values else None)


def with_tuning(scenario: Scenario, tuning: Tuning | None) -> Scenario:
    if tuning is None:
        return replace(scenario, penalty=0.0) if isinstance(scenario.penalty, Tuning) else scenario
    compare = None if scenario.compare and scenario.compare.parameter is Parameter.PENALTY else scenario.compare
    return replace(scenario, penalty=tuning, compare=compare)


def with_strategy(scenario: Scenario, strategy: Strategy, shown: bool) -> Scenario:
    """Song's rule comes with the two fits that it chooses between, and goes with either."""
    chosen = set(scenario.strategies)
    if shown:
        chosen |= {strategy, *RULE_CHOICES * (strategy is Strategy.SONG_RULE)}
    else:
        chosen -= {strategy, *[Strategy.SONG_RULE] * (strategy in RULE_CHOICES)}
    if not chosen:
        raise InputError("Keep at least one strategy ticked.")
    replicates = scenario.replicates or _FIRST_REPLICATES * (shown and strategy in SIMULATED_ONLY)
    return replace(scenario, strategies=tuple(s for s in STRATEGIES if s in chosen), replicates=replicates)


def with_budget(scenario: Scenario, wanted: bool) -> Scenario:
    """At first, what the samples at hand would cost."""
    total = np.dot(_FIRST_COSTS, [scenario.target_size, scenario.value(Parameter.SOURCE_SIZE)])
    return replace(
        scenario, budget=SampleBudget(*_FIRST_COSTS, MONEY.clip(max(total, _FIRST_COSTS[0]))) if wanted else None
    )


def with_sources(scenario: Scenario, rows: Rows) -> Scenario:
    """Rows of size, SSR and noise. The angles close up if more sources cannot be so far apart."""
    old, places = scenario.sources, list(range(len(scenario.sources)))
    if len(rows) < len(old):
        kept = [tuple(row) for row in rows]
        del places[next(i for i, s in enumerate(old) if kept[i : i + 1] != [(s.size, s.ssr, s.noise)])]
    places += places[-1:] * (len(rows) - len(places))
    sources = tuple(
        replace(old[place], size=size, ssr=ssr, noise=noise, name=old[place].name * (i < len(old)))  # type: ignore[arg-type]
        for i, (place, (size, ssr, noise)) in enumerate(zip(places, rows, strict=False))
    )
    weights, penalties = (
        by_hand and (by_hand[0], *(by_hand[1 + place] for place in places[: len(rows)]))
        for by_hand in (scenario.ensemble_weights, scenario.ensemble_penalties)
    )
    shift_angle = min(scenario.shift_angle, int(widest_angle(len(sources))))
    mean_angle = min(scenario.mean_angle, int(widest_angle(len(sources) + 1)))
    return replace(
        scenario,
        sources=sources,
        shift_angle=shift_angle,
        mean_angle=mean_angle,
        ensemble_weights=weights if any(weights or ()) else None,
        ensemble_penalties=penalties,
    )
