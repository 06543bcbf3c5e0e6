"""Widens a table that has a row for each sample and assay, as Olink and laboratory systems export them."""

from collections.abc import Set
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.phrases import counted, listed, quoted
from engine.data import vocabulary
from engine.data.cells import limits
from engine.data.cells.table import Table
from engine.data.columns.column import Column, Kind
from engine.data.columns.profile import Profile
from engine.data.names import column_key, id_key

WIDEST_LONG_TABLE = 100
_VALUES = ("npx", "value", "result", "aval", "lbstresn", "lborres", "valuenum", "conc", "concentration", "abundance")
_OTHER_VALUES = ("intensity", "expression", "absorbance", "area", "level", "count", "counts", "reads", "ct", "cq")
_LEAST_UNNAMED_ASSAYS = 8
"""Fewer levels, under a name that does not say what they are, may as well be the conditions of an experiment."""
_LEAST_FILLED = 0.05


@dataclass(frozen=True, eq=False)
class _Labels:
    column: Column
    names: list[str]
    codes: Ints
    """Each row's place among the names."""

    @classmethod
    def of(cls, column: Column) -> "_Labels":
        labels, places = column.distinct()
        _, firsts, codes = np.unique(list(map(id_key, labels)), return_index=True, return_inverse=True)
        return cls(column, [labels[first] for first in firsts.tolist()], codes[places])


def widened(found: Profile, assays: str | None, values: str | None, wanted: Set[str]) -> Table | None:
    """Returns the wide table, or None unless it is long. `wanted` holds the keys of the columns that the user named."""
    table, named = found.table, [column for column in found.columns.values() if column.named]
    if assays == "" or len(table.header) > WIDEST_LONG_TABLE:
        return None
    if absent := [name for name in (assays, values) if name and not found.find(name)]:
        raise NeedsChoice(f"{table.file} has no column {quoted(absent[0])}.", Setting.VALUES, file=table.input.name)
    key, value = found.find(assays or ""), found.find(values or "")
    if not (samples := _samples([column for column in named if column is not key], sure=bool(key))):
        return None
    within = [column for column in named if column is not samples.column and not _follows(column.cells, samples.codes)]
    if not (keys := _Labels.of(key) if key else _assays(within, samples, wanted)):
        return None
    rows, told_by = _sample_rows(samples, keys, [column for column in within if column is not keys.column])
    loose = [column for column in within if column is not keys.column and not _follows(column.cells, rows)]
    measured = [column for column in loose if column.kind in (Kind.NUMBER, Kind.GENOTYPE) or column.key in _VALUES]
    measured = [column for column in measured if not (rows.any() and _follows(column.cells, keys.codes))]
    if not (value := value or _values(measured, keys, wanted, table, sure=bool(key))):
        return None
    return _spread(
        found, rows, keys, value, [column for column in named if column not in loose], [samples.column, *told_by]
    )


def _samples(columns: list[Column], *, sure: bool) -> _Labels | None:
    """Returns the ids that repeat or, beside a column that is surely of assays, the labels with the most levels."""
    others = [column for column in columns if not _names_assays(column.name)]
    candidates = [column for column in others if column.kind is Kind.ID or vocabulary.SAMPLE.fits(column.name)]
    if not candidates and (sure or len(others) < len(columns)):
        candidates = [column for column in others if column.kind in (Kind.CATEGORY, Kind.TEXT)]
    # An id with a word for each row has no repeats, which spares an ordinary table the rest.
    found = (_Labels.of(column) for column in candidates if 2 * len(column.words) <= column.table.size)
    repeated = (labels for labels in found if 2 * len(labels.names) <= len(labels.codes))
    return max(
        repeated, key=lambda labels: (vocabulary.SPECIMEN.fits(labels.column.name), len(labels.names)), default=None
    )


def _names_assays(name: str) -> bool:
    return vocabulary.FEATURE.fits(name) or vocabulary.ASSAY.fits(name)


def _follows(cells: Floats, codes: Ints) -> bool:
    """Returns whether the rows of one code agree, gaps apart."""
    bits, seen = cells.view(np.int64), np.zeros(codes.max() + 1, np.int64)
    known = bits != np.array(np.nan).view(np.int64)
    seen[codes[known]] = bits[known]
    return bool(np.mean(known & (seen[codes] != bits)) < 0.001)


def _pairs(first: Ints, second: Ints) -> Ints:
    return np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1]


def _assays(columns: list[Column], samples: _Labels, wanted: Set[str]) -> _Labels | None:
    """Returns the labels that best tell a sample's rows apart, and that recur from sample to sample."""
    ranked = []
    for column in columns:
        hinted = _names_assays(column.name)
        labelled = column.kind in (Kind.CATEGORY, Kind.TEXT, Kind.ID) and not vocabulary.OCCASION.fits(column.name)
        coded = hinted and column.whole and not vocabulary.OUTCOME.fits(column.name)
        numbered = vocabulary.FEATURE.fits(column.name) or coded
        if column.key in wanted or not (labelled or numbered):
            continue
        keys = _Labels.of(column)
        cells = _pairs(samples.codes, keys.codes).max() + 1
        hinted = hinted or not wanted.isdisjoint(map(column_key, keys.names))
        dense = cells >= max(2, _LEAST_FILLED * len(keys.names)) * len(samples.names)
        if dense and (len(samples.names) == 1 or cells >= 1.5 * len(keys.names)) and len(keys.names) > 1:
            ranked.append(((hinted, cells, not vocabulary.SAMPLE.fits(column.name), -column.place), keys))
    return max(ranked, key=lambda candidate: candidate[0])[1] if ranked else None


