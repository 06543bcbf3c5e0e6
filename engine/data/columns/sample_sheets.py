"""Lines up sample sheets with the rows of the data files, by sample id or by row order."""

from collections import Counter
from dataclasses import dataclass, replace
from difflib import get_close_matches

import numpy as np

from engine.base.arrays import Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.profile import Column, Kind, Profile, find_column
from engine.data.columns.request import NO_COLUMN, ImportRequest
from engine.data.columns.roles import ID
from engine.data.names import column_key, id_key, study_key
from engine.data.reading.table import Table


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data file's columns together with those of the sample sheets, row for row."""

    table: Table
    own: dict[str, Column]
    described: dict[str, Column]
    """From the sample sheets."""
    joined_by: Column | None = None
    id_name: str | None = None
    notes: tuple[str, ...] = ()

    def find(self, name: str) -> Column | None:
        return find_column(self.described, name) or find_column(self.own, name)

    @property
    def columns(self) -> dict[str, Column]:
        return self.own | self.described

    def measured(self, key: str) -> Column:
        return self.own.get(key) or self.described[key]

    def require(self, name: str, setting: Setting | None) -> Column:
        if column := self.find(name):
            return column.sole()
        files = " or ".join(dict.fromkeys([self.table.file, *(each.table.file for each in self.described.values())]))
        names = {each.key.strip().casefold(): each.name for each in self.columns.values()}
        close = [names[key] for key in get_close_matches(column_key(name), list(names)[:5000], n=1, cutoff=0.7)]
        offer = f"Did you mean {listed(close)}?" if close else f"The columns are {listed(list(names.values()), 6)}."
        cause = f"There is no column {quoted(name)} in {files}. {offer}"
        raise NeedsChoice(cause, setting) if setting else InputError(cause)

    def id_column(self, name: str | None) -> Column | None:
        if self.joined_by or not name:
            return self.joined_by
        if column := self.find(name):
            return column.sole()
        # Samples in columns are named by the header, whatever its corner says.
        return self.own.get("sample") if self.table.input.options.samples_in_columns else None


def may_identify(column: Column) -> bool:
    named_so = column.named and hints.names_samples(column.name) and column.kind is not Kind.EMPTY
    return named_so or column.kind in (Kind.TEXT, Kind.ID)


def join(files: list[Profile], sheets: list[Profile], request: ImportRequest) -> list[Dataset]:
    datasets = [Dataset(each.table, each.columns, {}) for each in files]
    for sheet in sheets:
        if request.by_row_order:
            datasets = _by_row_order(datasets, sheet)
        else:
            datasets = [_by_id(dataset, sheet, request.id, datasets) for dataset in datasets]
    return datasets


def _attach(dataset: Dataset, sheet: Profile, rows: Ints, *notes: str) -> Dataset:
    """`rows` gives the sheet's row for each of the dataset's, or -1."""
    table = sheet.table.rows(rows)
    table.cells[rows < 0] = np.nan

    def aligned(column: Column) -> Column:
        if column.stray is None:
            return replace(column, table=table)
        # A stray cell is met again when the column is coded, if its row is among these.
        found = np.flatnonzero(rows == column.stray)
        return replace(column, table=table, stray=int(found[0]) if len(found) else None)

    described = {
        key: aligned(column)
        for key, column in sheet.columns.items()
        if key not in dataset.described and (column.named or key not in dataset.own)
    }
    return replace(dataset, described=dataset.described | described, notes=(*dataset.notes, *notes))


def _by_row_order(datasets: list[Dataset], sheet: Profile) -> list[Dataset]:
    sizes = [dataset.table.size for dataset in datasets]
    starts = _row_order_starts(datasets, sheet)
    if starts is None:
        raise NeedsChoice(
            f"{sheet.table.file} has {counted(sheet.table.size, 'row')} and the data have {sum(sizes):,}, so they "
            "cannot be matched by row order.",
            Setting.ID,
        )
    note = f"{sheet.table.file} was matched to "
    return [
        _attach(dataset, sheet, start + np.arange(size), f"{note}{dataset.table.file} by row order.")
        for dataset, start, size in zip(datasets, starts, sizes, strict=True)
    ]


