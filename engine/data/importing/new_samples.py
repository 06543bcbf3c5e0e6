"""A file of new samples, as rows that a model can predict."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.notes import import_note
from engine.base.phrases import listed
from engine.base.progress import SILENT, Progress
from engine.data import hints
from engine.data.columns.coding import Coder, Feature
from engine.data.columns.dataset import id_candidates, moved
from engine.data.columns.outcomes import Classes, outcome_values
from engine.data.columns.profile import Column, Profile, profile
from engine.data.columns.request import ImportRequest
from engine.data.columns.wavelengths import aligned
from engine.data.reading import stored
from engine.data.reading.annotation import sample_places
from engine.data.reading.gap_codes import without_gap_codes
from engine.data.reading.orientation import has_samples_in_columns, with_samples_in_rows
from engine.data.reading.read_table import read_table
from engine.data.reading.table import Table, blocks
from engine.data.reading.total_rows import without_footers
from engine.data.studies import NewSamples
from engine.data.wrappers import is_wrapped_in

_SAVE_ALIKE = "Correct the file, or save it as the studies were saved."


def load_new_samples(
    path: Path | Input,
    features: Sequence[Feature],
    request: ImportRequest,
    progress: Progress = SILENT,
    *,
    classes: Classes | None = None,
) -> NewSamples:
    """The file's rows in its own order, coded as these features. `request` is the one that gave the features.

    If the file has the outcome, that comes too, coded by the studies' `classes` if it has two values.
    """
    source = path if isinstance(path, Input) else Input.from_path(path)
    try:
        keys = {feature.key for feature in features}
        found = profile(_table(source, keys, request, progress.part(0, 0.7)), progress.part(0.7, 0.8))
        found = _of_the_block(aligned(found, keys), request)
        coder = Coder(features, _matching_columns(found, features), request.below_limit)
        matrix = np.empty((found.table.size, len(features)))
        for stretch in blocks(len(matrix), len(found.table.header) + len(features)):
            progress.report(0.8 + 0.2 * stretch.start / len(matrix), "Coding the new samples")
            matrix[stretch] = coder.rows(np.arange(stretch.start, stretch.stop))
    except MemoryError:
        raise InputError(f"There is not enough memory for {source.name}. Predict fewer samples at a time.") from None
    except NeedsChoice as problem:
        # The settings that would settle it belong to the studies' files, not to this one.
        if problem.setting is Setting.BELOW_LIMIT:
            raise
        remedy = "Show them all, or delete them." if problem.setting is Setting.HIDDEN else _SAVE_ALIKE
        raise InputError(f"{problem.cause} {remedy}") from problem
    ids, (outcome, notes) = _id_column(found, request), _outcome(found, request, classes)
    said = tuple(map(import_note, (*found.table.notes, *notes)))
    return NewSamples(matrix, tuple(ids.labels()) if ids else None, notes=said, outcome=outcome)


def _outcome(found: Profile, request: ImportRequest, classes: Classes | None) -> tuple[Floats | None, list[str]]:
    """Predicting does not need it, so a fault in it only costs the comparison."""
    if not (column := found.find(request.outcome or "")):
        return None, []
    try:
        values = outcome_values(column.sole(), classes, request.below_limit)
    except InputError as problem:
        return None, [f"The predictions were not compared with the outcome. {window_wording(problem)}"]
    return values if np.isfinite(values).any() else None, []


def _of_the_block(found: Profile, request: ImportRequest) -> Profile:
    if not request.block or not (ids := _id_column(found, request)):
        return found
    if not len(rows := np.flatnonzero([is_wrapped_in(label, request.block) for label in ids.labels()])):
        return found
    columns = moved(found.columns, rows)
    return Profile(columns[ids.key].table, columns)


def _table(source: Input, keys: set[str], request: ImportRequest, progress: Progress) -> Table:
    if stored.is_stored(source):
        return stored.read(source)
    table = _read(source, request, progress)
    places = sample_places(table, set(), set()) if has_samples_in_columns(table, keys, set()) else None
    return without_gap_codes(without_footers(with_samples_in_rows(table, places)))


def _read(source: Input, request: ImportRequest, progress: Progress) -> Table:
    """Where so few rows leave the reading in doubt, the studies' files settle it."""
    model = request.files[0].options if request.files else source.options
    while True:
        try:
            return read_table(source, progress)
        except NeedsChoice as doubt:
            if doubt.setting is Setting.HEADER and doubt.suggestion:
                source = source.with_options(header_row=int(doubt.suggestion))
            elif doubt.setting is Setting.HIDDEN and model.use_hidden is not None:
                source = source.with_options(use_hidden=model.use_hidden)
            elif doubt.setting is Setting.DECIMAL and model.decimal:
                source = source.with_options(decimal=model.decimal, separator=model.separator)
            else:
                raise


def _matching_columns(found: Profile, features: Sequence[Feature]) -> list[Column]:
    columns = {each.column_name: found.columns.get(each.key) or found.find(each.column_name) for each in features}
    if absent := [name for name, column in columns.items() if not column]:
        raise InputError(
            f"{found.table.file} lacks {len(absent):,} of the studies' features: {listed(absent)}. "
            "New samples need a column of the same name for each."
        )
    return [column.sole() for each in features if (column := columns[each.column_name])]


def _id_column(found: Profile, request: ImportRequest) -> Column | None:
    named = found.find(request.id) if request.id else None
    evident = (c for c in id_candidates(found.columns, None) if hints.names_samples(c.name) or not c.named)
    return named or next(evident, None)
