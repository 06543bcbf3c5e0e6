"""Each source's shift and worth, and where it lies on the maps of what pooling gains."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis, SourceAdvice
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.goal import Plan
from engine.base.arrays import Floats
from engine.presentation.answer.marks import columns, interval, model_style, one, study_styles
from engine.presentation.figures.figure import Axis, Figure, HeatMap, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE
from engine.presentation.text import ranges
from engine.presentation.text.advice.error_words import is_faint
from engine.presentation.text.advice.source_words import in_order
from engine.presentation.text.outcomes.metrics import Metric
from engine.presentation.text.terms import TERMS

SNR_LABEL = "Signal-to-noise ratio (SNR)"
SSR_LABEL = "Shift (SSR)"
BEYOND = "A source beyond the map stands at its edge."
_UNRELATED, _FURTHEST = 2.0, 5.0
_FURTHEST_WORTH = 5
"""Times the largest worth, or the target's size. A longer interval runs off the axis."""
_INSET = 3
"""In cells, so that a symbol at the top edge stays whole."""
_SYMBOL_HEIGHT = 0.04
"""As a share of a map's height."""


def _usable(analysis: Analysis) -> list[SourceAdvice]:
    return [source for source in in_order(analysis) if math.isfinite(source.ssr.value)]


def _rows(analysis: Analysis, estimates: dict[str, Estimate]) -> list[Mark]:
    styles = study_styles(analysis)
    return [
        Points(name, one(estimate.value), one(row), styles[name], interval(estimate), size=10, listed=False)
        for row, (name, estimate) in enumerate(estimates.items())
    ]


def shift_figure(analysis: Analysis) -> Figure | None:
    """Returns the figure of the shifts. A single source has no figure, since the table says all that one dot could."""
    if len(shifts := {source.study.name: source.ssr for source in _usable(analysis)}) < 2:
        return None
    # One source's long interval would press all the others against 0.
    right = max(1.1 * _UNRELATED, *(1.08 * max(shift.value, min(shift.high, _FURTHEST)) for shift in shifts.values()))
    return Figure(
        "source-shift",
        "How far each source differs from your study",
        Axis("Shift (SSR): 0 is the same, 2 is unrelated", limits=(-0.03 * right, right)),
        Axis("", categories=tuple(shifts)),
        (Rule("Unrelated", _UNRELATED, vertical=True, style=DOTTED_GUIDE, listed=False), *_rows(analysis, shifts)),
        f"{TERMS['SSR']} {ranges.note(analysis.level)}",
    )


def worth_figure(analysis: Analysis) -> Figure | None:
    if len(worths := {source.study.name: source.worth for source in _usable(analysis)}) < 2:
        return None
    furthest = _FURTHEST_WORTH * max(analysis.target.used, *(worth.value for worth in worths.values()))
    right = 1.08 * max(5, *(min(worth.high, furthest) for worth in worths.values()))
    return Figure(
        "source-worth",
        "What each source is worth",
        Axis("Samples of your own", limits=(-0.03 * right, right)),
        Axis("", categories=tuple(worths)),
        tuple(_rows(analysis, worths)),
        f"{TERMS['Worth']} Sources overlap in what they tell, so their worths do not add up. "
        + ranges.note(analysis.level),
    )


def signal_figure(metric: Metric, plan: Plan) -> Figure | None:
    analysis = metric.analysis
    if analysis.no_signal or analysis.planned or is_faint(analysis):
        return None
    rows = {"Today": (metric.today, model_style(analysis)), "The best possible": (metric.best(plan), GUIDE)}
    marks = tuple(
        Points(name, one(estimate.value), one(row), style, interval(estimate), size=10, listed=False)
        for row, (name, (estimate, style)) in enumerate(rows.items())
    )
    return Figure(
        "signal",
        "How much there is left to learn",
        Axis(metric.axis_label),
        Axis("", categories=tuple(rows)),
        marks,
        f"A related source, like more samples, can only close this gap. {ranges.note(analysis.level)}",
    )


def estimates(analysis: Analysis, snrs: Floats, ssrs: Floats) -> list[Mark]:
    """Returns a point for each source, at the estimated SNR and its own SSR.

    The maps are for rows, which a model does not bring.
    """
    sources = [source for source in _usable(analysis) if not source.is_model]
    styles, marks = study_styles(analysis), list[Mark]()
    snr, *snr_ends = columns([analysis.snr]).clip(snrs[0], snrs[-1])
    shifts = [columns([source.ssr]).clip(ssrs[0], ssrs[-_INSET]) for source in sources]
    heights = np.interp([shift[0, 0] for shift in shifts], ssrs, np.linspace(0, 1, len(ssrs)))
    for place, (source, (ssr, low, high)) in enumerate(zip(sources, shifts, strict=True)):
        across, up = ((snr_ends[0], snr_ends[1]), (low, high)) if len(sources) == 1 else (None, None)
        # A symbol grows, so that it shows from under those that are drawn over it.
        covering = min(int((np.abs(heights[place + 1 :] - heights[place]) < _SYMBOL_HEIGHT).sum()), 2)
        marks.append(Points(name := source.study.name, snr, ssr, styles[name], across, up, size=10 + 4 * covering))
    return marks


def gain_map_figure(analysis: Analysis) -> Figure | None:
    if not (found := analysis.gain_map):
        return None
    scale = Axis("Fall in error (%)", limits=(0, max(100 * found.gain.max(), 1)))
    return Figure(
        "pooling-gain",
        "With a penalty, for comparison",
        Axis(SNR_LABEL, log=True),
        Axis(SSR_LABEL, log=bool(found.ssr[0] > 0)),
        (HeatMap("Gain", found.snr, found.ssr, 100 * found.gain, scale), *estimates(analysis, found.snr, found.ssr)),
        "In theory, for shift-corrected pooling with features like yours, and all source rows as one study. " + BEYOND,
    )
