"""Lines up sample sheets with the rows of the data files, by sample id or by row order."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.phrases import counted, listed, quoted
from engine.data import hints
from engine.data.columns.profile import Column, Kind, Profile, find_column
from engine.data.columns.request import NO_COLUMN, ImportRequest
from engine.data.names import id_key, study_key
from engine.data.reading.table import Table


@dataclass(frozen=True, eq=False)
class Frame:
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


def may_identify(column: Column) -> bool:
    named_so = column.named and hints.names_samples(column.name) and column.kind is not Kind.EMPTY
    return named_so or column.kind in (Kind.TEXT, Kind.ID)


def join(files: list[Profile], sheets: list[Profile], request: ImportRequest) -> list[Frame]:
    frames = [Frame(each.table, each.columns, {}) for each in files]
    for sheet in sheets:
        if request.by_row_order:
            frames = _by_row_order(frames, sheet)
        else:
            frames = [_by_id(frame, sheet, request.id, frames) for frame in frames]
    return frames


def _attach(frame: Frame, sheet: Profile, rows: Ints, notes: list[str]) -> Frame:
    """`rows` gives the sheet's row for each of the frame's, or -1."""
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
        if key not in frame.described and (column.named or key not in frame.own)
    }
    return replace(frame, described=frame.described | described, notes=(*frame.notes, *notes))


def _by_row_order(frames: list[Frame], sheet: Profile) -> list[Frame]:
    sizes = [frame.table.size for frame in frames]
    starts = _row_order_starts(frames, sheet)
    if starts is None:
        raise NeedsChoice(
            f"{sheet.table.file} has {counted(sheet.table.size, 'row')} and the data have {sum(sizes):,}, so they "
            "cannot be matched by row order.",
            Setting.ID,
        )
    return [
        _attach(
            frame,
            sheet,
            start + np.arange(size),
            [f"{sheet.table.file} was matched to {frame.table.file} by row order."],
        )
        for frame, start, size in zip(frames, starts, sizes, strict=True)
    ]


def _row_order_starts(frames: list[Frame], sheet: Profile) -> list[int] | None:
    """A sheet may describe the samples that every file repeats, or all the files' rows one after another."""
    sizes = [frame.table.size for frame in frames]
    if set(sizes) == {sheet.table.size}:
        return [0] * len(sizes)
    return np.cumsum([0, *sizes[:-1]]).tolist() if sum(sizes) == sheet.table.size else None


def _id_candidates(columns: dict[str, Column], name: str | None) -> list[Column]:
    if name and (named := find_column(columns, name)):
        return [named]
    return sorted(
        filter(may_identify, columns.values()),
        key=lambda column: (not hints.names_samples(column.name), column.key),
    )[:8]


def _by_id(frame: Frame, sheet: Profile, name: str | None, frames: list[Frame]) -> Frame:
    ours, theirs = ([] if name == NO_COLUMN else _id_candidates(each, name) for each in (frame.own, sheet.columns))
    if name and not (find_column(frame.own, name) or find_column(sheet.columns, name) or frame.id_name):
        raise NeedsChoice(f"Neither {frame.table.file} nor {sheet.table.file} has a column {quoted(name)}.", Setting.ID)
    keys = {column: list(map(id_key, column.labels())) for column in ours + theirs}

    def agreement(pair: tuple[Column, Column]) -> float:
        first, second = (set(keys[column]) - {""} for column in pair)
        share = len(first & second) / max(1, min(len(first), len(second)))
        # Whole numbers under no name may be the row numbers of a filtered table, which agree with ids by chance.
        by_chance = any(not column.named and column.kind is Kind.ID for column in pair)
        return 0 if share < (0.9 if by_chance else 0.5) else len(first & second)

    best = max(((own, other) for own in ours for other in theirs), key=agreement, default=None)
    if best is None or not agreement(best):
        raise _cannot_join(frame, sheet, best, frames)
    own, other = best
    if len(set(keys[other])) < len(keys[other]):
        # Where each study numbers its own samples, it takes the study and the id to find one.
        for key in frame.own.keys() & sheet.columns.keys():
            if hints.study_rank(key) is not None or sheet.columns[key].kind is Kind.CATEGORY:
                for ids, labels in ((own, frame.own[key]), (other, sheet.columns[key])):
                    keys[ids] = [
                        each and f"{each}\t{study_key(label)}"
                        for each, label in zip(keys[ids], labels.labels(), strict=True)
                    ]
    row_of = _index(sheet, other, keys[other])
    rows = np.array([row_of.get(key, -1) for key in keys[own]], dtype=np.intp)
    notes = []
    if unmatched := [label or "(no id)" for label, row in zip(own.labels(), rows, strict=True) if row < 0]:
        notes.append(
            f"{sheet.table.file} does not list {counted(len(unmatched), 'sample')} of {frame.table.file}: "
            f"{listed(unmatched)}."
        )
    id_name = frame.id_name or (other.name if other.named else own.name)
    return replace(_attach(frame, sheet, rows, notes), joined_by=own, id_name=id_name)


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


def _cannot_join(frame: Frame, sheet: Profile, pair: tuple[Column, Column] | None, frames: list[Frame]) -> NeedsChoice:
    cause = f"{frame.table.file} and {sheet.table.file} have no sample ids in common to match their rows by."
    if pair:
        ours, theirs = (listed([label for label, _ in Counter(column.labels()).most_common(2)]) for column in pair)
        cause = (
            f"Too few sample ids match: {frame.table.file} has ids such as {ours}, and {sheet.table.file} has {theirs}."
        )
    return NeedsChoice(cause, Setting.ID if _row_order_starts(frames, sheet) is None else Setting.ROW_ORDER)
