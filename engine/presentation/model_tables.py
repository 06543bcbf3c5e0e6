"""The recommended model put to use: its coefficients, and its predictions for new samples."""

import math
from dataclasses import dataclass

from engine.base.arrays import Floats
from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.data.studies import NewSamples
from engine.project.saved_analysis import Findings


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


def predict(new: NewSamples, feature_names: tuple[str, ...], findings: Findings) -> Predictions:
    """`feature_names` are those of the columns of `new`."""
    features, analysis = new.features, findings.analysis
    if feature_names != findings.feature_names:
        # The model may have been saved by a release that ordered the features otherwise.
        places = {name: place for place, name in enumerate(feature_names)}
        if not places.keys() >= set(findings.feature_names):
            raise InputError("The saved model has features that these data no longer give. Analyse the data again.")
        features = features[:, [places[name] for name in findings.feature_names]]
    values = analysis.model.predict(features)
    return Predictions(analysis.outcome_name, new.ids, values, analysis.model.margin, new.notes)


def coefficient_table(findings: Findings) -> list[tuple[Cell, ...]]:
    """In the original units: a prediction is the intercept, plus each feature times its coefficient."""
    model = findings.analysis.model
    terms = zip(findings.feature_names, (model.coefficients + 0.0).tolist(), strict=True)
    return [("Feature", "Coefficient"), ("(intercept)", model.intercept), *terms]
