"""The model in use, and how it compares with the others."""

import math

from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.results.preparation import FeatureKind
from engine.base.phrases import number, quoted
from engine.base.strategies import Strategy
from engine.presentation.agreement import Agreement
from engine.presentation.calibration import held_out_slope
from engine.presentation.text import ranges
from engine.presentation.text.blocks import TextTable, sentences

INTERPOLATORS = (Strategy.TARGET_INTERPOLATOR, Strategy.POOLED_INTERPOLATOR)
_VISIBLE_LEAD = 0.005


def compared(analysis: Analysis) -> dict[Strategy, Estimate]:
    """The interpolators belong with the papers' answers, unless one is in use."""
    used = analysis.recommendation.strategy
    return {s: rmse for s, rmse in analysis.strategies.items() if s is used or s not in INTERPOLATORS}


def label(analysis: Analysis, strategy: Strategy) -> str:
    return "Covariates only" if strategy is Strategy.MEAN_ONLY and analysis.shaping.covariates else strategy.label


def meaning(analysis: Analysis) -> str:
    advice = analysis.recommendation
    own_lasso = advice.strategy is Strategy.SPARSE and not advice.sources
    return (
        f"{label(analysis, advice.strategy)} – {'A Lasso on your own study.' if own_lasso else advice.strategy.meaning}"
    )


def other_figure(analysis: Analysis) -> str:
    """Why the error without the sources is not quite that of the comparison."""
    advice = analysis.recommendation
    lasso = advice.strategy is Strategy.SPARSE and bool(advice.sources)
    return "Above, the error without the sources is that of the Lasso." * lasso


def choice(analysis: Analysis) -> str:
    advice = analysis.recommendation
    used, advised = (quoted(label(analysis, each)) for each in (advice.strategy, advice.advised))
    if advice.strategy is not advice.advised:
        return f"You chose {used} in place of the recommended {advised}."
    return sentences(f"We recommend {used}, on {advice.evidence} evidence.", _why_not_lowest(analysis))


def _why_not_lowest(analysis: Analysis) -> str:
    errors, advised = compared(analysis), analysis.recommendation.advised
    power, name = (2, "Brier score") if analysis.measure.classes else (1, "error")
    lowest = min(errors, key=lambda strategy: errors[strategy].value)
    if (lead := 1 - (errors[lowest].value / errors[advised].value) ** power) < _VISIBLE_LEAD:
        return ""
    if lowest is Strategy.SOURCE_MODEL:
        reason = "it learns nothing from your samples, and is there for comparison"
    elif lowest is Strategy.POOLED and not all(each.keep or each.is_model for each in analysis.sources):
        reason = "it uses sources that have not shown themselves to be related, so its lead may be luck"
    else:
        reason = "the lowest of several noisy scores is partly luck, and that is no clear win"
    rival = quoted(label(analysis, lowest))
    return f"The {name} of {rival} is {ranges.percent(lead)} lower, but {reason}."


def agreement(analysis: Analysis) -> str:
    """The calibration slope, and what spectroscopists report beside it."""
    held_out, slope = analysis.held_out, held_out_slope(analysis)
    if not (held_out and slope):
        return ""
    calibration = f"calibration slope {ranges.with_range(slope, ranges.slope)}"
    found = Agreement.of(held_out.observed, held_out.predicted)
    if analysis.shaping.kind is not FeatureKind.SPECTRA or analysis.measure.classes or not found.sep:
        return f"On held-out samples it has a {calibration.replace('slope', 'slope of')}."
    bias = round(found.bias, 2 - math.floor(math.log10(found.sep)))
    return (
        f"Cross-validated, as measured: RMSECV {number(found.rmse)}, bias {number(bias, 2)}, SEP {number(found.sep)}, "
        f"{calibration}, RPD {found.rpd:.1f}."
    )


def strategy_table(analysis: Analysis, errors: dict[Strategy, Estimate]) -> TextTable:
    advice, measure = analysis.recommendation, analysis.measure
    remarks = {advice.strategy: "chosen", advice.advised: "recommended"}
    rows = []
    for strategy, rmse in errors.items():
        error = ranges.mapped(rmse, lambda value: value**2) if measure.classes else rmse
        r2 = [ranges.r2(measure.r2(rmse.value))] * (not measure.classes)
        rows.append(
            (
                label(analysis, strategy),
                ranges.with_range(error, ranges.to_digits_of(error.value, 3)),
                *r2,
                remarks.get(strategy, ""),
            )
        )
    names = ("Brier score",) if measure.classes else ("RMSE", "R²")
    return TextTable(("Strategy", *names, ""), tuple(rows), list(errors).index(advice.strategy))
