"""What became of a table's rows and cells. Each is looked up when it comes into view, so size does not matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.base.phrases import number, quoted
from engine.data.cells.table import Table
from engine.data.cells.units import SAME
from engine.data.columns.column import Column, Kind
from engine.data.importing import Import
from engine.data.names import id_key
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import Part

Sample = tuple[str, str]
"""A study's name, and the name of one of its samples."""


@dataclass(frozen=True)
class RowMark:
    """Why a row does not count as a sample of its own."""

    reason: str
    merged: bool = False
    """Whether it still counts, together with other rows. Otherwise it was not used."""


@dataclass(frozen=True, eq=False)
class _Membership:
    """The rows that one file gives to one study, by their numbers in that file."""

    study: str
    measured: Mapping[int, int]
    """Each has its place in the dataset."""
    unmeasured: Mapping[int, int]
    ids: Column | None
    names: Mapping[str, str] | None
    """The names of the samples that were analysed, by their keys. None for a study that was set aside."""


@dataclass(frozen=True, eq=False)
class TableMarks:
    table: Table
    memberships: Sequence[_Membership] | None
    """None for a table whose rows are not samples of their own."""
    as_used: Mapping[str, Column]
    """By name, the columns as they were analysed, where they may differ from the file's."""
    _rows: dict[Table, dict[int, int]] = field(default_factory=dict)

    def sample(self, row: int) -> Sample | None:
        """Returns the sample that the analysis was given for this row, if it was given one."""
        line = int(self.table.lines[row])
        if not (member := self._member(line)) or member.names is None:
            return None
        place = member.measured.get(line, member.unmeasured.get(line, 0))
        label = member.ids.table.texts(member.ids.cells[place : place + 1])[0] if member.ids else ""
        if line not in member.measured and not label:
            return None
        noun = "column" if self.table.input.options.samples_in_columns else "row"
        spellings = (label, f"{noun} {line}", f"{noun} {line} of {self.table.file}")
        names = (member.names.get(id_key(spelling)) for spelling in spellings if spelling)
        return next(((member.study, name) for name in names if name), None)

    def why_unused(self, row: int) -> str:
        """Returns why the import did not use this row, or "" if it did."""
        if self.memberships is None or self.sample(row):
            return ""
        line = int(self.table.lines[row])
        if not (member := self._member(line)):
            return "Not used: it is in no study, or not among the chosen rows."
        if line in member.unmeasured:
            return "Not fitted: it has no outcome."
        if member.names is None:
            return f"Not used: the study {quoted(member.study)} was set aside."
        return "Not used: it has no value for any feature."

    def change(self, row: int, column: Column, *, filled: bool) -> str:
        """Returns what the import made of this cell, or "" if it stands as written. A gap there may be `filled`."""
        cell, used = column.cells[row : row + 1], self.as_used.get(column.name, column)
        if used is not column and (place := self._place(used.table, row)) is not None:
            shown = used.shown(place)
            if shown != column.shown(row) and not used.table.is_gap(used.table.cells[place]).all():
                return f"Read as {shown}." if shown else "Read as missing."
        if column.table.is_gap(cell)[0]:
            is_level = column.kind is Kind.CATEGORY and column.shown(row).casefold() in column.level_marks
            return "Missing, so it was filled in." if filled and not is_level else ""
        if column.conversion != SAME and np.isfinite(value := column.conversion(column.table.numbers(cell))[0]):
            return f"Converted to {number(value, 4)}."
        return ""

    def _member(self, line: int) -> _Membership | None:
        members = self.memberships or ()
        return next((member for member in members if line in member.measured or line in member.unmeasured), None)

    def _place(self, table: Table, row: int) -> int | None:
        if table not in self._rows:
            self._rows[table] = {line: place for place, line in enumerate(table.lines.tolist())}
        return self._rows[table].get(int(self.table.lines[row]))


def table_marks(state: Import, table: Table) -> TableMarks | None:
    """Returns nothing while the import has a problem, since no row has been used yet."""
    if not state.studies:
        return None
    columns = (column for dataset in state.trace.datasets for column in dataset.columns.values())
    as_used = {
        column.name: column for column in columns if column.table is not table and column.table.input == table.input
    }
    dataset = next((dataset for dataset in state.trace.datasets if dataset.table.input == table.input), None)
    # Where several rows were merged into one sample, the file's rows cannot be traced.
    traceable = dataset and (dataset.table.size == table.size or state.request.only)
    return TableMarks(table, _memberships(state, dataset) if dataset and traceable else None, as_used)


def _memberships(state: Import, dataset: Dataset) -> list[_Membership]:
    assert state.studies
    analysed = {study.name: study for study in state.studies.with_rows}
    ids = dataset.id_column(state.request.id)

    def lines(parts: Sequence[Part]) -> dict[int, int]:
        rows = [row for part in parts if part.dataset is dataset for row in part.rows.tolist()]
        return dict(zip(dataset.table.lines[rows].tolist(), rows, strict=True))

    memberships = []
    for rows in state.trace.rows:
        measured, unmeasured, study = lines(rows.parts), lines(rows.unmeasured), analysed.get(rows.name)
        if measured or unmeasured:
            names = {id_key(name): name for name in study.names} if study else None
            memberships.append(_Membership(rows.name, measured, unmeasured, ids, names))
    return memberships
