"""Brings studies that code two classes differently, as 0/1, 1/2 or words, to the target's coding."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.decisions import Decision, DecisionKind
from engine.base.errors import InputError
from engine.base.likeness import ranked_within
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.cells.marks import AsWritten
from engine.data.cells.spelling import plain_number
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.outcomes import evident_event
from engine.data.names import study_key
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import file_study_names, study_labels

_MOST_LABELS, _MOST_FEATURES = 12, 200
_LEAST_ROWS = 8
"""A smaller study may have only two values of a rating by chance."""
_REVERSED = -2.5
"""The z beyond which the features say that a study's two classes are the target's the other way round."""


@dataclass(frozen=True, eq=False)
class _Coded:
    """One study's rows of one file."""

    study: str
    dataset: Dataset
    column: Column
    rows: dict[str, Flags]
    """The rows that have each label."""

    @property
    def keys(self) -> set[str]:
        return set(map(study_key, self.rows))

    @property
    def in_order(self) -> list[str] | None:
        """Returns the other value and then the event, where that is evident."""
        event = evident_event(Counter(self.rows.keys())) if len(self.rows) == 2 else None
        return sorted(self.rows, key=lambda label: label == event) if event else None


def with_one_coding(
    datasets: list[Dataset], request: ImportRequest, *, cautious: bool
) -> tuple[list[Dataset], list[Decision]]:
    name = request.status or request.outcome or ""
    if AsWritten.CLASSES in request.as_written or request.positive == "":
        return datasets, []
    studies = _coded_studies(datasets, request, name)
    paired = [study for study in studies if len(study.rows) == 2]
    if not _are_coded_apart(studies, paired):
        return datasets, []
    target = next((study for study in paired if study_key(study.study) == study_key(request.target or "")), paired[0])
    labels: dict[Dataset, np.ndarray] = {
        study.dataset: np.full(study.dataset.table.size, "", object) for study in studies
    }
    decisions = []
    for study in studies:
        if not (recoding := _recoding(study, target, paired)):
            if request.positive:
                return datasets, []  # The user has named the one value that is the event.
            raise _refusal(study, target, "and it is not evident which means which")
        for label, rows in study.rows.items():
            labels[study.dataset][rows] = recoding[label]
        if any(study_key(old) != study_key(new) for old, new in recoding.items()):
            if cautious and _agreement(study, target) < _REVERSED:
                raise _refusal(study, target, "and the features suggest that their order is reversed")
            decisions.append(_decision(study, recoding))
    return [
        dataset.with_labels(name, labels[dataset].tolist()) if dataset in labels else dataset for dataset in datasets
    ], decisions


def _coded_studies(datasets: list[Dataset], request: ImportRequest, name: str) -> list[_Coded]:
    """Returns each study's rows by label, or nothing where the column has many values."""
    found = []
    for dataset, file_name in zip(datasets, file_study_names(datasets, request), strict=True):
        if not (column := dataset.find(name)):
            continue
        # The first rows spare a measurement the labelling of all its values.
        if len(np.unique(column.cells[:100].view(np.int64))) > _MOST_LABELS:
            return []
        labels, places = column.distinct()
        if len(labels) > _MOST_LABELS:
            return []
        spelling = {study_key(label): label for label in labels}
        values = np.array([spelling[study_key(label)] for label in labels])[places]
        names, of_row = study_labels(dataset, request, file_name)
        spelling = {study_key(study): study for study in names}
        of_row = np.array([spelling[study_key(study)] for study in names])[of_row]
        for study in sorted(spelling.values()) if len(spelling) <= dataset.table.size / 3 else ():
            in_study = of_row == study
            if rows := {label: in_study & (values == label) for label in sorted(set(values[in_study].tolist()) - {""})}:
                found.append(_Coded(study, dataset, column, rows))
    return found


def _are_coded_apart(studies: list[_Coded], paired: list[_Coded]) -> bool:
    """Returns whether the codings differ.

    Studies that share a word other than the event, as control beside two diseases, have more than two classes.
    """
    if any(len(study.rows) > 2 for study in studies):
        return False
    telling = (study for study in paired if sum(rows.sum() for rows in study.rows.values()) >= _LEAST_ROWS)
    codings = {frozenset(study.keys) for study in telling}
    events = {study_key(study.in_order[1]) for study in paired if study.in_order}
    harmless = events if len(events) == 1 and all(study.in_order for study in paired) else set()
    words = Counter(key for keys in codings for key in keys - harmless if plain_number(key) is None)
    return len(codings) > 1 and max(words.values(), default=1) == 1


def _recoding(study: _Coded, target: _Coded, paired: list[_Coded]) -> dict[str, str] | None:
    """Returns the target's label for each of the study's. A study with one value follows the others that have it."""
    if len(study.rows) == 1:
        (label,) = study.rows
        recodings = (_recoding(other, target, []) or {} for other in paired)
        meanings = {new for pairs in recodings for old, new in pairs.items() if study_key(old) == study_key(label)}
        return {label: meanings.pop()} if len(meanings) == 1 else None
    if study.keys == target.keys:
        spellings = {study_key(label): label for label in target.rows}
        return {label: spellings[study_key(label)] for label in study.rows}
    given, wanted = study.in_order, target.in_order
    # Under a name such as "censored", 1 and yes mean that the event did not happen.
    in_doubt = vocabulary.CENSORED.fits(target.column.name)
    return dict(zip(given, wanted, strict=True)) if given and wanted and not in_doubt else None


def _agreement(study: _Coded, target: _Coded) -> float:
    """Scores the study's rows by what tells the target's classes apart, and returns the z of its classes' scores."""
    if not (study.in_order and target.in_order):
        return 0.0
    columns = study.dataset.own
    features = {key: column for key, column in target.dataset.own.items() if column is not target.column}
    numeric = (key for key, column in features.items() if column.kind is Kind.NUMBER)
    keys = sorted(key for key in numeric if key in columns and columns[key].kind is Kind.NUMBER)
    if not (keys := keys[:: 1 + len(keys) // _MOST_FEATURES]):
        return 0.0

    def ranks_and_events(coded: _Coded) -> tuple[Floats, Floats]:
        other, event = (coded.rows[label] for label in coded.in_order or ())
        values = np.column_stack([coded.dataset.own[key].numbers()[other | event] for key in keys])
        events = event[other | event]
        return ranked_within(values, np.zeros(len(values), int)), events - events.mean()

    (target_ranks, target_events), (ranks, events) = ranks_and_events(target), ranks_and_events(study)
    scores = ranks @ (target_events @ target_ranks)
    return float(np.corrcoef(scores, events)[0, 1] * np.sqrt(len(events))) if np.ptp(scores) else 0.0


def _refusal(study: _Coded, target: _Coded, why: str) -> InputError:
    return InputError(
        f"{quoted(study.study)} codes {quoted(target.column.name)} as {listed(list(study.rows))}, whereas "
        f"{quoted(target.study)} has {listed(list(target.rows))}, {why}. Give both studies the same two values."
    )


def _decision(study: _Coded, recoding: dict[str, str]) -> Decision:
    pairs = " and ".join(f"{quoted(old)} as {quoted(new)}" for old, new in recoding.items())
    text = f"{quoted(study.study)} codes {quoted(study.column.name)} in its own way. Read its {pairs}."
    count = int(sum(rows.sum() for rows in study.rows.values()))
    return Decision(DecisionKind.RECODED, text, (study.column.name,), count, AsWritten.CLASSES.undo, weighty=True)
