"""From a table as it stands in its file to its typed columns, with one sample in each row."""

from collections.abc import Set
from dataclasses import dataclass, replace

from engine.base.choices import NeedsChoice, Setting
from engine.base.inputs import ReadOptions
from engine.base.phrases import quoted
from engine.base.progress import Progress
from engine.data.cells.marks import AsWritten, Marks, with_marks
from engine.data.cells.table import Table
from engine.data.columns.long_tables import WIDEST_LONG_TABLE, widened
from engine.data.columns.profile import Profile, profile
from engine.data.columns.quantities import with_quantities
from engine.data.dialects.registry import with_hints
from engine.data.tables.annotation import sample_places
from engine.data.tables.orientation import has_samples_in_columns, with_samples_in_rows
from engine.data.tables.row_kinds import RowKind, only_samples, with_described_units


@dataclass(frozen=True)
class Shape:
    """Everything that decides how a table is shaped."""

    turned: tuple[int, ...] | None
    """The samples' columns, if it has one in each."""
    assays: str | None
    values: str | None
    wanted: frozenset[str]
    marks: Marks

    @classmethod
    def of(
        cls,
        table: Table,
        options: ReadOptions,
        marks: Marks,
        wanted: Set[str] = frozenset(),
        ids: Set[str] = frozenset(),
        features: Set[str] = frozenset(),
    ) -> "Shape":
        """Works out the shape from the sheets' ids and the keys of the columns `wanted` for a role or as features."""
        named, turn = frozenset(wanted | features), options.samples_in_columns
        if turn is None:
            turn = not options.assays and has_samples_in_columns(table, named, ids)
        if turn:
            assays = None if options.assays is None else ""
            return cls(sample_places(table, wanted, ids), assays, None, frozenset(), marks)
        may_be_long = options.assays is None and len(table.header) <= WIDEST_LONG_TABLE
        return cls(None, options.assays, options.values, named if may_be_long else frozenset(), marks)


def marked_profile(table: Table, marks: Marks, progress: Progress) -> Profile:
    """Returns the columns of a table that has one sample in each row."""
    table = with_hints(with_marks(table, marks), marks)
    found = profile(table, progress)
    if AsWritten.UNITS in marks.as_written:
        return found
    numbered = with_quantities(table, list(found.columns.values()))
    return found if numbered is table else profile(numbered, progress.part(1, 1))


def shaped(table: Table, shape: Shape, progress: Progress, spared: Set[RowKind] = frozenset()) -> Profile:
    """Returns the table's typed columns. Rows of the `spared` kinds stay, as samples."""
    table = with_samples_in_rows(replace(table, input=table.input.with_options(assays=shape.assays)), shape.turned)
    if AsWritten.ROWS in shape.marks.as_written:
        spared = set(RowKind) - {RowKind.HEADER}
    if AsWritten.UNITS not in shape.marks.as_written:
        table = with_described_units(table)
    found = marked_profile(only_samples(table, spared), shape.marks, progress)
    if wide := widened(found, shape.assays, shape.values, shape.wanted):
        return marked_profile(wide, shape.marks, progress.part(1, 1))
    if shape.assays:
        cause = f"{table.file} does not have an id, a value and a row for each sample and {quoted(shape.assays)}."
        raise NeedsChoice(cause, Setting.VALUES, file=table.input.name)
    return found
