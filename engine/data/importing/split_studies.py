"""Sorts the rows into studies, and settles which study is the target."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.profile import Column, Kind
from engine.data.columns.request import ImportRequest
from engine.data.columns.roles import file_study_names, require_column
from engine.data.columns.sample_sheets import Frame
from engine.data.names import study_key
from engine.data.reading.spelling import Form

LEAST_TARGET_SIZE = 5
LEAST_SOURCE_SIZE = 3
MOST_STUDIES = 200


@dataclass(frozen=True, eq=False)
class Part:
    """The rows that one file gives to one study."""

    frame: Frame
    rows: Ints
    outcome: Floats


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    parts: tuple[Part, ...]

    @property
    def outcome(self) -> Floats:
        return np.concatenate([part.outcome for part in self.parts])

    @property
    def size(self) -> int:
        return sum(len(part.rows) for part in self.parts)

    @property
    def varies(self) -> bool:
        return len(np.unique(self.outcome)) > 1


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


def group_rows(frames: list[Frame], request: ImportRequest, notes: list[str]) -> list[Group]:
    """The studies, in the order of their files and then of their names."""
    if request.study and not any(frame.find(request.study) for frame in frames):
        require_column(frames[0], request.study, Setting.STUDY)
    parts: dict[str, list[Part]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    no_outcome = no_study = 0
    for frame, file_name in zip(frames, file_study_names(frames), strict=True):
        outcome = outcome_values(column := require_column(frame, request.outcome or "", Setting.OUTCOME))
        if any(word.form is Form.PERCENT for word in column.words):
            notes.append(f"{quoted(column.name)} is read as a fraction, so an error or a goal of 0.01 is 1%.")
        labels = [file_name] * frame.table.size
        if request.study and frame.find(request.study):
            labels = _study_labels(require_column(frame, request.study, Setting.STUDY))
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
            parts[key].append(Part(frame, rows, outcome[rows]))
    if no_outcome == sum(frame.table.size for frame in frames):
        raise NeedsChoice(f"The outcome {quoted(request.outcome or '')} has no values.", Setting.OUTCOME)
    if not parts:
        raise NeedsChoice(f"The study column {quoted(request.study or '')} has no values.", Setting.STUDY)
    for count, lacking in ((no_outcome, request.outcome), (no_study, request.study)):
        if count:
            notes.append(f"Set aside {counted(count, 'row')} with no value for {quoted(lacking or '')}.")
    return [
        Group(min(spellings[key].items(), key=lambda use: (-use[1], use[0]))[0], tuple(parts[key])) for key in parts
    ]


def _study_labels(column: Column) -> list[str]:
    labels = column.labels()
    texts = column.texts()
    # Beside EU and SA, NA is North America.
    if (
        "NA" in texts
        and all(len(label) <= 3 and label.isupper() for label in set(labels) - {""})
        and texts.count("NA") >= LEAST_SOURCE_SIZE
    ):
        return [text if text == "NA" else label for text, label in zip(texts, labels, strict=True)]
    return labels


def choose_target(groups: list[Group], request: ImportRequest, notes: list[str]) -> Group:
    by_key = {study_key(group.name): group for group in groups}
    if request.target is not None:
        if target := by_key.get(study_key(request.target)):
            return target
        names = listed([group.name for group in groups], 10)
        cause = f"There is no study called {quoted(request.target)}, only {names}."
        raise NeedsChoice(cause, Setting.TARGET if len(groups) > 1 else Setting.STUDY)
    if len(groups) == 1:
        return groups[0]
    first_file = [group for group in groups if group.parts[0].frame is groups[0].parts[0].frame]
    named = [by_key[key] for key in map(study_key, hints.TARGET_NAMES) if key in by_key]
    if len(first_file) == 1:
        target, reason = first_file[0], "its file comes first"
    elif named:
        target, reason = named[0], "of its name"
    else:
        usable = [group for group in first_file if group.size >= LEAST_TARGET_SIZE and group.varies]
        target = min(usable, key=lambda group: group.size) if usable else max(first_file, key=lambda group: group.size)
        reason = "no usable study is smaller"
    notes.append(f"Took {quoted(target.name)} as the target, your own study, because {reason}.")
    return target


def check_target(target: Group, outcome_name: str, alone: bool, set_aside: Sequence[str] = ()) -> None:
    if target.size < LEAST_TARGET_SIZE:
        cause = (
            f"The target study {quoted(target.name)} has {counted(target.size, 'sample')} with a value for "
            f"{quoted(outcome_name)}; at least {LEAST_TARGET_SIZE} are needed."
        )
        cause = " ".join([cause, *set_aside])
        raise InputError(cause) if alone else NeedsChoice(cause, Setting.TARGET)
    if not target.varies:
        raise NeedsChoice(
            f"The outcome {quoted(outcome_name)} is constant: it is {target.outcome[0]:g} for every sample of "
            f"{quoted(target.name)}, so there is nothing to predict.",
            Setting.OUTCOME,
        )


def usable_sources(groups: list[Group], target: Group, notes: list[str]) -> list[Group]:
    sources = sorted((group for group in groups if group is not target), key=lambda group: study_key(group.name))
    small = [group for group in sources if group.size < LEAST_SOURCE_SIZE]
    constant = [group for group in sources if group not in small and not group.varies]
    for unusable, reason in (
        (small, f"fewer than {LEAST_SOURCE_SIZE} usable samples"),
        (constant, "a constant outcome"),
    ):
        if unusable:
            subject = "the studies" if len(unusable) > 1 else "the study"
            notes.append(f"Set aside {subject} {listed([group.name for group in unusable])}, with {reason}.")
    return [group for group in sources if group not in small + constant]
