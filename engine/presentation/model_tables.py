"""The recommended model put to use: its coefficients, and its predictions for new samples."""

import math
from dataclasses import dataclass

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.base.arrays import Floats
from engine.base.csv_output import Cell
from engine.base.notes import check_note
from engine.base.phrases import counted, listed
from engine.data.studies import NewSamples


@dataclass(frozen=True, eq=False)
class Predictions:
    outcome_name: str
    ids: tuple[str, ...] | None
    values: Floats
    margin: float
    notes: tuple[str, ...]

    @property
    def header(self) -> tuple[str, ...]:
        return "Sample" if self.ids else "Row", f"Predicted {self.outcome_name}", "Low (90%)", "High (90%)"

    def row(self, place: int) -> tuple[str, float, float, float]:
        value = float(self.values[place])
        return self.ids[place] if self.ids else str(place + 1), value, value - self.margin, value + self.margin

    def shown_row(self, place: int) -> tuple[str, ...]:
        """With the decimals that give the margin three digits."""
        name, *numbers = self.row(place)
        decimals = min(max(2 - math.floor(math.log10(self.margin or 1)), 0), 12)
        return name, *(f"{value:,.{decimals}f}".replace("-", "−") for value in numbers)

    def table(self) -> list[tuple[Cell, ...]]:
        return [self.header, *map(self.row, range(len(self.values)))]


def predict(new: NewSamples, analysis: Analysis) -> Predictions:
    predictor, gaps = analysis.predictor, np.isnan(new.features).sum(axis=1)
    notes = list(new.notes)
    if gaps.any():
        filled = f"{counted(int(gaps.sum()), 'missing value')} in {counted(int(np.count_nonzero(gaps)), 'new sample')}"
        notes.append(check_note(f"Filled in {filled}, each with the feature's mean in the target."))
    if far := np.flatnonzero(predictor.unusual(new.features)).tolist():
        which = listed([new.ids[row] if new.ids else str(row + 1) for row in far])
        caution = (
            f"Do not trust the prediction or its interval for {counted(len(far), 'new sample')}, whose features lie "
            f"far outside those of the studies: {which}. Check the units, and for typing slips."
        )
        notes.append(check_note(caution))
    texts = tuple(note.text for note in notes)
    return Predictions(analysis.outcome_name, new.ids, predictor.predict(new.features), predictor.margin, texts)


def coefficient_table(analysis: Analysis) -> list[tuple[Cell, ...]]:
    """In the original units: a prediction is the intercept, plus each feature times its coefficient."""
    model = analysis.predictor
    terms = zip((feature.name for feature in model.features), (model.coefficients + 0.0).tolist(), strict=True)
    return [("Feature", "Coefficient"), ("(intercept)", model.intercept), *terms]
