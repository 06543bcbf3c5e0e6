"""Drops the totals, averages and remarks that end a spreadsheet, or each of its blocks."""

import re

import numpy as np

from engine.base.arrays import Flags
from engine.base.phrases import counted, listed
from engine.data import hints
from engine.data.reading.table import Table, blocks, word_places

_SURE = re.compile(r"(?:sub-?|\w+ )?totals?:?|(?:sum|summe|gesamt|mean|average|avg):?", re.IGNORECASE)
# These could as well name a sample or a site, so they count only beside a sure one.
_POSSIBLE = re.compile(r"(?:median|sd|st\.?dev|std|sem|cv|min|max|count|n):?", re.IGNORECASE)
_LIMIT = re.compile(
    r"(?:\w+ )?(?:[lu]?lo[dq]|mdl|(?:detection|quantification) limits?|limits? of \w+|missing data freq)"
    r"\W*(?: \(.*\))?",
    re.IGNORECASE,
)
_MOST_FOOTER_ROWS = 12


def without_footers(table: Table) -> Table:
    """Drops the last few rows if they are limits of detection or the like, as instruments add after a blank line."""
    if table.input.options.samples_in_columns:
        return table
    tail = range(max(1, table.size - _MOST_FOOTER_ROWS, table.size // 2), table.size)
    start = table.size
    for row in reversed(tail):
        if not _LIMIT.fullmatch(_label(table, row)):
            break
        start = row
    breaks = (np.flatnonzero(np.diff(table.lines) > 1) + 1).tolist()
    if len(breaks) == 1 and breaks[0] in tail and _starts_a_footer(table, breaks[0]):
        start = min(start, breaks[0])
    labels = [_label(table, row) for row in range(start, table.size)]
    return table.rows(slice(start), f"Skipped the footer of {table.file}: {listed(labels)}.") if labels else table


def _starts_a_footer(table: Table, start: int) -> bool:
    """Samples have labels, such as their plate, or else numbers in their names. A footer's rows have only titles."""
    labelled = table.is_text(table.cells[:start][-50:]).all(axis=0)
    if _LIMIT.fullmatch(_label(table, start)):
        return True
    if labelled.sum() != 1:
        return bool(labelled.any() and (table.is_text(table.cells[start:])[:, labelled].sum(axis=1) <= 1).all())
    names = [table.texts(cells[labelled])[0] for cells in table.cells[max(0, start - 20) :]]
    like_samples = [any(map(str.isdigit, name)) or hints.names_control(name) for name in names]
    return all(like_samples[: start - table.size]) and not any(like_samples[start - table.size :])


def _label(table: Table, row: int) -> str:
    return next(filter(None, table.texts(table.cells[row])), "")


def without_totals(table: Table) -> Table:
    table = without_footers(table)
    dropped = _labelled_totals(table)
    end = table.size
    while end > 1 and (dropped[end - 1] or _is_remark(table, end - 1)):
        end -= 1
    end -= _adds_up(table, end)
    dropped[end:] = True
    if not dropped.any():
        return table
    starts = [_label(table, row) for row in np.flatnonzero(dropped).tolist()]
    note = f"Skipped {counted(len(starts), 'row')} of totals or remarks in {table.file}: {listed(starts)}."
    return table.rows(np.flatnonzero(~dropped) if dropped[:end].any() else slice(end), note)


def _rows_with(table: Table, pattern: re.Pattern[str]) -> Flags:
    found = np.zeros(table.size, dtype=bool)
    if places := [place for place, word in enumerate(table.words) if pattern.fullmatch(word.text)]:
        for stretch in blocks(*table.cells.shape):
            found[stretch] = np.isin(word_places(table.cells[stretch]), places).any(axis=1)
    return found


def _labelled_totals(table: Table) -> Flags:
    """A sample called Total, or rated "average", has the other labels that samples have. A total lacks them."""
    sure = _rows_with(table, _SURE)
    if not 0 < sure.sum() <= table.size / 2:
        return np.zeros_like(sure)
    found = sure | _rows_with(table, _POSSIBLE)
    if not (samples := np.flatnonzero(~found)[:50]).size:
        return np.zeros_like(sure)
    usual = table.is_text(table.cells[samples]).sum(axis=1).min()
    if usual <= 1:
        at_end = np.logical_and.accumulate(found[::-1])[::-1]
        return at_end & (np.sum(sure & at_end) == sure.sum() <= 2)
    for row in np.flatnonzero(found):
        found[row] = table.is_text(table.cells[row]).sum() == 1
    return found & (found.sum() <= table.size / 3)


def _is_remark(table: Table, row: int) -> bool:
    filled = list(filter(None, table.texts(table.cells[row])))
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
