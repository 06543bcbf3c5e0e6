"""A column of a table, with the kind of value that it holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, StrEnum
from typing import TypeVar

import numpy as np

from engine.base.arrays import Flags, Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.data.cells.identity import UNKNOWN, Identity
from engine.data.cells.spelling import Form, Word
from engine.data.cells.spreadsheet_dates import remark_on_dates
from engine.data.cells.table import Table
from engine.data.cells.units import SAME, Conversion
from engine.data.names import column_key

Key = TypeVar("Key")
MOST_CATEGORIES = 30
MOST_LEVELS = 100
"""Of a column with more, the common levels must hold most of the rows."""
LEAST_OF_A_LEVEL = 5
"""Rarer levels are merged: alone, each would fit its few rows' noise."""
_CODE_LABEL = re.compile(r"[^\W\d_]{0,8}[ _#-]?\d+|(?:[A-Z]\.?){1,3}")


class Kind(Enum):
    """Projects save these values, so they cannot be reworded."""

    NUMBER = "numbers"
    BANDS = "ordered bands"
    PAIRS = "pairs of numbers"
    GENOTYPE = "genotypes"
    CATEGORY = "categories"
    TEXT = "text"
    DATE = "dates"
    ID = "ids"
    ROW_NUMBER = "row numbers"
    BOOKKEEPING = "a program's bookkeeping"
    EMPTY = "no values"
    WITHHELD = "values that the project does not keep"


class Apart(StrEnum):
    """Why a column is not a feature unless the user asks."""

    UNLIKE = "unlike"
    EMPTY = "empty"
    CAUSED = "caused"
    LATER = "later"
    HANDLING = "handling"
    REPLICATE = "replicate"
    FOLLOW_UP = "follow-up"

    @property
    def reason(self) -> str:
        return {
            Apart.UNLIKE: "it stands apart from the other features",
            Apart.EMPTY: "it is mostly empty in your study",
            Apart.CAUSED: "it seems to be known only once the outcome is",
            Apart.LATER: "it seems to be another endpoint, which is not known yet when a prediction is made",
            Apart.HANDLING: "it says where or how samples were handled, and is no guide to the outcome of new ones",
            Apart.REPLICATE: "it is a replicate of the outcome, or sums up its replicates",
            Apart.FOLLOW_UP: "it gives the outcome's time in the rows that have none",
        }[self]


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    table: Table
    place: int
    name: str
    key: str
    kind: Kind
    words: tuple[Word, ...] = ()
    word_places: tuple[int, ...] = ()
    """The places of those words in the table's vocabulary."""
    stray: int | None = None
    """The row of the first cell that does not fit the column's kind."""
    repeated: bool = False
    """Whether the table has another column of the same name."""
    whole: bool = False
    """Whether its first rows hold no fraction."""
    identity: Identity = UNKNOWN
    flipped: bool = False
    """Whether its alleles are on the other strand from those of the target's marker."""
    named: bool = True
    level_marks: tuple[str, ...] = ("none",)
    """The marks of a gap that are levels here, if it holds categories."""
    conversion: Conversion = SAME
    """The conversion from the numbers in its cells to the unit that the studies share."""

    @property
    def is_measurement(self) -> bool:
        return self.kind in (Kind.NUMBER, Kind.GENOTYPE) and self._may_predict

    @property
    def is_label(self) -> bool:
        """Returns whether it sorts the rows into a few levels, with or without an order."""
        return self.kind in (Kind.CATEGORY, Kind.BANDS, Kind.PAIRS) and self._may_predict

    @property
    def may_identify(self) -> bool:
        return self.kind in (Kind.ID, Kind.TEXT)

    @property
    def holds_codes(self) -> bool:
        """Returns whether its labels are such as 7, K07, B or JD, which mean nothing outside their study."""
        return all(_CODE_LABEL.fullmatch(word.text) for word in self.words if word.form is not Form.MISSING)

    @property
    def _may_predict(self) -> bool:
        return self.named or not self.table.headed

    @property
    def cells(self) -> Floats:
        return self.table.cells[:, self.place]

    def gaps(self) -> Flags:
        if self.kind is not Kind.CATEGORY:
            return self.table.is_gap(self.cells)
        levels, places = self.levels()
        return np.array([not level for level in levels])[places]

    def sole(self) -> "Column":
        if self.repeated:
            cause = f"{self.table.file} has two columns called {quoted(self.name)}."
            raise InputError(f"{cause} Rename or delete one.{remark_on_dates([self.name])}")
        if self.kind is Kind.WITHHELD:
            raise InputError(f"The project does not keep {quoted(self.name)}. To use it, open {self.table.input.name}.")
        return self

    def numbers(self) -> Floats:
        numbers = self.table.numbers(self.cells)
        return numbers if self.conversion == SAME else self.conversion(numbers)

    def texts(self) -> list[str]:
        return self.table.texts(self.cells)

    def labels(self) -> list[str]:
        """Returns the texts, with a blank for each mark of a gap."""
        gaps = {word.text for word in self.words if word.form is Form.MISSING}
        return ["" if text in gaps else text for text in self.texts()]

    def distinct(self, spared: tuple[str, ...] = ()) -> tuple[list[str], Ints]:
        """Returns the labels of its different cells, and each row's place among them.

        The `spared` marks are no gaps.
        """
        cells, places = self.table.distinct(self.place)
        texts, gaps = self.table.texts(cells), self.table.is_gap(cells).tolist()
        labels = ["" if gap and text.casefold() not in spared else text for text, gap in zip(texts, gaps, strict=True)]
        return labels, places

    def levels(self) -> tuple[list[str], Ints]:
        """Returns what `distinct` does, for a column of categories."""
        return self.distinct(self.level_marks)

    def shown(self, row: int) -> str:
        """Returns a cell as it was understood: a number is shown plainly, however the file spells it."""
        cells = self.table.cells[row : row + 1, self.place]
        numbers = self.table.numbers(cells)
        understood = self.kind is Kind.NUMBER and row != self.stray and np.isfinite(numbers[0])
        return self.table.texts(numbers if understood else cells)[0]

    def cell(self, row: int) -> str:
        """Returns a cell and where it is, to start a message."""
        (text,) = self.table.texts(self.table.cells[row : row + 1, self.place])
        return f"{self.table.place(row, self.name)}, holds {quoted(text)}"

    def refusal(self, row: int, what: str) -> NeedsChoice:
        (text,) = self.table.texts(self.cells[row : row + 1])
        # A number can be real in another column.
        mark = f"{self.name}={text}" if np.isfinite(self.table.numbers(self.cells[row : row + 1])[0]) else text
        return NeedsChoice(f"{self.cell(row)}, which is {what}.", Setting.WORD, suggestion=mark)


def find_column(columns: dict[str, Column], name: str) -> Column | None:
    return columns.get(f"\t{name.strip()}") or columns.get(column_key(name))


def on_copies(columns: Mapping[Key, Column], copies: Mapping[Table, Table]) -> dict[Key, Column]:
    """Returns the columns, each on the changed copy of its table if that has one."""
    return {
        key: replace(column, table=copies[column.table]) if column.table in copies else column
        for key, column in columns.items()
    }
