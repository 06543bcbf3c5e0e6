"""How the model did on new samples with outcomes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from engine.advice.priors import SIGNIFICANT
from engine.advice.results.analysis import Analysis, HeldOut, Validation
from engine.advice.several.answers import Answer, Answers, Claim
from engine.advice.several.record import (
    ValidationRecord,
    Validations,
    contradicts,
    deciding,
    independent_samples,
    measured,
)
from engine.base.phrases import counted, joined, listed, number
from engine.presentation.agreement import Agreement, Discrimination, TimeAgreement, TimeGroup
from engine.presentation.calibration import calibration_slope, log_odds
from engine.presentation.criteria import LEAST_SAMPLES, Criterion, Result, criteria_of, outliers, result_of
from engine.presentation.text import ranges
from engine.presentation.text.blocks import TextTable, Tile, sentences
from engine.presentation.text.record_words import NOT_RECORDED, subject_name

RESULTS = {Result.PASS: "Pass", Result.FAIL: "Fail", Result.TOO_FEW: "Too few to judge", Result.NO_CLAIM: "Not judged"}


def discrimination(samples: HeldOut, claim: Claim) -> Discrimination | None:
    """Returns how classes are told apart at the study's share of events, which weighs both kinds of error alike."""
    classes = claim.measure.classes
    return Discrimination.of(samples.observed, samples.predicted, classes.share, claim.level) if classes else None


def with_its_say(tile: Tile, analysis: Analysis) -> Tile:
    """Returns the tile on how good the model is, with what its validation found. One that contradicts it leads."""
    if not analysis.validation:
        return tile
    samples, claim = analysis.validation.samples, Claim.of(analysis)
    found, expected = found_and_claimed(samples, claim)
    count = counted(independent_samples(samples), "new sample")
    if contradicts(samples, claim):
        detail = f"A validation on {count} contradicts the {expected} that your study gave. Do not rely on that figure."
        return Tile(tile.question, f"{found} on new samples", "", detail, "no")
    ending = {
        Result.PASS: ", and passed",
        Result.TOO_FEW: ", but so few cannot judge the model",
        Result.FAIL: f", but failed on {failures(criteria_of(samples, claim))}",
    }.get(result_of(samples, claim), "")
    first, stop, _ = tile.detail.partition(". ")
    return replace(tile, detail=sentences(first + stop.strip(), f"A validation on {count} gave {found}{ending}."))


def is_contradicted(analysis: Analysis) -> bool:
    return bool(analysis.validation and contradicts(analysis.validation.samples, Claim.of(analysis)))


def contradiction(analysis: Analysis) -> list[str]:
    """Returns what a validation that contradicts the claim means for the rest of the answer."""
    if not (analysis.validation and is_contradicted(analysis)):
        return []
    advice = (
        "Check that file's units and reference values. If they are right, add its samples to your study, and validate "
        "again on others. Until then, the plan and the predictions' intervals hold only for samples like your study's."
    )
    cause = f"The samples of {analysis.validation.file} were predicted clearly worse than your study's own."
    return [sentences(cause, _owed_to_outliers(analysis.validation.samples, Claim.of(analysis)), advice)]


def _owed_to_outliers(samples: HeldOut, claim: Claim) -> str:
    """Returns a sentence that names the outliers, if the other samples would not have contradicted the claim."""
    if claim.measure.ranking or not (samples.ids and len(rows := outliers(samples))):
        return ""
    others = HeldOut(np.delete(samples.observed, rows), np.delete(samples.predicted, rows))
    if contradicts(others, claim):
        return ""
    names = listed(list(dict.fromkeys(samples.ids[row] for row in rows)))
    return f"Without {names}, the others give {found_and_claimed(others, claim)[0]}."


def claimed(claim: Claim) -> str:
    if not claim.is_made:
        return "no figure"
    if claim.measure.ranking and claim.ranking:
        return f"{claim.measure.ranking.name} {ranges.with_range(claim.ranking, ranges.auc)}"
    return f"{claim.measure.error_name} {ranges.with_range(claim.rmse)}"


def found_and_claimed(samples: HeldOut, claim: Claim) -> tuple[str, str]:
    """Returns the new samples' figure, and the model's own with its range."""
    if not (ranking := claim.measure.ranking):
        write = ranges.telling_apart(claim.rmse.low, claim.rmse.high)
        return f"RMSE {write(Agreement.of_samples(samples).rmse)}", claimed(claim)
    found = measured(samples, claim)
    return f"{ranking.name} {ranges.auc(found.value)}" if found else f"no {ranking.name}", claimed(claim)


def failures(criteria: Sequence[Criterion]) -> str:
    names = (criterion.name for criterion in criteria if not criterion.passed)
    return joined([f"the {name if name.isupper() else name.lower()}" for name in names])


def in_short(record: ValidationRecord) -> str:
    samples = record.validation.samples
    found, result = found_and_claimed(samples, record.claim)[0], RESULTS[result_of(samples, record.claim)]
    when = f", {record.date}" if record.date else ""
    return f"{result}: {found} on {counted(independent_samples(samples), 'sample')}{when}"


