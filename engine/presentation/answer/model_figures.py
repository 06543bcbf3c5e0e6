"""The strategies compared, the held-out predictions, and the features that drive the model."""

from dataclasses import replace

import numpy as np

from engine.advice.results.analysis import Analysis, HeldOut, normal_reach
from engine.advice.results.measure import Classes
from engine.base.arrays import Floats
from engine.base.strategies import Strategy
from engine.presentation.answer.marks import interval, one, point_size
from engine.presentation.figures.figure import Axis, Bars, Figure, Line, Mark, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, STRATEGY_STYLES, Style, study_style
from engine.presentation.text import error_words, model_words, ranges, validation_words
from engine.presentation.text.ranges import mapped
from engine.presentation.text.terms import TERMS

_UNIT = np.array([0.0, 1.0])
_SHARE = (-0.04, 1.04)
_FURTHEST = 3.0


def _style(analysis: Analysis) -> Style:
    return replace(STRATEGY_STYLES[analysis.recommendation.strategy], dashes=())


def strategy_figure(analysis: Analysis) -> Figure:
    chosen, power = analysis.recommendation.strategy, 2 if analysis.measure.classes else 1
    errors = {
        strategy: mapped(rmse, lambda value: value**power) for strategy, rmse in model_words.compared(analysis).items()
    }
    labels = tuple(model_words.label(analysis, strategy) for strategy in errors)
    marks: list[Mark] = [Rule("In use", errors[chosen].value, vertical=True, style=DOTTED_GUIDE, listed=False)]
    for row, (strategy, error) in enumerate(errors.items()):
        style, size = STRATEGY_STYLES[strategy], 14 if strategy is chosen else 9
        marks.append(Points(labels[row], one(error.value), one(row), style, interval(error), size=size, listed=False))
    # The sources' model can be off by a factor of hundreds, which would press all the others into one column.
    furthest = _FURTHEST * max(errors[chosen].high, errors[Strategy.MEAN_ONLY].high)
    near = [error for error in errors.values() if error.value <= furthest]
    left, right = min(error.low for error in near), max(error.high for error in near)
    margin = (right / left) ** 0.04
    names = (name + " (far off)" * (each.value > furthest) for name, each in zip(labels, errors.values(), strict=True))
    return Figure(
        "strategies",
        "The strategies compared",
        Axis("Brier score" if power == 2 else "Error (RMSE)", right > 4 * left, (left / margin, right * margin)),
        Axis("", categories=tuple(names)),
        tuple(marks),
        f"Lower is better, and the dotted line is the model in use. {ranges.note(analysis.level)} They move "
        "together, so a difference can be sure where they overlap.",
    )


def held_out_figures(analysis: Analysis) -> list[Figure]:
    held_out, classes = analysis.held_out, analysis.measure.classes
    if not held_out:
        return []
    if classes:
        return [_roc_figure(analysis, held_out), _calibration_figure(analysis, held_out, classes)]
    values = np.r_[held_out.observed, held_out.predicted]
    ends = np.array([values.min(), values.max()])
    log = bool(analysis.shaping.ways[0].log_outcome and 0 < 20 * ends[0] < ends[1])
    return [
        Figure(
            "predicted-observed",
            "Predicted against observed",
            Axis(f"{'Pseudo-value of' if analysis.shaping.survival else 'Observed'} {analysis.outcome_name}", log=log),
            Axis(f"Predicted {analysis.outcome_name}", log=log),
            (
                Line("Perfect prediction", ends, ends, GUIDE, width=1.2, listed=False),
                _samples(analysis, held_out, held_out.observed, held_out.predicted),
            ),
            "Each of your samples is predicted by a model that never saw it. A perfect prediction lies on the line.",
        ),
    ]


def validation_figures(analysis: Analysis) -> list[Figure]:
    """The held-out figures, drawn for the new samples."""
    if not (validation := analysis.validation) or not np.ptp(validation.samples.observed):
        return []
    found = validation_words.discrimination(analysis)
    advice = replace(analysis.recommendation, auc=found.auc if found else None)
    named = replace(analysis.target, name="New samples")
    drawn = held_out_figures(replace(analysis, held_out=validation.samples, recommendation=advice, target=named))
    caption = f"The new samples of {validation.file} played no part in the model."
    return [
        replace(
            figure,
            key=f"validation-{figure.key}",
            title=f"New samples: {figure.title.replace('Pred', 'pred').replace('Cal', 'cal')}",
            caption=f"{caption} {figure.caption if found else TERMS['RMSEP']}",
        )
        for figure in drawn
    ]


def _samples(analysis: Analysis, held_out: HeldOut, x: Floats, y: Floats) -> Points:
    name, size = analysis.target.name, point_size(len(x))
    return Points(name, x, y, study_style(0), size=size, opacity=0.6, labels=held_out.ids, listed=False)


def roc_curve(events: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """The false and true positive rates as the threshold falls. Equal scores make one diagonal step."""
    places = np.unique(-scores.round(9), return_inverse=True)[1]
    false, true = (np.r_[0, np.bincount(places, each).cumsum() / each.sum()] for each in (1 - events, events))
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
            Line("Held-out samples", *roc_curve(held_out.observed, scores), _style(analysis), listed=False),
        ),
        "The share of events that are found, against the share of the other samples that are flagged, at every "
        f"threshold. Guessing follows the diagonal. The area under the curve is the {error_words.today(analysis)}.",
    )


def _calibration_figure(analysis: Analysis, held_out: HeldOut, classes: Classes) -> Figure:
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
        Axis(f"Predicted probability of {classes.event}", limits=_SHARE),
        Axis("Observed share", limits=_SHARE),
        (
            Line("Perfect calibration", _UNIT, _UNIT, GUIDE, width=1.2, listed=False),
            replace(_samples(analysis, held_out, predicted, observed), size=5, opacity=0.4),
            Points("Like predictions", mean, share, _style(analysis), y_interval=(low, high), size=9, listed=False),
        ),
        "Held-out samples lie along the top if they have the event, and along the bottom if not. Those with like "
        f"predictions are binned, and should fall on the diagonal. {ranges.note(analysis.level)}",
    )


def effects_figure(analysis: Analysis) -> Figure | None:
    if not (effects := analysis.effects):
        return None
    scale = "log odds" if analysis.measure.classes else analysis.outcome_name
    scale = f"log {scale}" if analysis.shaping.ways[0].log_outcome else scale
    effect, style = Axis(f"Effect on {scale}"), _style(analysis)
    caption = (
        "The change in the prediction for one standard deviation of each prepared feature. Correlated features share "
        "their effect, and none of this shows a cause."
    )
    if effects.wavelengths is not None:
        zero = Rule("No effect", 0, vertical=False, style=DOTTED_GUIDE, listed=False)
        vector = Line("Effect", effects.wavelengths, effects.values, style, width=1.2, listed=False)
        return Figure("effects", "The regression vector", Axis("Wavelength"), effect, (zero, vector), caption)
    rows = np.arange(len(effects.names), dtype=float)
    marks = (
        Rule("No effect", 0, vertical=True, style=DOTTED_GUIDE, listed=False),
        Bars("Effect", effects.values, rows, style, listed=False),
    )
    return Figure("effects", "The leading features", effect, Axis("", categories=effects.names), marks, caption)
