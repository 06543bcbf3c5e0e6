"""From a table as it stands in the file to one with a sample in each row."""

import re
from collections.abc import Set
from dataclasses import replace

import numpy as np

from engine.data import hints
from engine.data.names import column_key, id_key
from engine.data.spelling import read_word
from engine.data.table import Table, blocks, word_cells
from engine.errors import InputError

_UNIT = re.compile(
    r"[(\[].*[)\]]|.*[%°µ].*|(?!n/[ad]$)\w+/\w+.*|units?|[kmn]?[gml]|cm|mm|ppm|ppb|a\.?u\.?|abs|years?", re.IGNORECASE
)
_WINDOW = 200


def has_samples_in_columns(table: Table, wanted: Set[str], sample_ids: Set[str]) -> bool:
    """`wanted` holds the keys of columns that the user has named, and `sample_ids` those of the sample sheets."""
    corner = _name_column(table)
    across, down = table.header[corner + 1 :], table.texts(table.cells[:, corner])
    if wanted:
        named_across, named_down = (len(wanted & set(map(column_key, names))) for names in (across, down))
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
    return name[:1].isalpha() and (name.casefold() in hints.OUTCOME_NAMES or hints.study_rank(name) is not None)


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
    # Descriptions of the features stand before or after the samples, and are text where the samples are numbers.
    wordy = table.is_text(table.cells[-_WINDOW:]).mean(axis=0) > 0.5
    is_sample = ~wordy if wordy.mean() < 0.5 else np.ones_like(wordy)
    if table.headed:
        is_sample &= [bool(name) for name in table.header]
    places = corner + 1 + np.flatnonzero(is_sample[corner + 1 :])
    words = [*table.words, *(read_word(table.header[place], ".") for place in places)]
    cells = np.empty((len(places), 1 + table.size))
    for stretch in blocks(len(places), table.size):
        cells[stretch, 1:] = table.cells[:, places[stretch]].T
    cells[:, 0] = word_cells(np.arange(len(table.words), len(words)))
    title = table.header[corner]
    if hints.names_features(title) or not hints.names_samples(title):
        title = "sample"
    header = (title if table.headed else "", *table.texts(table.cells[:, corner]))
    note = f"{table.file} was read with one sample in each column."
    return replace(table, header=header, cells=cells, words=words, lines=places + 1, notes=(*table.notes, note))


def _without_headings(table: Table) -> Table:
    """Drop what stands above the header, and a row of units below it."""
    table = table.rows(slice(int(np.sum(table.lines < (table.input.options.header_row or 0))), None))
    if table.size < 3 or np.isfinite(table.numbers(table.cells[0])).any():
        return table
    numeric = np.isfinite(table.numbers(table.cells[1:20])).mean(axis=0) > 0.5
    texts = np.array(table.texts(table.cells[0]), dtype=object)
    labelled = ~numeric & table.is_text(table.cells[1:20]).all(axis=0)
    no_labels = labelled.any() and all(text in ("", "-") for text in texts[labelled])
    if numeric.any() and (no_labels or any(map(_UNIT.fullmatch, texts[numeric]))):
        return table.rows(slice(1, None), f"Row {table.lines[0]} of {table.file} was taken for units and skipped.")
    return table
