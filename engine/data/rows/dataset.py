"""A data file's columns together with those of the sample sheets, row for row."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from engine.base.arrays import Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, Finding
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.cells.table import Table, Vocabulary
from engine.data.columns.column import Column, Key, Kind, find_column, on_copies
from engine.data.columns.gap_codes import Blanked, GapCodes, with_gaps
from engine.data.columns.kinds import as_kind
from engine.data.columns.profile import Profile, retyped
from engine.data.columns.scales import Rescaling, rescaled
from engine.data.names import column_key


@dataclass(frozen=True, eq=False)
class Dataset:
    profile: Profile
    """Of the data file, before any rows were chosen."""
    table: Table
    own: dict[str, Column]
    """The data file's own columns."""
    described: dict[str, Column] = field(default_factory=dict)
    """From the sample sheets."""
    joined_by: tuple[Column, ...] = ()
    """The id columns of each join. The first one names the samples."""
    matched_on: tuple[str, ...] = ()
    """The keys of any other columns that it took to find a sample in a sheet."""
    id_name: str | None = None
    blocks: tuple[str, ...] = ()
    """Where the file has each sample several times, what tells those blocks apart."""
    notes: tuple[Finding, ...] = ()

    def outside_family(self, columns: Iterable[Column]) -> list[Column]:
        family = self.profile.family
        return [column for column in columns if column.key not in family or column.key in self.described]

    @cached_property
    def loose(self) -> list[Column]:
        """Returns the columns outside the family of features, which are judged one by one."""
        return self.outside_family(self.columns.values())

    def find(self, name: str) -> Column | None:
        return find_column(self.described, name) or find_column(self.own, name)

    @cached_property
    def columns(self) -> dict[str, Column]:
        return self.own | self.described

    def require(self, name: str, setting: Setting | None) -> Column:
        if column := self.find(name):
            return column.sole()
        files = " or ".join(
            dict.fromkeys([self.table.file, *(column.table.file for column in self.described.values())])
        )
        names = {column.key.strip().casefold(): column.name for column in self.columns.values()}
        close = [names[key] for key in get_close_matches(column_key(name), list(names)[:5000], n=1, cutoff=0.7)]
        offer = f"Did you mean {listed(close)}?" if close else f"The columns are {listed(list(names.values()), 6)}."
        cause = f"There is no column {quoted(name)} in {files}. {offer}"
        raise NeedsChoice(cause, setting) if setting else InputError(cause)

    def id_column(self, name: str | None) -> Column | None:
        if self.joined_by or not name:
            return next(iter(self.joined_by), None)
        if column := self.find(name):
            return column.sole()
        # Samples in columns are named by the header, whatever its corner says.
        return self.own.get("sample") if self.table.input.options.samples_in_columns else None

    def rows(self, kept: Ints) -> "Dataset":
        """Returns a copy of these rows."""
        return self.with_columns(moved(self.every_column, kept))

    @property
    def every_column(self) -> dict[Column, Column]:
        return {column: column for column in (*self.own.values(), *self.described.values(), *self.joined_by)}

    def with_columns(self, new: Mapping[Column, Column]) -> "Dataset":
        """Returns the dataset with each of its columns replaced by the new one for it."""
        filed = {key: new[column] for key, column in self.own.items()}
        described = {key: new[column] for key, column in self.described.items()}
        joined_by = tuple(new[column] for column in self.joined_by)
        return replace(
            self, table=next(iter(filed.values())).table, own=filed, described=described, joined_by=joined_by
        )

    def with_labels(self, name: str, labels: list[str]) -> "Dataset":
        """Returns the dataset with these cells in one of its columns."""
        old, known = self.require(name, None), Vocabulary(self.table.file, ".")
        known.words += old.table.words
        table = replace(old.table, cells=old.table.cells.copy(), words=known.words)
        table.cells[:, old.place] = [known[label] for label in labels]
        columns = on_copies(self.every_column, {old.table: table})
        return self.with_columns(columns | {old: retyped(old, table)})

    def with_kinds(self, kinds: Mapping[str, Kind]) -> "Dataset":
        if not kinds:
            return self
        return self.with_columns(
            {column: as_kind(column, kinds.get(column.key, column.kind)) for column in self.every_column}
        )


def with_gaps_for(datasets: list[Dataset], codes: GapCodes, blanked: Blanked) -> list[Dataset]:
    """Returns the datasets with a gap in place of each code, and counts those in `blanked`."""
    changed = []
    for dataset in datasets:
        columns = with_gaps(dataset.every_column, codes, blanked)
        changed.append(dataset if all(old is new for old, new in columns.items()) else dataset.with_columns(columns))
    return changed


def with_rescalings(
    datasets: list[Dataset], rescalings: Mapping[str, Rescaling]
) -> tuple[list[Dataset], list[Decision]]:
    if not rescalings:
        return datasets, []
    changed, decisions = [], []
    for dataset in datasets:
        columns, found = rescaled(dataset.every_column, rescalings)
        changed.append(dataset.with_columns(columns) if found else dataset)
        decisions += found
    return changed, decisions


def moved(columns: dict[Key, Column], rows: Ints) -> dict[Key, Column]:
    """Returns the columns with only these rows, and a row of gaps for each -1."""
    tables = {table: table.rows(rows) for table in {column.table for column in columns.values()}}
    for table in tables.values():
        table.cells[rows < 0] = np.nan

    def stray(column: Column) -> int | None:
        # Any other stray cell is met when the column is coded.
        return None if column.stray is None else next(iter(np.flatnonzero(rows == column.stray).tolist()), None)

    return {key: replace(column, table=tables[column.table], stray=stray(column)) for key, column in columns.items()}


def id_candidates(columns: dict[str, Column], name: str | None) -> list[Column]:
    if name and (named := find_column(columns, name)):
        return [named]
    return sorted(
        (column for column in columns.values() if column.may_identify),
        key=lambda column: (not vocabulary.SAMPLE.fits(column.name), column.key),
    )[:8]
