"""A file of new samples, as rows that a model can predict."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from engine.base.arrays import Flags
from engine.base.choices import NeedsChoice, Setting, window_wording
from engine.base.errors import InputError
from engine.base.inputs import Input, ReadOptions
from engine.base.notes import import_note
from engine.base.phrases import listed, quoted
from engine.base.progress import SILENT, Progress
from engine.data.assembly.new_columns import feature_columns
from engine.data.cells.identity import marker_name
from engine.data.cells.spreadsheet_dates import remark_on_dates
from engine.data.cells.table import Table, blocks
from engine.data.choices.request import ImportRequest
from engine.data.columns.coding import Coder, Feature
from engine.data.columns.column import Column, Kind
from engine.data.columns.gap_codes import Blanked, with_gaps
from engine.data.columns.outcomes import Classes, against_the_rest
from engine.data.columns.profile import Profile
from engine.data.columns.scales import rescaled
from engine.data.columns.shaping import Shape, marked_profile, shaped
from engine.data.dialects.registry import plain_table
from engine.data.formats import stored
from engine.data.formats.jcamp.files import in_signal_of
from engine.data.formats.registry import read_table
from engine.data.matching.wavelengths import aligned
from engine.data.names import study_key
from engine.data.reading.evidence.far_values import gap_decisions
from engine.data.reading.one_unit import in_unit, quantity_decisions
from engine.data.reading.reading import Reading
from engine.data.rows.chosen_rows import rows_with
from engine.data.rows.dataset import id_candidates, moved
from engine.data.rows.exported_names import STUDY_HEADING
from engine.data.rows.later_outcomes import later_outcomes
from engine.data.studies import NewSamples
from engine.data.tables.row_kinds import RowKind
from engine.data.wrappers import is_wrapped_in

_SAVE_ALIKE = "Correct the file, or save it as the studies were saved."


@dataclass(frozen=True, eq=False)
class NewFile:
    """A file of new samples, which is read once however many models predict them."""

    source: Input
    tables: dict[Input, Table] = field(default_factory=dict)

    @classmethod
    def of(cls, source: "Path | Input | NewFile") -> "NewFile":
        if isinstance(source, NewFile):
            return source
        return cls(source if isinstance(source, Input) else Input.from_path(source))

    @cached_property
    def sha256(self) -> str:
        return self.source.sha256()

    def table(self, request: ImportRequest, progress: Progress) -> Table:
        if self.source not in self.tables:
            self.tables[self.source] = _read(self.source, request, progress)
        return self.tables[self.source]


def load_new_samples(path: Path | Input | NewFile, reading: Reading, progress: Progress = SILENT) -> NewSamples:
    """Returns the file's rows in its own order, read as the studies were. If it has the outcome, that comes too."""
    request, features, blanked = reading.request, reading.columns, Blanked()
    file = NewFile.of(path)
    source = file.source
    try:
        keys = {feature.key for feature in features}
        found = _of_the_block(aligned(_profile(file, keys, request, progress.part(0, 0.8)), keys), request)
        columns, matching_notes = feature_columns(found, reading)
        read = with_gaps({column: column for column in columns if column}, request.gap_codes, blanked)
        read, on_scales = rescaled(read, request.rescalings)
        columns = [column and read[column] for column in columns]
        coder = Coder(features, columns, request.below_limit_in_force)
        matrix = np.empty((found.table.size, len(features)))
        for stretch in blocks(len(matrix), len(found.table.header) + len(features)):
            progress.report(0.8 + 0.2 * stretch.start / len(matrix), "Coding the new samples")
            matrix[stretch] = coder.rows(np.arange(stretch.start, stretch.stop))
        # A run lists only the sequences and the taxa that it found.
        unlisted = [
            not column and bool(feature.identity.sequence or feature.zeros)
            for feature, column in zip(features, columns, strict=True)
        ]
        matrix[:, unlisted] = 0
    except MemoryError:
        raise InputError(f"There is not enough memory for {source.name}. Predict fewer samples at a time.") from None
    except NeedsChoice as problem:
        # The settings that would settle it belong to the studies' files, not to this one.
        if problem.setting is Setting.BELOW_LIMIT:
            raise
        remedy = "Show them all, or delete them." if problem.setting is Setting.HIDDEN else _SAVE_ALIKE
        raise InputError(f"{problem.cause} {remedy}") from problem
    ids, (unseen, notes) = _id_column(found, request), _unseen_levels(features, columns, len(matrix))
    new = NewSamples(matrix, tuple(ids.labels()) if ids else None, unseen=unseen, file=source.name)
    try:
        new = _with_outcome(new, found, request, reading.classes)
    except InputError as problem:
        # Predicting does not need it, so a fault in it only costs the comparison.
        notes.append(f"The predictions were not compared with the outcome. {window_wording(problem)}")
    findings = (
        *found.table.notes,
        *matching_notes,
        *quantity_decisions(read),
        *gap_decisions(blanked),
        *on_scales,
        *notes,
    )
    return replace(new, notes=tuple(map(import_note, findings)))


