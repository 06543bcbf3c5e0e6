"""A file of new samples, as rows that a model can predict."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.notes import import_note
from engine.base.phrases import listed
from engine.base.progress import SILENT, Progress
from engine.data import hints
from engine.data.columns.coding import Coder, Feature
from engine.data.columns.profile import Column, Profile, profile
from engine.data.columns.request import ImportRequest
from engine.data.columns.wavelengths import aligned
from engine.data.reading.orientation import has_samples_in_columns, with_samples_in_rows
from engine.data.reading.read_table import read_table
from engine.data.reading.table import Table, blocks
from engine.data.studies import NewSamples


def load_new_samples(
    path: Path | Input, features: Sequence[Feature], request: ImportRequest, progress: Progress = SILENT
) -> NewSamples:
    """The file's rows in its own order, coded as these features. `request` is the one that gave the features."""
    source = path if isinstance(path, Input) else Input.from_path(path)
    try:
        keys = {feature.key for feature in features}
        table = _read(source, request, progress.part(0, 0.7))
        found = profile(
            with_samples_in_rows(table, has_samples_in_columns(table, keys, set())), progress.part(0.7, 0.8)
        )
        coder = Coder(features, _matching_columns(aligned(found, keys), features))
        matrix = np.empty((found.table.size, len(features)))
        for stretch in blocks(len(matrix), len(found.table.header) + len(features)):
            progress.report(0.8 + 0.2 * stretch.start / len(matrix), "Coding the new samples")
            matrix[stretch] = coder.rows(np.arange(stretch.start, stretch.stop))
    except MemoryError:
        raise InputError(f"There is not enough memory for {source.name}. Predict fewer samples at a time.") from None
    except NeedsChoice as problem:
        # The settings that would settle it belong to the studies' files, not to this one.
        raise InputError(f"{problem.cause} Correct the file, or save it as the studies were saved.") from problem
    ids = _id_column(found, request)
    return NewSamples(matrix, tuple(ids.labels()) if ids else None, tuple(map(import_note, found.table.notes)))


def _read(source: Input, request: ImportRequest, progress: Progress) -> Table:
    """Where so few rows leave the reading in doubt, the studies' files settle it."""
    model = request.files[0].options if request.files else source.options
    while True:
        try:
            return read_table(source, progress)
        except NeedsChoice as doubt:
            if doubt.setting is Setting.HEADER and doubt.suggestion:
                source = source.with_options(header_row=int(doubt.suggestion))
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
    return named or next((column for column in found.columns.values() if hints.names_samples(column.name)), None)
