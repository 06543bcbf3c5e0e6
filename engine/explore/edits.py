"""Changes to a scenario that touch more than one of its fields."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from engine.base.errors import InputError
from engine.base.strategies import Strategy
from engine.explore.curves import default_sweep, is_logarithmic
from engine.theory.parameters import Parameter
from engine.theory.scenario import STRATEGIES, Scenario, Source, Sweep, Tuning, widest_angle

Rows = Sequence[Sequence[float]]

_DECAY_SHARES = (1.0, 3.0, 10.0, 26.0, 60.0)
_DECAY = (30.0, 8.0, 2.5, 0.6, 0.09)

# Band shares, the target's variances and the sources'.
SPECTRA: dict[str, tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...] | None]] = {
    "Uncorrelated": ((1.0,), (1.0,), None),
    "Correlated": (_DECAY_SHARES, _DECAY, None),
    "Sources differ": ((1.0, 1.0), (1.0, 1.0), (4.0, 0.25)),
}


def sweep_of(scenario: Scenario) -> Sweep:
    assert scenario.sweep, "The page gives every scenario a sweep."
    return scenario.sweep


def with_number(scenario: Scenario, parameter: Parameter, value: float) -> Scenario:
    """Setting a compared number ends the comparison, and setting the swept one keeps it in view."""
    if scenario.compare and scenario.compare.parameter is parameter:
        scenario = replace(scenario, compare=None)
    scenario, sweep = scenario.with_value(parameter, value), sweep_of(scenario)
    if sweep.parameter is parameter and not sweep.values[0] <= value <= sweep.values[-1]:
        return with_swept(scenario, parameter)
    return scenario


def with_swept(scenario: Scenario, parameter: Parameter) -> Scenario:
    compare = None if scenario.compare and scenario.compare.parameter is parameter else scenario.compare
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
    chosen = tuple(s for s in STRATEGIES if (shown if s is strategy else s in scenario.strategies))
    if not chosen:
        raise InputError("Keep at least one strategy ticked.")
    return replace(scenario, strategies=chosen)


def with_sources(scenario: Scenario, rows: Rows) -> Scenario:
    """Rows of size, SSR and noise. The angles close up if more sources cannot be so far apart."""
    old = list(scenario.sources)
    if len(rows) < len(old):
        kept = [tuple(row) for row in rows]
        del old[next(i for i, s in enumerate(old) if kept[i : i + 1] != [(s.size, s.ssr, s.noise)])]
    names = chain((source.name for source in old), repeat(""))
    sources: list[Source] = [
        replace(old[min(i, len(old) - 1)], size=size, ssr=ssr, noise=noise, name=name)  # type: ignore[arg-type]
        for i, ((size, ssr, noise), name) in enumerate(zip(rows, names, strict=False))
    ]
    shift_angle = min(scenario.shift_angle, int(widest_angle(len(sources))))
    mean_angle = min(scenario.mean_angle, int(widest_angle(len(sources) + 1)))
    return replace(scenario, sources=tuple(sources), shift_angle=shift_angle, mean_angle=mean_angle)


def spectrum_rows(scenario: Scenario) -> Rows:
    """A row for each band: its share, then its variance in the target, in the test and in each source."""
    own = scenario.target_variances
    others = [scenario.test_variances, *(source.variances for source in scenario.sources)]
    return list(zip(scenario.band_shares, own, *(variances or own for variances in others), strict=True))


def with_spectrum(scenario: Scenario, rows: Rows) -> Scenario:
    """A column that equalled the target's goes on following it."""
    shares, own, *others = zip(*rows, strict=True)
    before = [scenario.test_variances, *(source.variances for source in scenario.sources)]
    test, *theirs = (
        None if column == own or (old is None and column == scenario.target_variances) else column
        for column, old in zip(others, before, strict=True)
    )
    sources = tuple(replace(s, variances=column) for s, column in zip(scenario.sources, theirs, strict=True))
    return replace(scenario, band_shares=shares, target_variances=own, test_variances=test, sources=sources)


def spectrum_name(scenario: Scenario) -> str | None:
    found = {(scenario.band_shares, scenario.target_variances, source.variances) for source in scenario.sources}
    return next((name for name, known in SPECTRA.items() if found == {known} and not scenario.test_variances), None)


def with_named_spectrum(scenario: Scenario, name: str) -> Scenario:
    shares, own, theirs = SPECTRA[name]
    sources = tuple(replace(source, variances=theirs) for source in scenario.sources)
    return replace(scenario, band_shares=shares, target_variances=own, test_variances=None, sources=sources)
