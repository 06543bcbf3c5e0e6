"""The figures of an analysis."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.sample_size.goal import Plan, rmse_band
from engine.advice.song.interpolator_advice import interpolator_risk
from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.presentation.figures.figure import Axis, Band, Figure, HeatMap, Line, Mark, Points, Rule, Shade
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, INK, STRATEGY_STYLES, Style
from engine.presentation.text.wording import RANGES

_SNR = "Signal-to-noise ratio (SNR)"
_SSR = "Shift of the source (SSR)"
_BEYOND = "A source beyond the map stands on its edge."
_SYMBOLS = ("o", "s", "d", "t1", "t", "p")
_SYMBOL_HEIGHT = 0.04
"""As a share of a map's height."""


def figures(analysis: Analysis, plan: Plan) -> list[Figure]:
    if analysis.planned:
        return [size_figure(analysis, plan)]
    optional = (gain_figure(analysis), interpolator_figure(analysis))
    return [size_figure(analysis, plan), strategy_figure(analysis), fit_figure(analysis), *filter(None, optional)]


def _error_label(analysis: Analysis) -> str:
    return f"Error in {analysis.outcome_name} ({analysis.measure.error_name})"


def _one(value: float) -> Floats:
    return np.array([value])


def _interval(estimate: Estimate) -> tuple[Floats, Floats]:
    return _one(estimate.low), _one(estimate.high)


def size_figure(analysis: Analysis, plan: Plan) -> Figure:
    forecast, advice, have = analysis.forecast, analysis.recommendation, analysis.target.used
    answers = [size for size in (plan.needed.value, plan.needed_without_sources.value) if math.isfinite(size)]
    first, last = 0.8 * min([have / 2, *answers]), max(10 * have, 2.5 * max(answers, default=0))
    shown = (forecast.sizes >= first) & (forecast.sizes <= last)
    sizes, (middle, low, high) = forecast.sizes[shown], rmse_band(forecast.recommended[:, shown])
    # The mean's error never falls, so the curve is that of the model which more samples would make usable.
    strategy = Strategy.TARGET_ONLY if advice.strategy is Strategy.MEAN_ONLY else advice.strategy
    name, style = "With sources" if advice.sources else strategy.label, STRATEGY_STYLES[strategy]
    marks: list[Mark] = [Band(name, sizes, low, high, style), Line(name, sizes, middle, style)]
    if advice.sources:
        alone = rmse_band(forecast.alone[:, shown])[0]
        marks.append(Line("Without", sizes, alone, STRATEGY_STYLES[Strategy.TARGET_ONLY]))
    marks += [
        Rule(
            f"Goal: {str(plan.goal).removeprefix('an ')}" if plan.goal else "Worthwhile", plan.goal_rmse, vertical=False
        ),
        Points("Your data", _one(have), _one(advice.rmse.value), INK, y_interval=_interval(advice.rmse), size=8),
        Shade("Extrapolated", have, math.inf),
    ]
    return Figure(
        "sample-size",
        "How the error falls with more samples",
        Axis("Samples of your own", log=True, limits=(sizes[0], sizes[-1])),
        Axis(_error_label(analysis)),
        tuple(marks),
        "The point is measured on held-out samples. The curves are forecast from it, with a 90% band.",
    )


def strategy_figure(analysis: Analysis) -> Figure:
    errors, chosen = analysis.strategies, analysis.recommendation.strategy
    marks: list[Mark] = [Rule("Recommended", errors[chosen].value, vertical=True, style=DOTTED_GUIDE)]
    for row, (strategy, rmse) in enumerate(errors.items()):
        style, size = STRATEGY_STYLES[strategy], 14 if strategy is chosen else 9
        marks.append(
            Points(strategy.label, _one(rmse.value), _one(row), style, _interval(rmse), size=size, listed=False)
        )
    spread = max(rmse.high for rmse in errors.values()) / min(rmse.low for rmse in errors.values())
    return Figure(
        "strategies",
        "The strategies compared",
        Axis(_error_label(analysis), log=spread > 6),
        Axis("", categories=tuple(strategy.label for strategy in errors)),
        tuple(marks),
        f"Lower is better. {RANGES} They move together, so a difference can be sure where they overlap.",
    )


