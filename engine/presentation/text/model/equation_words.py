"""The predictors and one plain equation, for a study with few features."""

import math

from engine.advice.results.analysis import Analysis
from engine.advice.results.equation import Equation, Slope
from engine.advice.results.predictor import Scale
from engine.base.phrases import joined, number, quoted
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Paragraph, TextTable, sentences
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import Metric

HEADING = "A plain equation"
_RATIOS = {Scale.LOGIT: "Odds ratio", Scale.LOG: "Factor"}
_DIGITS, _LARGEST_LOG = 4, 30


def blocks(metric: Metric) -> list[Paragraph | TextTable]:
    analysis = metric.analysis
    if not (equation := analysis.equation):
        return []
    return [
        Paragraph(HEADING, "subheading"),
        Paragraph(sentences(_origin(equation), _error(metric, equation))),
        Paragraph(_formula(analysis, equation)),
        _table(equation),
        Paragraph(_reading(analysis, equation), "muted"),
    ]


def _origin(equation: Equation) -> str:
    method = "logistic regression" if equation.link.scale is Scale.LOGIT else "linear regression"
    if not equation.sources:
        return f"This is an ordinary {method} on your study."
    studies = joined(["your study", *map(quoted, equation.sources)])
    return f"This is an ordinary {method} on {studies}, with the same effects in each and your own intercept."


def _error(chosen: Metric, equation: Equation) -> str:
    kind = kind_of(chosen.analysis)
    metric = kind.recorded if equation.ranking else chosen
    expected = metric.said(equation.ranking or metric.converted(equation.rmse))
    return f"On new samples it should give {expected}, where the model in use gives {metric.said(metric.today)}."


def _formula(analysis: Analysis, equation: Equation) -> str:
    score = number(equation.intercept, _DIGITS)
    for slope in equation.slopes:
        name = f"({slope.name})" if " " in slope.name else slope.name
        score += f" {'−' if slope.estimate.value < 0 else '+'} {number(abs(slope.estimate.value), _DIGITS)} × {name}"
    if classes := analysis.measure.classes:
        return f"The probability of {quoted(classes.event)} is 1/(1 + exp(−score)), where score = {score}"
    if survival := analysis.shaping.survival:
        return f"Mean {analysis.outcome_name} up to {number(survival.horizon, 6)} = {score}"
    if equation.link.scale is Scale.LOG:
        offset = f" − {number(equation.link.offset, _DIGITS)}" if equation.link.offset else ""
        return f"{analysis.outcome_name} = exp({score}){offset}"
    return f"{analysis.outcome_name} = {score}"


def _table(equation: Equation) -> TextTable:
    ratio = _RATIOS.get(equation.link.scale)
    estimates = [slope.estimate for slope in equation.slopes]
    if ratio:
        estimates = [ranges.mapped(slope, lambda value: math.exp(min(value, _LARGEST_LOG))) for slope in estimates]
    cells = [ranges.with_range(value, ranges.to_digits_of((value.high - value.low) / 2, 2)) for value in estimates]
    return TextTable.of_columns({"Predictor": list(map(_name, equation.slopes)), ratio or "Slope": cells})


def _name(slope: Slope) -> str:
    return f"{slope.name}, against {slope.against}" if slope.against else slope.name


def _reading(analysis: Analysis, equation: Equation) -> str:
    has_levels = any(" = " in slope.name for slope in equation.slopes)
    return sentences(
        "Each figure is for one more unit of its predictor, with the others held as they are.",
        "In the equation, a level counts as 1 where it holds and as 0 where it does not." if has_levels else "",
        ranges.note(analysis.level),
    )
