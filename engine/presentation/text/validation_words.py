"""How the model did on new samples with outcomes."""

import math
from collections.abc import Iterator

from engine.advice.priors import SIGNIFICANT
from engine.advice.results.analysis import Analysis, Validation
from engine.base.phrases import counted, joined, number
from engine.presentation.agreement import Agreement, Discrimination, TimeAgreement, TimeGroup
from engine.presentation.calibration import calibration_slope, log_odds
from engine.presentation.text import ranges


def discrimination(analysis: Analysis) -> Discrimination | None:
    """The cut-off is the study's share of events, which weighs sensitivity and specificity alike."""
    classes, validation = analysis.measure.classes, analysis.validation
    if not (classes and validation):
        return None
    return Discrimination.of(validation.samples.observed, validation.samples.predicted, classes.share, analysis.level)


def of_times(analysis: Analysis) -> TimeAgreement | None:
    survival, validation, predictor = analysis.shaping.survival, analysis.validation, analysis.predictor
    if not (survival and validation and predictor) or (follow_up := validation.samples.follow_up) is None:
        return None
    return TimeAgreement.of(follow_up, validation.samples.predicted, survival.horizon, predictor.risk, analysis.level)


def findings(analysis: Analysis) -> Iterator[str]:
    if validation := analysis.validation:
        count = counted(len(validation.samples.observed), "new sample")
        describe = _of_numbers
        if analysis.measure.ranking:
            describe = _of_classes if analysis.measure.classes else _of_times
        figures, *warnings = describe(analysis, validation)
        yield f"Independent validation on {count} of {validation.file}: {figures}."
        yield from warnings


def _p(value: float) -> str:
    return "" if math.isnan(value) else " (p < 0.001)" if value < 0.001 else f" (p = {number(value, 2)})"


def _of_numbers(analysis: Analysis, validation: Validation) -> Iterator[str]:
    found = Agreement.of(validation.samples.observed, validation.samples.predicted)
    figures = (
        ("RMSEP", found.rmse, ""),
        ("bias", found.bias, _p(found.bias_p)),
        ("SEP", found.sep, ""),
        ("slope", found.slope, _p(found.slope_p)),
        ("RPD", found.rpd, ""),
    )
    yield ", ".join(f"{name} {number(value)}{test}" for name, value, test in figures if math.isfinite(value))
    if found.bias_p < SIGNIFICANT:
        way = "high" if found.bias > 0 else "low"
        yield f"The predictions are too {way}, by {number(abs(found.bias), 2)} on average, which is more than chance."
    if found.slope_p < SIGNIFICANT:
        yield f"They spread too {'little' if found.slope > 1 else 'far'}: the slope differs from 1 by more than chance."
    if min(found.bias_p, found.slope_p) < SIGNIFICANT:
        yield "Adding these samples to your study lets the model learn from them."


def _of_classes(analysis: Analysis, validation: Validation) -> Iterator[str]:
    agreement = Agreement.of(validation.samples.observed, validation.samples.predicted)
    brier = f"Brier score {number(agreement.rmse**2, 2)}"
    if not (found := discrimination(analysis)):
        yield f"{brier}. They are all of one class, so there is no AUC"
        return
    yield (
        f"AUC {ranges.with_range(found.auc, ranges.auc)}, {brier}, and {counted(found.observed_events, 'event')} where "
        f"{found.expected_events:,.1f} were predicted{_p(found.events_p)}. At a cut-off of {number(found.cut_off, 2)}, "
        f"the sensitivity is {found.sensitivity:.0%} and the specificity {found.specificity:.0%}"
    )
    if slope := calibration_slope(
        validation.samples.observed, log_odds(validation.samples.predicted), True, analysis.level
    ):
        yield f"Their calibration slope is {ranges.with_range(slope, ranges.slope)}."
    if found.events_p < SIGNIFICANT:
        way = "high" if found.expected_events > found.observed_events else "low"
        yield f"The probabilities are too {way} for these samples, by more than chance."


def _of_times(analysis: Analysis, validation: Validation) -> Iterator[str]:
    if not (found := of_times(analysis)):
        yield "they were saved without their times, so predict them again to see their C"
        return
    events = counted(found.events, "event")
    yield (
        f"C {ranges.with_range(found.concordance, ranges.auc)}, from {events}"
        if found.events
        else "they have no events"
    )
    if not found.overall:
        yield f"None was followed up to {number(found.time, 6)}, so the level of the predictions cannot be checked."
        return
    write = ranges.percent if found.is_risk else ranges.to_digits_of(found.time, 3)
    quantity = f"{'risk by' if found.is_risk else 'mean time up to'} {number(found.time, 6)}"

    def compared(group: TimeGroup) -> str:
        return f"{write(group.predicted)} against {ranges.with_range(group.observed, write)}"

    yield f"The predicted {quantity}, beside that of Kaplan and Meier, is {compared(found.overall)}."
    if found.thirds:
        yield f"In the thirds of lowest, middle and highest risk it is {joined(list(map(compared, found.thirds)))}."
    if found.overall.differs:
        way = "high" if found.overall.predicted > found.overall.observed.value else "low"
        yield f"The predictions are too {way} for these samples, by more than chance."
