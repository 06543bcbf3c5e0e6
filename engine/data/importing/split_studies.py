"""Sorts the rows into studies, and settles which study is the target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.guesses import file_study_names
from engine.data.columns.profile import Column, Kind
from engine.data.columns.request import ImportRequest
from engine.data.columns.sample_sheets import Dataset
from engine.data.names import study_key
from engine.data.reading.spelling import Form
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


@dataclass(frozen=True, eq=False)
class StudyRows:
    name: str
    parts: tuple[Part, ...]

    @property
    def outcome(self) -> Floats:
        return np.concatenate([part.outcome for part in self.parts])

    @property
    def size(self) -> int:
        return sum(len(part.rows) for part in self.parts)


Rows = TypeVar("Rows", StudyRows, Study)


def _varies(study: Rows) -> bool:
    return len(np.unique(study.outcome)) > 1


def outcome_values(column: Column) -> Floats:
    numbers = column.numbers()
    if column.kind is Kind.EMPTY:
        return numbers
    if column.kind is not Kind.NUMBER and not np.isfinite(numbers).any():
        examples = listed(list(dict.fromkeys(filter(None, column.labels())))[:3])
        cause = f"The outcome has to be a number, but {quoted(column.name)} holds text, such as {examples}."
        raise NeedsChoice(cause, Setting.OUTCOME)
    strays = [row for row, label in enumerate(column.labels()) if label and np.isnan(numbers[row])]
    if strays or column.stray is not None:
        row = strays[0] if strays else column.stray or 0
        raise InputError(f"{column.cell(row)}, which is not a number like the others. Correct it, or leave it empty.")
    return numbers


def split_rows(datasets: list[Dataset], request: ImportRequest) -> tuple[list[StudyRows], list[str]]:
    """The studies, in the order of their files and then of their names."""
    if request.study and not any(dataset.find(request.study) for dataset in datasets):
        datasets[0].require(request.study, Setting.STUDY)
    parts: dict[str, list[Part]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    no_outcome, no_study, notes = 0, 0, []
    for dataset, file_name in zip(datasets, file_study_names(datasets), strict=True):
        outcome = outcome_values(column := dataset.require(request.outcome or "", Setting.OUTCOME))
        if any(word.form is Form.PERCENT for word in column.words):
            notes.append(f"{quoted(column.name)} is read as a fraction, so an error or a goal of 0.01 is 1%.")
        labels = [file_name] * dataset.table.size
        if request.study and dataset.find(request.study):
            labels = _study_labels(dataset.require(request.study, Setting.STUDY))
        key_of = {label: study_key(label) for label in set(labels)}
        if len(key_of) > MOST_STUDIES:
            cause = f"{quoted(request.study or '')} names {len(key_of):,} studies; the limit is {MOST_STUDIES}."
            raise NeedsChoice(cause, Setting.STUDY)
        for label, count in Counter(labels).items():
            spellings[key_of[label]][label] += count
        keys, known = np.array([key_of[label] for label in labels]), np.isfinite(outcome)
        no_outcome += int(np.sum(~known))
        no_study += int(np.sum(known & (keys == "")))
        for key in sorted(set(key_of.values()) - {""}):
            rows = np.flatnonzero(known & (keys == key))
            parts[key].append(Part(dataset, rows, outcome[rows]))
    if no_outcome == sum(dataset.table.size for dataset in datasets):
        raise NeedsChoice(f"The outcome {quoted(request.outcome or '')} has no values.", Setting.OUTCOME)
    if not parts:
        raise NeedsChoice(f"The study column {quoted(request.study or '')} has no values.", Setting.STUDY)
    for count, lacking in ((no_outcome, request.outcome), (no_study, request.study)):
        if count:
            notes.append(f"Set aside {counted(count, 'row')} with no value for {quoted(lacking or '')}.")
    names = {key: min(spellings[key].items(), key=lambda use: (-use[1], use[0]))[0] for key in parts}
    return [StudyRows(names[key], tuple(parts[key])) for key in parts], notes


def _study_labels(column: Column) -> list[str]:
    labels, texts = column.labels(), column.texts()
    # Beside EU and SA, NA is North America.
    if texts.count("NA") >= LEAST_SOURCE_SIZE and all(len(each) <= 3 and each.isupper() for each in set(labels) - {""}):
        return [text if text == "NA" else label for text, label in zip(texts, labels, strict=True)]
    return labels


def choose_target(studies: list[StudyRows], request: ImportRequest) -> tuple[StudyRows, list[str]]:
    by_key = {study_key(study.name): study for study in studies}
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
        usable = [study for study in first_file if study.size >= LEAST_TARGET_SIZE and _varies(study)]
        target = min(usable, key=lambda study: study.size) if usable else max(first_file, key=lambda study: study.size)
        reason = "no usable study is smaller"
    return target, [f"Took {quoted(target.name)} as the target, your own study, because {reason}."]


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
            f"The outcome {quoted(outcome_name)} is constant: it is {target.outcome[0]:g} for every sample of "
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
