"""A file's cells, numbers and words alike, in one array of floats.

A cell holds its number, NaN for a gap, or a NaN whose spare bits give a word's place in the table's vocabulary.
So a table of genotype letters takes no more memory than one of numbers, and either can be turned without a copy.
"""

import math
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import quoted
from engine.data.cells import limits
from engine.data.cells.identity import Identity
from engine.data.cells.spelling import LEVELS_OR_GAPS, MISSING_MARKS, Form, Word, plain_number, read_word, spell_number

_FIRST_WORD = 0x7FFC_0000_0000_0000
_BLOCK_CELLS = 500_000


def word_places(cells: Floats) -> Ints:
    """Returns each cell's place in the vocabulary, or -1 where it holds no word."""
    return np.maximum(cells.view(np.int64), _FIRST_WORD - 1) - _FIRST_WORD


def word_cells(places: Ints) -> Floats:
    return (places.astype(np.int64) + _FIRST_WORD).view(np.float64)


def blocks(count: int, cells_each: int) -> Iterator[slice]:
    """Yields stretches of rows or columns that are small enough to copy freely, and to keep the window responsive."""
    step = max(1, _BLOCK_CELLS // max(1, cells_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


class Vocabulary(dict[str | float, float]):
    """Maps the text of a cell to the float that stands for it."""

    def __init__(self, file: str, decimal: str) -> None:
        self.file = file
        self.decimal = decimal
        self.words: list[Word] = []
        self._cells: dict[str | Word, float] = {}
        self.verbatim = _Verbatim(self).__getitem__

    def __missing__(self, text: str | float) -> float:
        if isinstance(text, float):
            return text if math.isfinite(text) else self[str(text)]
        if self.decimal == ".":
            number = plain_number(text)
        else:
            number = None if "." in text else plain_number(text.replace(",", "."))
        if number is not None:
            return number
        word = read_word(text, self.decimal)
        if word.form is Form.NUMBER:
            return word.number
        key = word.text.casefold()
        is_gap = key in MISSING_MARKS and key not in LEVELS_OR_GAPS
        self[text] = math.nan if is_gap else self.enter(word)
        return self[text]

    def enter(self, word: Word) -> float:
        # One label may stand for different codes in two columns.
        key = word if word.is_coded else word.text
        if key not in self._cells:
            if len(self.words) >= limits.MOST_DISTINCT_WORDS:
                raise InputError(
                    f"{self.file} has more than {limits.MOST_DISTINCT_WORDS:,} different cells that are not plain "
                    "numbers. Save it with plain numbers, and without its text columns."
                )
            (self._cells[key],) = struct.unpack("d", struct.pack("q", _FIRST_WORD + len(self.words)))
            self.words.append(word)
        return self._cells[key]


class _Verbatim(dict[str, float]):
    """Keeps the spelling of a number or a gap too, for a cell that may be a label: 007, 1.10 or NA."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def __missing__(self, text: str) -> float:
        return self.setdefault(text, self._vocabulary.enter(read_word(text, self._vocabulary.decimal)))


class Hint(Enum):
    """What the program that wrote a table means by one of its columns."""

    BOOKKEEPING = auto()
    ID = auto()
    SAMPLE_TRAIT = auto()
    """It describes the sample, and all the columns with no such hint are one family of features."""


@dataclass(frozen=True, eq=False)
class Table:
    input: Input
    """The file, with every option as it was read."""
    header: tuple[str, ...]
    """One name a column, blank where the file gives none."""
    cells: Floats
    words: Sequence[Word]
    lines: Ints
    """Each row's number in the file: its column's number, once the table is turned."""
    sheets: tuple[str, ...] = ()
    """All the worksheets of its workbook."""
    notes: tuple[Finding, ...] = ()
    withheld: frozenset[int] = frozenset()
    """The columns whose cells a project has not kept."""
    identities: Mapping[int, Identity] = field(default_factory=dict)
    """The features' identities by their columns' places, where the file describes them."""
    hints: Mapping[str, Hint] = field(default_factory=dict)
    """What the file's program means by its own columns, by their titles."""
    preamble: tuple[str, ...] = ()
    """The lines of a text file that stand above its header."""
    weight_type: str = ""
    """What a polygenic score's weights are, as its preamble says."""

    @property
    def file(self) -> str:
        sheet = self.input.options.sheet
        return f"{self.input.name} (sheet {quoted(sheet)})" if sheet and len(self.sheets) != 1 else self.input.name

    @property
    def size(self) -> int:
        return len(self.cells)

    @property
    def headed(self) -> bool:
        return any(self.header)

    @property
    def rows_above_header(self) -> int:
        """Returns how many full rows just above the header were read. They matter if samples are in columns."""
        return int(np.sum(self.lines < (self.input.options.header_row or 0)))

    @cached_property
    def extremes(self) -> tuple[Floats, Floats]:
        """Returns each column's least and greatest plain number, or NaN where it has none."""
        return np.fmin.reduce(self.cells), np.fmax.reduce(self.cells)

    @cached_property
    def word_numbers(self) -> Floats:
        return np.array([word.number for word in self.words])

    def numbers(self, cells: Floats) -> Floats:
        """Returns some of the table's cells as plain numbers, with NaN for all that are not."""
        places = word_places(cells)
        found = places >= 0
        numbers = cells.copy()
        numbers[found] = self.word_numbers[places[found]]
        return numbers

    @cached_property
    def _text_words(self) -> Flags:
        numberless = (Form.TEXT, Form.DATE, Form.NEARLY_NUMBER)
        return np.array([word.form in numberless for word in self.words] + [False])

    @cached_property
    def _gap_words(self) -> Flags:
        return np.array([word.form is Form.MISSING for word in self.words] + [True])

    def is_gap(self, cells: Floats) -> Flags:
        return np.isnan(cells) & self._gap_words[word_places(cells)]

    def is_text(self, cells: Floats) -> Flags:
        """Returns which of these cells are neither numbers nor gaps."""
        return self._text_words[word_places(cells)]

    def texts(self, cells: Floats) -> list[str]:
        """Returns a row or column of the table's cells as text, blank for a gap."""
        texts = []
        for place, number in zip(word_places(cells).tolist(), cells.tolist(), strict=True):
            if place >= 0:
                texts.append(self.words[place].text)
            elif math.isnan(number):
                texts.append("")
            else:
                texts.append(spell_number(number))
        return texts

    def distinct(self, place: int) -> tuple[Floats, Ints]:
        """Returns a column's different cells, and each row's place among them."""
        if place not in self._distinct:
            cells = self.cells[:, place].copy()
            if np.isnan(cells).all():
                # Words can be counted, which is far quicker than sorting. The code 0 is a gap.
                codes = word_places(cells) + 1
                used = np.bincount(codes) > 0
                found = np.r_[np.nan, word_cells(np.arange(len(used) - 1))][used]
                places = (np.cumsum(used) - 1)[codes]
            else:
                found, places = np.unique(cells.view(np.int64), return_inverse=True)
            self._distinct[place] = found.view(float), places
        return self._distinct[place]

    @cached_property
    def _distinct(self) -> dict[int, tuple[Floats, Ints]]:
        return {}

    def place(self, row: int, name: str) -> str:
        """Returns where to find a cell in the file."""
        if self.input.options.samples_in_columns:
            return f"{self.file}, row {quoted(name)}, column {self.lines[row]}"
        return f"{self.file}, row {self.lines[row]}, column {quoted(name)}"

    def rows(self, kept: slice | Ints, *notes: Finding) -> "Table":
        return replace(self, cells=self.cells[kept], lines=self.lines[kept], notes=(*self.notes, *notes))

    def without_descriptions(self, count: int, undo: tuple[Undo, ...]) -> "Table":
        """Returns the table from the row that follows its header and so many rows of units or labels."""
        if not count:
            return self
        start = self.rows_above_header
        first, last = self.lines[[start, start + count - 1]]
        rows = f"row {first}" if count == 1 else f"rows {first} to {last}"
        text = f"Skipped the units or labels in {rows} of {self.file}."
        return self.rows(slice(start + count, None), Decision(DecisionKind.SKIPPED_ROWS, text, (), count, undo))
