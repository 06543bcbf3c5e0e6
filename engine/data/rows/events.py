"""Merges the rows of a sample that has its features in one row and its outcome in another, as REDCap writes visits."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import Flags, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.phrases import counted, quoted
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import Column, Kind, find_column
from engine.data.names import id_key, study_key
from engine.data.rows.dataset import Dataset, id_candidates

_COLUMNS_LOOKED_AT = 200


def with_events_merged(dataset: Dataset, request: ImportRequest) -> Dataset:
    table, outcome = dataset.table, find_column(dataset.own, request.outcome or "")
    if not outcome or request.id == NO_COLUMN:
        return dataset
    measured = ~table.is_gap(table.cells[:, outcome.place])
    ignored = {dataset.find(name) for name in request.ignore}
    used = [
        column
        for column in dataset.own.values()
        if column.is_measurement and column not in ignored and column is not outcome
    ]
    if measured.all() or not (measured.any() and used):
        return dataset
    places = [column.place for column in used[:: 1 + len(used) // _COLUMNS_LOOKED_AT]]
    filled = 1 - table.is_gap(table.cells[:, places]).mean(axis=1)
    if 2 * np.median(filled[measured]) >= np.percentile(filled[~measured], 90):
        return dataset
    for ids in id_candidates(dataset.own, request.id):
        samples = _samples(ids, dataset.find(request.study) if request.study else None)
        if np.isin(samples[measured], samples[~measured]).mean() > 0.5:
            return _merged(dataset, ids, samples, [outcome, *used])
    return dataset


def _samples(ids: Column, study: Column | None) -> Ints:
    """Returns, for each row, the first row of its sample."""
    sites = study.labels() if study else []
    sites = list(map(study_key, sites)) if sites and all(sites) else [""] * ids.table.size
    first: dict[tuple[str, str], int] = {}
    keys = zip(map(id_key, ids.labels()), sites, strict=True)
    return np.array([first.setdefault(key, row) if key[0] else row for row, key in enumerate(keys)], dtype=np.intp)


def _merged(dataset: Dataset, ids: Column, samples: Ints, used: list[Column]) -> Dataset:
    table = dataset.table
    firsts, places = np.unique(samples, return_inverse=True)
    merged = dataset.rows(firsts)
    matters: Flags = np.isin(np.arange(len(table.header)), [column.place for column in used])
    for row in np.flatnonzero(samples != np.arange(table.size)).tolist():
        cells, later = merged.table.cells[places[row]], table.cells[row]
        gaps = table.is_gap(cells)
        differs = ~gaps & ~table.is_gap(later) & (cells.view(np.int64) != later.view(np.int64))
        if (differs & matters).any():
            raise _conflict(dataset, ids, row, differs, matters)
        cells[gaps] = later[gaps]
    text = (
        f"Merged {table.size:,} rows of {table.file} into {counted(len(firsts), 'sample')} by {quoted(ids.name)}, "
        "since a sample's features and its outcome stand in different rows."
    )
    merging = Decision(DecisionKind.LAYOUT, text, (ids.name,), table.size, (Undo("--id", NO_COLUMN),))
    return replace(merged, id_name=dataset.id_name or ids.name, notes=(*dataset.notes, merging))


def _conflict(dataset: Dataset, ids: Column, row: int, differs: Flags, matters: Flags) -> NeedsChoice:
    columns = [column for column in dataset.own.values() if differs[column.place]]
    twice = next(column for column in columns if matters[column.place])
    event = next((f", one for each {quoted(column.name)}" for column in columns if column.kind is Kind.CATEGORY), "")
    return NeedsChoice(
        f"{dataset.table.file} has each sample on several rows{event}. They cannot be merged, because "
        f"{quoted(ids.texts()[row])} has two values for {quoted(twice.name)}.",
        Setting.IGNORE,
    )
