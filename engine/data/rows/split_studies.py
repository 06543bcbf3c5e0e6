"""Sorts the rows into studies, and settles which study is the target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.cells.spelling import Form
from engine.data.choices.request import NEW_STUDY, ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.follow_up import follow_up_values
from engine.data.columns.outcomes import Classes, outcome_values
from engine.data.names import study_key, wavelength
from engine.data.reading.guesses import file_study_names
from engine.data.rows.dataset import Dataset
from engine.data.studies import Study

LEAST_TARGET_SIZE = 5
LEAST_SOURCE_SIZE = 3
MOST_STUDIES = 200


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that one file gives to one study."""

    dataset: Dataset
    rows: Ints
    outcome: Floats
    follow_up: Floats | None = None
    """As that of a `Study`."""

    def only(self, kept: Flags) -> "Part":
        follow_up = None if self.follow_up is None else self.follow_up[kept]
        return Part(self.dataset, self.rows[kept], self.outcome[kept], follow_up)

    @property
    def observed(self) -> Floats:
        """The outcome or, where that is a time, whether the event ended it."""
        return self.outcome if self.follow_up is None else self.follow_up[:, 1]


@dataclass(frozen=True, eq=False)
class StudyRows:
    name: str
    parts: tuple[Part, ...]
    unmeasured: tuple[Part, ...] = ()
    """The rows that have no outcome."""

    @property
    def outcome(self) -> Floats:
        return np.concatenate([np.empty(0), *(part.outcome for part in self.parts)])

    @property
    def size(self) -> int:
        return sum(len(part.rows) for part in self.parts)


Rows = TypeVar("Rows", StudyRows, Study)


def _varies(study: Rows) -> bool:
    return len(np.unique(study.outcome)) > 1


def outcome_columns(datasets: list[Dataset], name: str) -> dict[Dataset, Column]:
    """A file may lack the outcome only if it has no other column of numbers that might be it under another name."""
    having = [dataset for dataset in datasets if dataset.find(name)]
    for dataset in (each for each in datasets if each not in having):
        own = (
            column.key
            for column in dataset.outside_family(dataset.columns.values())
            if column.kind in (Kind.NUMBER, Kind.CATEGORY)
        )
        if not having or any(wavelength(key) is None and not having[0].find(key) for key in own):
            dataset.require(name, Setting.OUTCOME)
    return {dataset: dataset.require(name, Setting.OUTCOME) for dataset in having}


