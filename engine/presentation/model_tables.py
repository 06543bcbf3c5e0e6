"""One model's predictions for new samples."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from engine.advice.results.analysis import HeldOut, Validation
from engine.advice.results.predictor import Scale
from engine.advice.several.answers import Model
from engine.base.arrays import Flags, Floats
from engine.base.csv_output import Cell
from engine.base.phrases import counted, listed, number, quoted
from engine.data.columns.coding import filling_notes
from engine.data.pseudo_values import pseudo_values
from engine.data.studies import NewSamples
from engine.presentation.agreement import Agreement
from engine.presentation.text import ranges
from engine.presentation.text.blocks import sentences
from engine.presentation.text.model import validation_words

_PROBABILITY_DECIMALS = 3
_LEVEL_UNKNOWN = (
    "These come from the sources' model, since your study has no outcomes yet. Use them to rank the samples. Their "
    "level is unknown: all may be too high or too low."
)


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    quantity: str
    ids: tuple[str, ...] | None
    values: Floats
    unusual: Flags
    meaning: str
    remarks: tuple[str, ...]
    """On how the new samples were read."""
    shifted: tuple[str, ...]
    """The columns in which they lie far off as a whole."""
    validation: Validation | None
    interval: tuple[Floats, Floats] | None = None
    """Probabilities have none, and nor have predictions whose level is unknown."""
    reliability: Floats | None = None
    """The R² to expect of samples as far out as each."""

    @property
    def notes(self) -> tuple[str, ...]:
        unusual = [self.name(place) for place in np.flatnonzero(self.unusual).tolist()]
        return (*self.remarks, *cautions(self.shifted, unusual), *self.findings)

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """Says how the predictions agree with any outcomes that the samples have."""
        return tuple(validation_words.findings_of(self.validation, self.model.claim)) if self.validation else ()

    @property
    def agreement(self) -> Agreement | None:
        """Returns the agreement with any outcomes. It is None for times, whose pseudo-values are no observations."""
        if not self.validation or self.validation.samples.follow_up is not None:
            return None
        return Agreement.of_samples(self.validation.samples)

    @cached_property
    def margin(self) -> float:
        """Returns half the width of the median interval."""
        return float(np.median(self.interval[1] - self.interval[0]) / 2) if self.interval else math.nan

    def name(self, place: int) -> str:
        return self.ids[place] if self.ids else str(place + 1)

    def ends(self, place: int) -> list[Cell]:
        """Returns a sample's interval. An unusual one has none, since the errors were measured on ordinary ones."""
        if not self.interval:
            return []
        return ["", ""] if self.unusual[place] else [float(end[place]) for end in self.interval]

    def shown(self, cell: Cell) -> str:
        """Returns a number with the decimals that give the margin three digits."""
        if isinstance(cell, str):
            return cell
        decimals = _PROBABILITY_DECIMALS
        if self.interval or not self.model.claim.measure.ranking:
            margin = self.margin if self.interval else self.model.claim.rmse.value
            decimals = 2 - math.floor(math.log10(margin or 1))
        return ranges.to_decimals(min(max(decimals, 0), 12))(cell)


def predicted_values(new: NewSamples, model: Model) -> Floats:
    """Returns a number, a probability or a mean time for each sample. Every prediction is made here."""
    return model.predictor.predict(new.features, new.ids)


def predict(new: NewSamples, model: Model, values: Floats | None = None) -> Predictions:
    """Returns the predictions with all that is said of them. Several classes give `values` that add up to 1."""
    predictions = _predictions(new, model, predicted_values(new, model) if values is None else values)
    return replace(predictions, meaning=_LEVEL_UNKNOWN) if model.predictor.level_unknown else predictions


