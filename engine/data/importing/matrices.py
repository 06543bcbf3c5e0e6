"""Builds each study's matrix: coded, with its gaps filled, and its rows in an order that the file's does not affect."""

from dataclasses import replace
from itertools import compress

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.errors import InputError
from engine.base.notes import import_note
from engine.base.phrases import counted, listed, quoted
from engine.base.progress import Progress
from engine.data.columns.coding import Coder, Feature
from engine.data.columns.request import ImportRequest
from engine.data.columns.sample_sheets import Dataset
from engine.data.importing.split_studies import StudyRows, check_target, usable_sources
from engine.data.names import id_key
from engine.data.reading.table import blocks
from engine.data.studies import Studies, Study

_Ids = dict[Dataset, list[str]]


def assemble(rows: list[StudyRows], features: list[Feature], request: ImportRequest, progress: Progress) -> Studies:
    """`rows` starts with the target's."""
    datasets = list(dict.fromkeys(part.dataset for each in rows for part in each.parts))
    coders = {each: Coder(features, [each.measured(feature.key) for feature in features]) for each in datasets}
    ids, ends = _ids(datasets, request.id), np.cumsum([0, *(each.size for each in rows)]).tolist()
    built = [
        _study(each, coders, ids, len(features), progress.part(ends[place] / ends[-1], ends[place + 1] / ends[-1]))
        for place, each in enumerate(rows)
    ]
    blank = ends[-1] - sum(study.size for study in built)
    check_target(built[0], request.outcome or "", len(rows) == 1)
    sources, notes = usable_sources(built[1:])
    notes = [f"Set aside {counted(blank, 'row')} with no value for any feature."] * bool(blank) + notes
    gaps = {study: _fill_gaps(study.features, progress) for study in (built[0], *sources)}
    empty = {study.name: counts == study.size for study, counts in gaps.items() if study.size in counts}
    kept = ~np.logical_or.reduce([np.zeros(len(features), dtype=bool), *empty.values()])
    if not kept.any():
        names = listed(list(empty))
        raise InputError(f"The studies have no shared features: every feature is empty in at least one of {names}.")
    for name, flags in empty.items():
        lost = [feature.name for feature in compress(features, flags)]
        notes.append(f"Left out {counted(len(lost), 'feature')} that {quoted(name)} has no values for: {listed(lost)}.")
    studies = [replace(study, features=study.features.compress(kept, axis=1)) if empty else study for study in gaps]
    if filled := int(sum(counts[kept].sum() for counts in gaps.values())):
        percent = 100 * filled / sum(study.features.size for study in studies)
        notes.append(
            f"Filled in {counted(filled, 'missing feature value')} ({percent:.2g}% of all), each with the "
            "feature's mean in its own study."
        )
    used = tuple(compress(features, kept))
    return Studies(request.outcome or "", used, studies[0], tuple(studies[1:]), tuple(map(import_note, notes)))


def _ids(datasets: list[Dataset], name: str | None) -> _Ids:
    """Each row's id, in one spelling for all the spellings that mean it."""
    labels = {each: ids.labels() if (ids := each.id_column(name)) else [""] * each.table.size for each in datasets}
    key_of = {label: id_key(label) for label in sorted(set().union(*labels.values()), reverse=True)}
    spelling = {key: label for label, key in key_of.items()}
    return {dataset: [spelling[key_of[label]] for label in each] for dataset, each in labels.items()}


def _study(rows: StudyRows, coders: dict[Dataset, Coder], ids: _Ids, width: int, progress: Progress) -> Study:
    """With NaN for each gap, and without the rows that have nothing else."""
    matrix, marks, blank = np.empty((rows.size, width)), np.empty(rows.size), np.empty(rows.size, dtype=bool)
    weights, done = 2 + np.sin(np.arange(width)), 0
    for part in rows.parts:
        for stretch in blocks(len(part.rows), len(part.dataset.table.header) + width):
            progress.report(done / rows.size, "Building the studies")
            here = slice(done, done := done + stretch.stop - stretch.start)
            matrix[here] = values = coders[part.dataset].rows(part.rows[stretch])
            values[gaps := np.isnan(values)] = np.pi
            marks[here], blank[here] = (values * weights).sum(axis=1), gaps.all(axis=1)
    labels = np.array([ids[part.dataset][row] for part in rows.parts for row in part.rows.tolist()], dtype=object)
    order = np.lexsort((np.unique(labels, return_inverse=True)[1], rows.outcome, marks))
    order = order[~blank[order]]
    # A band of columns at a time, so that there is never a second copy of the matrix.
    for band in blocks(width, min(rows.size, 20_000)):
        matrix[: len(order), band] = matrix[order, band]
    return Study(rows.name, matrix[: len(order)], rows.outcome[order], tuple(labels[order]) if any(labels) else None)


def _fill_gaps(matrix: Floats, progress: Progress) -> Floats:
    """Gives each gap its column's mean, if that has one. Returns each column's number of gaps."""
    counts = np.zeros(matrix.shape[1])
    holed = np.flatnonzero(np.isnan(matrix.sum(axis=0)))
    for band in blocks(len(holed), len(matrix)):
        progress.check()
        gaps: Flags = np.isnan(values := matrix[:, holed[band]])
        counts[holed[band]] = missing = gaps.sum(axis=0)
        matrix[:, holed[band]] = np.where(gaps, np.nansum(values, 0) / np.maximum(1, len(matrix) - missing), values)
    return counts
