"""From a table as it stands in the file to one with a sample in each row, and nothing but samples."""

import re
from collections.abc import Set
from dataclasses import replace

import numpy as np

from engine.arrays import Flags, Ints
from engine.data import hints
from engine.data.names import column_key, id_key, listed
from engine.data.request import NO_HEADER
from engine.data.spelling import Form, read_word
from engine.data.table import Table, blocks, word_cells, word_places
from engine.errors import InputError

_SUMMARY = re.compile(
    r"(?:grand |sub-?|\w+ )?totals?:?|(?:sum|summe|gesamt|mean|average|avg|median|sd|st\.?dev|std|min|max|count):?",
    re.IGNORECASE,
)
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
    window = _text_cells(table, slice(_WINDOW), slice(corner + 1, _WINDOW))
    if min(window.shape) > 4 and np.any(window[1:].mean(axis=1) > 0.9) and np.all(window.mean(axis=0) < 0.5):
        return _has_row_of_labels(table, corner, window)
    if min(window.shape) > 4 and window[0].all() and _has_row_of_labels(table, corner, window):
        return True
    return hints.names_features(table.header[corner]) and not any(map(hints.names_samples, across[:5]))


def _has_row_of_labels(table: Table, corner: int, window: Flags) -> bool:
    rows = np.flatnonzero(window.mean(axis=1) > 0.9)
    return any(hints.study_rank(name) is not None for name in table.texts(table.cells[rows, corner]))


def with_samples_in_rows(table: Table, turn: bool) -> Table:
    table = replace(table, input=table.input.with_options(samples_in_columns=turn))
    table = _turned(table) if turn else _without_headings(table)
    table = _without_summaries(table)
    if not table.size:
        raise InputError(f"{table.file} has no rows of data.")
    return table


def _text_cells(table: Table, rows: slice | Ints, columns: slice = slice(None)) -> Flags:
    cells = table.cells[rows, columns]
    wordy = np.array([word.form is not Form.MISSING and np.isnan(word.number) for word in table.words] + [False])
    return wordy[word_places(cells)]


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
    headed = table.input.options.header_row != NO_HEADER
    # Descriptions of the features stand before or after the samples, and are text where the samples are numbers.
    wordy = _text_cells(table, slice(-_WINDOW, None)).mean(axis=0) > 0.5
    empty = np.isnan(table.numbers(table.cells[-_WINDOW:])).all(axis=0) & np.equal(table.header, "")
    is_sample = ~(empty & ~wordy) & (~wordy if wordy.mean() < 0.5 else True)
    places = corner + 1 + np.flatnonzero(is_sample[corner + 1 :])
    words = [*table.words, *(read_word(table.header[place], ".") for place in places)]
    cells = np.empty((len(places), 1 + table.size))
    for stretch in blocks(len(places), table.size):
        cells[stretch, 1:] = table.cells[:, places[stretch]].T
    cells[:, 0] = word_cells(np.arange(len(table.words), len(words)))
    title = (
        table.header[corner]
        if hints.names_samples(table.header[corner]) and not hints.names_features(table.header[corner])
        else "sample"
    )
    header = (title if headed else "", *table.texts(table.cells[:, corner]))
    note = f"{table.file} was read with one sample in each column."
    return replace(table, header=header, cells=cells, words=words, lines=places + 1, notes=(*table.notes, note))


def _without_headings(table: Table) -> Table:
    """Drop what stands above the header, and a row of units below it."""
    table = table.rows(slice(int(np.sum(table.lines < (table.input.options.header_row or 0))), None))
    if table.size < 3 or np.isfinite(table.numbers(table.cells[0])).any():
        return table
    numeric = np.isfinite(table.numbers(table.cells[1:20])).mean(axis=0) > 0.5
    texts = np.array(table.texts(table.cells[0]), dtype=object)
    labelled = ~numeric & _text_cells(table, slice(1, 20)).all(axis=0)
    no_labels = labelled.any() and all(text in ("", "-") for text in texts[labelled])
    if numeric.any() and (no_labels or any(map(_UNIT.fullmatch, texts[numeric]))):
        return table.rows(slice(1, None), f"Row {table.lines[0]} of {table.file} was taken for units and skipped.")
    return table


def _without_summaries(table: Table) -> Table:
    """Drop the totals, averages and remarks that end a spreadsheet, or each of its blocks."""
    dropped = np.zeros(table.size, dtype=bool)
    summaries = [place for place, word in enumerate(table.words) if _SUMMARY.fullmatch(word.text)]
    for stretch in blocks(table.size if summaries else 0, len(table.header)):
        dropped[stretch] = np.isin(word_places(table.cells[stretch]), summaries).any(axis=1)
    rows = np.flatnonzero(dropped)
    labels = _text_cells(table, rows).sum(axis=1)
    usual_labels = np.median(_text_cells(table, slice(20)).sum(axis=1))
    # A sample called Max, or a site called SD, has the other labels that samples have, and is not among the last.
    at_end = np.logical_and.accumulate(dropped[::-1])[::-1][rows]
    dropped[rows] = (len(rows) <= max(1, table.size // 4)) & np.where(
        usual_labels == 1, at_end, (labels < usual_labels) | (labels == 1)
    )
    end = table.size
    while end > 1 and (dropped[end - 1] or _is_remark(table, end - 1)):
        end -= 1
    end -= _adds_up(table, end)
    dropped[end:] = True
    if not dropped.any():
        return table
    names = [next(filter(None, table.texts(table.cells[row])), "") for row in np.flatnonzero(dropped)]
    kept = slice(end) if not dropped[:end].any() else np.flatnonzero(~dropped)
    return table.rows(
        kept,
        f"In {table.file}, {listed(names)} did not look like a sample, and was skipped."
        if len(names) == 1
        else f"In {table.file}, {listed(names)} did not look like samples, and were skipped.",
    )


def _is_remark(table: Table, row: int) -> bool:
    filled = list(filter(None, table.texts(table.cells[row, :_WINDOW])))
    return len(table.header) > 2 and len(filled) == 1 and (" " in filled[0] or filled[0].startswith("`"))


def _adds_up(table: Table, end: int) -> bool:
    """Whether the last row is the sum or the mean of those above it, though nothing says so."""
    if end < 6:
        return False
    numbers = table.numbers(table.cells[:end, :20])
    columns = numbers[:, np.isfinite(numbers[-1])]
    last, above = columns[-1], columns[:-1]
    with np.errstate(over="ignore", invalid="ignore"):
        total = np.nansum(above, axis=0)
        varies = np.fmax.reduce(above) > np.fmin.reduce(above)
        candidates = (total, total / np.maximum(1, np.isfinite(above).sum(axis=0)))
        agree = [np.isclose(last, value, rtol=1e-5, atol=0) & (last != 0) for value in candidates]
    return bool(varies.sum() > 1 and any(each[varies].all() for each in agree))