def _predictions(new: NewSamples, model: Model, values: Floats) -> Predictions:
    predictor, claim = model.predictor, model.claim
    unusual, outcome = predictor.unusual(new.features) | new.unseen, model.identity.subject.outcome
    remarks, shifted = tuple(_remarks(new, model)), tuple(predictor.shifted(new.features))
    validation = _validation(new, values, claim.horizon)
    plain = Predictions(model, "", new.ids, values, unusual, "", remarks, shifted, validation)
    if classes := claim.measure.classes:
        event = classes.event
        meaning = f"Each is the probability of {quoted(event)}, if {classes.share:.0%} are so, as in your study."
        return replace(plain, quantity=f"Probability of {event}", meaning=meaning)
    if risk := predictor.risk:
        by = f"the event by {number(risk.time, 6)}"
        meaning = f"Each is the probability of {by}, in the units of {quoted(outcome)}."
        return replace(plain, quantity=f"Probability of {by}", values=risk.at(values), meaning=meaning)
    quantity, meaning = f"Predicted {outcome}", _interval_meaning(model)
    if claim.horizon:
        horizon = number(claim.horizon, 6)
        quantity = f"Mean {outcome} up to {horizon}"
        meaning = f"Each is the mean time without the event, counted up to {horizon}. {meaning}"
    if predictor.level_unknown:
        return replace(plain, quantity=quantity)
    widths = predictor.widths(new.features, new.ids)
    reliability = np.maximum(1 - (widths * claim.rmse.value) ** 2 / claim.measure.variance, 0)
    interval = predictor.interval(values, widths)
    return replace(plain, quantity=quantity, meaning=meaning, interval=interval, reliability=reliability)


def _interval_meaning(model: Model) -> str:
    predictor = model.predictor
    within = number(predictor.margin, 2)
    if predictor.members[0].link.scale is Scale.LOG:
        within = f"a factor of {number(math.exp(predictor.margin), 3)}"
    return sentences(
        f"For new samples like those of your study, {model.claim.level}% of true values should lie within {within} of "
        "the prediction.",
        "A sample that lies further out has a wider interval." if predictor.avoidable else "",
    )


def _validation(new: NewSamples, values: Floats, horizon: float | None) -> Validation | None:
    if new.outcome is None or not (known := np.isfinite(new.outcome) & ~new.seen).any():
        return None
    observed, follow_up = new.outcome[known], None
    if horizon and new.events is not None:
        follow_up = np.column_stack([observed, new.events[known]])
        observed = pseudo_values(observed, new.events[known], horizon)
    ids = tuple(compress(sample_names(new), known))
    return Validation(new.file, HeldOut(observed, values[known], ids, follow_up=follow_up))


def sample_names(new: NewSamples) -> list[str]:
    """Returns each sample's id or, where it has none, its number among the file's samples."""
    ids = new.ids or [""] * len(new.features)
    return [name or f"no. {place}" for place, name in enumerate(ids, 1)]


def _remarks(new: NewSamples, model: Model) -> Iterator[str]:
    yield from (note.text for note in new.notes)
    gaps = np.isnan(new.features).sum(axis=0)
    fillings = filling_notes(model.predictor.columns, gaps, len(new.features), "in your study", " of the new samples")
    yield from (filling.text for filling in fillings)
    if (measured := model.predictor.measured) and (count := model.predictor.is_measured(new.features, new.ids).sum()):
        rmse = model.claim.rmse.value
        yield (
            f"The predictions for {count:,} of these samples use what {listed(measured.sources)} measured on them. "
            f"Their RMSE should be about {number(rmse * measured.error_ratio, 2)}, against {number(rmse, 2)} for a "
            "sample that no study has seen."
        )
    if seen := int(np.sum(new.seen)):
        yield (
            f"Your studies already hold {seen:,} of these samples, so predicting them is no validation. Their error is "
            "left out of the comparison with the outcome."
        )


def cautions(shifted: Sequence[str], unusual: Sequence[str]) -> Iterator[str]:
    """Yields the warnings on columns that lie far off, and on samples that are unlike the studies' own."""
    if shifted:
        yield (
            f"These samples lie far from your study's in {counted(len(shifted), 'feature')}: {listed(shifted)}. Those "
            "may be coded otherwise, as in another unit, as logarithms or by the other allele. Check before you rely "
            "on any of these predictions."
        )
    if unusual:
        yield (
            f"Do not trust the prediction for {counted(len(unusual), 'new sample')} unlike those that the model has "
            f"seen: {listed(unusual)}. Check for a failed measurement, another material, a new level, other units or "
            "a typing slip."
        )
