"""The recommended model's predictions for new samples."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.predictor import Predictor, Scale
from engine.base.arrays import Flags, Floats
from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, listed, number, quoted
from engine.base.progress import SILENT, Progress
from engine.data.columns.coding import filling_notes
from engine.data.columns.request import ImportRequest
from engine.data.importing.new_samples import load_new_samples
from engine.data.importing.seen_rows import with_seen_rows
from engine.data.importing.steps import load_studies
from engine.data.pseudo_values import pseudo_values
from engine.data.studies import NewSamples, Studies


@dataclass(frozen=True)
class Agreement:
    """Of predictions with observed outcomes, as spectroscopists report it."""

    samples: int
    rmse: float
    bias: float
    """The mean of predicted less observed."""
    slope: float
    """Of observed on predicted."""

    @classmethod
    def of(cls, observed: Floats, predicted: Floats) -> "Agreement":
        misses, centred = predicted - observed, predicted - predicted.mean()
        slope = centred @ observed / (centred @ centred) if np.ptp(predicted) > 0 else math.nan
        return cls(len(misses), float(np.sqrt(np.mean(misses**2))), float(misses.mean()), float(slope))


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
    agreement: Agreement | None

    @property
    def margin(self) -> float:
        """Half the width of the median interval."""
        return float(np.median(self.interval[1] - self.interval[0]) / 2) if self.interval else math.nan

    @property
    def header(self) -> tuple[str, ...]:
        return (
            "Sample" if self.ids else "Row",
            self.quantity,
            *("Low (90%)", "High (90%)") * bool(self.interval),
            "Unusual",
        )

    def row(self, place: int) -> tuple[Cell, ...]:
        """An unusual sample has no interval, since the errors were measured on ordinary ones."""
        name, unusual = self.ids[place] if self.ids else str(place + 1), bool(self.unusual[place])
        ends = ("" if unusual else float(each[place]) for each in self.interval or ())
        return name, float(self.values[place]), *ends, "yes" if unusual else "no"

    def shown_row(self, place: int) -> tuple[str, ...]:
        """With the decimals that give the margin three digits."""
        decimals = min(max(2 - math.floor(math.log10(self._margin or 1)), 0), 12)
        return tuple(
            cell if isinstance(cell, str) else f"{cell:,.{decimals}f}".replace("-", "−") for cell in self.row(place)
        )

    def table(self) -> list[tuple[Cell, ...]]:
        return [self.header, *map(self.row, range(len(self.values)))]

    @cached_property
    def _margin(self) -> float:
        return self.margin if self.interval else 0.1


def require_predictor(analysis: Analysis) -> Predictor:
    if not analysis.predictor:
        raise InputError(
            "There is no model yet, since your study has no outcomes. Measure at least five samples first."
        )
    return analysis.predictor


def read_new_samples(
    source: Path | Input,
    analysis: Analysis,
    request: ImportRequest,
    studies: Studies | None = None,
    progress: Progress = SILENT,
) -> NewSamples:
    """The `studies` are read again if they are needed and not given."""
    classes, columns = analysis.measure.classes, require_predictor(analysis).columns
    new = load_new_samples(
        source, columns, request, progress, classes=(classes.other, classes.event) if classes else None
    )
    return new if new.outcome is None else with_seen_rows(new, columns, studies or load_studies(request, progress))


def predict(new: NewSamples, analysis: Analysis) -> Predictions:
    predictor, classes, survival = require_predictor(analysis), analysis.measure.classes, analysis.shaping.survival
    values, unusual, agreement = predictor.predict(new.features), predictor.unusual(new.features) | new.unseen, None
    if new.outcome is not None and (known := np.isfinite(new.outcome) & ~new.seen).any():
        observed = new.outcome[known]
        if survival and new.events is not None:
            observed = pseudo_values(observed, new.events[known], survival.horizon)
        agreement = Agreement.of(observed, values[known])
    notes = (*(note.text for note in new.notes), *_notes(new, unusual, agreement, analysis))
    if classes:
        meaning = (
            f"Each is the probability of {quoted(classes.event)}, if {classes.share:.0%} are so, as in your study."
        )
        return Predictions(f"Probability of {classes.event}", new.ids, values, None, unusual, meaning, notes, agreement)
    within = f"{number(predictor.margin, 2)} of the prediction"
    if predictor.members[0].link.scale is Scale.LOG:
        within = f"a factor of {number(math.exp(predictor.margin), 3)} of the prediction"
    meaning = f"For new samples like those of your study, 9 in 10 true values should lie within {within}."
    quantity = f"Predicted {analysis.outcome_name}"
    if survival:
        quantity = f"Mean {analysis.outcome_name} up to {number(survival.horizon, 6)}"
        meaning = f"Each is the mean time without the event, counted up to {number(survival.horizon, 6)}. {meaning}"
    return Predictions(
        quantity,
        new.ids,
        values,
        predictor.interval(values),
        unusual,
        meaning,
        notes,
        agreement,
    )


def _notes(new: NewSamples, unusual: Flags, agreement: Agreement | None, analysis: Analysis) -> Iterator[str]:
    columns, gaps = require_predictor(analysis).columns, np.isnan(new.features).sum(axis=0)
    yield from filling_notes(columns, gaps, len(new.features), "in your study", " of the new samples")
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
    if agreement:
        slope = f", and the slope of observed on predicted is {number(agreement.slope)}" * math.isfinite(
            agreement.slope
        )
        yield (
            f"On the {counted(agreement.samples, 'new sample')} with an outcome, the {analysis.measure.error_name} is "
            f"{number(agreement.rmse)}, the bias (predicted less observed) is {number(agreement.bias, 2)}{slope}."
        )
