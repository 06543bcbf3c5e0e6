"""The error and the chance of the goal, against the sample size."""

import numpy as np

from engine.advice.priors import ASSURANCE
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan, auc_band, error_band, errors_at, rmse_band
from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.presentation.answer.marks import columns, interval, one
from engine.presentation.figures.figure import Axis, Band, Figure, Line, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, INK, STRATEGY_STYLES, Style
from engine.presentation.text import error_words, loop_words

_SAMPLES = "Samples of your own"


def _sizes(analysis: Analysis, plan: Plan, first: float) -> Floats:
    """Every next step lies on the curves."""
    known, steps = analysis.forecast.sizes, [float(step.size) for step in plan.steps]
    last = min(1.2 * max(steps), known[-1])
    sizes = np.unique([*np.geomspace(max(first, known[0]), last, 36).round(), *steps])
    return sizes[sizes <= known[-1]]


def _style(analysis: Analysis) -> Style:
    """The average's error never falls, so its curve is that of the model which more samples would make usable."""
    strategy = analysis.recommendation.strategy
    style = STRATEGY_STYLES[Strategy.TARGET_ONLY if strategy is Strategy.MEAN_ONLY else strategy]
    return Style(style.on_light, style.on_dark, symbol=style.symbol)


def size_figure(analysis: Analysis, plan: Plan) -> Figure:
    forecast, measure, have = analysis.forecast, analysis.measure, analysis.target.used
    sizes, style, pooled = _sizes(analysis, plan, have / 2), _style(analysis), bool(analysis.recommendation.sources)

    own, alone = (errors_at(forecast.sizes, each, sizes) for each in (forecast.recommended, forecast.alone))
    middle, *ends = auc_band(analysis, own) if measure.classes else error_band(analysis, sizes)
    name = "Possible" if analysis.no_signal else "With sources" if pooled else "Forecast"
    marks: list[Mark] = [Band(name, sizes, ends[0], ends[1], style)]
    marks += [Line(name, sizes, middle, style)] * (not analysis.no_signal)
    if pooled:
        band = auc_band(analysis, alone) if measure.classes else rmse_band(alone)
        marks.append(Line("Without", sizes, band[0], STRATEGY_STYLES[Strategy.TARGET_ONLY]))
    if earlier := loop_words.outgrown(analysis):
        # Each earlier forecast stands at the size that came next, a little to its left so that today's shows too.
        reached = np.array([*(each.size for each in earlier[1:]), have])
        value, low, high = columns(list(map(loop_words.foreseen, earlier, reached.tolist())))
        marks.append(Points("As forecast", 0.96 * reached, value, GUIDE, y_interval=(low, high), size=8))
    if have:
        today = error_words.today(analysis).estimate
        marks.append(Points("Today", one(have), one(today.value), INK, y_interval=interval(today), size=9))
    if (step := plan.advised) and step.added:
        marks.append(Points("Advised", one(step.size), one((step.auc or step.rmse).value), style, size=12))
    if plan.goal and not analysis.no_signal:
        marks.append(Rule("Goal", measure.auc(plan.goal_rmse) if measure.classes else plan.goal_rmse, vertical=False))
    what = "the AUC rises" if measure.classes else "the error falls"
    title, caption = f"How {what} with more samples", f"The curves are forecasts, with a {analysis.level}% band."
    if analysis.no_signal:
        title, caption = "What more samples could show", "The band covers both no signal and one too weak to see yet."
    return Figure(
        "sample-size",
        title,
        Axis(_SAMPLES, log=True, limits=(0.95 * sizes[0], sizes[-1])),
        Axis("AUC" if measure.classes else f"Error in {analysis.outcome_name} (RMSE)"),
        tuple(marks),
        "Today's point comes from your held-out samples. " * bool(have) + caption,
    )


def _lending_figure(analysis: Analysis, plan: Plan) -> Figure:
    forecast, sizes, style = analysis.forecast, _sizes(analysis, plan, 0), _style(analysis)
    ratios = errors_at(forecast.sizes, forecast.recommended / forecast.alone, sizes)
    middle, high, low = 100 * (1 - rmse_band(ratios, analysis.level))
    return Figure(
        "pooling-by-size",
        "The fall in error from pooling",
        Axis(_SAMPLES, log=True, limits=(sizes[0], sizes[-1])),
        Axis("Fall (%)"),
        (Band("Fall", sizes, low, high, style, listed=False), Line("Fall", sizes, middle, style, listed=False)),
        f"Against as many samples of your own without the sources, with a {analysis.level}% band.",
    )


def return_figure(analysis: Analysis, plan: Plan) -> Figure | None:
    """The chance of the goal or, for a planned study with none, what the sources lend."""
    if not plan.goal:
        return _lending_figure(analysis, plan) if analysis.planned and analysis.recommendation.sources else None
    sizes, style, step = _sizes(analysis, plan, analysis.target.used), _style(analysis), plan.advised
    known = dict(zip(analysis.forecast.sizes.tolist(), plan.chances.tolist(), strict=True))
    known |= {each.size: each.chance or 0 for each in plan.steps}
    marks: list[Mark] = [
        Rule(f"{ASSURANCE:.0%}", 100 * ASSURANCE, vertical=False, style=DOTTED_GUIDE, listed=False),
        Line("Chance", sizes, 100 * np.interp(sizes, *np.array(sorted(known.items())).T), style, listed=False),
    ]
    if step and step.added:
        marks.append(Points("Advised", one(step.size), one(100 * (step.chance or 0)), style, size=12, listed=False))
    return Figure(
        "goal-chance",
        f"The chance of {plan.goal}",
        Axis(_SAMPLES, log=True, limits=(sizes[0], sizes[-1])),
        Axis("Chance (%)", limits=(-3, 103)),
        tuple(marks),
        f"It allows for all that is still uncertain. The dotted line is at {ASSURANCE:.0%}.",
    )
