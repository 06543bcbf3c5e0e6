"""Gives each row under the header its kind, and keeps those that are samples."""

import re
from collections.abc import Set
from dataclasses import replace
from enum import IntEnum

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind
from engine.base.phrases import counted, listed
from engine.data import vocabulary
from engine.data.cells.identity import Identity
from engine.data.cells.marks import AsWritten
from engine.data.cells.spelling import is_unit
from engine.data.cells.table import Table, blocks, word_places
from engine.data.cells.units import is_known_unit
from engine.data.tables.summary_rows import summary_rows

_TOTAL = re.compile(r"(?:sub-?|\w+ )?totals?:?|(?:sum|summe|gesamt|mean|average|avg):?", re.IGNORECASE)
# These could as well name a sample or a site, so they count only beside a total.
_STATISTIC = re.compile(r"(?:median|sd|st\.?dev|std|sem|cv|min|max|count|n):?", re.IGNORECASE)
_LIMIT = re.compile(
    r"(?:\w+ )?(?:[lu]?lo[dq]|mdl|(?:detection|quantification) limits?|limits? of \w+|missing data freq)"
    r"\W*(?: \(.*\))?",
    re.IGNORECASE,
)
_MEAN_AND_DEVIATION = re.compile(r"[-+]?[\d.,]+ ?(?:(?:±|\+/?-) ?[\d.,]+|\([\d.,]+\))")
_COLUMN_TYPES = ("numeric", "number", "continuous", "float", "integer", "int", "double")
_MOST_DESCRIPTIONS, _MOST_FOOTER_ROWS = 5, 12


class RowKind(IntEnum):
    DATA = 0
    HEADER = 1
    """A full row above the column names."""
    DESCRIPTION = 2
    TOTAL = 3
    FOOTER = 4


def only_samples(table: Table, spared: Set[RowKind] = frozenset()) -> Table:
    """Returns the table without the rows that are no samples, other than those of the `spared` kinds."""
    kinds, undo = row_kinds(table), AsWritten.ROWS.undo
    kinds[np.isin(kinds, list(spared))] = RowKind.DATA
    notes = list(table.without_descriptions(int(np.sum(kinds == RowKind.DESCRIPTION)), undo).notes)
    for kind, what in ((RowKind.FOOTER, "the footer of"), (RowKind.TOTAL, "{} of totals or remarks in")):
        if labels := [_label(table, row) for row in np.flatnonzero(kinds == kind).tolist()]:
            text = f"Skipped {what.format(counted(len(labels), 'row'))} {table.file}: {listed(labels)}."
            notes.append(Decision(DecisionKind.SKIPPED_ROWS, text, (), len(labels), undo, kind is RowKind.TOTAL))
    kept = np.flatnonzero(kinds == RowKind.DATA)
    # A slice spares a large table its copy.
    adjoining = len(kept) and np.ptp(kept) < len(kept)
    return replace(table.rows(slice(kept[0], kept[-1] + 1) if adjoining else kept), notes=tuple(notes))


def with_described_units(table: Table) -> Table:
    """Returns the table with the units that a row under its header states."""
    if table.input.options.samples_in_columns or table.identities:
        return table
    below = table.rows(slice(table.rows_above_header, None))
    identities: dict[int, Identity] = {}
    for cells in below.cells[: _descriptions(below)]:
        units = (text.strip("()[]") for text in table.texts(cells))
        identities |= {place: Identity(unit=unit) for place, unit in enumerate(units) if is_known_unit(unit)}
    return replace(table, identities=identities) if identities else table


def row_kinds(table: Table) -> Ints:
    """Returns each row's kind. Each kind is looked for among the rows that the outer ones have left."""
    kinds, start, stop = np.zeros(table.size, np.intp), 0, table.size
    if not table.input.options.samples_in_columns:
        above = table.rows_above_header
        start = above + _descriptions(table.rows(slice(above, None)))
        stop = start + _footer_start(table.rows(slice(start, None)))
        kinds[:above], kinds[above:start], kinds[stop:] = RowKind.HEADER, RowKind.DESCRIPTION, RowKind.FOOTER
    kinds[start:stop] = np.where(_totals(table.rows(slice(start, stop))), RowKind.TOTAL, RowKind.DATA)
    return kinds


def _label(table: Table, row: int) -> str:
    return next(filter(None, table.texts(table.cells[row])), "")


def _labelled(table: Table, samples: Floats) -> Flags:
    """Returns the columns in which all these samples have a label, such as their id or their site."""
    return np.logical_and.reduce(table.is_text(samples))


