"""Keeps the rows that have the values which the user has named."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Flags
from engine.base.choices import NeedsChoice, Setting
from engine.base.phrases import counted, listed, quoted
from engine.data.columns.column import Column
from engine.data.names import study_key
from engine.data.rows.dataset import Dataset

Find = Callable[[str], Column | None]


def condition(text: str, find: Find) -> tuple[Column, str] | None:
    """Returns the column and the value of COLUMN=VALUE, either of which may hold an equals sign of its own."""
    splits = ((text[:at], text[at + 1 :]) for at, character in enumerate(text) if character == "=")
    return next(((column, value) for name, value in splits if (column := find(name))), None)


def rows_with(conditions: Sequence[str], find: Find, size: int) -> Flags:
    """Returns which rows meet the conditions. One on a column that the table lacks holds for all."""
    wanted, kept = defaultdict(set), np.ones(size, bool)
    for column, value in filter(None, (condition(text, find) for text in conditions)):
        wanted[column].add(study_key(value))
    for column, keys in wanted.items():
        labels, places = column.sole().levels()
        kept &= np.array([study_key(label) in keys for label in labels])[places]
    return kept


def with_chosen_rows(datasets: list[Dataset], conditions: Sequence[str]) -> list[Dataset]:
    for text in conditions:
        _check(text, datasets)
    return [_chosen(dataset, conditions) for dataset in datasets] if conditions else datasets


def _chosen(dataset: Dataset, conditions: Sequence[str]) -> Dataset:
    size, file = dataset.table.size, dataset.table.file
    if not len(rows := np.flatnonzero(rows_with(conditions, dataset.find, size))):
        raise NeedsChoice(f"No row of {file} has {listed(conditions)}.", Setting.ONLY)
    lacking = [text for text in conditions if not condition(text, dataset.find)]
    notes = []
    if lacking:
        notes.append(f"{file} has no column for {listed(lacking)}, so its rows were not chosen by that.")
    if applied := [text for text in conditions if text not in lacking]:
        notes.append(f"Kept {len(rows):,} of the {counted(size, 'row')} of {file}, for {listed(applied)}.")
    return replace(dataset.rows(rows), notes=(*dataset.notes, *notes))


def _check(text: str, datasets: list[Dataset]) -> None:
    if "=" not in text:
        raise NeedsChoice(f"{quoted(text)} is not a column, an equals sign and a value.", Setting.ONLY)
    if not (found := [pair for dataset in datasets if (pair := condition(text, dataset.find))]):
        datasets[0].require(text.partition("=")[0], Setting.ONLY)
    (column, value), labels = found[0], {label for column, _ in found for label in column.sole().levels()[0]}
    if study_key(value) not in map(study_key, labels):
        cause = f"{quoted(column.name)} is never {quoted(value)}. Its values are {listed(sorted(labels - {''}), 10)}."
        raise NeedsChoice(cause, Setting.ONLY)
