"""How a column's cells become the numbers of a feature."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import listed
from engine.data.columns.profile import Column, Kind
from engine.data.columns.request import GAP
from engine.data.names import column_key, study_key
from engine.data.reading import genotypes
from engine.data.reading.spelling import Form, Word, read_word, spell_number
from engine.data.reading.table import Table, word_places

_UNREADABLE, _AT_THE_FLOOR = np.inf, -np.inf
_LARGEST_VALUE = 1e100


@dataclass(frozen=True)
class Coding:
    """Numbers stand as they are. Genotypes count the allele `level`. Categories give 1 for `level`, else 0."""

    kind: Kind = Kind.NUMBER
    level: str = ""
    levels: frozenset[str] = frozenset()

    def value(self, word: Word, below_limit: str | None = None) -> float:
        if self.kind is Kind.CATEGORY and study_key(word.text) in self.levels:
            return study_key(word.text) == self.level
        if word.form is Form.MISSING:
            return np.nan
        if self.kind is Kind.NUMBER and word.form is Form.BELOW_LIMIT and below_limit:
            return np.nan if below_limit == GAP else _AT_THE_FLOOR if np.isnan(word.limit) else word.limit / 2
        if self.kind is Kind.NUMBER:
            return _UNREADABLE if np.isnan(word.number) else word.number
        call = genotypes.read_call(word.text) if self.kind is Kind.GENOTYPE else None
        if call is None or (len(self.levels) > 1 and not self.levels.issuperset(call)):
            return _UNREADABLE
        return call.count(self.level) if call else np.nan


AS_NUMBER = Coding()


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    key: str
    column_name: str
    coding: Coding = AS_NUMBER
    floor: float = 0.0
    """The value of a cell such as <LOD, where those are read as low."""

    @classmethod
    def numeric(cls, name: str) -> "Feature":
        return cls(name, column_key(name), name)


class Coder:
    """Gives any rows of some columns as features, with NaN for gaps and for a column that is None."""

    def __init__(self, features: Sequence[Feature], columns: Sequence[Column | None], below_limit: str | None) -> None:
        self._columns = known = {position: column for position, column in enumerate(columns) if column}
        self._floors = np.array([feature.floor for feature in features])
        self._features = features
        batches: dict[tuple[Table, Coding, bool], list[int]] = defaultdict(list)
        for position, column in known.items():
            feature = features[position]
            if column.stray is not None and column.kind is feature.coding.kind:
                raise self._unreadable(position, column.stray)
            batches[column.table, feature.coding, bool(column.words) or feature.coding != AS_NUMBER].append(position)
        self._batches = []
        for (table, coding, worded), positions in batches.items():
            places = np.array([known[position].place for position in positions])
            words = {word.text for position in positions for word in known[position].words}
            values = (coding.value(word, below_limit) if word.text in words else np.nan for word in table.words)
            decoded = np.array([*values, np.nan]) if worded else None
            self._batches.append((table, coding, np.array(positions), places, decoded))

    def rows(self, rows: Ints) -> Floats:
        whole = len(self._batches) == 1 and len(self._columns) == len(self._features)
        coded = np.full((len(rows), 0 if whole else len(self._features)), np.nan)
        for table, coding, positions, places, values in self._batches:
            cells = table.cells[rows].take(places, axis=1)
            if values is not None:
                cells = _decode(cells, coding, values)
                np.copyto(cells, self._floors[positions], where=cells == _AT_THE_FLOOR)
            if (
                max(np.fmax.reduce(cells, axis=None, initial=0), -np.fmin.reduce(cells, axis=None, initial=0))
                > _LARGEST_VALUE
            ):
                row, place = np.argwhere(np.abs(cells) > _LARGEST_VALUE)[0]
                if np.isinf(cells[row, place]):
                    raise self._unreadable(positions[place], rows[row])
                cell = self._columns[positions[place]].cell(rows[row])
                raise InputError(f"{cell}, which is too large to be a measurement. If it marks a gap, leave it empty.")
            if whole:
                return cells
            coded[:, positions] = cells
        return coded

    def _unreadable(self, position: int, row: int) -> InputError:
        coding, column = self._features[position].coding, self._columns[position]
        if coding.kind is Kind.NUMBER and read_word(column.texts()[row], ".").form is Form.BELOW_LIMIT:
            return NeedsChoice(f"{column.cell(row)}, which marks a value below a limit.", Setting.BELOW_LIMIT)
        expected = {
            Kind.NUMBER: "a number like the others",
            Kind.GENOTYPE: f"a genotype of the alleles {', '.join(sorted(coding.levels))}",
            Kind.CATEGORY: f"one of {listed(sorted(coding.levels))}",
        }[coding.kind]
        return NeedsChoice(f"{column.cell(row)}, which is not {expected}.", Setting.IGNORE)


def _decode(cells: Floats, coding: Coding, word_values: Floats) -> Floats:
    plain = np.isfinite(cells)
    coded = np.where(plain, cells, word_values[word_places(cells)])
    if coding.kind is not Kind.NUMBER and plain.any():
        numbers, places = np.unique(cells[plain], return_inverse=True)
        coded[plain] = np.array([coding.value(Word(spell_number(n), Form.NUMBER)) for n in numbers.tolist()])[places]
    return coded


def floor_of(columns: Sequence[Column]) -> float:
    """For a cell that is below an unstated limit: half the least value, or the least if that is not positive."""
    least = min(np.fmin.reduce(column.numbers(), initial=np.inf) for column in columns)
    return 0.0 if np.isinf(least) else float(min(least, least / 2))
