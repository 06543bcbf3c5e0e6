"""How a column's cells become the numbers of a feature."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind
from engine.base.errors import InputError
from engine.base.phrases import counted, joined, quoted
from engine.data.cells import genotypes
from engine.data.cells.bands import middle, read_band
from engine.data.cells.identity import UNKNOWN, Identity, complement
from engine.data.cells.marks import GAP
from engine.data.cells.pairs import read_pair
from engine.data.cells.spelling import NO_WORDS, YES_WORDS, Form, Word, read_word, spell_number
from engine.data.cells.table import word_places
from engine.data.cells.units import SAME, Values
from engine.data.columns.column import Column, Kind
from engine.data.names import column_key, study_key

_UNREADABLE, _AT_THE_FLOOR = np.inf, -np.inf
LARGEST_VALUE = 1e100
_MOST_CYCLES = 50
_MANY_GAPS = 10
"""In percent. Filling fewer changes the error by less than its interval shows."""


@dataclass(frozen=True)
class Coding:
    """Numbers stand as they are. Genotypes count the allele `level`. Categories give 1 for `level`, else 0."""

    kind: Kind = Kind.NUMBER
    level: str = ""
    """The allele or the level that is counted. It is blank for the feature of a category's rare levels."""
    levels: frozenset[str] = frozenset()
    merged: frozenset[str] = frozenset()
    """Further levels that give 1."""
    reach: float = 0.0
    """Where numbers come in bands: how far beyond its end an open band is taken to lie."""
    part: int = 0
    """Where numbers come in pairs: 1 for the first of the two, and 2 for the second."""
    scale: float = 1.0
    offset: float = 0.0
    """These two convert one file's numbers: to the target's unit, or to copies of the target's allele."""

    def counts(self, level: str) -> bool:
        return level == self.level or level in self.merged

    def of(self, numbers: Values) -> Values:
        """Converts plain numbers. A lone number in a column of pairs is the first of the two."""
        if self.part == 2:
            return numbers * np.nan
        return numbers * self.scale + self.offset

    def value(self, word: Word, below_limit: str | None = None) -> float:
        if self.kind is Kind.CATEGORY:
            key = study_key(word.text)
            return float(self.counts(key)) if key in self.levels else np.nan
        if self.reach and (band := read_band(word.text)):
            return middle(band, self.reach)
        if word.form is Form.MISSING:
            return np.nan
        if not self.scale:
            return 0.0
        if self.part and (pair := read_pair(word.text)):
            return pair[self.part - 1]
        if self.kind is Kind.NUMBER and word.form is Form.BELOW_LIMIT and below_limit:
            if below_limit == GAP:
                return np.nan
            return _AT_THE_FLOOR if np.isnan(word.limit) else self.of(word.limit / 2)
        if self.kind is Kind.NUMBER:
            return _UNREADABLE if np.isnan(word.number) else self.of(word.number)
        call = genotypes.read_call(word.text) if self.kind is Kind.GENOTYPE else None
        if call is None or (len(self.levels) > 1 and not self.levels.issuperset(call)):
            return _UNREADABLE
        return call.count(self.level) if call else np.nan


