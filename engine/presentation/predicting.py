"""Predicts a file of new samples, or the targets' own samples that have no outcome, with every model."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import compress
from pathlib import Path

import numpy as np

from engine.advice.several.answers import Answers, Model
from engine.advice.several.record import ValidationRecord
from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.assembly.new_samples import NewFile, load_new_samples
from engine.data.assembly.seen_rows import with_seen_rows
from engine.data.importing import read_tasks
from engine.data.reading.reading import Reading
from engine.data.studies import NewSamples, Studies
from engine.data.tasks import Task
from engine.presentation.model_tables import Predictions, predict, predicted_values, sample_names
from engine.presentation.prediction_table import PredictionTable, Sample
from engine.presentation.text.record_words import subject_labels


def reading_of(model: Model) -> Reading:
    """Returns the reading that gave the model, from the request as that reading settled it."""
    return Reading(model.request, model.predictor.features, model.predictor.covariates, model.identity.subject.classes)


def predict_with(source: Path | Input, models: Sequence[Model], progress: Progress = SILENT) -> PredictionTable:
    """Returns the predictions alone. Any outcomes in the file are passed over."""
    file = NewFile.of(source)
    readings = [replace(reading_of(model), request=replace(model.request, outcome=None)) for model in models]
    return _side_by_side(_predictions(read_new_samples(file, readings, progress), models))


def predict_file(
    source: Path | Input | NewFile, answers: Answers, tasks: Sequence[Task] | None = None, progress: Progress = SILENT
) -> PredictionTable:
    """Returns the predictions, with a validation for each outcome that the file has.

    The `tasks` are read again if they are needed and not given.
    """
    file, models = NewFile.of(source), [answer.model for answer in answers]
    samples = read_new_samples(file, list(map(reading_of, models)), progress)
    if any(new.outcome is not None for new in samples):
        studies = studies_of(answers, tasks, progress.part(1, 1))
        for place, model in enumerate(models):
            samples[place] = with_seen_rows(samples[place], model.predictor.columns, studies[place])
    parts, records = _predictions(samples, models), []
    for part, new in zip(parts, samples, strict=True):
        if validation := part.validation:
            unusual = tuple(
                name for name in compress(sample_names(new), part.unusual) if name in validation.samples.ids
            )
            identity, claim, today = part.model.identity, part.model.claim, date.today().isoformat()
            known = int(np.sum(new.seen))
            records.append(ValidationRecord(validation, today, file.sha256, identity, claim, known, unusual))
    return replace(_side_by_side(parts), validations=tuple(records))


def read_new_samples(file: NewFile, readings: Sequence[Reading], progress: Progress = SILENT) -> list[NewSamples]:
    """Returns the file's samples as each reading takes them."""
    parts = (progress.part(0, 1) if place == 0 else progress.part(1, 1) for place in range(len(readings)))
    return [load_new_samples(file, reading, part) for reading, part in zip(readings, parts, strict=True)]


def studies_of(answers: Answers, tasks: Sequence[Task] | None, progress: Progress = SILENT) -> list[Studies]:
    """Returns the studies that each answer rests on."""
    if tasks and len(tasks) == len(answers):
        return [task.studies for task in tasks]
    found = read_tasks(answers[0].request, progress, cautious=False)
    if len(found) < len(answers):
        raise InputError("The project's data no longer give all of its answers. Analyse them again.")
    return [task.studies for task in found[: len(answers)]]