def _unseen_levels(features: Sequence[Feature], columns: list[Column | None], size: int) -> tuple[Flags, list[str]]:
    unseen, notes = np.zeros(size, bool), []
    coded = {
        column: feature.coding.levels
        for column, feature in zip(columns, features, strict=True)
        if column and feature.coding.kind is Kind.CATEGORY
    }
    for column, known in coded.items():
        labels, places = column.distinct()
        if new := [label for label in labels if label and study_key(label) not in known]:
            remark = remark_on_dates(new)
            unseen |= np.isin(labels, new)[places]
            notes.append(f"No study has {listed(new)} in {quoted(column.name)}, so that was taken as a gap.{remark}")
    return unseen, notes


def _with_outcome(new: NewSamples, found: Profile, request: ImportRequest, classes: Classes | None) -> NewSamples:
    """Returns the samples with any outcomes. Only the rows that the studies would have kept have one."""
    column, status = (found.find(name) if name else None for name in (request.outcome, request.status))
    if not column or (request.status and not status):
        return new
    conditions = (*request.only, *_of_the_target(found, request))
    if not len(rows := np.flatnonzero(rows_with(conditions, found.find, found.table.size))):
        return new
    chosen = moved(found.columns, rows)
    columns = [in_unit(chosen[column.key], request.precedent.outcome_unit if request.precedent else "")]
    if status:
        columns.append(chosen[status.key])
        classes = against_the_rest(request.positive or "")
    values = np.full((found.table.size, len(columns)), np.nan)
    values[rows] = later_outcomes(columns, chosen.values(), request, classes)
    if np.isnan(values[:, 0]).all():
        return new
    return replace(new, outcome=values[:, 0], events=values[:, 1] > 0 if status else None)


def _of_the_target(found: Profile, request: ImportRequest) -> list[str]:
    """Returns the condition that picks one target's rows, where there are several, since each has its own model."""
    if not (request.more_targets or request.each_target):
        return []
    if not found.find(name := request.study or STUDY_HEADING):
        raise InputError(f"There are several targets, so it takes a column {quoted(name)} to say whose each sample is.")
    return [f"{name}={request.target}"]


def _of_the_block(found: Profile, request: ImportRequest) -> Profile:
    if not request.block or not (ids := _id_column(found, request)):
        return found
    if not len(rows := np.flatnonzero([is_wrapped_in(label, request.block) for label in ids.labels()])):
        return found
    columns = moved(found.columns, rows)
    return Profile(columns[ids.key].table, columns)


def _profile(file: NewFile, keys: set[str], request: ImportRequest, progress: Progress) -> Profile:
    table = file.table(request, progress.part(0, 0.9))
    if stored.is_stored(file.source):
        return marked_profile(table, request.marks, progress)
    table = plain_table(table, request.marks)
    # It is long if it has the columns that made a study's table so.
    long = (old.options for old in request.files if {old.options.assays, old.options.values} <= set(table.header))
    options = next(long, ReadOptions())
    shape = Shape.of(table, options, request.marks, features={*keys, *map(marker_name, keys)})
    # A total costs nothing here, and a sample that is missed would shift every prediction after it.
    return shaped(table, shape, progress.part(0.9, 1), {RowKind.TOTAL})


def _read(source: Input, request: ImportRequest, progress: Progress) -> Table:
    """Reads the table. Where so few rows leave the reading in doubt, the studies' files settle it."""
    first = request.files[0] if request.files else source
    model, source = first.options, in_signal_of(first, source)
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


def _id_column(found: Profile, request: ImportRequest) -> Column | None:
    named = found.find(request.id) if request.id else None
    return named or next(
        (column for column in id_candidates(found.columns, None) if column.kind is Kind.ID or not column.named), None
    )
