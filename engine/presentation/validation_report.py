"""A validation as a short report of its own, which an auditor can file."""

import math
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from engine.advice.results.analysis import HeldOut
from engine.advice.several.record import ValidationRecord, independent_samples
from engine.base.errors import InputError
from engine.base.phrases import counted, joined, listed, number, quoted
from engine.presentation.agreement import Agreement
from engine.presentation.answer.marks import point_size
from engine.presentation.answer.model_figures import roc_curve
from engine.presentation.criteria import (
    LEAST_SAMPLES,
    OUTLIER_SEPS,
    Criterion,
    Result,
    criteria_of,
    outliers,
    result_of,
)
from engine.presentation.figures.figure import Axis, Figure, Line, Points, Rule
from engine.presentation.figures.style import DOTTED_GUIDE, GUIDE, study_style
from engine.presentation.report import Block, Figures, Report
from engine.presentation.text import ranges
from engine.presentation.text.blocks import Paragraph, TextTable, Tile, Tiles, Verdict
from engine.presentation.text.model import validation_words
from engine.presentation.text.record_words import NOT_RECORDED, identity_table, subject_labels, subject_name

_SIGNS: dict[Result, Verdict] = {
    Result.PASS: "yes",
    Result.FAIL: "no",
    Result.TOO_FEW: "unsure",
    Result.NO_CLAIM: "neither",
}
_MOST_NAMED = 30
_LEAST_FOR_OUTLIERS = 11
"""Of n residuals, none can lie more than (n − 1)/√n SEPs from their mean."""
_LIMITS_OF_NUMBERS = (
    "The bias, the SEP and the slope are tested as in ISO 12099, each at the 5% level, so even a flawless model fails "
    "one of them about once in seven validations. A model from few samples often has a slight bias or slope that a "
    "large validation detects. The bias is predicted less observed, and its limit is t·SEP/√n. "
    "The SEP's limit is the model's held-out RMSE, in place of the SEC, times √F. The slope is that of observed on "
    "predicted, and is tested against 1 by Student's t. The RMSEP passes if its interval meets that of the claim."
)
_LIMITS_OF_RANKS = (
    "ISO 12099 is for measurements, so this outcome has tests of its own. The first passes if its interval meets that "
    "of the model's claim. The others pass unless the predictions differ from what was observed by more than chance."
)


def compose(records: Sequence[ValidationRecord]) -> Report:
    """Returns the report on one validation, or on those of several outcomes."""
    if not records:
        raise InputError("There is no validation to report. Predict new samples whose outcomes are in their file.")
    title = f"Validation on {joined(list(dict.fromkeys(record.validation.file for record in records)))}"
    blocks: list[Block] = [Paragraph(title, "title")]
    if len(records) > 1:
        blocks.append(validation_words.history(tuple(records)))
    for record in records:
        blocks += _summary(record)
    blocks += _files(records)
    methods = (_LIMITS_OF_RANKS if record.claim.measure.ranking else _LIMITS_OF_NUMBERS for record in records)
    blocks += (Paragraph("How the limits were set", "heading"), *map(Paragraph, dict.fromkeys(methods)))
    for label, record in zip(subject_labels([record.model.subject for record in records]), records, strict=True):
        blocks += (Paragraph(f"The samples: {label}", "heading"), _sample_table(record))
    blocks.append(Paragraph(f"Report written on {date.today().isoformat()}.", "muted"))
    return Report(title, tuple(blocks))


def _summary(record: ValidationRecord) -> Iterator[Block]:
    samples, claim = record.validation.samples, record.claim
    criteria = criteria_of(samples, claim)
    yield Paragraph(f"Model {record.model.code}: {subject_name(record.model.subject)}", "heading")
    yield Tiles(_tiles(record, criteria))
    if criteria:
        is_judged = result_of(samples, claim) is not Result.TOO_FEW
        rows = tuple(_criterion_row(criterion, is_judged=is_judged) for criterion in criteria)
        yield TextTable(("Statistic", "Found", "Limit", "Result"), rows)
    yield Paragraph(" ".join(validation_words.findings_of(record.validation, claim)))
    yield from (Paragraph(text, "bullet") for text in _odd_samples(record))
    if figures := _figures(record):
        yield Figures(figures)
    yield Paragraph("What was validated", "subheading")
    yield identity_table(record.model)


def _files(records: Sequence[ValidationRecord]) -> Iterator[Block]:
    """Yields the checksums of the files, which the models of several outcomes share."""
    studies = dict.fromkeys((source.name, source.sha256) for record in records for source in record.model.inputs)
    new = dict.fromkeys((record.validation.file, record.sha256 or NOT_RECORDED) for record in records)
    yield Paragraph("The files", "heading")
    yield TextTable(("New samples", "SHA-256 checksum"), tuple(new))
    if studies:
        yield TextTable(("Study file", "SHA-256 checksum"), tuple(studies))


def _tiles(record: ValidationRecord, criteria: Sequence[Criterion]) -> tuple[Tile, ...]:
    samples, claim = record.validation.samples, record.claim
    result, count = result_of(samples, claim), independent_samples(samples)
    reason = {
        Result.PASS: "Every statistic lies within its limit.",
        Result.FAIL: f"It failed on {validation_words.failures(criteria)}.",
        Result.TOO_FEW: f"They do not contradict the claim. A pass takes {LEAST_SAMPLES} whose outcomes differ.",
        Result.NO_CLAIM: "It was the sources' model, from before your study had outcomes.",
    }[result]
    rows = f" They have {counted(record.size, 'row')}." if record.size > count else ""
    when = f"Validated on {record.date}." if record.date else "The date was not recorded."
    found, claimed = validation_words.found_and_claimed(samples, claim)
    return (
        Tile("Result", validation_words.RESULTS[result], "", reason, _SIGNS[result]),
        Tile("On the new samples", found, "", f"The model's own study gave {claimed}."),
        Tile("Samples", f"{count:,}", "", when + rows),
    )