def _sample_rows(samples: _Labels, keys: _Labels, columns: list[Column]) -> tuple[Ints, list[Column]]:
    """Returns each row's place in the wide table.

    An id that has its assays twice is told apart by its study or its visit.
    """
    rows, told_by = samples.codes, list[Column]()

    def repeats(codes: Ints) -> int:
        return int(len(codes) - _pairs(codes, keys.codes).max() - 1)

    for column in sorted(columns, key=lambda column: not vocabulary.STUDY.fits(column.name)):
        if not (left := repeats(rows)):
            break
        finer = _pairs(rows, np.unique(column.cells.view(np.int64), return_inverse=True)[1])
        # A column of values tells every row apart, and leaves each sample one assay.
        least_assays = 0.8 * (len(rows) - left) / (rows.max() + 1)
        assays_per_sample = _pairs(finer, keys.codes).max() / (finer.max() + 1)
        if assays_per_sample > least_assays and repeats(finer) < left:
            rows = finer
            told_by.append(column)
    return rows, told_by


def _values(measured: list[Column], keys: _Labels, wanted: Set[str], table: Table, *, sure: bool) -> Column | None:
    """Returns the column of values.

    Several in a row, or an outcome that differs by row, mark a wide table's repeats.
    """
    if not sure and any(column.key in wanted or vocabulary.OUTCOME.fits(column.name) for column in measured):
        return None
    sure = sure or _names_assays(keys.column.name) or not wanted.isdisjoint(map(column_key, keys.names))
    for name in (*_VALUES, *_OTHER_VALUES):
        found = [column for column in measured if column.key == name]
        found = found or [column for column in measured if name in vocabulary.words_of(column.name)]
        if len(found) == 1 and (sure or len(measured) == 1):
            return found[0]
    if len(measured) == 1 and (sure or len(keys.names) >= _LEAST_UNNAMED_ASSAYS):
        return measured[0]
    if not (sure and 1 < len(measured) <= _LEAST_UNNAMED_ASSAYS):
        return None
    names = [column.name for column in measured]
    cause = f"{table.file} has a row for each sample and {quoted(keys.column.name)}, with numbers in {listed(names)}."
    raise NeedsChoice(cause, Setting.VALUES, file=table.input.name)


def _spread(found: Profile, rows: Ints, keys: _Labels, value: Column, steady: list[Column], by: list[Column]) -> Table:
    table, size, width = found.table, int(rows.max()) + 1, len(keys.names)
    steady = [column for column in steady if column not in (keys.column, value)]
    limits.check_size(table.file, size, width + len(steady))
    limits.check_memory(table.file, size * (width + len(steady)))
    cells, places = np.full((size, len(steady) + width), np.nan), rows * width + keys.codes
    for place, column in enumerate(steady):
        known = column.cells.view(np.int64) != np.array(np.nan).view(np.int64)
        cells[rows[known], place] = column.cells[known]
    numbers = value.numbers()
    known = np.isfinite(numbers)
    counts = np.bincount(places[known], minlength=size * width)
    sums = np.bincount(places[known], numbers[known], minlength=size * width)
    # A table of counts lists only what it found.
    sparse = known.all() and numbers.min() == 1 and not np.any(numbers % 1) and numbers.max() > 100
    spread = np.full(size * width, 0.0 if sparse else np.nan)
    spread[places] = value.cells
    repeated = (counts > 1) | (counts == 1) & np.isnan(spread)
    spread[repeated] = sums[repeated] / counts[repeated]
    cells[:, len(steady) :] = spread.reshape(size, width)
    notes = [
        f"{table.file} has a row for each sample and {quoted(keys.column.name)}. Its {quoted(value.name)} was spread "
        f"into {counted(width, 'column')}, with a row for each {' and '.join(quoted(column.name) for column in by)}."
    ]
    if counts.max() > 1:
        notes.append(f"Averaged the repeats of {counted(int((counts > 1).sum()), 'measurement')}.")
    if sparse and not counts.all():
        notes.append("A count that is not listed was taken as 0.")
    kept = (*steady, keys.column, value)
    if dropped := [column.name for column in found.columns.values() if column.named and column not in kept]:
        notes.append(f"Left out {listed(dropped, 10)} of {table.file}, for differing between a sample's rows.")
    spreading = Decision(DecisionKind.LAYOUT, " ".join(notes), (value.name,), table.size, (Undo("--assays", ""),))
    source = table.input.with_options(assays=keys.column.name, values=value.name)
    header = (*(column.name for column in steady), *keys.names)
    lines = table.lines[np.unique(rows, return_index=True)[1]]
    return replace(table, input=source, header=header, cells=cells, lines=lines, notes=(*table.notes, spreading))
