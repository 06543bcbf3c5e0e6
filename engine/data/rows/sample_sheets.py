"""Lines up sample sheets with the rows of the data files, by sample id or by row order."""

from collections import Counter
from dataclasses import replace

import numpy as np

from engine.base.arrays import Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.phrases import counted, listed, quoted
from engine.data import vocabulary
from engine.data.cells.spreadsheet_dates import remark_on_dates
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import Column, Kind, find_column
from engine.data.columns.profile import Profile
from engine.data.names import id_key, study_key
from engine.data.rows.cohort_sheets import rival_sets, sheet_of
from engine.data.rows.dataset import Dataset, id_candidates, moved
from engine.data.rows.exported_names import place_names, places_column, unescaped
from engine.data.rows.replicate_rows import rows_by_id
from engine.data.wrappers import BARE, Block, bare_matches, matching_blocks


class NeedsBlock(NeedsChoice):
    def __init__(self, file: str, blocks: tuple[str, ...]) -> None:
        super().__init__(f"{file} has each sample in several blocks: {listed(blocks, 10)}.", Setting.BLOCK)
        self.blocks = blocks


def join(files: list[Profile], sheets: list[Profile], request: ImportRequest) -> list[Dataset]:
    datasets = [Dataset(profile, profile.table, profile.columns) for profile in files]
    for rivals in rival_sets(sheets, request.outcome):
        if request.by_row_order:
            datasets = _by_row_order(datasets, rivals)
        else:
            chosen = [sheet_of(dataset, rivals, datasets, request.id) for dataset in datasets]
            datasets = [
                _by_id(dataset, sheet, request, datasets) for dataset, sheet in zip(datasets, chosen, strict=True)
            ]
    return datasets


def _attach(dataset: Dataset, sheet: Profile, rows: Ints, *notes: str) -> tuple[Dataset, dict[str, Column]]:
    """Returns the joined dataset, and the sheet's columns lined up. `rows` has the sheet's row for each, or -1."""
    columns = moved(sheet.columns, rows)
    new = {
        key: column
        for key, column in columns.items()
        if key not in dataset.described and (column.named or key not in dataset.own)
    }
    return replace(dataset, described=dataset.described | new, notes=(*dataset.notes, *notes)), columns


def _by_row_order(datasets: list[Dataset], rivals: list[Profile]) -> list[Dataset]:
    """Joins by row order. As many sheets as data files go with them in turn."""
    if rivals[1:]:
        if len(rivals) != len(datasets):
            raise NeedsChoice("To match by row order, give one sheet in all, or one for each data file.", Setting.ID)
        return [_by_row_order([dataset], [sheet])[0] for dataset, sheet in zip(datasets, rivals, strict=True)]
    sheet, sizes = rivals[0], [dataset.table.size for dataset in datasets]
    starts = _row_order_starts(datasets, sheet)
    if starts is None:
        raise NeedsChoice(
            f"{sheet.table.file} has {counted(sheet.table.size, 'row')} and the data have {sum(sizes):,}, so they "
            "cannot be matched by row order.",
            Setting.ID,
        )
    note = f"{sheet.table.file} was matched to "
    return [
        _attach(dataset, sheet, start + np.arange(size), f"{note}{dataset.table.file} by row order.")[0]
        for dataset, start, size in zip(datasets, starts, sizes, strict=True)
    ]


def _row_order_starts(datasets: list[Dataset], sheet: Profile) -> list[int] | None:
    """Returns where each file starts in a sheet of the samples that all repeat, or of all their rows in turn."""
    sizes = [dataset.table.size for dataset in datasets]
    if set(sizes) == {sheet.table.size}:
        return [0] * len(sizes)
    return np.cumsum([0, *sizes[:-1]]).tolist() if sum(sizes) == sheet.table.size else None


