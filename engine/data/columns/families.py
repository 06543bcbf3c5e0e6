"""Finds a table's family of features, such as 500 markers, beside which `fat_mass` stands apart.

A family is known by its names (wavelengths, or gene_1, gene_2, …) or, where every name differs, by its values being of
one kind. A table of unlike columns has none.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.data import vocabulary
from engine.data.cells.table import Hint, blocks
from engine.data.columns.column import Column, Kind
from engine.data.columns.gap_codes import NINES
from engine.data.names import is_numeric_name

_LEAST_WAVELENGTHS = 10
_LEAST_OF_A_STEM = 20
"""Fewer may be the items of a questionnaire, among other clinical columns."""
_LEAST_BY_VALUES = 30
_SURE_BY_VALUES = 100
"""A panel of fewer laboratory values, each in its own units, is a clinical table."""
_LEAST_ALIKE = 12
_HIGHEST_ANSWER = 10
_ROWS_LOOKED_AT = 300
_AXIS, _CALLS = "\taxis", "\tcalls"
_STEM_END = re.compile(r"\d.*|(?<=__).+", re.DOTALL)


def _stem(column: Column) -> str:
    """Returns what the names of one family share."""
    if column.kind is Kind.GENOTYPE:
        return _CALLS
    return _AXIS if is_numeric_name(column.key) else _STEM_END.sub("0", column.key)


def outside_stems(columns: Sequence[Column], least: int = 3) -> list[Column]:
    """Returns the columns whose stem fewer than `least` have."""
    stems = list(map(_stem, columns))
    sizes = Counter(stems)
    common = {stem for stem, size in sizes.items() if size >= least}
    if sizes[_AXIS] >= _LEAST_WAVELENGTHS:
        common.add(_AXIS)
    return [column for column, stem in zip(columns, stems, strict=True) if stem not in common]


def find_family(columns: Sequence[Column]) -> list[Column]:
    """Returns the family among the measurements of one table, or nothing if they have none."""
    if columns and Hint.SAMPLE_TRAIT in (hints := columns[0].table.hints).values():
        return [column for column in columns if column.name not in hints]
    others = outside_stems(columns, _LEAST_OF_A_STEM)
    loose = set(others)
    named = [column for column in columns if column not in loose]
    apart = _unlike_the_family(others, named) if others else set()
    family = [] if apart is None else [column for column in columns if column not in apart]
    return [] if not family or _are_answers(family) else family


def are_alike(columns: Sequence[Column]) -> bool:
    """Returns whether columns too few to be a family may still be one panel, such as the counts of a dozen phyla."""
    if len(columns) < _LEAST_ALIKE or not all(column.is_measurement for column in columns) or _are_answers(columns):
        return False
    return 10 * len(outside_stems(columns)) < len(columns) or _Traits.of(columns).are_of_one_kind(_LEAST_ALIKE)


def shares_of_zeros(families: list[list[Column]]) -> dict[str, float]:
    """Returns by key how often a count or an abundance is 0 in the files. Markers and flags are neither."""
    zeros, sizes = Counter[str](), Counter[str]()
    for family in filter(None, families):
        table, places = family[0].table, [column.place for column in family]
        lows, highs = (ends[places] for ends in table.extremes)
        most = np.fmax.reduce(highs)
        if np.fmin.reduce(lows) != 0 or 1 < most <= 2 or (most == 1 and all(column.whole for column in family)):
            return {}
        counts = sum(np.count_nonzero(table.cells[rows] == 0, axis=0) for rows in blocks(*table.cells.shape))
        keys = [column.key for column in family]
        zeros.update(dict(zip(keys, np.take(counts, places).tolist(), strict=True)))
        sizes.update(dict.fromkeys(keys, table.size))
    return {key: round(count / sizes[key], 4) for key, count in zeros.items()}


def _are_answers(columns: Sequence[Column]) -> bool:
    """Returns whether the columns are flags and ratings. Markers have three values, or names like rs12, or are many."""
    markers = (column.kind is Kind.GENOTYPE or vocabulary.MARKER.fits(column.name) for column in columns)
    if len(columns) >= _SURE_BY_VALUES or 2 * sum(markers) > len(columns):
        return False
    first_rows = (column.numbers()[:_ROWS_LOOKED_AT] for column in columns)
    levels = [set(numbers[np.isfinite(numbers)].tolist()) for numbers in first_rows]
    answers = [values <= set(range(_HIGHEST_ANSWER + 1)) and values - {5, 9} != {0, 1, 2} for values in levels]
    return bool(np.mean(answers) > 0.5)


def _unlike_the_family(others: list[Column], named: list[Column]) -> set[Column] | None:
    """Returns those of the `others` that stand apart from the family, or None where there is no family."""
    traits = _Traits.of(others)
    if traits.are_of_one_kind():
        family, usual = others, traits
    elif len(named) < 2 * len(others):
        # Some of a hundred metabolites may share a stem, and the rest be too few to tell by themselves.
        family = [*others, *named]
        if not named or not (usual := _Traits.of(family)).are_of_one_kind():
            return None
    elif set(map(_stem, named)) in ({_AXIS}, {_CALLS}):
        return {column for column in others if column.kind is Kind.NUMBER}
    else:
        family = named[:: 1 + len(named) // 500]
        usual = _Traits.of(family)
    styles = Counter(_style(column.name) for column in family)
    shares = {style: count / len(family) for style, count in styles.items()}
    odd = {"word": shares.get("word", 0) < 0.05, "capitals": shares.get("coded", 0) > 0.98, "coded": False}
    oddly_named = np.array([odd[_style(column.name)] for column in others])
    unlike = traits.unlike(usual) | (oddly_named & ~traits.plainly_of(usual))
    return {
        column
        for column, is_unlike in zip(others, unlike.tolist(), strict=True)
        if column.kind is Kind.NUMBER and (is_unlike or vocabulary.SAMPLE_TRAIT.fits(column.name))
    }


def _style(name: str) -> str:
    if _STEM_END.search(name):
        return "coded"
    return "capitals" if name.isupper() else "word"


@dataclass(frozen=True)
class _Traits:
    """What the values of some columns are like, with one entry for each. Shares are of cells that are not gaps or 0."""

    filled: Floats
    fractional: Floats
    negative: Floats
    level: Floats
    """log₁₀ of the mean size."""
    spread: Floats
    """log₁₀ of the standard deviation over the mean size."""

    @classmethod
    def of(cls, columns: Sequence[Column]) -> "_Traits":
        table = columns[0].table
        cells = table.cells[:: 1 + table.size // _ROWS_LOOKED_AT].take([column.place for column in columns], axis=1)
        values = table.numbers(cells) if any(column.words for column in columns) else cells
        # It is not known yet whether a run of nines is real.
        present = np.isfinite(values) & ~np.isin(values, NINES)
        known = np.maximum(1, present.sum(axis=0))
        values = np.where(present, values.clip(-1e100, 1e100), 0)
        filled = np.count_nonzero(values, axis=0)
        size = np.abs(values).sum(axis=0) / known
        centred = np.where(present, values - values.sum(axis=0) / known, 0)
        deviation = np.sqrt(np.square(centred).sum(axis=0) / known)
        fractional = np.sum(values != values.round(), axis=0) / np.maximum(1, filled)
        negative = np.sum(values < 0, axis=0) / np.maximum(1, filled)
        # A constant column says nothing of its kind.
        size = np.where(deviation > 1e-12 * size, size, np.nan)
        return cls(filled / known, fractional, negative, np.log10(size), np.log10(deviation / size))

    @property
    def _telling(self) -> Flags:
        """Returns the columns whose being whole says something.

        Large numbers are rounded, and a few are whole by chance.
        """
        return (self.level < 3) & (self.filled > 0.5)

    def are_of_one_kind(self, least: int = _LEAST_BY_VALUES) -> bool:
        if (varies := np.isfinite(self.level)).sum() < least:
            return False
        whole = self.fractional[varies] < 0.5
        if whole.mean() > 0.1 and np.mean(whole & self._telling[varies]) > 0.1 and whole.mean() < 0.9:
            return False
        low, high = np.percentile(self.level[varies], [25, 75])
        return bool(varies.sum() >= _SURE_BY_VALUES or high - low < 0.3 or np.median(self.spread[varies]) > 0)

    def plainly_of(self, family: "_Traits") -> Flags:
        """Returns the columns that fit a family so narrow that nothing else would. Any may be standardised, though."""
        fits = np.full(len(self.level), np.mean(family.negative) < 0.1)
        for values, usual in ((self.level, family.level), (self.spread, family.spread)):
            low, high = np.fmin.reduce(usual), np.fmax.reduce(usual)
            fits &= (high - low < 0.5) & (np.abs(values - (low + high) / 2) <= high - low)
        return fits

    def unlike(self, family: "_Traits") -> Flags:
        whole, telling = family.fractional < 0.5, family._telling
        found = (self.fractional > 0.5) & (whole.mean() > 0.95) & (family.level < 3).any() & (self.filled > 0.5)
        found |= (self.fractional == 0) & self._telling & (np.mean(whole & telling) < 0.05) & (whole.mean() < 0.9)
        found |= (self.negative > 0.2) & (np.mean(family.negative > 0) < 0.02)
        # Rare features are small and spread widely, so those extremes count for less, or not at all.
        found |= (-self.level > _fence(-family.level)) & (self.filled > 0.3)
        return found | (self.level > _fence(family.level)) | (-self.spread > _fence(-family.spread))


def _fence(logs: Floats) -> float:
    """Returns the limit past the bulk by half of its width, and past a gap of a factor of 3 in which no column lies."""
    if not len(ordered := np.sort(logs[np.isfinite(logs)])):
        return np.inf
    low, high = np.percentile(ordered, [10, 90])
    reach = np.maximum(ordered + 0.5, high + (high - low) / 2)
    return float(reach[np.argmax(np.append(ordered[1:], np.inf) > reach)])
