"""The recommended model's predictions for new samples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np

from engine.advice.results.analysis import Analysis, HeldOut, Validation
from engine.advice.results.options import LEVEL
from engine.advice.results.predictor import Predictor, Scale
from engine.base.arrays import Flags, Floats
from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, listed, number, quoted
from engine.base.progress import SILENT, Progress
from engine.data.assembly.new_samples import load_new_samples
from engine.data.assembly.seen_rows import with_seen_rows
from engine.data.choices.request import ImportRequest
from engine.data.columns.coding import filling_notes
from engine.data.importing import load_studies
from engine.data.pseudo_values import pseudo_values
from engine.data.reading.reading import Reading
from engine.data.studies import NewSamples, Studies
from engine.presentation.agreement import Agreement
from engine.presentation.text import model_words, ranges, validation_words


@dataclass(frozen=True, eq=False)
class Predictions:
    quantity: str
    ids: tuple[str, ...] | None
    values: Floats
    interval: tuple[Floats, Floats] | None
    """None for probabilities."""
    unusual: Flags
    meaning: str
    notes: tuple[str, ...]
    validation: Validation | None
    reliability: Floats | None = None
    """The R² to expect of samples as far out as each."""
    model: str = ""
    level: int = LEVEL

    @property
    def agreement(self) -> Agreement | None:
        """None for times, whose pseudo-values are no observations."""
        if not self.validation or self.validation.samples.follow_up is not None:
            return None
        return Agreement.of(self.validation.samples.observed, self.validation.samples.predicted)

    @property
    def margin(self) -> float:
        """Half the width of the median interval."""
        return float(np.median(self.interval[1] - self.interval[0]) / 2) if self.interval else math.nan

    @property
    def header(self) -> tuple[str, ...]:
        return (
            "Sample" if self.ids else "Row",
            self.quantity,
            *(f"Low ({self.level}%)", f"High ({self.level}%)") * bool(self.interval),
            "Unusual",
            *("Reliability",) * (self.reliability is not None),
        )

    def row(self, place: int) -> tuple[Cell, ...]:
        """An unusual sample has no interval, since the errors were measured on ordinary ones."""
        name, unusual = self.ids[place] if self.ids else str(place + 1), bool(self.unusual[place])
        ends = ("" if unusual else float(each[place]) for each in self.interval or ())
        reliable = () if self.reliability is None else ("" if unusual else round(float(self.reliability[place]), 4),)
        return name, float(self.values[place]), *ends, "yes" if unusual else "no", *reliable

    def shown_row(self, place: int) -> tuple[str, ...]:
        """With the decimals that give the margin three digits."""
        decimals = min(max(2 - math.floor(math.log10(self._margin or 1)), 0), 12)
        cells = [
            cell if isinstance(cell, str) else f"{cell:,.{decimals}f}".replace("-", "−") for cell in self.row(place)
        ]
        if self.reliability is not None and cells[-1]:
            cells[-1] = ranges.r2(float(self.reliability[place]))
        return tuple(cells)

    def table(self) -> list[tuple[Cell, ...]]:
        return [(*self.header, "Model"), *((*self.row(place), self.model) for place in range(len(self.values)))]

    @cached_property
    def _margin(self) -> float:
        return self.margin if self.interval else 0.1


def require_predictor(analysis: Analysis) -> Predictor:
    if not analysis.predictor:
        raise InputError(
            "There is no model yet, since your study has no outcomes. Measure at least five samples first."
        )
    return analysis.predictor


def reading_of(analysis: Analysis, request: ImportRequest) -> Reading:
    """Returns the reading that gave the analysis, from the request as that reading settled it."""
    predictor, classes = require_predictor(analysis), analysis.measure.classes
    return Reading(
        request, predictor.features, predictor.covariates, (classes.other, classes.event) if classes else None
    )


def read_new_samples(
    source: Path | Input,
    analysis: Analysis,
    request: ImportRequest,
    studies: Studies | None = None,
    progress: Progress = SILENT,
) -> NewSamples:
    """The `studies` are read again if they are needed and not given."""
    reading = reading_of(analysis, request)
    new = load_new_samples(source, reading, progress)
    if new.outcome is None:
        return new
    return with_seen_rows(new, reading.columns, studies or load_studies(request, progress))


def unmeasured_samples(analysis: Analysis, studies: Studies) -> NewSamples:
    """The target's rows that have no outcome, the highest prediction first."""
    predictor, waiting = require_predictor(analysis), studies.unmeasured
    if not waiting:
        raise InputError("Your study has no sample with features and no outcome.")
    columns = dict(zip(studies.feature_names, waiting.features.T, strict=True))
    if waiting.covariates is not None:
        columns |= zip((each.name for each in studies.covariates), waiting.covariates.T, strict=True)
    rows = np.column_stack([columns.get(each.name, np.full(waiting.size, np.nan)) for each in predictor.columns])
    values = predictor.predict(rows)
    order = np.argsort(-(predictor.risk.at(values) if predictor.risk else values), kind="stable")
    order = order[np.isnan(waiting.outcome[order])]
    return NewSamples(rows[order], tuple(map(waiting.name_of, order.tolist())))