def fit_figure(analysis: Analysis) -> Figure:
    assert analysis.held_out
    values = np.r_[analysis.held_out.observed, analysis.held_out.predicted]
    ends = np.array([values.min(), values.max()])
    strategy, crowded = analysis.recommendation.strategy, len(analysis.held_out.observed) > 300
    style = STRATEGY_STYLES[strategy]
    return Figure(
        "predicted-observed",
        "Predicted against observed",
        Axis(f"Observed {analysis.outcome_name}"),
        Axis(f"Predicted {analysis.outcome_name}"),
        (
            Line("Perfect prediction", ends, ends, GUIDE, width=1.2),
            Points(
                strategy.label,
                analysis.held_out.observed,
                analysis.held_out.predicted,
                style,
                size=5 if crowded else 9,
                opacity=0.75,
            ),
        ),
        "Each of your samples is predicted by a model that never saw it.",
    )


def _estimates(analysis: Analysis, snrs: Floats, ssrs: Floats) -> list[Mark]:
    """Each source at the estimated SNR and its own SSR. Those beyond the map stand on its edge."""
    sources = sorted((source for source in analysis.sources if source.study.used), key=lambda source: source.ssr.value)
    snr, snr_low, snr_high = np.clip([[v] for v in vars(analysis.snr).values()], snrs[0], snrs[-1])
    ssr, low, high = np.clip([list(vars(source.ssr).values()) for source in sources], ssrs[0], ssrs[-1]).T
    across, up = ((snr_low, snr_high), (low, high)) if len(sources) == 1 else (None, None)
    named, members = len(sources) <= len(_SYMBOLS), np.arange(len(sources))
    # Sources that would hide one another share a symbol and a legend entry.
    heights = np.interp(ssr, ssrs, np.linspace(0, 1, len(ssrs)))
    groups = np.split(members, 1 + np.flatnonzero(np.diff(heights) > _SYMBOL_HEIGHT)) if named else [members]
    return [
        Points(
            ", ".join(sources[k].study.name for k in group) if named else "Your sources",
            snr.repeat(len(group)),
            ssr[group],
            Style(INK.on_light, INK.on_dark, symbol=symbol),
            across,
            up,
            size=10,
        )
        for group, symbol in zip(groups, _SYMBOLS, strict=False)
    ]


def gain_figure(analysis: Analysis) -> Figure | None:
    if not (found := analysis.gain_map):
        return None
    scale = Axis("Fall in error (%)", limits=(0, max(100 * found.gain.max(), 1)))
    return Figure(
        "pooling-gain",
        "What pooling can gain",
        Axis(_SNR, log=True),
        Axis(_SSR, log=bool(found.ssr[0] > 0)),
        (HeatMap("Gain", found.snr, found.ssr, 100 * found.gain, scale), *_estimates(analysis, found.snr, found.ssr)),
        "In theory, for shift-corrected pooling with features like yours, and all source rows as one study. " + _BEYOND,
    )


def interpolator_figure(analysis: Analysis) -> Figure | None:
    if not (found := analysis.gain_map):
        return None
    features, size = analysis.features_used, analysis.target.used
    lent, snrs, ssrs = sum(s.study.used for s in analysis.sources), found.snr, np.linspace(0, found.ssr[-1], 81)
    pooled, alone = (
        interpolator_risk(features, size, snrs, [lent], [ssrs[:, None]]),
        interpolator_risk(features, size, snrs),
    )
    if not (np.isfinite(pooled).all() and np.isfinite(alone).all()):
        return None
    scale = Axis("Error alone ÷ error pooled", log=True, limits=(1 / 3, 3))
    return Figure(
        "interpolator-map",
        "Where the interpolator gains from pooling",
        Axis(_SNR, log=True),
        Axis(_SSR),
        (HeatMap("Gain", snrs, ssrs, alone / pooled, scale, diverging=True), *_estimates(analysis, snrs, ssrs)),
        "Pooling helps where it is blue and hurts where it is orange. For uncorrelated features, at your sizes. "
        + _BEYOND,
    )
