"""Imports samples before there is any outcome or source, so that the first ones to measure can be chosen."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.base.progress import SILENT, Progress
from engine.data.assembly.assemble import assemble_waiting
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Apart, Kind
from engine.data.names import study_key
from engine.data.reading.features import choose_features
from engine.data.reading.guesses import guess_id, guess_study
from engine.data.reading.inputs import read_tables
from engine.data.reading.reading import Reading, StudyTables
from engine.data.reading.resolve import joined
from engine.data.reading.table_cache import TableCache
from engine.data.reading.trace import Trace
from engine.data.rows.dataset import Dataset
from engine.data.rows.exported_names import place_names
from engine.data.rows.split_studies import Part, StudyRows, file_study_names, study_labels
from engine.data.studies import Study

_UNNAMED_OUTCOME = "outcome"


@dataclass(frozen=True, eq=False)
class Unmeasured:
    reading: Reading
    waiting: Study
    """With NaN for each gap."""
    outcomes: tuple[str, ...]
    """The names of the columns that are to be filled in."""
    measured: dict[str, tuple[str, ...]]
    """The few samples that already have the first of those, each with its cells."""


def read_unmeasured(choices: ImportRequest, progress: Progress = SILENT, cache: TableCache | None = None) -> Unmeasured:
    trace = Trace(choices, choices)
    tables = read_tables(choices, cache or TableCache(keep=False), trace, progress.part(0, 0.8))
    datasets = joined(tables.profiles, tables.choices, trace)[0]
    first = datasets[0]
    empty = [column.name for column in first.loose if column.named and column.kind is Kind.EMPTY]
    outcomes = tables.choices.outcomes or tuple(empty) or (_UNNAMED_OUTCOME,)
    present = [name for name in outcomes if first.find(name)]
    request = replace(tables.choices, outcome=next(iter(present), None), more_outcomes=tuple(present[1:]))
    if request.study is None:
        request = replace(request, study=guess_study(datasets, request))
    if request.id is None:
        request = replace(request, id=guess_id(datasets, request))
    parts, measured = [], dict[str, tuple[str, ...]]()
    for dataset, file_name in zip(datasets, file_study_names(datasets, request), strict=True):
        labels, places = study_labels(dataset, request, file_name)
        wanted = np.array([not request.target or study_key(label) == study_key(request.target) for label in labels])
        known = _measured(dataset, request, outcomes)
        measured |= (cells for row, cells in known.items() if wanted[places[row]])
        rows = np.setdiff1d(np.flatnonzero(wanted[places]), list(known)).astype(np.intp)
        parts.append(Part(dataset, rows, np.full(len(rows), np.nan)))
    if not (parts := [part for part in parts if len(part.rows)]):
        raise InputError(f"There is no sample of {quoted(request.target or first.table.file)} to choose from.")
    apart = {column.key: Apart.UNLIKE for column in first.loose} if first.profile.family else {}
    selection = choose_features(datasets, replace(request, covariates=()), apart, [])
    reading = Reading(request, tuple(selection.features), mixed=selection.mixed)
    study_tables = StudyTables([StudyRows(request.target or "", tuple(parts))], selection.offered, ())
    return Unmeasured(reading, assemble_waiting(reading, study_tables, progress.part(0.8, 1)), outcomes, measured)


def _measured(
    dataset: Dataset, request: ImportRequest, outcomes: tuple[str, ...]
) -> dict[int, tuple[str, tuple[str, ...]]]:
    """Returns, for each row that has the first outcome, its name and its cells of all the outcomes."""
    blank = [""] * dataset.table.size
    cells = [column.labels() if (column := dataset.find(name)) else blank for name in outcomes]
    ids = column.labels() if (column := dataset.id_column(request.id)) else blank
    rows = np.flatnonzero([bool(cell) for cell in cells[0]])
    places = zip(rows.tolist(), place_names(dataset.table, rows), strict=True)
    return {row: (ids[row] or place, tuple(labels[row] for labels in cells)) for row, place in places}
