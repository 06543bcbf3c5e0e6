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
    """By their label."""

    @property
    def keys(self) -> set[str]:
        return set(map(study_key, self.rows))

    @property
    def in_order(self) -> list[str] | None:
        """The other value and then the event, where that is evident."""
        event = evident_event(Counter(self.rows.keys())) if len(self.rows) == 2 else None
        return sorted(self.rows, key=lambda label: label == event) if event else None


def with_one_coding(
    datasets: list[Dataset], request: ImportRequest, *, cautious: bool
) -> tuple[list[Dataset], list[Decision]]:
    name = request.status or request.outcome or ""
    if AsWritten.CLASSES in request.as_written or request.positive == "":
        return datasets, []
    studies = _coded_studies(datasets, request, name)
    paired = [each for each in studies if len(each.rows) == 2]
    if not _are_coded_apart(studies, paired):
        return datasets, []
    own = next((each for each in paired if study_key(each.study) == study_key(request.target or "")), paired[0])
    labels: dict[Dataset, np.ndarray] = {each.dataset: np.full(each.dataset.table.size, "", object) for each in studies}
    decisions = []
    for each in studies:
        if not (recoding := _recoding(each, own, paired)):
            if request.positive:
                return datasets, []  # The user has named the one value that is the event.
            raise _refusal(each, own, "and it is not evident which means which")
        for label, rows in each.rows.items():
            labels[each.dataset][rows] = recoding[label]
        if any(study_key(old) != study_key(new) for old, new in recoding.items()):
            if cautious and _agreement(each, own) < _REVERSED:
                raise _refusal(each, own, "and the features suggest that their order is reversed")
            decisions.append(_decision(each, recoding))
    return [d.with_labels(name, labels[d].tolist()) if d in labels else d for d in datasets], decisions


def _coded_studies(datasets: list[Dataset], request: ImportRequest, name: str) -> list[_Coded]:
    """Returns none where the column has many values."""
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
            own = of_row == study
            if rows := {label: own & (values == label) for label in sorted(set(values[own].tolist()) - {""})}:
                found.append(_Coded(study, dataset, column, rows))
    return found


def _are_coded_apart(studies: list[_Coded], paired: list[_Coded]) -> bool:
    """Studies that share a word other than the event, as control beside two diseases, have more than two classes."""
    if any(len(each.rows) > 2 for each in studies):
        return False
    telling = (each for each in paired if sum(rows.sum() for rows in each.rows.values()) >= _LEAST_ROWS)
    codings = {frozenset(each.keys) for each in telling}
    events = {study_key(each.in_order[1]) for each in paired if each.in_order}
    harmless = events if len(events) == 1 and all(each.in_order for each in paired) else set()
    words = Counter(key for keys in codings for key in keys - harmless if plain_number(key) is None)
    return len(codings) > 1 and max(words.values(), default=1) == 1


def _recoding(study: _Coded, own: _Coded, paired: list[_Coded]) -> dict[str, str] | None:
    """Returns the target's label for each of the study's. A study with one value follows the others that have it."""
    if len(study.rows) == 1:
        (label,) = study.rows
        others = (_recoding(each, own, []) or {} for each in paired)
        meanings = {new for each in others for old, new in each.items() if study_key(old) == study_key(label)}
        return {label: meanings.pop()} if len(meanings) == 1 else None
    if study.keys == own.keys:
        return {label: next(ours for ours in own.rows if study_key(ours) == study_key(label)) for label in study.rows}
    theirs, ours = study.in_order, own.in_order
    # Under a name such as "censored", 1 and yes mean that the event did not happen.
    in_doubt = vocabulary.CENSORED.fits(own.column.name)
    return dict(zip(theirs, ours, strict=True)) if theirs and ours and not in_doubt else None


def _agreement(study: _Coded, own: _Coded) -> float:
    """Scores the study's rows by what tells the target's classes apart, and returns the z of its classes' scores."""
    if not (study.in_order and own.in_order):
        return 0.0
    theirs = study.dataset.own
    numeric = (
        key for key, column in own.dataset.own.items() if column.kind is Kind.NUMBER and column is not own.column
    )
    keys = sorted(key for key in numeric if key in theirs and theirs[key].kind is Kind.NUMBER)
    if not (keys := keys[:: 1 + len(keys) // _MOST_FEATURES]):
        return 0.0

    def ranks_and_events(each: _Coded) -> tuple[Floats, Floats]:
        other, event = (each.rows[label] for label in each.in_order or ())
        values = np.column_stack([each.dataset.own[key].numbers()[other | event] for key in keys])
        events = event[other | event]
        return ranked_within(values, np.zeros(len(values), int)), events - events.mean()

    (own_ranks, own_events), (ranks, events) = ranks_and_events(own), ranks_and_events(study)
    scores = ranks @ (own_events @ own_ranks)
    return float(np.corrcoef(scores, events)[0, 1] * np.sqrt(len(events))) if np.ptp(scores) else 0.0


def _refusal(study: _Coded, own: _Coded, why: str) -> InputError:
    return InputError(
        f"{quoted(study.study)} codes {quoted(own.column.name)} as {listed(list(study.rows))}, whereas "
        f"{quoted(own.study)} has {listed(list(own.rows))}, {why}. Give both studies the same two values."
    )


def _decision(study: _Coded, recoding: dict[str, str]) -> Decision:
    pairs = " and ".join(f"{quoted(old)} as {quoted(new)}" for old, new in recoding.items())
    text = f"{quoted(study.study)} codes {quoted(study.column.name)} in its own way. Read its {pairs}."
    count = int(sum(rows.sum() for rows in study.rows.values()))
    return Decision(DecisionKind.RECODED, text, (study.column.name,), count, AsWritten.CLASSES.undo, weighty=True)