AS_NUMBER = Coding()
_OTHER_ALLELE, _ABSENT_ALLELE = Coding(scale=-1, offset=2), Coding(scale=0)
_FLAG_IN_WORDS = Coding(Kind.CATEGORY, "t", YES_WORDS | NO_WORDS | {"t", "f"}, YES_WORDS)


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    key: str
    column_name: str
    coding: Coding = AS_NUMBER
    floor: float = 0.0
    """The value of a cell such as <LOD, where those are read as low."""
    identity: Identity = UNKNOWN
    is_flag: bool = False
    """Whether the studies have only 0 and 1 for it."""
    zeros: float = 0.0
    """The share of the studies' samples that have none of it, if it is a count or an abundance among many."""

    @classmethod
    def numeric(cls, name: str) -> "Feature":
        return cls(name, column_key(name), name)

    def coding_of(self, column: Column) -> Coding:
        """Returns the coding for a column of any table. A marker counts its own allele, however that spells it."""
        coding, given = self.coding, column.identity
        if column.conversion != SAME and coding.kind is Kind.NUMBER:
            return replace(coding, scale=column.conversion.scale, offset=column.conversion.offset)
        if self.is_flag and column.words and _holds_flags(column):
            return _FLAG_IN_WORDS
        allele = self.identity.counted
        if not allele and coding.kind is Kind.GENOTYPE and coding.level.isalpha():
            allele = coding.level
        if not allele and not (coding.kind is Kind.GENOTYPE and given.counted and column.kind is Kind.NUMBER):
            return coding
        spelt = complement if column.flipped else str
        turned = bool(allele and given.counted) and given.counted != spelt(allele)
        if len(coding.levels) > 2 and len(given.alleles) == 2 and allele not in given.alleles:
            return _ABSENT_ALLELE
        if column.kind in (Kind.NUMBER, Kind.EMPTY):
            counts = _OTHER_ALLELE if turned else AS_NUMBER
            return counts if given.counted or coding.kind is Kind.NUMBER else coding
        if any(word.text[:1].isdigit() for word in column.words):
            return Coding(Kind.GENOTYPE, "0" if turned else "1", frozenset("01"))
        alleles = coding.levels if coding.level.isalpha() else frozenset()
        return Coding(Kind.GENOTYPE, spelt(allele), frozenset(map(spelt, alleles)))


def _holds_flags(column: Column) -> bool:
    return set(map(study_key, column.distinct()[0])) - {""} <= _FLAG_IN_WORDS.levels


class Coder:
    """Gives any rows of some columns as features, with NaN for gaps and for a column that is None."""

    def __init__(self, features: Sequence[Feature], columns: Sequence[Column | None], below_limit: str | None) -> None:
        self._columns = known = {position: column for position, column in enumerate(columns) if column}
        self._floors = np.array([feature.floor for feature in features])
        self._features = features
        self._codings = codings = {position: features[position].coding_of(column) for position, column in known.items()}
        of_column: dict[Column, list[int]] = defaultdict(list)
        for position, column in known.items():
            if column.stray is not None and column.kind is codings[position].kind:
                raise self._unreadable(position, column.stray)
            of_column[column].append(position)
        alike: dict[tuple[object, ...], list[Column]] = defaultdict(list)
        for column, positions in of_column.items():
            alike[column.table, bool(column.words), *(codings[position] for position in positions)].append(column)
        self._batches = []
        for batch in alike.values():
            decoder = _Decoder(batch, [codings[position] for position in of_column[batch[0]]], below_limit)
            self._batches.append((np.ravel([of_column[column] for column in batch]), decoder))

    def rows(self, rows: Ints) -> Floats:
        whole = len(self._batches) == 1 and np.array_equal(self._batches[0][0], np.arange(len(self._features)))
        # Column by column in memory, since each batch fills a few of them.
        coded = np.full((len(rows), 0 if whole else len(self._features)), np.nan, order="F")
        chosen = {table: table.cells[rows] for table in {decoder.table for _, decoder in self._batches}}
        for positions, decoder in self._batches:
            cells = decoder.decode(chosen[decoder.table])
            if decoder.has_floors:
                np.copyto(cells, self._floors[positions], where=cells == _AT_THE_FLOOR)
            largest = max(np.fmax.reduce(cells, axis=None, initial=0), -np.fmin.reduce(cells, axis=None, initial=0))
            if largest > LARGEST_VALUE:
                row, place = np.argwhere(np.abs(cells) > LARGEST_VALUE)[0]
                if np.isinf(cells[row, place]):
                    raise self._unreadable(positions[place], rows[row])
                cell = self._columns[positions[place]].cell(rows[row])
                raise InputError(f"{cell}, which is too large to be a measurement. If it marks a gap, leave it empty.")
            if whole:
                return cells
            coded[:, positions] = cells
        return coded

    def _unreadable(self, position: int, row: int) -> InputError:
        coding, column = self._codings[position], self._columns[position]
        if coding.kind is Kind.NUMBER and read_word(column.texts()[row], ".").form is Form.BELOW_LIMIT:
            return NeedsChoice(f"{column.cell(row)}, which marks a value below a limit.", Setting.BELOW_LIMIT)
        alleles = f"a genotype of the alleles {', '.join(sorted(coding.levels))}"
        expected = alleles if coding.kind is Kind.GENOTYPE else "a number like the others"
        return column.refusal(row, f"not {expected}")