def _criterion_row(criterion: Criterion, *, is_judged: bool) -> tuple[str, ...]:
    figures = criterion.value, criterion.low, criterion.high
    # A value that would read the same as its limit gets more digits.
    digits = 5 if number(criterion.value) in (number(criterion.low), number(criterion.high)) else 3
    value, low, high = (number(figure, digits) for figure in figures)
    if math.isinf(criterion.low):
        limit = f"at most {high}"
    elif math.isinf(criterion.high):
        limit = f"at least {low}"
    else:
        limit = f"{low} to {high}"
    within, outside = ("Pass", "Fail") if is_judged else ("Within", "Outside")
    return criterion.name, value, limit, within if criterion.passed else outside


def _odd_samples(record: ValidationRecord) -> Iterator[str]:
    samples = record.validation.samples
    if not record.claim.measure.ranking:
        names = [_names(samples)[row] for row in outliers(samples)]
        rule = f"more than {OUTLIER_SEPS} SEPs from the bias"
        if names:
            yield (
                f"{counted(len(names), 'outlier')}, with a residual {rule}: {listed(names, _MOST_NAMED)}. Outliers "
                "stay in every statistic. Check their reference values and scans."
            )
        elif record.size >= _LEAST_FOR_OUTLIERS:
            yield f"There is no outlier: no residual lies {rule}."
    if record.unusual:
        unusual = listed(record.unusual, _MOST_NAMED)
        yield f"These are unlike the samples that the model has seen, and are included all the same: {unusual}."
    if record.known:
        yield f"Left out {counted(record.known, 'sample')} of the file that the studies already held."


def _names(samples: HeldOut) -> Sequence[str]:
    return samples.ids or [f"no. {place + 1}" for place in range(len(samples.observed))]


def _figures(record: ValidationRecord) -> tuple[Figure, ...]:
    samples, measure = record.validation.samples, record.claim.measure
    if measure.times or not np.ptp(samples.observed):
        return ()
    if measure.classes:
        return (_roc_figure(samples),)
    outcome, found = record.model.subject.outcome, Agreement.of_samples(samples)
    observed, predicted = samples.observed, samples.predicted
    ends = np.array([min(observed.min(), predicted.min()), max(observed.max(), predicted.max())])

    def points(values: np.ndarray) -> Points:
        size = point_size(len(values))
        return Points("Samples", predicted, values, study_style(0), size=size, labels=_names(samples), listed=False)

    limits = (found.bias + sign * OUTLIER_SEPS * found.sep for sign in (-1, 1))
    rules = (
        Rule("No error", 0, vertical=False, listed=False),
        *(Rule("Limit for an outlier", limit, vertical=False, style=DOTTED_GUIDE, listed=False) for limit in limits),
    )
    perfect = Line("Perfect prediction", ends, ends, GUIDE, width=1.2, listed=False)
    across = Axis(f"Predicted {outcome}")
    return (
        Figure(
            "validation-observed",
            "Observed against predicted",
            across,
            Axis(f"Observed {outcome}"),
            (perfect, points(observed)),
            "A perfect prediction lies on the line.",
        ),
        Figure(
            "validation-residuals",
            "Residuals",
            across,
            Axis("Predicted less observed"),
            (*rules, points(predicted - observed)),
            f"The dotted lines lie {OUTLIER_SEPS} SEPs on either side of the bias. A sample beyond them is an outlier.",
        ),
    )


def _roc_figure(samples: HeldOut) -> Figure:
    unit, limits = np.array([0.0, 1.0]), (-0.04, 1.04)
    return Figure(
        "validation-roc",
        "ROC curve",
        Axis("False positive rate", limits=limits),
        Axis("Sensitivity", limits=limits),
        (
            Line("Guessing", unit, unit, GUIDE, width=1.2, listed=False),
            Line("New samples", *roc_curve(samples.observed, samples.predicted), study_style(0), listed=False),
        ),
        "The share of events that are found, against the share of the other samples that are flagged, at every "
        "threshold. Guessing follows the diagonal.",
    )


def _sample_table(record: ValidationRecord) -> TextTable:
    samples, claim = record.validation.samples, record.claim
    columns, odd = {"Sample": list(_names(samples))}, set[int]()
    if classes := claim.measure.classes:
        columns["Observed"] = [classes.event if value else classes.other for value in samples.observed]
        columns[f"Probability of {quoted(classes.event)}"] = list(map(ranges.to_decimals(3), samples.predicted))
    elif samples.follow_up is not None:
        columns["Time"] = [number(time, 6) for time in samples.follow_up[:, 0]]
        columns["Ended in"] = ["the event" if ended else "censoring" for ended in samples.follow_up[:, 1]]
        columns["Predicted mean time"] = [number(time, 4) for time in samples.predicted]
    else:
        write, odd = ranges.to_digits_of(claim.rmse.value, 3), set(outliers(samples).tolist())
        columns["Observed"] = list(map(write, samples.observed))
        columns["Predicted"] = list(map(write, samples.predicted))
        columns["Residual"] = list(map(write, samples.predicted - samples.observed))
    columns["Remark"] = []
    for row, name in enumerate(_names(samples)):
        remarks = {"outlier": row in odd, "unusual": name in record.unusual}
        columns["Remark"].append(", ".join(remark for remark, holds in remarks.items() if holds))
    return TextTable.of_columns(columns)
