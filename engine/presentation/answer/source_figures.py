"""Each source's shift and worth, and where it lies on the maps of what pooling gains."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate, SourceAdvice
from engine.advice.song.interpolator_advice import interpolator_risk
from engine.base.arrays import Floats
from engine.presentation.answer.marks import columns, interval, one, study_styles
from engine.presentation.figures.figure import Axis, Bars, Figure, HeatMap, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, INK
from engine.presentation.text.ranges import mapped
from engine.presentation.text.terms import RANGES, TERMS

_SNR = "Signal-to-noise ratio (SNR)"
_SSR = "Shift of the source (SSR)"
_BEYOND = "A source beyond the map stands on its edge."
_UNRELATED, _FURTHEST = 2.0, 5.0
_SYMBOL_HEIGHT = 0.04
"""As a share of a map's height."""


def _usable(analysis: Analysis) -> list[SourceAdvice]:
    return [source for source in analysis.sources if math.isfinite(source.ssr.value)]


def _rows(analysis: Analysis, estimates: dict[str, Estimate]) -> list[Mark]:
    styles = study_styles(analysis)
    return [
        Points(name, one(each.value), one(row), styles[name], interval(each), size=10, listed=False)
        for row, (name, each) in enumerate(estimates.items())
    ]


def shift_figure(analysis: Analysis) -> Figure | None:
    if not (shifts := {source.study.name: source.ssr for source in _usable(analysis)}):
        return None
    # One source's long interval would press all the others against 0.
    right = max(1.1 * _UNRELATED, *(1.08 * max(each.value, min(each.high, _FURTHEST)) for each in shifts.values()))
    return Figure(
        "source-shift",
        "Shift from your study",
        Axis("SSR (2 is unrelated)", limits=(-0.03 * right, right)),
        Axis("", categories=tuple(shifts)),
        (Rule("Unrelated", _UNRELATED, vertical=True, style=DOTTED_GUIDE, listed=False), *_rows(analysis, shifts)),
        f"{TERMS['SSR']} {RANGES}",
    )


def worth_figure(analysis: Analysis) -> Figure | None:
    if not (worths := {source.study.name: source.worth for source in _usable(analysis)}):
        return None
    right = 1.08 * max(5, *(each.high for each in worths.values()))
    return Figure(
        "source-worth",
        "Worth to your study",
        Axis("Samples of your own", limits=(-0.03 * right, right)),
        Axis("", categories=tuple(worths)),
        tuple(_rows(analysis, worths)),
        f"{TERMS['Worth']} Sources overlap in what they tell, so their worths do not add up. {RANGES}",
    )


def signal_figure(analysis: Analysis) -> Figure | None:
    if analysis.no_signal or analysis.planned:
        return None
    forecast = analysis.forecast
    errors = analysis.recommendation.rmse, Estimate.of(np.sqrt(forecast.floor))
    shares, low, high = columns([mapped(each, lambda rmse: 100 * max(analysis.measure.r2(rmse), 0)) for each in errors])
    return Figure(
        "signal",
        "How much there is left to learn",
        Axis("Share of the outcome's variance that is predicted (%)", limits=(0, 100)),
        Axis("", categories=("Today", "Unlimited samples")),
        (Bars("Predicted", shares, np.arange(2.0), INK, (low, high), size=10, lollipop=True, listed=False),),
        f"A related source, like more samples, can close only the gap between the two. {RANGES}",
    )


def _estimates(analysis: Analysis, snrs: Floats, ssrs: Floats) -> list[Mark]:
    """Each source at the estimated SNR and its own SSR."""
    sources, styles, marks = _usable(analysis), study_styles(analysis), list[Mark]()
    snr, *snr_ends = columns([analysis.snr]).clip(snrs[0], snrs[-1])
    shifts = [columns([source.ssr]).clip(ssrs[0], ssrs[-1]) for source in sources]
    heights = np.interp([each[0, 0] for each in shifts], ssrs, np.linspace(0, 1, len(ssrs)))
    for k, (source, (ssr, low, high)) in enumerate(zip(sources, shifts, strict=True)):
        across, up = ((snr_ends[0], snr_ends[1]), (low, high)) if len(sources) == 1 else (None, None)
        # A symbol grows, so that it shows from under those that are drawn over it.
        covering = min(int((np.abs(heights[k + 1 :] - heights[k]) < _SYMBOL_HEIGHT).sum()), 2)
        marks.append(Points(name := source.study.name, snr, ssr, styles[name], across, up, size=10 + 4 * covering))
    return marks


def gain_figure(analysis: Analysis) -> Figure | None:
    if not (found := analysis.gain_map):
        return None
    scale = Axis("Fall in error (%)", limits=(0, max(100 * found.gain.max(), 1)))
    return Figure(
        "pooling-gain",
        "What pooling can gain",
        Axis(_SNR, log=True),
        Axis("Shift (SSR)", log=bool(found.ssr[0] > 0)),
        (HeatMap("Gain", found.snr, found.ssr, 100 * found.gain, scale), *_estimates(analysis, found.snr, found.ssr)),
        "In theory, for shift-corrected pooling with features like yours, and all source rows as one study. " + _BEYOND,
    )


def interpolator_figure(analysis: Analysis) -> Figure | None:
    if not (found := analysis.gain_map):
        return None
    features, size = analysis.features_used, analysis.target.used
    lent = sum(source.study.used for source in analysis.sources if not source.is_model)
    snrs, ssrs = found.snr, np.linspace(0, found.ssr[-1], 81)
    pooled = interpolator_risk(features, size, snrs, [lent], [ssrs[:, None]])
    alone = interpolator_risk(features, size, snrs)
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