def _row_order_starts(datasets: list[Dataset], sheet: Profile) -> list[int] | None:
    """A sheet may describe the samples that every file repeats, or all the files' rows one after another."""
    sizes = [dataset.table.size for dataset in datasets]
    if set(sizes) == {sheet.table.size}:
        return [0] * len(sizes)
    return np.cumsum([0, *sizes[:-1]]).tolist() if sum(sizes) == sheet.table.size else None


def _id_candidates(columns: dict[str, Column], name: str | None) -> list[Column]:
    if name and (named := find_column(columns, name)):
        return [named]
    return sorted(filter(may_identify, columns.values()), key=lambda each: (not ID.hint(each.name), each.key))[:8]


def _by_id(dataset: Dataset, sheet: Profile, name: str | None, datasets: list[Dataset]) -> Dataset:
    ours, theirs = ([] if name == NO_COLUMN else _id_candidates(each, name) for each in (dataset.own, sheet.columns))
    if name and not (find_column(dataset.own, name) or find_column(sheet.columns, name) or dataset.id_name):
        raise NeedsChoice(
            f"Neither {dataset.table.file} nor {sheet.table.file} has a column {quoted(name)}.", Setting.ID
        )
    keys = {column: list(map(id_key, column.labels())) for column in ours + theirs}

    def agreement(pair: tuple[Column, Column]) -> float:
        first, second = (set(keys[column]) - {""} for column in pair)
        share = len(first & second) / max(1, min(len(first), len(second)))
        # Whole numbers under no name may be the row numbers of a filtered table, which agree with ids by chance.
        by_chance = any(not column.named and column.kind is Kind.ID for column in pair)
        return 0 if share < (0.9 if by_chance else 0.5) else len(first & second)

    best = max(((own, other) for own in ours for other in theirs), key=agreement, default=None)
    if best is None or not agreement(best):
        raise _cannot_join(dataset, sheet, best, datasets)
    own, other = best
    if len(set(keys[other])) < len(keys[other]):
        # Where each study numbers its own samples, it takes the study and the id to find one.
        for key in dataset.own.keys() & sheet.columns.keys():
            if hints.names_studies(key) or sheet.columns[key].kind is Kind.CATEGORY:
                for ids, labels in ((own, dataset.own[key]), (other, sheet.columns[key])):
                    keys[ids] = [
                        each and f"{each}\t{study_key(label)}"
                        for each, label in zip(keys[ids], labels.labels(), strict=True)
                    ]
    row_of = _index(sheet, other, keys[other])
    rows = np.array([row_of.get(key, -1) for key in keys[own]], dtype=np.intp)
    notes = []
    if unmatched := [label or "(no id)" for label, row in zip(own.labels(), rows, strict=True) if row < 0]:
        notes.append(
            f"{sheet.table.file} does not list {counted(len(unmatched), 'sample')} of {dataset.table.file}: "
            f"{listed(unmatched)}."
        )
    id_name = dataset.id_name or (other.name if other.named else own.name)
    return replace(_attach(dataset, sheet, rows, *notes), joined_by=own, id_name=id_name)


def _index(sheet: Profile, ids: Column, keys: list[str]) -> dict[str, int]:
    row_of: dict[str, int] = {}
    for row, key in enumerate(keys):
        first = row_of.setdefault(key, row)
        if key and first != row and sheet.table.cells[first].tobytes() != sheet.table.cells[row].tobytes():
            raise NeedsChoice(
                f"{ids.cell(row)}, as row {sheet.table.lines[first]} does, but the two rows differ. "
                "A sample sheet has to list each sample once.",
                Setting.ID,
            )
    row_of.pop("", None)
    return row_of


def _cannot_join(
    dataset: Dataset, sheet: Profile, pair: tuple[Column, Column] | None, datasets: list[Dataset]
) -> NeedsChoice:
    cause = f"{dataset.table.file} and {sheet.table.file} have no sample ids in common to match their rows by."
    if pair:
        ours, theirs = (listed([label for label, _ in Counter(column.labels()).most_common(2)]) for column in pair)
        file = dataset.table.file
        cause = f"Too few sample ids match: {file} has ids such as {ours}, and {sheet.table.file} has {theirs}."
    return NeedsChoice(cause, Setting.ID if _row_order_starts(datasets, sheet) is None else Setting.ROW_ORDER)
