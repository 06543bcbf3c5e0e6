"""Figures of risk over two parameters."""

import numpy as np

from engine.base.phrases import quoted
from engine.explore.maps import PoolingMap, SizeMap
from engine.explore.wording import number
from engine.presentation.figures.figure import Axis, Figure, HeatMap, Line, Mark, Points
from engine.presentation.figures.style import INK, Style
from engine.theory.origin import Origin
from engine.theory.parameters import Parameter

_BEST = Style("#d55e00", "#f0c040", symbol="star")
_THRESHOLD = Style(INK.on_light, INK.on_dark, (1, 3))


def rmse_label(origin: Origin) -> str:
    return f"Error in {origin.outcome} (RMSE)"


def _point(name: str, x: float, y: float, style: Style = INK, size: float = 12) -> Points:
    return Points(name, np.array([x], float), np.array([y], float), style, size=size)


def pooling_figure(result: PoolingMap) -> Figure:
    scenario = result.scenario
    with np.errstate(divide="ignore"):
        gain = 1 / result.ratio
    # Even about 1, and tight enough that small gains still show beside large losses.
    sizes = np.abs(np.log(gain[np.isfinite(gain) & (gain > 0)]))
    reach = float(np.clip(np.exp(np.quantile(sizes, 0.6)), 1.1, 10)) if sizes.size else 2.0
    label = "RMSE alone ÷ RMSE pooled" if scenario.origin else "Error alone ÷ error pooled"
    scale = Axis(label, log=True, limits=(1 / reach, reach))
    marks: list[Mark] = [HeatMap("Gain from pooling", result.snr, result.ssr, gain, scale, diverging=True)]
    if (result.break_even >= 0).any():
        marks.append(Line("Break-even", result.snr, result.break_even, INK, width=1.5))
    if (result.threshold >= 0).any():
        marks.append(Line("Large-sample threshold (Song et al.)", result.snr, result.threshold, _THRESHOLD, width=3))
    marks.append(_point("Current setting", max(scenario.snr, result.snr[0]), scenario.value(Parameter.SSR)))
    return Figure(
        "pooling-map",
        "Pool or not",
        Axis(Parameter.SNR.axis_label, log=True),
        Axis(Parameter.SSR.axis_label),
        tuple(marks),
        f"In theory, for the strategy {quoted(scenario.pooling.label)}. Blue: pooling lowers the error."
        + " Orange: your own samples alone do better." * bool((gain < 0.999).any()),
    )


def size_figure(result: SizeMap) -> Figure:
    scenario, best = result.scenario, result.best
    origin = scenario.origin
    errors, least = (origin.rmse(result.risk), float(origin.rmse(best.risk))) if origin else (result.risk, best.risk)
    finite = errors[np.isfinite(errors) & (errors > 0)]
    # The ridge where samples match features would otherwise use up the whole scale.
    limits = (float(finite.min()), float(min(finite.max(), 2 * np.median(finite)))) if finite.size else None
    scale = Axis(rmse_label(origin) if origin else "Excess error of the pooled fit", log=True, limits=limits)
    target, source = scenario.target_size, scenario.value(Parameter.SOURCE_SIZE)
    marks = (
        HeatMap(scenario.pooling.label, result.target_sizes, result.source_sizes, errors, scale),
        Line("", np.array([0.0, target, target]), np.array([source, source, 0.0]), INK, width=1, listed=False),
        _point("Samples at hand", target, source),
        _point("Best choice among them", best.target_size, best.source_size, _BEST, 20),
    )
    caption = (
        f"Of the samples at hand, the pooled fit does best with {best.target_size:,} from the target and "
        f"{best.source_size:,} from the sources ({'RMSE' if origin else 'excess error'} {number(least)})."
    )
    if scenario.penalty == 0 and best.target_size < target:
        caption += " Leaving out your own samples helps only because this fit has no penalty."
    x_axis, y_axis = Axis(Parameter.TARGET_SIZE.axis_label), Axis(Parameter.SOURCE_SIZE.axis_label)
    return Figure("size-map", "Error by sample sizes", x_axis, y_axis, marks, caption)
