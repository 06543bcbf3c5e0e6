"""The answer's measure, the chance of the goal and the gain from pooling, against the sample size."""

from dataclasses import replace

import numpy as np

from engine.advice.priors import ASSURANCE
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.arrays import Floats
from engine.presentation.answer.marks import columns, interval, model_style, one
from engine.presentation.figures.figure import Axis, Band, Figure, Line, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, INK, OWN_DATA, WITH_SOURCES, Style
from engine.presentation.text import ranges
from engine.presentation.text.advice import loop_words, plan_words
from engine.presentation.text.advice.step_table import advised_name, chances_at, few_sizes
from engine.presentation.text.blocks import sentences
from engine.presentation.text.outcomes.comparison import ALONE, comparison_of
from engine.presentation.text.outcomes.kinds import kind_of, metric_of
from engine.presentation.text.outcomes.metrics import Metric

_ADVISED = Style(INK.on_light, INK.on_dark, symbol="d")
_FIRST_PLANNED = 20
_FURTHEST = 4.0
"""Times the largest error of the model in use. A curve that is worse than this needs a log axis."""


def _sizes(analysis: Analysis, plan: Plan, first: float) -> Floats:
    """Returns the sizes at which curves are drawn. Every row of the short table is among them."""
    known, rows = analysis.forecast.sizes, list(few_sizes(analysis, plan))
    first = min(first or _FIRST_PLANNED, rows[0])
    sizes = np.unique([*np.geomspace(max(first, known[0]), min(1.25 * rows[-1], known[-1]), 36).round(), *rows])
    return sizes[sizes <= known[-1]]


def _size_axis(sizes: Floats) -> Axis:
    return Axis("Your samples", log=True, limits=(0.97 * sizes[0], sizes[-1]))


def size_figure(analysis: Analysis, plan: Plan) -> Figure:
    metric, have = metric_of(analysis, plan), analysis.target.used
    comparison = comparison_of(metric)
    sizes = _sizes(analysis, plan, have / 1.5)
    middle, low, high = metric.band(sizes)
    name = comparison.pooled_name if comparison and comparison.pools else ALONE
    marks: list[Mark] = [Band(name, sizes, low, high, model_style(analysis), opacity=0.13, listed=False)]
    marks.append(Line(name, sizes, middle, model_style(analysis), width=2.4, labelled=True))
    far_off = False
    if comparison:
        other = np.array([comparison.other(size) for size in sizes])
        name, style = (ALONE, OWN_DATA) if comparison.pools else (comparison.pooled_name, WITH_SOURCES)
        marks.append(Line(name, sizes, other, replace(style, dashes=GUIDE.dashes), labelled=True))
        far_off = not metric.rises and other.max() > _FURTHEST * high.max()
    return Figure(
        "sample-size",
        _size_title(metric, plan),
        _size_axis(sizes),
        Axis(metric.axis_label, log=far_off),
        (*marks, *_landmarks(metric, plan)),
        _size_caption(metric),
    )


def _landmarks(metric: Metric, plan: Plan) -> list[Mark]:
    analysis, marks = metric.analysis, list[Mark]()
    have = analysis.target.used
    if plan.goal:
        value = plan.goal.value if plan.goal.measure == metric.key else metric.of(plan.goal_rmse)
        marks.append(Rule("Goal", value, vertical=False, labelled=True))
    if (earlier := loop_words.outgrown(analysis)) and kind_of(analysis).for_records(metric) == metric:
        # Each earlier forecast stands at the size that came next, a little to its left so that today's shows too.
        reached = [*(milestone.size for milestone in earlier[1:]), have]
        values, low, high = columns(list(map(metric.from_milestone, map(loop_words.foreseen, earlier, reached))))
        marks.append(Points("As forecast", 0.96 * np.array(reached), values, GUIDE, y_interval=(low, high), size=8))
    if have:
        marks.append(Points(f"Today: {have:,}", one(have), one(metric.today.value), INK, size=10, labelled=True))
    if (step := plan.advised) and step.added:
        name, value = f"{advised_name(plan)}: {step.size:,}", metric.at(step.size).value
        marks.append(Points(name, one(step.size), one(value), _ADVISED, size=14, labelled=True))
    return marks


