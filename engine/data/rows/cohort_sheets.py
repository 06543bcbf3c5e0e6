"""Finds which sample sheets describe which data file, where each cohort has its own."""

import re
from itertools import product

import numpy as np

from engine.base.errors import InputError
from engine.base.phrases import listed
from engine.data import vocabulary
from engine.data.cells.table import Table
from engine.data.columns.column import Column
from engine.data.columns.profile import Profile, stacked
from engine.data.names import id_key, study_key
from engine.data.rows.dataset import Dataset, id_candidates, moved
from engine.data.wrappers import matching_blocks


def rival_sets(sheets: list[Profile], outcome: str | None) -> list[list[Profile]]:
    """Groups the sheets that have the outcome, or mostly the same columns. The groups add to one another."""
    sets: list[list[Profile]] = []

    def are_rivals(one: Profile, other: Profile) -> bool:
        if outcome and one.find(outcome) and other.find(outcome):
            return True
        keys, other_keys = _descriptions(one), _descriptions(other)
        return 2 * len(keys & other_keys) > max(len(keys), len(other_keys))

    for sheet in sheets:
        if not (rivals := next((group for group in sets if are_rivals(group[0], sheet)), None)):
            sets.append(rivals := [])
        rivals.append(sheet)
    return sets


def _descriptions(sheet: Profile) -> set[str]:
    return {key for key, column in sheet.columns.items() if not column.may_identify}


def sheet_of(dataset: Dataset, rivals: list[Profile], datasets: list[Dataset], id_name: str | None) -> Profile:
    """Returns the data file's sheet: by its ids if they settle it, and otherwise by the files' names."""
    data_ids = id_candidates(dataset.own, id_name)
    listing = {sheet: _listed(data_ids, id_candidates(sheet.columns, id_name)) for sheet in rivals}
    found = [sheet for sheet in rivals if listing[sheet][0]]
    if len(found) < 2:
        return _own_rows((found or rivals)[0], dataset, id_name)
    if len(set().union(*(listing[sheet][0] for sheet in found))) == sum(len(listing[sheet][0]) for sheet in found):
        return stacked([sheet.columns for sheet in found])

    def merit(sheet: Profile) -> tuple[float, float]:
        # A sheet that is named after another data file is not this one's.
        others = max((_likeness(other, sheet, rivals) for other in datasets if other is not dataset), default=0)
        return _likeness(dataset, sheet, rivals) - others, listing[sheet][1]

    best, second = sorted(found, key=merit, reverse=True)[:2]
    if merit(best)[0] > merit(second)[0] or merit(best)[1] > merit(second)[1] + 0.1 or _same_cells(best, second):
        return best
    raise InputError(
        f"{listed([best.table.file, second.table.file])} both list the samples of {dataset.table.file}, and nothing "
        f"shows which belongs to it. Name each sheet after its data file, as in {dataset.table.input.stem}-sheet.csv."
    )


def _listed(data_ids: list[Column], sheet_ids: list[Column]) -> tuple[set[str], float]:
    """Returns the data's ids that a sheet lists, and their share of all the ids that either has."""
    best: tuple[set[str], float] = set(), 0.0
    for data_column, sheet_column in product(data_ids, sheet_ids):
        in_data, in_sheet = set(data_column.distinct()[0]), set(sheet_column.distinct()[0])
        found = {name for block in matching_blocks(in_data, in_sheet).values() for name in block}
        if (share := len(found) / max(len(in_data), len(in_sheet))) > best[1]:
            best = found, share
    return best


def _likeness(dataset: Dataset, sheet: Profile, rivals: list[Profile]) -> int:
    """Returns how many words of the data file's name, folder and worksheet this sheet has, and not all its rivals."""

    def words(table: Table) -> set[str]:
        name = f"{table.input.folder} {table.input.stem} {table.input.options.sheet or ''}"
        return set(vocabulary.words_of(re.sub(r"\d+|(?<=[a-z])[A-Z]\b", r" \g<0> ", name)))

    return len(words(dataset.table) & words(sheet.table) - set.intersection(*(words(rival.table) for rival in rivals)))


def _same_cells(one: Profile, other: Profile) -> bool:
    texts = ([column.texts() for column in sheet.columns.values()] for sheet in (one, other))
    return next(texts) == next(texts)


def _own_rows(sheet: Profile, dataset: Dataset, id_name: str | None) -> Profile:
    """Returns this file's rows of a sheet that lists every cohort's samples from 1, under their files' names."""
    stem, ids = study_key(dataset.table.input.stem), id_candidates(sheet.columns, id_name)[:1]
    if ids and len(set(map(id_key, ids[0].distinct()[0]))) < sheet.table.size:
        for column in (
            column for column in sheet.columns.values() if column.is_label and column.key not in dataset.own
        ):
            labels, places = column.distinct()
            if (rows := np.array([study_key(label) == stem for label in labels])[places]).any():
                columns = moved(sheet.columns, np.flatnonzero(rows))
                return Profile(columns[column.key].table, columns)
    return sheet
