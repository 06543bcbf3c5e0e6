"""The predictions of one model or of several, as one table with a row for each sample."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from engine.advice.several.record import Validations
from engine.base.arrays import Flags
from engine.base.csv_output import Cell
from engine.base.phrases import listed
from engine.data.rows.exported_names import SAMPLE_HEADING, STUDY_HEADING
from engine.presentation.model_tables import Predictions, cautions
from engine.presentation.text import ranges
from engine.presentation.text.record_words import models_name, subject_labels

Entry = tuple[Predictions, int]
"""One model's predictions, and a sample's place among them."""


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    study: str
    """It is empty unless the table lists the samples of several targets."""
    entries: dict[str, Entry]
    """By the label of their column. A sample has none for an outcome that it has been measured for."""


@dataclass(frozen=True, eq=False)
class PredictionTable:
    parts: tuple[Predictions, ...]
    """One for each model that had samples to predict."""
    samples: tuple[Sample, ...]
    validations: Validations = ()

    @cached_property
    def unusual(self) -> Flags:
        flags = (any(part.unusual[place] for part, place in sample.entries.values()) for sample in self.samples)
        return np.fromiter(flags, bool, len(self.samples))

    @property
    def meaning(self) -> str:
        if len(self.parts) == 1:
            return self.parts[0].meaning
        meanings = []
        if any(part.interval for part in self.parts):
            meanings.append(
                f"For samples like those of your study, {self._level}% of true values should lie from Low to High."
            )
        meanings += {part.meaning for part in self.parts if part.model.predictor.level_unknown}
        if any(part.model.claim.measure.classes for part in self.parts):
            meanings.append("The probabilities are for samples in which each class is as common as in your study.")
        if self._classes:
            meanings.append("Those of the classes add up to 1.")
        return " ".join(meanings)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Returns the notes, each said once, under the names of its models unless it holds for all."""
        labels = subject_labels([part.model.identity.subject for part in self.parts])

        def said_once(texts_of_parts: Iterable[Sequence[str]]) -> Iterator[str]:
            holders: dict[str, list[str]] = {}
            for label, texts in zip(labels, texts_of_parts, strict=True):
                for text in texts:
                    holders.setdefault(text, []).append(label)
            for text, names in holders.items():
                yield text if len(names) >= len(labels) else f"For {listed(names)}: {text}"

        shifted = list(dict.fromkeys(name for part in self.parts for name in part.shifted))
        unusual = [sample.name for sample in compress(self.samples, self.unusual)]
        remarks = (part.remarks for part in self.parts)
        findings = ([" ".join(part.findings)] if part.findings else [] for part in self.parts)
        return (*said_once(remarks), *cautions(shifted, unusual), *said_once(findings))

    @cached_property
    def header(self) -> tuple[str, ...]:
        names = [SAMPLE_HEADING if self.parts[0].ids else "Row"]
        if self._has_studies:
            names.append(STUDY_HEADING)
        for label, part in self._columns.items():
            names.append(self._title(label, part))
            if part.interval:
                of = f"{label} " if len(self._columns) > 1 else ""
                names += (f"{of}{end} ({self._level}%)" for end in (("low", "high") if of else ("Low", "High")))
        if self._classes:
            names.append("Most likely")
        names.append("Unusual")
        if self._has_reliability:
            names.append("Reliability")
        return tuple(names)

    def row(self, place: int) -> tuple[Cell, ...]:
        return tuple(cell for cell, _ in self._cells(place))

    def shown_row(self, place: int) -> tuple[str, ...]:
        return tuple(text for _, text in self._cells(place))

    def table(self) -> list[tuple[Cell, ...]]:
        """Returns the rows for a file, each of which names its models."""
        rows: list[tuple[Cell, ...]] = [(*self.header, "Model")]
        for place, sample in enumerate(self.samples):
            rows.append((*self.row(place), models_name([part.model.identity for part, _ in sample.entries.values()])))
        return rows

    def _cells(self, place: int) -> Iterator[tuple[Cell, str]]:
        """Yields each cell of a row as it is saved, and as it is shown."""
        sample = self.samples[place]
        yield sample.name, sample.name
        if self._has_studies:
            yield sample.study, sample.study
        for label, first in self._columns.items():
            if label in sample.entries:
                part, row = sample.entries[label]
                cells = [(cell, part.shown(cell)) for cell in (float(part.values[row]), *part.ends(row))]
            else:
                cells = []
            yield from cells + [("", "")] * ((3 if first.interval else 1) - len(cells))
        if self._classes:
            yield (likeliest := self._likeliest(sample)), likeliest
        yield (unusual := "yes" if self.unusual[place] else "no"), unusual
        if self._has_reliability:
            ((part, row),) = sample.entries.values()
            if part.reliability is None or self.unusual[place]:
                yield "", ""
            else:
                yield round(float(part.reliability[row]), 4), ranges.r2(float(part.reliability[row]))

    def _likeliest(self, sample: Sample) -> str:
        chances = {}
        for label, (part, row) in sample.entries.items():
            if label in self._classes and (classes := part.model.claim.measure.classes):
                chances[classes.event] = part.values[row]
        return max(chances, key=chances.__getitem__, default="")

    def _title(self, label: str, part: Predictions) -> str:
        if len(self._columns) == 1:
            return part.quantity
        if part.model.claim.measure.classes:
            return f"Probability of {label}"
        return f"{part.quantity} ({label})" if part.model.claim.horizon else f"Predicted {label}"

    @cached_property
    def _columns(self) -> dict[str, Predictions]:
        """Returns a model for each label's column, in the models' order. It is one with intervals, if any has them."""
        labels = {part: label for sample in self.samples for label, (part, _) in sample.entries.items()}
        columns: dict[str, Predictions] = {}
        for part in self.parts:
            if not columns.setdefault(labels[part], part).interval and part.interval:
                columns[labels[part]] = part
        return columns

    @cached_property
    def _classes(self) -> list[str]:
        """Returns the labels of the columns that are the classes of one outcome, if there is one such set."""
        columns = {label: part.model for label, part in self._columns.items() if part.model.request.each_class}
        sets = {(model.identity.subject.outcome, model.identity.subject.target) for model in columns.values()}
        is_one_set = len(sets) == 1 or (self._has_studies and len({outcome for outcome, _ in sets}) == 1)
        return list(columns) if is_one_set and len(columns) > 1 else []

    @property
    def _level(self) -> int:
        return self.parts[0].model.claim.level

    @cached_property
    def _has_studies(self) -> bool:
        return any(sample.study for sample in self.samples)

    @cached_property
    def _has_reliability(self) -> bool:
        return len(self._columns) == 1 and any(part.reliability is not None for part in self.parts)