def _validation(new: NewSamples, values: Floats, analysis: Analysis) -> Validation | None:
    if new.outcome is None or not (known := np.isfinite(new.outcome) & ~new.seen).any():
        return None
    observed, survival, follow_up = new.outcome[known], analysis.shaping.survival, None
    if survival and new.events is not None:
        follow_up = np.column_stack([observed, new.events[known]])
        observed = pseudo_values(observed, new.events[known], survival.horizon)
    ids = tuple(compress(new.ids or (), known))
    return Validation(new.file, HeldOut(observed, values[known], ids, follow_up=follow_up))


def _model_name(analysis: Analysis) -> str:
    when = f" on {analysis.computed_on}" * bool(analysis.computed_on)
    return (
        f"{analysis.outcome_name} in {analysis.target.name}, from {counted(analysis.target.used, 'sample')}: "
        f"{model_words.label(analysis, analysis.recommendation.strategy)}, by Poolwise {analysis.computed_by}{when}"
    )


def predict(new: NewSamples, analysis: Analysis) -> Predictions:
    predictor, classes, survival = require_predictor(analysis), analysis.measure.classes, analysis.shaping.survival
    values, unusual = predictor.predict(new.features), predictor.unusual(new.features) | new.unseen
    validation, model = _validation(new, values, analysis), _model_name(analysis)
    findings = validation_words.findings(replace(analysis, validation=validation))
    notes = (*(note.text for note in new.notes), *_notes(new, unusual, analysis), *findings)
    if classes:
        meaning = (
            f"Each is the probability of {quoted(classes.event)}, if {classes.share:.0%} are so, as in your study."
        )
        return Predictions(
            f"Probability of {classes.event}", new.ids, values, None, unusual, meaning, notes, validation, None, model
        )
    if risk := predictor.risk:
        by = f"the event by {number(risk.time, 6)}"
        meaning = f"Each is the probability of {by}, in the units of {quoted(analysis.outcome_name)}."
        risks = risk.at(values)
        return Predictions(
            f"Probability of {by}", new.ids, risks, None, unusual, meaning, notes, validation, None, model
        )
    within = f"{number(predictor.margin, 2)} of the prediction"
    if predictor.members[0].link.scale is Scale.LOG:
        within = f"a factor of {number(math.exp(predictor.margin), 3)} of the prediction"
    meaning = f"For new samples like those of your study, {analysis.level}% of true values should lie within {within}."
    meaning += " A sample that lies further out has a wider interval." * bool(predictor.avoidable)
    quantity = f"Predicted {analysis.outcome_name}"
    if survival:
        quantity = f"Mean {analysis.outcome_name} up to {number(survival.horizon, 6)}"
        meaning = f"Each is the mean time without the event, counted up to {number(survival.horizon, 6)}. {meaning}"
    widths, rmse = predictor.widths(new.features), analysis.recommendation.rmse.value
    reliability = np.maximum(1 - (widths * rmse) ** 2 / analysis.measure.variance, 0)
    interval = predictor.interval(values, widths)
    return Predictions(
        quantity, new.ids, values, interval, unusual, meaning, notes, validation, reliability, model, analysis.level
    )


def _notes(new: NewSamples, unusual: Flags, analysis: Analysis) -> Iterator[str]:
    columns, gaps = require_predictor(analysis).columns, np.isnan(new.features).sum(axis=0)
    for filling in filling_notes(columns, gaps, len(new.features), "in your study", " of the new samples"):
        yield filling.text
    if shifted := require_predictor(analysis).shifted(new.features):
        yield (
            f"These samples lie far from your study's in {counted(len(shifted), 'feature')}: {listed(shifted)}. Those "
            "may be coded otherwise, as in another unit, as logarithms or by the other allele. Check before you rely "
            "on any of these predictions."
        )
    if far := np.flatnonzero(unusual).tolist():
        which = listed([new.ids[row] if new.ids else str(row + 1) for row in far])
        yield (
            f"Do not trust the prediction for {counted(len(far), 'new sample')} unlike those that the model has seen: "
            f"{which}. Check for a failed measurement, another material, a new level, other units or a typing slip."
        )
    if seen := int(np.sum(new.seen)):
        yield (
            f"Your studies already hold {seen:,} of these samples, so predicting them is no validation. Their error is "
            "left out of the comparison with the outcome."
        )