def _best_match(data_ids: list[Column], sheet_ids: list[Column]) -> tuple[Column, Column, dict[str, Block]] | None:
    """Returns the pair of id columns that agree best and, by wrapper, the sheet's id for each of the data's."""
    labels = {column: set(column.distinct()[0]) - {""} for column in data_ids}
    labels |= {column: set(map(unescaped, column.distinct()[0])) - {""} for column in sheet_ids}

    def bare(in_data: Column, in_sheet: Column) -> dict[str, Block]:
        found = bare_matches(labels[in_data], labels[in_sheet])
        # Whole numbers under no name may be the row numbers of a filtered table, which agree with ids by chance.
        by_chance = any(not column.named and column.kind is Kind.ID for column in (in_data, in_sheet))
        enough = (0.9 if by_chance else 0.5) * max(1, min(len(labels[in_data]), len(labels[in_sheet])))
        return {BARE: found} if len(found) >= enough else {}

    def wrapped(in_data: Column, in_sheet: Column) -> dict[str, Block]:
        if any(not column.named and column.kind is Kind.ID for column in (in_data, in_sheet)) and bare_matches(
            labels[in_data], labels[in_sheet]
        ):
            return {}
        if blocks := matching_blocks(labels[in_data], labels[in_sheet]):
            return blocks
        # Or it is the sheet that names files.
        if len(blocks := matching_blocks(labels[in_sheet], labels[in_data])) != 1:
            return {}
        ((wrapper, block),) = blocks.items()
        name_of = {key: id_key(name) for name, key in block.items()}
        return {wrapper: {label: name_of[key] for label in labels[in_data] if (key := id_key(label)) in name_of}}

    for match in (bare, wrapped):
        if found := [
            (in_data, in_sheet, blocks)
            for in_data in data_ids
            for in_sheet in sheet_ids
            if (blocks := match(in_data, in_sheet))
        ]:
            return max(found, key=lambda pair: max(map(len, pair[2].values())))
    return None


def _by_id(dataset: Dataset, sheet: Profile, request: ImportRequest, datasets: list[Dataset]) -> Dataset:
    name, file = request.id, dataset.table.file
    if name and not (find_column(dataset.own, name) or sheet.find(name) or dataset.id_name):
        raise NeedsChoice(f"Neither {file} nor {sheet.table.file} has a column {quoted(name)}.", Setting.ID)
    data_ids, sheet_ids = (
        [] if name == NO_COLUMN else id_candidates(columns, name) for columns in (dataset.own, sheet.columns)
    )
    if _is_for_others(sheet, dataset, datasets, request.outcome):
        return dataset
    if places := places_column(sheet):
        return _by_place(dataset, sheet, places, is_first=dataset is datasets[0])
    if not (best := _best_match(data_ids, sheet_ids)):
        if dataset.table.input.added_to:
            return dataset  # Further samples came after the sheet was written.
        raise _cannot_join(dataset, sheet, data_ids, sheet_ids, datasets)
    in_data, in_sheet, blocks = best
    notes = []
    if len(request.samples) > 1 and len(datasets) > 1:
        notes.append(f"Took {sheet.table.file} as the sheet of {file}.")
    if len(blocks) > 1:
        dataset = _of_one_block(dataset, in_data, blocks, request.block)
        in_data = dataset.own[in_data.key]
    elif (wrapper := next(iter(blocks))) != BARE:
        notes.append(f"Matched the ids of {file} and {sheet.table.file} as the * in {quoted(wrapper)}.")
    key_of = {label: key for block in blocks.values() for label, key in block.items()}
    keys = {
        in_data: [key_of.get(label, "") for label in in_data.labels()],
        in_sheet: [id_key(unescaped(label)) for label in in_sheet.labels()],
    }
    if len(set(keys[in_sheet])) < len(keys[in_sheet]):
        # Where each study numbers its own samples, it takes the study and the id to find one.
        for key in _shared_labels(dataset, sheet):
            keys[in_data] = _qualified(keys[in_data], dataset.own[key])
            keys[in_sheet] = _qualified(keys[in_sheet], sheet.columns[key])
            dataset = replace(dataset, matched_on=(*dataset.matched_on, key))
    rows_of = rows_by_id(sheet, in_sheet, keys[in_sheet])
    matches = [rows_of.get(key, [-1]) for key in keys[in_data]]
    if unmatched := [label or "(no id)" for label, rows in zip(in_data.labels(), matches, strict=True) if rows == [-1]]:
        notes.append(
            f"{sheet.table.file} does not list {counted(len(unmatched), 'sample')} of {file}: {listed(unmatched)}."
            + remark_on_dates([*unmatched, *in_sheet.distinct()[0]])
        )
    rows = np.array([row for rows in matches for row in rows], dtype=np.intp)
    if len(rows) > len(matches):
        dataset = dataset.rows(np.repeat(np.arange(len(matches)), list(map(len, matches))))
        in_data = dataset.own[in_data.key]
        notes.append(
            f"{sheet.table.file} has several rows for a sample. Each has its features, and they are held out together."
        )
    joined, lined_up = _attach(dataset, sheet, rows, *notes)
    # The first of these gives the samples their ids.
    pair = (in_data, lined_up[in_sheet.key])[:: 1 if BARE in blocks else -1]
    id_name = dataset.id_name or (in_sheet.name if in_sheet.named else in_data.name)
    return replace(joined, joined_by=(*pair, *dataset.joined_by), id_name=id_name)


