"""Figures of risk over two parameters."""

from dataclasses import replace

import numpy as np

from engine.base.phrases import quoted
from engine.explore.maps import PoolingMap, SizeMap
from engine.explore.settings_words import settings
from engine.explore.wording import best_sizes, strategy_name
from engine.presentation.figures.figure import Axis, Figure, HeatMap, Line, Mark, Points
from engine.presentation.figures.style import INK, Style
from engine.theory.origin import Origin
from engine.theory.parameters import Parameter
from engine.theory.scenario import Scenario

_BEST = Style(INK.on_light, INK.on_dark, symbol="star")
_THRESHOLD = Style(INK.on_light, INK.on_dark, (1, 3))


def rmse_label(origin: Origin) -> str:
    return f"Error in {origin.outcome} ({origin.error_name})"


def _settings(scenario: Scenario, varied: tuple[Parameter, Parameter]) -> str:
    return settings(replace(scenario, strategies=(scenario.pooling,)), varied)


def _point(name: str, x: float, y: float, style: Style = INK, size: float = 12) -> Points:
    return Points(name, np.array([x], float), np.array([y], float), style, size=size)


def pooling_figure(result: PoolingMap) -> Figure:
    scenario = result.scenario
    with np.errstate(divide="ignore"):
        gain = 1 / result.ratio
    # Even about 1, and tight enough that small gains still show beside large losses.
    sizes = np.abs(np.log(gain[np.isfinite(gain) & (gain > 0)]))
    reach = float(np.clip(np.exp(np.quantile(sizes, 0.6)), 1.1, 10)) if sizes.size else 2.0
    label = "Error alone ÷ error pooled"
    scale = Axis(label, log=True, limits=(1 / reach, reach))
    marks: list[Mark] = [HeatMap("Gain from pooling", result.snr, result.ssr, gain, scale, diverging=True)]
    if (result.break_even >= 0).any():
        marks.append(Line("Break-even", result.snr, result.break_even, INK, width=1.5))
    if (result.threshold >= 0).any():
        marks.append(Line("Song's threshold", result.snr, result.threshold, _THRESHOLD, width=3))
    marks.append(_point("Current setting", max(scenario.snr, result.snr[0]), scenario.value(Parameter.SSR)))
    caption = f"In theory, for {quoted(strategy_name(scenario, scenario.pooling))}. Blue: pooling lowers the error."
    if (gain < 0.999).any():
        caption += " Orange: your own samples alone do better."
    return Figure(
        "pooling-map",
        "Pool or not",
        Axis(Parameter.SNR.axis_label, log=True),
        Axis(Parameter.SSR.axis_label),
        tuple(marks),
        f"{caption} {_settings(scenario, (Parameter.SNR, Parameter.SSR))}",
    )


def size_figure(result: SizeMap) -> Figure:
    scenario, best = result.scenario, result.best
    origin = scenario.origin
    errors = origin.rmse(result.risk) if origin else result.risk
    finite = errors[np.isfinite(errors) & (errors > 0)]
    # The ridge where samples match features would otherwise use up the whole scale.
    limits = (float(finite.min()), float(min(finite.max(), 2 * np.median(finite)))) if finite.size else None
    scale = Axis(rmse_label(origin) if origin else "Excess error of the pooled fit", log=True, limits=limits)
    target, source = scenario.target_size, scenario.value(Parameter.SOURCE_SIZE)
    name, edge = "", np.array([[0.0, target, target], [source, source, 0.0]])
    if budget := scenario.budget:
        name, edge = "Budget", budget.total / np.array([[np.inf, budget.target_cost], [budget.source_cost, np.inf]])
    marks = (
        HeatMap(strategy_name(scenario, scenario.pooling), result.target_sizes, result.source_sizes, errors, scale),
        Line(name, edge[0], edge[1], INK, width=1.5 if budget else 1),
        _point("Current setting", target, source),
        _point("Best split" if budget else "Best subset", best.target_size, best.source_size, _BEST, 20),
    )
    caption = f"{best_sizes(scenario, best)} {_settings(scenario, (Parameter.TARGET_SIZE, Parameter.SOURCE_SIZE))}"
    x_axis, y_axis = Axis(Parameter.TARGET_SIZE.axis_label), Axis(Parameter.SOURCE_SIZE.axis_label)
    return Figure("size-map", "Error by sample sizes", x_axis, y_axis, marks, caption)
