"""How well the model predicts."""

import math

from engine.advice import priors
from engine.advice.results.analysis import Analysis, FirstLook, Pool
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Tile, sentences
from engine.presentation.text.outcomes.comparison import comparison_of
from engine.presentation.text.outcomes.kinds import first_figure, metric_of
from engine.presentation.text.outcomes.metrics import Metric

_TODAY, _EXPECTED = "How good is it today?", "How good will it be?"
_NO_BETTER = 0.005
"""A smaller R² would read as 0, or less."""
_SIGNALS = ((0.3, "weak"), (2, "moderate"), (math.inf, "strong"))
"""The SNR below which each word holds."""


def baseline(analysis: Analysis) -> str:
    return "the covariates alone" if analysis.shaping.covariates else "the average"


def is_faint(analysis: Analysis) -> bool:
    """Says whether the advised model uses features that have shown no sure signal, and predict next to nothing.

    A planned study is judged by the signal in its sources.
    """
    advice = analysis.recommendation
    if analysis.planned and not (analysis.no_signal or analysis.standards):
        return analysis.snr.value < priors.FAINT and not analysis.curvature
    if analysis.planned or analysis.no_signal or analysis.snr.low > 0 or (advice.ranking and advice.ranking.low > 0.5):
        return False
    if advice.beyond_covariates:
        return advice.strategy is advice.advised and advice.beyond_covariates.value < priors.FAINT
    return analysis.measure.r2(analysis.strategies[advice.advised].value) < priors.FAINT


def error_tile(analysis: Analysis, plan: Plan) -> Tile:
    metric = metric_of(analysis, plan)
    if analysis.planned and analysis.standards:
        estimate = metric.converted(analysis.standards.rmse)
        detail = "Inferred from the source's own error and the standards. Five assays of yours would test it."
        question = _TODAY
    elif analysis.no_signal:
        return _without_signal(analysis, metric)
    elif is_faint(analysis) and analysis.planned:
        detail = f"By the sources, no model would do much better than {baseline(analysis)}."
        return Tile(_EXPECTED, "No clear signal yet", "", detail)
    elif is_faint(analysis):
        detail = f"No model does much better than {baseline(analysis)}."
        figure = f"The one in use gives {metric.said(metric.today)}."
        return Tile(_TODAY, "No clear signal yet", "", sentences(detail, _too_small(analysis) or figure))
    elif analysis.planned:
        size = (plan.advised or plan.steps[-1]).size
        question, estimate = _EXPECTED, metric.at(size)
        detail = sentences(
            f"That is with {counted(size, 'sample')} of your own.", _other(metric, size) or _signal(analysis)
        )
    else:
        question, estimate = _TODAY, metric.today
        remarks = _too_small(analysis), _other(metric, analysis.target.used), beyond_covariates(analysis)
        detail = sentences(*[remark for remark in (*remarks, _signal(analysis)) if remark][:2])
    return Tile(question, f"{metric.name} {metric.write(estimate.value)}", ranges.span(estimate, metric.write), detail)


def first_error(look: FirstLook) -> str:
    return f"A first look at your study gives {first_figure(look)}. The full answer will replace it."


def _without_signal(analysis: Analysis, metric: Metric) -> Tile:
    if analysis.planned:
        return Tile(
            _EXPECTED, "No usable signal yet", "", f"In no source does a model clearly beat {baseline(analysis)}."
        )
    advice, figure = analysis.recommendation, ""
    if advice.strategy is not advice.advised:
        figure = f"Your chosen model gives {metric.said(metric.today)}."
    elif analysis.shaping.covariates:
        figure = f"They give {metric.said(metric.today)}."
    detail = sentences(f"No model clearly beats {baseline(analysis)}.", _too_small(analysis) or figure)
    return Tile(
        _TODAY, "The features add nothing yet" if analysis.shaping.covariates else "No usable signal yet", "", detail
    )


def _other(metric: Metric, size: int) -> str:
    """Returns the figure on the other side of the choice whether to pool."""
    comparison, pooling = comparison_of(metric), metric.analysis.pooling
    # One fit to all rows is not the way to pool that the verdict is about, so it would contradict an open one.
    if not comparison or not (comparison.pools or (pooling and pooling.verdict is Pool.NO)):
        return ""
    value = metric.write(comparison.other(size))
    also = "also " if value == metric.write(metric.at(size).value) else ""
    would = "would " if metric.analysis.planned else ""
    return f"{comparison.other_name} {would}{also}give {value}."


def _signal(analysis: Analysis) -> str:
    strength = next(word for most, word in _SIGNALS if analysis.snr.value <= most)
    line = " for a straight line" if analysis.curvature and analysis.curvature.matters else ""
    return f"The signal is {strength}{line} (SNR {number(analysis.snr.value, 2)})."


def beyond_covariates(analysis: Analysis) -> str:
    if not (added := analysis.recommendation.beyond_covariates):
        return ""
    if not analysis.no_signal and added.value >= _NO_BETTER:
        return f"The features add R² {ranges.with_range(added, ranges.r2)} to the covariates."
    # Without a signal, the features may be said to add no more than something, but not to add it.
    if added.high >= _NO_BETTER:
        return f"The features add at most R² {ranges.r2(added.high)} to the covariates."
    return "" if analysis.no_signal else "The features add nothing to the covariates."


def _too_small(analysis: Analysis) -> str:
    few = analysis.measure.too_few(analysis.target.groups or analysis.target.used, analysis.target.used)
    return "Your study is so small that every figure is a rough guess." if few else ""