class _Decoder:
    """Decodes the columns of one table that each give features with these codings."""

    def __init__(self, columns: list[Column], codings: list[Coding], below_limit: str | None) -> None:
        self.table, self._places = columns[0].table, np.array([column.place for column in columns])
        self._codings, self._below_limit = codings, below_limit
        self._worded = bool(columns[0].words) or self._codings != [AS_NUMBER]
        used = sorted({place for column in columns for place in column.word_places})
        self._values = self._coded([*(self.table.words[place] for place in used), Word("", Form.MISSING)])
        self.has_floors = bool(np.any(self._values == _AT_THE_FLOOR))
        self._row_of = np.full(len(self.table.words) + 1, len(used), np.int32)
        self._row_of[used] = np.arange(len(used))

    def _coded(self, words: list[Word]) -> Floats:
        return np.array([[coding.value(word, self._below_limit) for coding in self._codings] for word in words], float)

    def decode(self, rows: Floats) -> Floats:
        cells = rows.take(self._places, axis=1)
        if not self._worded:
            return cells
        coded, plain = self._values.take(self._row_of[word_places(cells)], axis=0), np.isfinite(cells)
        if self._codings[0].kind is Kind.NUMBER:
            for place, coding in enumerate(self._codings):
                np.copyto(coded[..., place], coding.of(cells), where=plain)
        elif plain.any():
            numbers, places = np.unique(cells[plain], return_inverse=True)
            words = [Word(spell_number(number), Form.NUMBER) for number in numbers.tolist()]
            coded[plain] = self._coded(words)[places]
        return coded.reshape(len(rows), len(self._places) * len(self._codings))


def floor_of(columns: Sequence[Column]) -> float:
    """Returns the value for a cell below an unstated limit.

    It is half the least value, or the least itself if that is not positive.
    """
    # The less there is of a target, the more cycles a qPCR takes to find it.
    if any(word.text.casefold() == "undetermined" for column in columns for word in column.words):
        most = max(np.fmax.reduce(column.numbers(), initial=0) for column in columns)
        if 15 < most <= _MOST_CYCLES:
            return float(most)
    least = min(np.fmin.reduce(column.numbers(), initial=np.inf) for column in columns)
    return 0.0 if np.isinf(least) else float(min(least, least / 2))


def filling_notes(features: Sequence[Feature], gaps: Floats, rows: int, where: str, whose: str = "") -> list[Decision]:
    """Returns the decision on filled gaps, if any. `gaps` counts each feature's, and one column's share theirs."""
    holed = np.flatnonzero(gaps).tolist()
    if not (counts := Counter({features[place].column_name: int(gaps[place]) for place in holed})):
        return []
    share = 100 * counts.total() / (rows * len({feature.column_name for feature in features}))
    kinds, fillings = {features[place].coding.kind for place in holed}, []
    if kinds - {Kind.CATEGORY}:
        fillings.append("the feature's mean")
    if Kind.CATEGORY in kinds:
        fillings.append("the shares of the category's levels")
    how = " or ".join(fillings)
    most = joined([f"{quoted(name)} ({count:,})" for name, count in counts.most_common(3)])
    text = (
        f"Filled in {counted(counts.total(), 'missing feature value')}{whose} ({share:.2g}% of all), each with "
        f"{how} {where}. The gaps were {'most often ' if len(counts) > 3 else ''}in {most}."
    )
    names = tuple(name for name, _ in counts.most_common(3))
    return [Decision(DecisionKind.FILLED, text, names, counts.total(), weighty=share >= _MANY_GAPS)]