def _size_title(metric: Metric, plan: Plan) -> str:
    analysis, step = metric.analysis, plan.advised
    if step and step.added and plan.goal:
        return f"With {step.size:,} samples, the chance of {plan.goal} is {ranges.chance(step.chance or 0)}"
    if step and plan.confirms:
        return f"With {step.size:,} samples, you would know {kind_of(analysis).known}"
    if step and step.added:
        return f"With {step.size:,} samples, {plan_words.forecast_for(metric, step.size)}"
    if not plan.goal:
        return "More samples would add little"
    return f"Your {step.size:,} samples should meet the goal" if step else "No size is likely enough to meet the goal"


def _size_caption(metric: Metric) -> str:
    analysis, comparison = metric.analysis, comparison_of(metric)
    stacked = "The pooled curve is a rough one, for a single fit to the rows of all studies as they are."
    return sentences(
        "" if analysis.planned else "Today's point comes from samples that the model had not seen.",
        f"Each curve is a forecast, and the band is a {analysis.level}% interval.",
        "That shows how unsure the forecast is now, and will narrow as you add samples.",
        stacked if comparison and not comparison.pools else "",
    )


def gain_figure(analysis: Analysis, plan: Plan) -> Figure | None:
    """Returns the gap between the two curves of the plan."""
    metric = metric_of(analysis, plan)
    if not (comparison := comparison_of(metric)):
        return None
    sizes = np.union1d(_sizes(analysis, plan, comparison.size / 1.5), [comparison.size])
    pooled, alone = (np.array([value(size) for size in sizes]) for value in (comparison.pooled, comparison.alone))
    # An R² that is given as 0 may be anything below, so the gap is then not known.
    changes = np.where((pooled > 0) & (alone > 0), pooled - alone, np.nan)
    if np.isnan(changes[sizes == comparison.size]).any():
        return None
    at, spread = one(comparison.size), comparison.change_range
    ends = interval(spread) if spread else None
    name = f"{f'With {comparison.size}' if analysis.planned else 'Today'}: {metric.write(comparison.change)}"
    marks = (
        Rule("No change", 0, vertical=False, style=DOTTED_GUIDE, listed=False),
        Line(comparison.pooled_name, sizes, changes, WITH_SOURCES, width=2.4, listed=False),
        Points(name, at, changes[sizes == at], INK, y_interval=ends, size=10, labelled=True),
    )
    caption = "Each size is set against as many samples of your own with no source."
    return Figure(
        "pooling-by-size",
        f"How pooling changes {metric.noun}",
        _size_axis(sizes),
        Axis(f"Change in {metric.noun}"),
        marks,
        sentences(caption, ranges.note(analysis.level) if spread else ""),
    )


def chance_figure(analysis: Analysis, plan: Plan) -> Figure | None:
    if not plan.goal:
        return None
    sizes, step = _sizes(analysis, plan, analysis.target.used), plan.advised
    chances = 100 * np.array(chances_at(analysis, plan, sizes.tolist()))
    marks: list[Mark] = [
        Rule(f"{ASSURANCE:.0%}", 100 * ASSURANCE, vertical=False, style=DOTTED_GUIDE, labelled=True),
        Line("Chance", sizes, chances, model_style(analysis), listed=False),
    ]
    if step and step.added:
        marks.append(Points("Advised", one(step.size), one(100 * (step.chance or 0)), _ADVISED, size=12, labelled=True))
    return Figure(
        "goal-chance",
        f"How the chance of {plan.goal} grows",
        _size_axis(sizes),
        Axis("Chance (%)", limits=(-3, 103)),
        tuple(marks),
        f"It allows for all that is still uncertain. The advised size has a chance of at least {ASSURANCE:.0%}.",
    )
