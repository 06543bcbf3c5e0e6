"""Finds which sample sheets describe which data file, where each cohort has its own."""

import re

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
    """Sheets that have the outcome, or mostly the same columns, are rivals. Others add to one another."""
    sets: list[list[Profile]] = []

    def are_rivals(one: Profile, other: Profile) -> bool:
        own, theirs = ({key for key, c in each.columns.items() if not c.may_identify} for each in (one, other))
        both = outcome and one.find(outcome) and other.find(outcome)
        return bool(both) or 2 * len(own & theirs) > max(len(own), len(theirs))

    for sheet in sheets:
        if not (rivals := next((each for each in sets if are_rivals(each[0], sheet)), None)):
            sets.append(rivals := [])
        rivals.append(sheet)
    return sets


def sheet_of(dataset: Dataset, rivals: list[Profile], datasets: list[Dataset], id_name: str | None) -> Profile:
    """By its ids if they settle it, and otherwise by the files' names."""
    ours = id_candidates(dataset.own, id_name)
    listing = {sheet: _listed(ours, id_candidates(sheet.columns, id_name)) for sheet in rivals}
    found = [sheet for sheet in rivals if listing[sheet][0]]
    if len(found) < 2:
        return _own_rows((found or rivals)[0], dataset, id_name)
    if len(set().union(*(listing[sheet][0] for sheet in found))) == sum(len(listing[sheet][0]) for sheet in found):
        return stacked([sheet.columns for sheet in found])

    def merit(sheet: Profile) -> tuple[float, float]:
        # A sheet that is named after another data file is not this one's.
        others = max((_likeness(each, sheet, rivals) for each in datasets if each is not dataset), default=0)
        return _likeness(dataset, sheet, rivals) - others, listing[sheet][1]

    best, second = sorted(found, key=merit, reverse=True)[:2]
    if merit(best)[0] > merit(second)[0] or merit(best)[1] > merit(second)[1] + 0.1 or _same_cells(best, second):
        return best
    raise InputError(
        f"{listed([best.table.file, second.table.file])} both list the samples of {dataset.table.file}, and nothing "
        f"shows which belongs to it. Name each sheet after its data file, as in {dataset.table.input.stem}-sheet.csv."
    )


def _listed(ours: list[Column], theirs: list[Column]) -> tuple[set[str], float]:
    """The data's ids that a sheet lists, and their share of all the ids that either has."""
    best: tuple[set[str], float] = set(), 0.0
    for own, other in ((set(a.distinct()[0]), set(b.distinct()[0])) for a in ours for b in theirs):
        found = {name for block in matching_blocks(own, other).values() for name in block}
        best = max(best, (found, len(found) / max(len(own), len(other))), key=lambda each: each[1])
    return best


def _likeness(dataset: Dataset, sheet: Profile, rivals: list[Profile]) -> int:
    """How many words of the data file's name, folder and worksheet this sheet has, and not all its rivals."""

    def words(table: Table) -> set[str]:
        name = f"{table.input.folder} {table.input.stem} {table.input.options.sheet or ''}"
        return set(vocabulary.words_of(re.sub(r"\d+|(?<=[a-z])[A-Z]\b", r" \g<0> ", name)))

    return len(words(dataset.table) & words(sheet.table) - set.intersection(*(words(each.table) for each in rivals)))


def _same_cells(one: Profile, other: Profile) -> bool:
    texts = ([column.texts() for column in each.columns.values()] for each in (one, other))
    return next(texts) == next(texts)


def _own_rows(sheet: Profile, dataset: Dataset, id_name: str | None) -> Profile:
    """One sheet may list every cohort's samples from 1, under the names of their files."""
    stem, ids = study_key(dataset.table.input.stem), id_candidates(sheet.columns, id_name)[:1]
    if ids and len(set(map(id_key, ids[0].distinct()[0]))) < sheet.table.size:
        for column in (c for c in sheet.columns.values() if c.is_label and c.key not in dataset.own):
            labels, places = column.distinct()
            if (rows := np.array([study_key(label) == stem for label in labels])[places]).any():
                columns = moved(sheet.columns, np.flatnonzero(rows))
                return Profile(columns[column.key].table, columns)
    return sheet