def cautions(answers: Answers, kept: Validations) -> list[str]:
    """Returns what anyone should know who predicts with a model that its validation contradicts."""
    texts = []
    for answer in answers:
        record = deciding(record for record in kept if record.is_for(answer))
        if record and record.contradicts:
            found, expected = found_and_claimed(record.validation.samples, record.claim)
            texts.append(
                f"The model for {subject_name(answer.subject)} failed its validation, with {found} where it had "
                f"claimed {expected}. Its predictions are less sure than they seem."
            )
    return texts


def history(records: Validations) -> TextTable:
    """Returns a row for each validation, the oldest first."""
    rows = []
    for record in records:
        samples, claim = record.validation.samples, record.claim
        what = (
            record.date or NOT_RECORDED,
            record.validation.file,
            subject_name(record.model.subject),
            record.model.code,
        )
        count, found = f"{independent_samples(samples):,}", found_and_claimed(samples, claim)[0]
        rows.append((*what, count, found, RESULTS[result_of(samples, claim)]))
    return TextTable(("Date", "File", "Predicting", "Model", "Samples", "Found", "Result"), tuple(rows))


def warnings(answer: Answer, records: Validations) -> list[str]:
    """Returns what to say beside an answer whose model has no validation, where an earlier model failed one badly."""
    related = [record for record in records if record.model.subject == answer.subject]
    if not related or any(record.is_for(answer) for record in related):
        return []
    record = deciding(record for record in related if record.model.code == related[-1].model.code)
    if not (record and record.contradicts):
        return []
    found, expected = found_and_claimed(record.validation.samples, record.claim)
    return [
        f"An earlier model gave {found} on the new samples of {record.validation.file}, where it had claimed "
        f"{expected}. The present one has not been validated yet."
    ]


def findings(analysis: Analysis) -> Iterator[str]:
    if analysis.validation:
        yield from findings_of(analysis.validation, Claim.of(analysis))


def findings_of(validation: Validation, claim: Claim) -> Iterator[str]:
    samples = validation.samples
    if claim.measure.classes:
        figures, *remarks = _of_classes(samples, claim)
    elif claim.measure.times:
        figures, *remarks = _of_times(samples, claim)
    else:
        figures, *remarks = _of_numbers(samples, claim)
    count = counted(independent_samples(samples), "new sample")
    yield f"Independent validation on {count} of {validation.file}: {figures}."
    if contradicts(samples, claim):
        yield f"That is clearly worse than the {claimed(claim)} that the model's own study gave."
        yield from filter(None, [_owed_to_outliers(samples, claim)])
    elif claim.is_made and independent_samples(samples) < LEAST_SAMPLES:
        yield f"That does not contradict the model's claim, but it takes {LEAST_SAMPLES} samples to judge it."
        return
    yield from remarks


def _p(value: float) -> str:
    if math.isnan(value):
        return ""
    return " (p < 0.001)" if value < 0.001 else f" (p = {number(value, 2)})"


def _of_numbers(samples: HeldOut, claim: Claim) -> Iterator[str]:
    found = Agreement.of_samples(samples)
    figures = (
        ("RMSEP", found.rmse, ""),
        ("bias", found.bias, _p(found.bias_p)),
        ("SEP", found.sep, ""),
        ("slope", found.slope, _p(found.slope_p)),
        ("RPD", found.rpd, ""),
    )
    said = [f"{name} {number(value)}{test}" for name, value, test in figures if math.isfinite(value)]
    if correlation := found.correlation(claim.level):
        said.append(f"r {ranges.with_range(correlation, ranges.r2)}")
    yield ", ".join(said)
    if found.bias_p < SIGNIFICANT:
        way = "high" if found.bias > 0 else "low"
        yield f"The predictions are too {way}, by {number(abs(found.bias), 2)} on average, which is more than chance."
    if found.slope_p < SIGNIFICANT:
        yield f"They spread too {'little' if found.slope > 1 else 'far'}: the slope differs from 1 by more than chance."
    if min(found.bias_p, found.slope_p) < SIGNIFICANT:
        yield "Adding these samples to your study lets the model learn from them."


def _of_classes(samples: HeldOut, claim: Claim) -> Iterator[str]:
    agreement = Agreement.of_samples(samples)
    brier = f"Brier score {number(agreement.rmse**2, 2)}"
    if not (found := discrimination(samples, claim)):
        yield f"{brier}. They are all of one class, so there is no AUC"
        return
    yield (
        f"AUC {ranges.with_range(found.auc, ranges.auc)}, {brier}, and {counted(found.observed_events, 'event')} where "
        f"{found.expected_events:,.1f} were predicted{_p(found.events_p)}. At a cut-off of {number(found.cut_off, 2)}, "
        f"the sensitivity is {found.sensitivity:.0%} and the specificity {found.specificity:.0%}"
    )
    if slope := calibration_slope(samples.observed, log_odds(samples.predicted), True, claim.level):
        yield f"Their calibration slope is {ranges.with_range(slope, ranges.slope)}."
    if found.events_p < SIGNIFICANT:
        way = "high" if found.expected_events > found.observed_events else "low"
        yield f"The probabilities are too {way} for these samples, by more than chance."


def _of_times(samples: HeldOut, claim: Claim) -> Iterator[str]:
    if not (found := TimeAgreement.of_samples(samples, claim)):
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
