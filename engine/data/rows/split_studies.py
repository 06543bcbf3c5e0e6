"""Sorts the rows into studies."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.phrases import counted, quoted
from engine.data.cells.spelling import Form
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.follow_up import follow_up_values
from engine.data.columns.outcomes import Classes, outcome_values
from engine.data.names import study_key, tidy, wavelength
from engine.data.rows.dataset import Dataset
from engine.data.rows.scans import NoOutcomeYet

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
        """Returns the outcome or, where that is a time, whether the event ended it."""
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


def outcome_columns(datasets: list[Dataset], name: str) -> dict[Dataset, Column]:
    """Returns the outcome of each file. One may lack it only if no other column might be it under another name."""
    having = [dataset for dataset in datasets if dataset.find(name)]
    for dataset in (file for file in datasets if file not in having):
        keys = (column.key for column in dataset.loose if column.kind in (Kind.NUMBER, Kind.CATEGORY))
        if not having or any(wavelength(key) is None and not having[0].find(key) for key in keys):
            dataset.require(name, Setting.OUTCOME)
    return {dataset: dataset.require(name, Setting.OUTCOME) for dataset in having}


def split_rows(
    datasets: list[Dataset], request: ImportRequest, classes: Classes | None
) -> tuple[list[StudyRows], list[Finding]]:
    """Returns the studies, in the order of their files and then of their names. `classes` are the status's, if any."""
    if request.study and not any(dataset.find(request.study) for dataset in datasets):
        datasets[0].require(request.study, Setting.STUDY)
    columns, below_limit = outcome_columns(datasets, request.outcome or ""), request.below_limit_in_force
    parts: dict[str, list[Part]] = defaultdict(list)
    unmeasured: dict[str, list[Part]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    no_study, notes = 0, list[Finding]()
    for dataset, file_name in zip(datasets, file_study_names(datasets, request), strict=True):
        column = columns.get(dataset)
        outcome, follow_up = np.full(dataset.table.size, np.nan), None
        if column and request.status:
            status = dataset.require(request.status, Setting.STATUS)
            ignored = set(map(dataset.find, request.ignore))
            others = [other for other in dataset.loose if other not in ignored]
            follow_up = follow_up_values(column, status, classes, below_limit, others)
            outcome = follow_up[:, 0]
        elif column:
            outcome = outcome_values(column, classes, below_limit)
        if column and any(word.form is Form.PERCENT for word in column.words):
            notes.append(f"{quoted(column.name)} is read as a fraction, so an error or a goal of 0.01 is 1%.")
        labels, places = study_labels(dataset, request, file_name)
        key_of = {label: study_key(label) for label in set(labels)}
        if len(key_of) > MOST_STUDIES:
            cause = f"{quoted(request.study or '')} names {len(key_of):,} studies; the limit is {MOST_STUDIES}."
            raise NeedsChoice(cause, Setting.STUDY)
        for label, count in zip(labels, np.bincount(places, minlength=len(labels)).tolist(), strict=True):
            spellings[key_of[label]][label] += count
        keys, known = np.array([key_of[label] for label in labels])[places], np.isfinite(outcome)
        no_study += int(np.sum(known & (keys == "")))
        for key in sorted(set(key_of.values()) - {""}):
            for kind, flags in ((parts, known), (unmeasured, ~known)):
                rows = np.flatnonzero(flags & (keys == key))
                kind[key].append(Part(dataset, rows, outcome[rows], None if follow_up is None else follow_up[rows]))
    if not (no_study or any(len(part.rows) for study_parts in parts.values() for part in study_parts)):
        raise NoOutcomeYet(f"The outcome {quoted(request.outcome or '')} has no values.")
    if not parts:
        raise NeedsChoice(f"The study column {quoted(request.study or '')} has no values.", Setting.STUDY)
    if no_study:
        text = f"Set aside {counted(no_study, 'row')} with no value for {quoted(request.study or '')}."
        notes.append(Decision(DecisionKind.UNUSED_ROWS, text, (request.study or "",), no_study))
    names = {key: min(spellings[key].items(), key=lambda use: (-use[1], use[0]))[0] for key in parts}
    return [StudyRows(names[key], tuple(parts[key]), tuple(unmeasured[key])) for key in parts], notes


def study_labels(dataset: Dataset, request: ImportRequest, file_name: str) -> tuple[list[str], Ints]:
    """Returns the names of a file's studies, and each row's place among them."""
    labels, places = [file_name], np.zeros(dataset.table.size, np.intp)
    source, has_column = dataset.table.input, bool(request.study and dataset.find(request.study))
    if has_column:
        labels, places = _column_labels(dataset.require(request.study or "", Setting.STUDY))
    if source.name in request.self_labelled:
        if not has_column:
            remedy = f"Give it the column {quoted(request.study)}, or add" if request.study else "Add"
            raise InputError(
                f"There are several targets, and {source.name} does not say whose its samples are. {remedy} it while "
                "its study is the only target."
            )
    elif source.added_to and study_key(source.added_to) not in map(study_key, labels):
        labels = [source.added_to] * len(labels)
    return labels, places


def _column_labels(column: Column) -> tuple[list[str], Ints]:
    labels, places = column.distinct(("na",) if "na" in column.level_marks else ())
    given = np.flatnonzero(np.array([bool(label) for label in labels])[places])
    # Merged cells come out of a spreadsheet as a label in the first of their rows alone.
    if 1 < len(given) <= len(places) / LEAST_SOURCE_SIZE and given[0] == 0 and len(set(places[given])) == len(given):
        return labels, np.repeat(places[given], np.diff(given, append=len(places)))
    return labels, places


def file_study_names(datasets: list[Dataset], request: ImportRequest) -> list[str]:
    """Returns each file's stem or, where stems are equal, its worksheet, its folder or its place in the list.

    A file that was added to a study has that study's name, and a study keeps a name by which it is already known.
    """
    sources = [dataset.table.input for dataset in datasets]
    names = [source.added_to or tidy(source.stem) for source in sources]
    known = {study_key(name) for name in (request.target, *(source.added_to for source in request.inputs)) if name}
    free = [place for place, source in enumerate(sources) if not source.added_to]
    sheets, folders = [source.options.sheet or "" for source in sources], [source.folder for source in sources]
    for alternatives in (sheets, folders, [f"{name} {place}" for place, name in enumerate(names, 1)]):
        namesakes: dict[str, list[int]] = defaultdict(list)
        for place in free:
            namesakes[study_key(names[place])].append(place)
        for key, places in namesakes.items():
            if len(places) > 1:
                for place in places[1:] if key in known else places:
                    names[place] = alternatives[place] or names[place]
    return names
