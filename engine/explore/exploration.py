"""Everything that theory has to show for one scenario."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.base.progress import SILENT, Progress
from engine.base.strategies import Strategy
from engine.explore.curves import RiskCurves, default_sweep, risk_curves
from engine.explore.maps import PoolingMap, SizeMap, pooling_map, size_map
from engine.explore.wording import headline, headline_risks
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario


@dataclass(frozen=True)
class Exploration:
    scenario: Scenario
    headline: str
    headline_in_r2: str
    curves: tuple[RiskCurves, ...]
    """There is one set of curves for each of the scenario's variants."""
    pooling_map: PoolingMap | None
    size_map: SizeMap | None


def explore(
    scenario: Scenario, progress: Progress = SILENT, *, with_pooling_map: bool = True, with_size_map: bool = True
) -> Exploration:
    """Works out the curves, the headline and the maps. A scenario with no sweep gets a default one."""
    sweep = with_sweep(scenario).sweep
    assert sweep
    curves = tuple(risk_curves(variant, sweep, progress) for variant in scenario.variants())
    risks = headline_risks(scenario, progress, None if scenario.compare else curves[0].current_risks())
    return Exploration(
        scenario,
        headline(scenario, known=risks),
        headline(scenario, known=risks, in_r2=True),
        curves,
        pooling_map(scenario, progress) if with_pooling_map else None,
        size_map(scenario, progress) if with_size_map else None,
    )


def explore_pins(pins: Sequence[Scenario], progress: Progress = SILENT) -> list[Exploration]:
    return [explore(pin, progress, with_pooling_map=False, with_size_map=False) for pin in pins]


def with_sweep(scenario: Scenario) -> Scenario:
    if scenario.sweep:
        return scenario
    compares_sources = scenario.compare and scenario.compare.parameter is Parameter.SOURCE_SIZE
    parameter = Parameter.TARGET_SIZE if compares_sources else Parameter.SOURCE_SIZE
    return replace(scenario, sweep=default_sweep(scenario, parameter))


def is_instant(scenario: Scenario) -> bool:
    """Returns whether closed forms give all of it, in a few milliseconds."""
    varied = [sweep.parameter for sweep in (scenario.sweep, scenario.compare) if sweep]
    return (
        len(scenario.band_shares) == 1
        and not (scenario.test_variances or any(source.variances for source in scenario.sources))
        and not (scenario.has_means or scenario.ensemble_penalties)
        and not {Parameter.PENALTY, Parameter.SOURCE_MEAN} & set(varied)
        and scenario.penalty == 0
        and scenario.source_weight == 1
        and len(scenario.sources) <= 5
        and Strategy.POOLED_WITH_SHIFT not in (*scenario.strategies, scenario.pooling)
    )