def _shared_labels(dataset: Dataset, sheet: Profile) -> list[str]:
    """Returns the keys of the columns of studies or categories that both the data and the sheet have."""
    shared = []
    for key in sorted(dataset.own.keys() & sheet.columns.keys()):
        kinds = dataset.own[key].kind, sheet.columns[key].kind
        if (vocabulary.STUDY.fits(key) or kinds[1] is Kind.CATEGORY) and Kind.WITHHELD not in kinds:
            shared.append(key)
    return shared


def _qualified(keys: list[str], labels: Column) -> list[str]:
    return [f"{key}\t{study_key(label)}" if key else "" for key, label in zip(keys, labels.labels(), strict=True)]


def _by_place(dataset: Dataset, sheet: Profile, places: Column, *, is_first: bool) -> Dataset:
    """Joins a list of samples to measure that was made for rows with no ids."""
    row_of = {id_key(label): row for row, label in enumerate(places.labels())}
    every_row = np.arange(dataset.table.size)
    rows = [row_of.get(id_key(name), -1) for name in place_names(dataset.table, every_row, with_file=True)]
    if is_first and max(rows) < 0:
        rows = [row_of.get(name, -1) for name in place_names(dataset.table, every_row)]
    outcomes = Profile(sheet.table, {key: column for key, column in sheet.columns.items() if column is not places})
    note = f"{sheet.table.file} was matched to {dataset.table.file} by the places that it names."
    return _attach(dataset, outcomes, np.array(rows), note)[0] if max(rows) >= 0 else dataset


def _is_for_others(sheet: Profile, dataset: Dataset, datasets: list[Dataset], outcome: str | None) -> bool:
    """Returns whether it is a sheet of outcomes for other files, which have none, whatever ids this one uses."""

    def has(file: Dataset, key: str) -> bool:
        return key in file.own and len(file.own[key].distinct()[0]) > 1

    named = sheet.find(outcome or "")
    keys = [named.key] if named else [key for key, column in sheet.columns.items() if column.kind is Kind.NUMBER]
    return any(has(dataset, key) and not all(has(other, key) for other in datasets) for key in keys)


def _of_one_block(dataset: Dataset, ids: Column, blocks: dict[str, Block], wanted: str | None) -> Dataset:
    def plain(wrapper: str) -> str:
        return wrapper.replace(BARE, " ").strip(" _.-").casefold()

    offered = tuple(sorted(blocks))
    chosen = [wrapper for wrapper in offered if wanted and (wanted == BARE or plain(wanted) == plain(wrapper))]
    if not chosen:
        raise NeedsBlock(dataset.table.file, offered)
    kept = {label for wrapper in chosen for label in blocks[wrapper]}
    return replace(dataset.rows(np.flatnonzero([label in kept for label in ids.labels()])), blocks=offered)


def _cannot_join(
    dataset: Dataset, sheet: Profile, data_ids: list[Column], sheet_ids: list[Column], datasets: list[Dataset]
) -> NeedsChoice:
    file = dataset.table.file
    cause = f"{file} and {sheet.table.file} have no sample ids in common to match their rows by."
    if data_ids and sheet_ids:
        in_data, in_sheet = (listed(list(Counter(filter(None, ids[0].labels())))[:2]) for ids in (data_ids, sheet_ids))
        cause = f"Too few sample ids match: {file} has ids such as {in_data}, and {sheet.table.file} has {in_sheet}."
    firsts = (
        (ids or list(columns.values()))[0] for ids, columns in ((data_ids, dataset.own), (sheet_ids, sheet.columns))
    )
    cause += remark_on_dates(label for column in firsts for label in column.distinct()[0])
    return NeedsChoice(cause, Setting.ID if _row_order_starts(datasets, sheet) is None else Setting.ROW_ORDER)