def split_rows(
    datasets: list[Dataset], request: ImportRequest, classes: Classes | None
) -> tuple[list[StudyRows], list[str]]:
    """The studies, in the order of their files and then of their names. `classes` are the status's, if any."""
    if request.study and not any(dataset.find(request.study) for dataset in datasets):
        datasets[0].require(request.study, Setting.STUDY)
    columns = outcome_columns(datasets, request.outcome or "")
    parts: dict[str, list[Part]] = defaultdict(list)
    unmeasured: dict[str, list[Part]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    no_study, notes = 0, []
    for dataset, file_name in zip(datasets, file_study_names(datasets), strict=True):
        column = columns.get(dataset)
        outcome, follow_up = np.full(dataset.table.size, np.nan), None
        if column and request.status:
            follow_up = follow_up_values(column, dataset.require(request.status, Setting.STATUS), classes, request)
            outcome = follow_up[:, 0]
        elif column:
            outcome = outcome_values(column, classes, request.below_limit)
        if column and any(word.form is Form.PERCENT for word in column.words):
            notes.append(f"{quoted(column.name)} is read as a fraction, so an error or a goal of 0.01 is 1%.")
        labels = [file_name] * dataset.table.size
        if request.study and dataset.find(request.study):
            labels = _study_labels(dataset.require(request.study, Setting.STUDY))
        if dataset.table.input.name in request.own and study_key(request.target or "") not in map(study_key, labels):
            labels = [request.target or ""] * dataset.table.size
        key_of = {label: study_key(label) for label in set(labels)}
        if len(key_of) > MOST_STUDIES:
            cause = f"{quoted(request.study or '')} names {len(key_of):,} studies; the limit is {MOST_STUDIES}."
            raise NeedsChoice(cause, Setting.STUDY)
        for label, count in Counter(labels).items():
            spellings[key_of[label]][label] += count
        keys, known = np.array([key_of[label] for label in labels]), np.isfinite(outcome)
        no_study += int(np.sum(known & (keys == "")))
        for key in sorted(set(key_of.values()) - {""}):
            for kind, flags in ((parts, known), (unmeasured, ~known)):
                rows = np.flatnonzero(flags & (keys == key))
                kind[key].append(Part(dataset, rows, outcome[rows], None if follow_up is None else follow_up[rows]))
    if not (no_study or any(len(part.rows) for each in parts.values() for part in each)):
        raise NeedsChoice(f"The outcome {quoted(request.outcome or '')} has no values.", Setting.OUTCOME)
    if not parts:
        raise NeedsChoice(f"The study column {quoted(request.study or '')} has no values.", Setting.STUDY)
    if no_study:
        notes.append(f"Set aside {counted(no_study, 'row')} with no value for {quoted(request.study or '')}.")
    names = {key: min(spellings[key].items(), key=lambda use: (-use[1], use[0]))[0] for key in parts}
    return [StudyRows(names[key], tuple(parts[key]), tuple(unmeasured[key])) for key in parts], notes


def _study_labels(column: Column) -> list[str]:
    labels, texts = column.labels(), column.texts()
    # Merged cells come out of a spreadsheet as a label in the first of their rows alone.
    given = list(filter(None, labels))
    if labels[0] and LEAST_SOURCE_SIZE * len(given) <= len(labels) and 1 < len(set(given)) == len(given):
        return [given[count - 1] for count in accumulate(int(bool(label)) for label in labels)]
    # Beside EU and SA, NA is North America.
    if texts.count("NA") >= LEAST_SOURCE_SIZE and all(len(each) <= 3 and each.isupper() for each in set(labels) - {""}):
        return [text if text == "NA" else label for text, label in zip(texts, labels, strict=True)]
    return labels


def choose_target(studies: list[StudyRows], request: ImportRequest) -> tuple[StudyRows, list[str]]:
    by_key = {study_key(study.name): study for study in studies}
    if request.target == NEW_STUDY:
        return StudyRows("New study" + " (planned)" * ("newstudy" in by_key), ()), []
    if request.target is not None:
        if target := by_key.get(study_key(request.target)):
            return target, []
        names = listed([study.name for study in studies], 10)
        cause = f"There is no study called {quoted(request.target)}, only {names}."
        raise NeedsChoice(cause, Setting.TARGET if len(studies) > 1 else Setting.STUDY)
    if len(studies) == 1:
        return studies[0], []
    first_file = [study for study in studies if study.parts[0].dataset is studies[0].parts[0].dataset]
    named = [by_key[key] for key in map(study_key, hints.TARGET_NAMES) if key in by_key]
    if len(first_file) == 1:
        target, reason = first_file[0], "its file comes first"
    elif named:
        target, reason = named[0], "of its name"
    else:
        usable = [study for study in first_file if _can_be_target(study)]
        target = min(usable, key=lambda study: study.size) if usable else max(first_file, key=lambda study: study.size)
        reason = "no usable study is smaller"
    return target, [f"Took {quoted(target.name)} as the target, your own study, because {reason}."]


def _can_be_target(study: StudyRows) -> bool:
    """With two classes, or events and censored times, it takes some of each."""
    counts = np.unique(np.concatenate([part.observed for part in study.parts]), return_counts=True)[1]
    return bool((counts.min() if len(counts) == 2 else study.size * _varies(study)) >= LEAST_TARGET_SIZE)


def not_yet_begun(target: StudyRows) -> StudyRows:
    """With too few outcomes to analyse, or to vary, and more samples waiting, it is still being planned."""
    counts = np.unique(target.outcome, return_counts=True)[1]
    too_few = target.size < LEAST_TARGET_SIZE or target.size - counts.max() < 2
    if too_few and sum(len(part.rows) for part in target.unmeasured) >= LEAST_TARGET_SIZE:
        emptied = tuple(part.only(np.zeros(len(part.rows), bool)) for part in target.parts)
        return StudyRows(target.name, emptied, target.unmeasured + target.parts)
    return target


def check_target(target: Rows, outcome_name: str, alone: bool, set_aside: Sequence[str] = ()) -> None:
    if target.size < LEAST_TARGET_SIZE:
        cause = (
            f"The target study {quoted(target.name)} has {counted(target.size, 'sample')} with a value for "
            f"{quoted(outcome_name)}; at least {LEAST_TARGET_SIZE} are needed."
        )
        cause = " ".join([cause, *set_aside])
        raise InputError(cause) if alone else NeedsChoice(cause, Setting.TARGET)
    if not _varies(target):
        raise NeedsChoice(
            f"The outcome {quoted(outcome_name)} is constant: it has the same value for every sample of "
            f"{quoted(target.name)}, so there is nothing to predict.",
            Setting.OUTCOME,
        )


def usable_sources(sources: list[Rows]) -> tuple[list[Rows], list[str]]:
    sources = sorted(sources, key=lambda study: study_key(study.name))
    small = [study for study in sources if study.size < LEAST_SOURCE_SIZE]
    constant = [study for study in sources if study not in small and not _varies(study)]
    reasons = {f"fewer than {LEAST_SOURCE_SIZE} usable samples": small, "a constant outcome": constant}
    return [study for study in sources if study not in small + constant], [
        f"Set aside the {'studies' if unusable[1:] else 'study'} {listed([s.name for s in unusable])}, with {reason}."
        for reason, unusable in reasons.items()
        if unusable
    ]
