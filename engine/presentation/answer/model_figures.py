"""The strategies compared, the held-out predictions, and the features that drive the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from engine.advice.results.analysis import Analysis, HeldOut
from engine.advice.results.estimate import normal_reach
from engine.base.arrays import Floats
from engine.base.phrases import number
from engine.base.strategies import Strategy
from engine.presentation.answer.marks import columns, model_style, one, point_size
from engine.presentation.figures.figure import Axis, Bars, Figure, Line, Mark, Points, Rule, Shade
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, OWN_DATA, WITH_SOURCES, study_style
from engine.presentation.text import ranges
from engine.presentation.text.model import model_words
from engine.presentation.text.outcomes.kinds import Plot, kind_of
from engine.presentation.text.outcomes.metrics import Metric

_UNIT = np.array([0.0, 1.0])
_SHARE = (-0.04, 1.04)
_FURTHEST = 3.0
_STYLES = {Strategy.MEAN_ONLY: GUIDE, Strategy.TARGET_ONLY: OWN_DATA, Strategy.SPARSE: GUIDE}
"""The Lasso may or may not borrow, and the other strategies do."""


def strategy_figure(chosen: Metric) -> Figure:
    analysis = chosen.analysis
    used, errors = analysis.recommendation.strategy, model_words.compared(analysis)
    is_known = all(model_words.value_of(chosen, strategy) is not None for strategy in errors)
    metric = chosen if is_known else kind_of(analysis).loss
    # The sources' model can be off by a factor of hundreds, which would press all the others into one column.
    furthest = _FURTHEST * max(errors[used].high, errors[Strategy.MEAN_ONLY].high)
    marks: list[Mark] = [Shade("Range of the model in use", metric.today.low, metric.today.high, listed=False)]
    names, shown = [], [metric.today.low, metric.today.high]
    for row, (strategy, rmse) in enumerate(errors.items()):
        name, value = model_words.label(analysis, strategy), model_words.value_of(metric, strategy) or 0
        style = model_style(analysis) if strategy is used else _STYLES.get(strategy, WITH_SOURCES)
        marks.append(Points(name, one(value), one(row), style, size=14 if strategy is used else 9, listed=False))
        if rmse.value > furthest and not metric.rises:
            name += " (far off)"
        else:
            shown.append(value)
        names.append(name)
    margin = 0.05 * np.ptp(shown)
    return Figure(
        "strategies",
        "The models compared",
        Axis(metric.axis_label, limits=(min(shown) - margin, max(shown) + margin)),
        Axis("", categories=tuple(names)),
        tuple(marks),
        f"{'Higher' if metric.rises else 'Lower'} is better. The large point is the model in use, and the shading is "
        f"its {analysis.level}% interval. The models' errors move together, so a difference within it can be sure.",
    )


def held_out_figures(analysis: Analysis) -> list[Figure]:
    if not (samples := analysis.held_out):
        return []
    figures = (_PLOTS[plot](analysis, samples) for plot in kind_of(analysis).plots(samples))
    return [figure for figure in figures if figure]


def validation_figures(analysis: Analysis) -> list[Figure]:
    """Returns the held-out figures, drawn for the new samples."""
    if not (validation := analysis.validation) or not np.ptp(validation.samples.observed):
        return []
    named = replace(analysis.target, name="New samples")
    return [
        replace(
            figure,
            key=f"validation-{figure.key}",
            title=f"New samples: {figure.title.replace('Pred', 'pred').replace('Cal', 'cal')}",
            caption=f"The new samples of {validation.file} played no part in the model. {figure.caption}",
        )
        for figure in held_out_figures(replace(analysis, held_out=validation.samples, target=named))
    ]


def _scatter_figure(analysis: Analysis, held_out: HeldOut) -> Figure:
    kind, values = kind_of(analysis), np.r_[held_out.observed, held_out.predicted]
    ends = np.array([values.min(), values.max()])
    log = bool(analysis.shaping.ways[0].log_outcome and 0 < 20 * ends[0] < ends[1])
    return Figure(
        "predicted-observed",
        "Predicted against observed",
        Axis(kind.observed_label, log=log),
        Axis(kind.predicted_label, log=log),
        (
            Line("Perfect prediction", ends, ends, GUIDE, width=1.2, listed=False),
            _samples(analysis, held_out, held_out.observed, held_out.predicted),
        ),
        "Each sample is predicted by a model that never saw it. A perfect prediction lies on the line.",
    )


def _thirds_figure(analysis: Analysis, held_out: HeldOut) -> Figure | None:
    found = kind_of(analysis).time_agreement(held_out)
    if not (found and found.thirds):
        return None
    predicted = np.array([third.predicted for third in found.thirds])
    observed, low, high = columns([third.observed for third in found.thirds])
    ends = np.array([min(predicted.min(), low.min()), max(predicted.max(), high.max())])
    what = f"{'risk by' if found.is_risk else 'mean time up to'} {number(found.time, 6)}"
    return Figure(
        "predicted-observed",
        "Predicted against observed",
        Axis(f"Predicted {what}"),
        Axis(f"Observed {what}"),
        (
            Line("Perfect prediction", ends, ends, GUIDE, width=1.2, listed=False),
            Points("Thirds", predicted, observed, model_style(analysis), y_interval=(low, high), size=10, listed=False),
        ),
        "The samples are split into thirds by what a model that never saw them predicts. What was observed allows for "
        f"censoring, by the method of Kaplan and Meier, and should fall on the line. {ranges.note(analysis.level)}",
    )


def _samples(analysis: Analysis, held_out: HeldOut, x: Floats, y: Floats) -> Points:
    name, size = analysis.target.name, point_size(len(x))
    return Points(name, x, y, study_style(0), size=size, opacity=0.6, labels=held_out.ids, listed=False)


def roc_curve(events: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """Returns the false and true positive rates as the threshold falls. Equal scores make one diagonal step."""
    places = np.unique(-scores.round(9), return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(places, kind).cumsum() / kind.sum()] for kind in (1 - events, events))
    return false, true


def _roc_figure(analysis: Analysis, held_out: HeldOut) -> Figure:
    scores = held_out.predicted if held_out.ranking is None else held_out.ranking
    return Figure(
        "roc",
        "ROC curve",
        Axis("False positive rate", limits=_SHARE),
        Axis("Sensitivity", limits=_SHARE),
        (
            Line("Guessing", _UNIT, _UNIT, GUIDE, width=1.2, listed=False),
            Line("Held-out samples", *roc_curve(held_out.observed, scores), model_style(analysis), listed=False),
        ),
        "The share of events that are found, against the share of the other samples that are flagged, at every "
        "threshold. Guessing follows the diagonal, and the area under the curve is the AUC.",
    )


def _calibration_figure(analysis: Analysis, held_out: HeldOut) -> Figure:
    observed, predicted = held_out.observed, held_out.predicted
    # Equal predictions stay in one bin. Without a signal they differ only by the sample that was left out.
    count = 1 if analysis.no_signal else int(np.clip(len(observed) // 15, 2, 10))
    edges = np.quantile(predicted, np.arange(1, count) / count)
    bins = np.unique(np.searchsorted(edges, predicted), return_inverse=True)[1]
    n = np.bincount(bins)
    mean, share = np.bincount(bins, predicted) / n, np.bincount(bins, observed) / n
    # Wilson's interval: (p + z²/2n ± z·√(p(1 − p)/n + z²/4n²)) / (1 + z²/n)
    z = normal_reach(analysis.level)
    half = z * np.sqrt(share * (1 - share) / n + z**2 / (4 * n**2))
    low, high = ((share + z**2 / (2 * n) + sign * half) / (1 + z**2 / n) for sign in (-1, 1))
    return Figure(
        "predicted-observed",
        "Calibration",
        Axis(kind_of(analysis).predicted_label, limits=_SHARE),
        Axis(kind_of(analysis).observed_label, limits=_SHARE),
        (
            Line("Perfect calibration", _UNIT, _UNIT, GUIDE, width=1.2, listed=False),
            replace(_samples(analysis, held_out, predicted, observed), size=5, opacity=0.4),
            Points(
                "Like predictions", mean, share, model_style(analysis), y_interval=(low, high), size=9, listed=False
            ),
        ),
        "Held-out samples lie along the top if they have the event, and along the bottom if not. Those with like "
        f"predictions are binned, and should fall on the diagonal. {ranges.note(analysis.level)}",
    )


_PLOTS: dict[Plot, Callable[[Analysis, HeldOut], Figure | None]] = {
    Plot.SCATTER: _scatter_figure,
    Plot.ROC: _roc_figure,
    Plot.CALIBRATION: _calibration_figure,
    Plot.THIRDS: _thirds_figure,
}


def effects_figure(analysis: Analysis, chosen: int | None = None) -> Figure | None:
    """Returns the leading features, or a spectrum's regression vector. Beside a `chosen` feature the others fade."""
    if not (effects := analysis.effects):
        return None
    effect, style = Axis(f"Effect on {kind_of(analysis).effect_scale}"), model_style(analysis)
    what = "The change in the prediction for one standard deviation of each prepared feature."
    if effects.responses:
        effect = Axis(f"Change in {_quantity(analysis)[0].lower()}{_quantity(analysis)[1:]}")
        what = "How far the prediction moves over each feature's usual values. A bar to the left means that it falls."
    caption = f"{what} Correlated features share their effect, and none of this shows a cause."
    if effects.wavelengths is not None:
        zero = Rule("No effect", 0, vertical=False, style=DOTTED_GUIDE, listed=False)
        vector = Line("Effect", effects.wavelengths, effects.values, style, width=1.2, listed=False)
        return Figure("effects", "The regression vector", Axis("Wavelength"), effect, (zero, vector), caption)
    bars = Bars("Effect", effects.values, np.arange(len(effects.names), dtype=float), style, listed=False)
    marks: list[Mark] = [Rule("No effect", 0, vertical=True, style=DOTTED_GUIDE, listed=False)]
    if chosen is None:
        marks.append(bars)
    else:
        is_chosen = bars.y == chosen
        marks.append(replace(bars, x=bars.x[~is_chosen], y=bars.y[~is_chosen], opacity=0.35))
        marks.append(replace(bars, x=bars.x[is_chosen], y=bars.y[is_chosen]))
    names = Axis("", categories=effects.names)
    return Figure("effects", "The leading features", effect, names, tuple(marks), caption)


def response_figure(analysis: Analysis, place: int = 0) -> Figure | None:
    """Returns how the prediction changes with one of the leading features. All share one scale."""
    if not (analysis.effects and analysis.effects.responses):
        return None
    response, style = analysis.effects.responses[place], model_style(analysis)
    everything = np.concatenate([other.predictions for other in analysis.effects.responses])
    margin = 0.08 * np.ptp(everything)
    predicted = Axis(_quantity(analysis), limits=(everything.min() - margin, everything.max() + margin))
    title, caption = f"The prediction against {response.name}", "The other features stay as they are in your samples."
    if response.labels:
        levels = Points("Prediction", response.predictions, response.values, style, size=10, listed=False)
        return Figure("response", title, predicted, Axis("", categories=response.labels), (levels,), caption)
    marks = (
        Line("Prediction", response.values, response.predictions, style, listed=False),
        Points("Prediction", response.values, response.predictions, style, listed=False),
    )
    caption += " The points span the usual values of this one."
    return Figure("response", title, Axis(response.name), predicted, marks, caption)


def _quantity(analysis: Analysis) -> str:
    if analysis.predictor and (risk := analysis.predictor.risk):
        return f"Predicted risk by {number(risk.time, 6)}"
    return kind_of(analysis).predicted_label
