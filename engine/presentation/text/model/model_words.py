"""The model in use, and how it compares with the others."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.curves import rmse_alone
from engine.base.phrases import listed, number, quoted
from engine.base.strategies import Strategy
from engine.presentation.agreement import Agreement
from engine.presentation.calibration import held_out_slope
from engine.presentation.text import ranges
from engine.presentation.text.blocks import TextTable, sentences
from engine.presentation.text.outcomes.comparison import ALONE, STACKED
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import Metric

INTERPOLATORS = (Strategy.TARGET_INTERPOLATOR, Strategy.POOLED_INTERPOLATOR)
_VISIBLE_LEAD = 0.005


def compared(analysis: Analysis) -> dict[Strategy, Estimate]:
    """Returns the strategies' errors. The interpolators belong with the papers' answers, unless one is in use."""
    used = analysis.recommendation.strategy
    left_out = set(INTERPOLATORS) - {used}
    errors = {strategy: rmse for strategy, rmse in analysis.strategies.items() if strategy not in left_out}
    if _is_alone(analysis, Strategy.TARGET_ONLY):
        measured = errors[Strategy.TARGET_ONLY]
        factor = float(rmse_alone(analysis, np.array([analysis.target.used]))[0]) / measured.value
        errors[Strategy.TARGET_ONLY] = ranges.mapped(measured, lambda rmse: factor * rmse)
    return errors


def _is_alone(analysis: Analysis, strategy: Strategy) -> bool:
    """Says whether this is the model in use without its sources, whose figure the verdict has already given."""
    advice = analysis.recommendation
    has_own_twin = advice.strategy in (Strategy.SPARSE, *INTERPOLATORS)
    return strategy is Strategy.TARGET_ONLY and bool(advice.sources) and not (has_own_twin or analysis.no_signal)


def label(analysis: Analysis, strategy: Strategy) -> str:
    if strategy is Strategy.MEAN_ONLY and analysis.shaping.covariates:
        return "Covariates only"
    if strategy is Strategy.TARGET_ONLY:
        # Where the Lasso is in use, "your data alone" means the Lasso on them.
        return "Ridge, no sources" if analysis.recommendation.strategy is Strategy.SPARSE else ALONE
    return STACKED if strategy is Strategy.POOLED else strategy.label


def meaning(analysis: Analysis) -> str:
    advice = analysis.recommendation
    own_lasso = advice.strategy is Strategy.SPARSE and not advice.sources
    return "A Lasso on your own study." if own_lasso else advice.strategy.meaning


def how_compared(metric: Metric) -> str:
    analysis = metric.analysis
    text = f"The models are compared by {kind_of(analysis).loss.noun} of held-out samples."
    if _is_alone(analysis, Strategy.TARGET_ONLY):
        return f"{text} The figure for your data alone is steadied by theory, as the verdict is."
    if analysis.recommendation.strategy is Strategy.SPARSE and analysis.recommendation.sources:
        alone = metric.write(metric.alone(analysis.target.used))
        return f"{text} The {alone} for your data alone is that of the Lasso, and not of ridge regression."
    return text


def choice(analysis: Analysis) -> str:
    advice = analysis.recommendation
    used, advised = (quoted(label(analysis, strategy)) for strategy in (advice.strategy, advice.advised))
    if advice.strategy is not advice.advised:
        return f"You chose {used} in place of the recommended {advised}."
    return sentences(f"We recommend {used}, on {advice.evidence} evidence.", _why_not_lowest(analysis))


def _why_not_lowest(analysis: Analysis) -> str:
    errors, advised = compared(analysis), analysis.recommendation.advised
    loss = kind_of(analysis).loss
    lowest = min(errors, key=lambda strategy: errors[strategy].value)
    if (lead := 1 - loss.of(errors[lowest].value) / loss.of(errors[advised].value)) < _VISIBLE_LEAD:
        return ""
    if lowest is Strategy.SOURCE_MODEL:
        reason = "it learns nothing from your samples, and is there for comparison"
    elif lowest is Strategy.POOLED and not all(source.keep or source.is_model for source in analysis.sources):
        reason = "it uses sources that have not shown themselves to be related, so its lead may be luck"
    else:
        reason = "the lowest of several noisy scores is partly luck, and that is no clear win"
    rival = quoted(label(analysis, lowest))
    return f"The {loss.name} of {rival} is {ranges.percent(lead)} lower, but {reason}."


def steadying(analysis: Analysis) -> str:
    """Returns what the target's own samples gave, where the figures also lean on the sources' errors."""
    advice, kind = analysis.recommendation, kind_of(analysis)
    if not advice.measured_rmse:
        return ""
    measured = kind.recorded.said(advice.measured_ranking or advice.measured_rmse)
    return (
        f"Your held-out samples alone give {measured}. So few can be lucky or unlucky, so the figures here also lean "
        "on how well the sources predict their own."
    )


def measured_samples(metric: Metric) -> str:
    """Returns the error of a sample that a source has measured, which is lower than that of a new one."""
    analysis = metric.analysis
    if not (analysis.predictor and (measured := analysis.predictor.measured)):
        return ""
    value = metric.write(metric.of(analysis.recommendation.rmse.value * measured.error_ratio))
    if value == metric.write(metric.today.value):
        return ""
    return (
        f"A sample that {listed(measured.sources)} has measured is predicted with that measurement, if it has the same "
        f"id. For those, {metric.noun} is about {value}. Every other figure is for a sample that no study has seen."
    )


def agreement(analysis: Analysis) -> str:
    """Returns the calibration slope, and what spectroscopists report beside it."""
    held_out, slope = analysis.held_out, held_out_slope(analysis)
    if not (held_out and slope):
        return ""
    calibration = f"calibration slope {ranges.with_range(slope, ranges.slope)}"
    found = Agreement.of(held_out.observed, held_out.predicted)
    if not (kind_of(analysis).is_calibration and found.sep):
        return f"On held-out samples it has a {calibration.replace('slope', 'slope of')}."
    bias = round(found.bias, 2 - math.floor(math.log10(found.sep)))
    return (
        f"Cross-validated, as measured: RMSECV {number(found.rmse)}, bias {number(bias, 2)}, SEP {number(found.sep)}, "
        f"{calibration}, RPD {found.rpd:.1f}."
    )


def value_of(metric: Metric, strategy: Strategy) -> float | None:
    """Returns a strategy's figure, which for the model in use and for the user's data alone is that of the tiles."""
    analysis = metric.analysis
    if strategy is analysis.recommendation.strategy:
        return metric.today.value
    return metric.alone(analysis.target.used) if _is_alone(analysis, strategy) else metric.of_strategy(strategy)


def strategy_table(metric: Metric, errors: dict[Strategy, Estimate]) -> TextTable:
    analysis = metric.analysis
    advice, loss = analysis.recommendation, kind_of(analysis).loss
    values = [value_of(metric, strategy) for strategy in errors]
    remarks = {} if advice.strategy is advice.advised else {advice.strategy: "chosen", advice.advised: "recommended"}
    columns = {
        "Model": [label(analysis, strategy) for strategy in errors],
        metric.name: ["" if value is None else metric.write(value) for value in values],
        loss.name: [loss.with_range(loss.converted(rmse)) for rmse in errors.values()],
        "": [remarks.get(strategy, "") for strategy in errors],
    }
    return TextTable.of_columns(columns, list(errors).index(advice.strategy))
