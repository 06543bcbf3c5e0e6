"""From a table as it stands in the file to one with a sample in each row."""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from engine.base.arrays import Flags
from engine.base.errors import InputError
from engine.base.phrases import listed
from engine.data import hints
from engine.data.names import column_key, id_key
from engine.data.reading.genotypes import read_call
from engine.data.reading.spelling import Word, is_unit, read_word
from engine.data.reading.table import Table, blocks, word_cells, word_places

_WINDOW = 200


def has_samples_in_columns(table: Table, wanted: Set[str], sample_ids: Set[str]) -> bool:
    """`wanted` holds the keys of columns that the user has named, and `sample_ids` those of the sample sheets."""
    corner = _name_column(table)
    across, down = table.header[corner + 1 :], table.texts(table.cells[:, corner])
    if wanted:
        named_across, named_down = (len(wanted & set(map(column_key, names))) for names in (table.header, down))
        if named_across != named_down:
            return named_down > named_across
    if sample_ids:
        found_across, found_down = (len(sample_ids & set(map(id_key, names))) for names in (across, down))
        if 2 * max(found_across, found_down) > min(len(sample_ids), len(across)) and found_across != found_down:
            return found_across > found_down
    if any(map(_has_a_role, across)) or any(map(hints.names_samples, across[:5])) or 2 * len(set(down)) <= len(down):
        return False
    return hints.names_features(table.header[corner]) or any(map(_has_a_role, down))


def _has_a_role(name: str) -> bool:
    return name[:1].isalpha() and (hints.names_outcome(name) or hints.names_studies(name))


def with_samples_in_rows(table: Table, turn: bool) -> Table:
    table = replace(table, input=table.input.with_options(samples_in_columns=turn))
    table = _turned(table) if turn else _without_headings(table)
    if not table.size:
        raise InputError(f"{table.file} has no samples when it is read with one in each column.")
    return table


def _name_column(table: Table) -> int:
    """The first column, unless it is empty or only numbers the rows."""
    for place, column in enumerate(table.cells.T[:3]):
        numbers = table.numbers(column)
        counts = hints.names_nothing(table.header[place]) and numbers[0] in (0, 1) and np.all(np.diff(numbers) == 1)
        if not counts and any(table.texts(column[:_WINDOW])):
            return place
    return 0


def _turned(table: Table) -> Table:
    corner = _name_column(table)
    candidates = [place for place in range(corner + 1, len(table.header)) if table.header[place] or not table.headed]
    is_sample = _are_samples(table)
    places = np.array([place for place in candidates if is_sample[place]], dtype=np.intp)
    names = [read_word(table.header[place], table.input.options.decimal or ".") for place in places]
    cells = np.empty((len(places), 1 + table.size))
    for stretch in blocks(len(places), table.size):
        cells[stretch, 1:] = table.cells[:, places[stretch]].T
    cells[:, 0] = word_cells(len(table.words) + np.arange(len(names)))
    header = (_title(table.header[corner], names) if table.headed else "", *table.texts(table.cells[:, corner]))
    notes = [*table.notes, f"{table.file} was read with one sample in each column."]
    if others := [table.header[place] or f"column {place + 1}" for place in candidates if not is_sample[place]]:
        notes.append(f"Took {listed(others)} in {table.file} to describe the features, not to be samples.")
    return replace(
        table, header=header, cells=cells, words=[*table.words, *names], lines=places + 1, notes=tuple(notes)
    )


def _are_samples(table: Table) -> Flags:
    """Columns that describe the features hold text among samples of numbers, or anything but calls among genotypes."""
    cells = table.cells[-_WINDOW:]
    text = table.is_text(cells)
    calls = np.array([read_call(word.text) is not None for word in table.words] + [False])[word_places(cells)]
    unlike = ~calls & (text | np.isfinite(table.numbers(cells))) if calls.mean() > 0.5 else text
    describes = unlike.mean(axis=0) > 0.5
    return ~describes if describes.mean() < 0.5 else np.ones_like(describes)


def _title(corner: str, names: list[Word]) -> str:
    """The header usually names the samples, but it may be a row like the others, such as their outcomes."""
    like_ids = len(set(names)) == len(names) and not any(word.number % 1 > 0 for word in names)
    if (
        hints.names_features(corner)
        or not corner
        or (like_ids and not (hints.names_samples(corner) or _has_a_role(corner)))
    ):
        return "sample"
    return corner


def _without_headings(table: Table) -> Table:
    """Drop what stands above the header, and a row of units below it."""
    table = table.rows(slice(int(np.sum(table.lines < (table.input.options.header_row or 0))), None))
    if table.size < 3 or np.isfinite(table.numbers(table.cells[0])).any():
        return table
    numeric = np.isfinite(table.numbers(table.cells[1:20])).mean(axis=0) > 0.5
    texts = np.array(table.texts(table.cells[0]), dtype=object)
    labelled = ~numeric & table.is_text(table.cells[1:20]).all(axis=0)
    no_labels = labelled.any() and all(text in ("", "-") for text in texts[labelled])
    if numeric.any() and (no_labels or any(map(is_unit, texts[numeric]))):
        return table.rows(slice(1, None), f"Row {table.lines[0]} of {table.file} was taken for units and skipped.")
    return table