def rank_waiting(answers: Answers, tasks: Sequence[Task] | None = None) -> PredictionTable:
    """Returns the predictions for the targets' own samples that lack an outcome, the highest of the first one first."""
    pairs = [(answer.model, studies) for answer, studies in zip(answers, studies_of(answers, tasks), strict=True)]
    pairs = [(model, studies) for model, studies in pairs if studies.unmeasured]
    if not pairs:
        raise InputError("Your study has no sample with features and no outcome.")
    models = [model for model, _ in pairs]
    samples = [waiting_samples(model, studies) for model, studies in pairs]
    # A model's own order is settled once the classes have shared their probabilities out.
    ranked = [
        _highest_first(new, values, model)
        for new, values, model in zip(samples, _values(samples, models), models, strict=True)
    ]
    if all(len(part.values) > 1 and not np.ptp(part.values) for part in ranked):
        raise InputError(
            "No model beats the average, so every sample gets the same prediction and there is nothing to rank."
        )
    subjects = [model.identity.subject for model in models]
    several_targets = len({answer.subject.target for answer in answers}) > 1
    labels = subject_labels([replace(subject, target="") for subject in subjects])
    rows: dict[tuple[str, str], Sample] = {}
    for part, label, subject in zip(ranked, labels, subjects, strict=True):
        study = subject.target if several_targets else ""
        for place in range(len(part.values)):
            name = part.name(place)
            rows.setdefault((study, name), Sample(name, study, {})).entries[label] = part, place
    ordered = sorted(rows.values(), key=lambda sample: _rank(sample, labels[0]))
    return PredictionTable(tuple(ranked), tuple(ordered))


def waiting_samples(model: Model, studies: Studies) -> NewSamples:
    """Returns the target's samples that have no outcome. One that was scanned several times has their mean."""
    waiting = studies.unmeasured
    assert waiting
    columns = dict(zip(studies.feature_names, waiting.features.T, strict=True))
    if waiting.covariates is not None:
        columns |= zip((covariate.name for covariate in studies.covariates), waiting.covariates.T, strict=True)
    absent = np.full(waiting.size, np.nan)
    rows = np.column_stack([columns.get(column.name, absent) for column in model.predictor.columns])
    scans: dict[str, list[int]] = {}
    for row in np.flatnonzero(np.isnan(waiting.outcome)).tolist():
        scans.setdefault(waiting.name_of(row), []).append(row)
    means = rows[[places[0] for places in scans.values()]]
    for sample, places in enumerate(scans.values()):
        if len(places) > 1:
            means[sample] = np.ma.masked_invalid(rows[places]).mean(axis=0).filled(np.nan)
    return NewSamples(means, tuple(scans))


def _highest_first(new: NewSamples, values: Floats, model: Model) -> Predictions:
    risk = model.predictor.risk
    order = np.argsort(-(risk.at(values) if risk else values), kind="stable")
    names = sample_names(new)
    return predict(NewSamples(new.features[order], tuple(names[row] for row in order)), model, values[order])


def _rank(sample: Sample, label: str) -> float:
    """Returns a key that sorts by this column, with the samples that it is empty for last."""
    if label not in sample.entries:
        return np.inf
    part, place = sample.entries[label]
    return -float(part.values[place])


def _values(samples: Sequence[NewSamples], models: Sequence[Model]) -> list[Floats]:
    """Returns each model's predictions. The classes of one outcome are scaled so that a sample's add up to 1."""
    values = [predicted_values(new, model) for new, model in zip(samples, models, strict=True)]
    sets: dict[tuple[str, str], list[int]] = {}
    for place, model in enumerate(models):
        if model.request.each_class:
            subject = model.identity.subject
            sets.setdefault((subject.outcome, subject.target), []).append(place)
    for places in (places for places in sets.values() if len(places) > 1):
        # The rows of a study are sorted for each class, so its samples are paired by name.
        orders = [np.argsort(sample_names(samples[place]), kind="stable") for place in places]
        total = np.sum([values[place][order] for place, order in zip(places, orders, strict=True)], axis=0)
        for place, order in zip(places, orders, strict=True):
            values[place][order] /= np.maximum(total, 1e-300)
    return values


def _predictions(samples: Sequence[NewSamples], models: Sequence[Model]) -> tuple[Predictions, ...]:
    return tuple(map(predict, samples, models, _values(samples, models)))


def _side_by_side(parts: tuple[Predictions, ...]) -> PredictionTable:
    labels = subject_labels([part.model.identity.subject for part in parts])
    samples = []
    for place in range(len(parts[0].values)):
        entries = {label: (part, place) for label, part in zip(labels, parts, strict=True)}
        samples.append(Sample(parts[0].name(place), "", entries))
    return PredictionTable(parts, tuple(samples))