def _descriptions(table: Table) -> int:
    """Returns how many rows of units or labels come first."""
    has_numbers = np.isfinite(table.numbers(table.cells[: _MOST_DESCRIPTIONS + 1])).any(axis=1)
    first = int(has_numbers.argmax())
    below = table.cells[first : first + 20]
    numeric, labelled = np.isfinite(table.numbers(below)).mean(axis=0) > 0.5, _labelled(table, below)

    def describes(cells: Floats) -> bool:
        """Tells a row of units or labels from a sample whose every measurement failed, which repeats one word."""
        texts = np.array(table.texts(cells), dtype=object)
        words = set(texts[numeric & table.is_text(cells)])
        no_labels = labelled.any() and all(text in ("", "-") for text in texts[labelled])
        units = any(is_unit(word) or word.casefold() in _COLUMN_TYPES for word in words)
        return bool(numeric.any() and (no_labels or units or len(words) > max(2, numeric.sum() / 2)))

    return max((row + 1 for row in range(first) if describes(table.cells[row])), default=0)


def _footer_start(table: Table) -> int:
    """Returns where the footer starts. Instruments add limits of detection and more, often after a blank line."""
    tail, start = range(max(1, table.size - _MOST_FOOTER_ROWS, table.size // 2), table.size), table.size
    while start - 1 in tail and _LIMIT.fullmatch(_label(table, start - 1)):
        start -= 1
    breaks = (np.flatnonzero(np.diff(table.lines) > 1) + 1).tolist()
    found = len(breaks) == 1 and breaks[0] in tail and _starts_a_footer(table, breaks[0])
    return min(start, breaks[0]) if found else start


def _starts_a_footer(table: Table, start: int) -> bool:
    """Returns whether the rows from `start` have only titles, where samples have labels or numbered names."""
    labelled = _labelled(table, table.cells[:start][-50:])
    if _LIMIT.fullmatch(_label(table, start)):
        return True
    if labelled.sum() != 1:
        return bool(labelled.any() and (table.is_text(table.cells[start:])[:, labelled].sum(axis=1) <= 1).all())
    names = [table.texts(cells[labelled])[0] for cells in table.cells[max(0, start - 20) :]]
    like_samples = [any(map(str.isdigit, name)) or vocabulary.CONTROL.fits(name) for name in names]
    return all(like_samples[: start - table.size]) and not any(like_samples[start - table.size :])


def _totals(table: Table) -> Flags:
    """Returns the rows of totals, of other statistics with or without a name, and of remarks at the table's end."""
    found, end = _labelled_totals(table) | _means_with_deviations(table), table.size
    while end > 1 and (found[end - 1] or _is_remark(table, end - 1)):
        end -= 1
    found[end:] = True
    while end < table.size and not _is_remark(table, end):
        end += 1
    found[:end] |= summary_rows(table.rows(slice(end)))
    return found


def _rows_with(table: Table, pattern: re.Pattern[str]) -> Flags:
    found = np.zeros(table.size, dtype=bool)
    if places := [place for place, word in enumerate(table.words) if pattern.fullmatch(word.text)]:
        for stretch in blocks(*table.cells.shape):
            found[stretch] = np.isin(word_places(table.cells[stretch]), places).any(axis=1)
    return found


def _labelled_totals(table: Table) -> Flags:
    """Returns the rows that are called totals and lack the other labels, which a sample called Total has."""
    sure = _rows_with(table, _TOTAL)
    if not 0 < sure.sum() <= table.size / 2:
        return np.zeros_like(sure)
    found = sure | _rows_with(table, _STATISTIC)
    if not (samples := np.flatnonzero(~found)[:50]).size:
        return np.zeros_like(sure)
    usual = table.is_text(table.cells[samples]).sum(axis=1).min()
    if usual <= 1:
        # With no other label to go by, only one or two totals at the very end count.
        at_end = np.logical_and.accumulate(found[::-1])[::-1]
        return at_end if at_end[sure].all() and sure.sum() <= 2 else np.zeros_like(sure)
    for row in np.flatnonzero(found):
        found[row] = table.is_text(table.cells[row]).sum() == 1
    return found if found.sum() <= table.size / 3 else np.zeros_like(found)


def _means_with_deviations(table: Table) -> Flags:
    """Returns the rows, if they are few, that have cells such as 75.2 ± 12.1 and no plain number."""
    found = _rows_with(table, _MEAN_AND_DEVIATION)
    found[found] = np.isfinite(table.cells[found]).sum(axis=1) == 0
    return found if found.sum() <= table.size / 5 else np.zeros_like(found)


def _is_remark(table: Table, row: int) -> bool:
    filled = list(filter(None, table.texts(table.cells[row])))
    return len(table.header) > 2 and len(filled) == 1 and (" " in filled[0] or filled[0].startswith("`"))
