"""What each column of a table holds."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.base.progress import Progress
from engine.data import hints
from engine.data.names import column_key
from engine.data.reading import genotypes
from engine.data.reading.spelling import CODE, Form, Word
from engine.data.reading.table import Table, blocks, word_places

MOST_CATEGORIES = 30
_MARKERS_IN_A_PANEL = 10


class Kind(Enum):
    NUMBER = "numbers"
    GENOTYPE = "genotypes"
    CATEGORY = "categories"
    TEXT = "text"
    DATE = "dates"
    ID = "ids"
    ROW_NUMBER = "row numbers"
    EMPTY = "no values"
    WITHHELD = "values that the project does not keep"


@dataclass(frozen=True, eq=False, slots=True)
class Column:
    table: Table
    place: int
    name: str
    key: str
    kind: Kind
    words: tuple[Word, ...] = ()
    stray: int | None = None
    """The row of the first cell that does not fit the column's kind."""
    repeated: bool = False
    """Whether the table has another column of the same name."""
    whole: bool = False
    """Whether its first rows hold no fraction."""

    @property
    def named(self) -> bool:
        return not hints.names_nothing(self.table.header[self.place])

    @property
    def is_measurement(self) -> bool:
        """Whether it is a feature unless the user says otherwise."""
        return self.kind in (Kind.NUMBER, Kind.GENOTYPE) and (self.named or not self.table.headed)

    def sole(self) -> "Column":
        if self.repeated:
            raise InputError(f"{self.table.file} has two columns called {quoted(self.name)}. Rename or delete one.")
        if self.kind is Kind.WITHHELD:
            raise InputError(f"The project does not keep {quoted(self.name)}. To use it, open {self.table.input.name}.")
        return self

    def numbers(self) -> Floats:
        return self.table.numbers(self.table.cells[:, self.place])

    def texts(self) -> list[str]:
        return self.table.texts(self.table.cells[:, self.place])

    def labels(self) -> list[str]:
        """The texts, with a blank for each mark of a gap."""
        gaps = {word.text for word in self.words if word.form is Form.MISSING}
        return ["" if text in gaps else text for text in self.texts()]

    def distinct(self) -> tuple[list[str], Ints]:
        """The labels of its different cells, and each row's place among them."""
        cells, places = np.unique(self.table.cells[:, self.place].view(np.int64), return_inverse=True)
        texts, gaps = self.table.texts(cells.view(float)), self.table.is_gap(cells.view(float)).tolist()
        return ["" if gap else text for text, gap in zip(texts, gaps, strict=True)], places

    def shown(self, row: int) -> str:
        """A cell as it was understood: a number is shown plainly, however the file spells it."""
        cells = self.table.cells[row : row + 1, self.place]
        numbers = self.table.numbers(cells)
        understood = self.kind is Kind.NUMBER and row != self.stray and np.isfinite(numbers[0])
        return self.table.texts(numbers if understood else cells)[0]

    def cell(self, row: int) -> str:
        """A cell and where it is, to start a message."""
        (text,) = self.table.texts(self.table.cells[row : row + 1, self.place])
        return f"{self.table.place(row, self.name)}, holds {quoted(text)}"


@dataclass(frozen=True, eq=False)
class Profile:
    table: Table
    columns: dict[str, Column]
    """By key, in the table's order. Columns with neither name nor values are absent."""

    def find(self, name: str) -> Column | None:
        return find_column(self.columns, name)


def profile(table: Table, progress: Progress) -> Profile:
    size, width = table.cells.shape
    has_words, filled, whole = np.zeros(width, dtype=bool), np.zeros(width, dtype=bool), np.ones(width, dtype=bool)
    for stretch in blocks(size, width):
        progress.report(0.5 * stretch.start / size, "Looking at the columns")
        cells = table.cells[stretch]
        gaps = np.isnan(cells)
        filled |= ~gaps.all(axis=0)
        suspects = np.flatnonzero(gaps.any(axis=0) & ~has_words)
        has_words[suspects] = (word_places(cells[:, suspects]) >= 0).any(axis=0)
        if stretch.start == 0:
            whole &= ~(np.floor(cells) < cells).any(axis=0)

    columns = []
    for place, title in enumerate(table.header):
        if place % 256 == 0:
            progress.report(0.5 + 0.5 * place / width, "Looking at the columns")
        unnamed = hints.names_nothing(title)
        name = f"column {place + 1}" if unnamed else title
        kind, words, stray = Kind.NUMBER if filled[place] else Kind.EMPTY, (), None  # type: tuple[Kind, tuple[Word, ...], int | None]
        if has_words[place]:
            kind, words, stray = _examine(table, table.cells[:, place].copy())
        if kind is Kind.NUMBER and (whole[place] or hints.names_dates(name)):
            kind = _kind_of_numbers(table, place, name, unnamed and table.headed, words)
        kind = Kind.WITHHELD if place in table.withheld else kind
        if not (unnamed and kind is Kind.EMPTY):
            columns.append(Column(table, place, name, column_key(name), kind, words, stray, whole=bool(whole[place])))
    return Profile(table, _by_key(_with_marker_panel(columns)))


def _examine(table: Table, cells: Floats) -> tuple[Kind, tuple[Word, ...], int | None]:
    places = word_places(cells)
    used, uses = np.unique(places[places >= 0], return_counts=True)
    words = tuple(table.words[place] for place in used.tolist())
    plain = cells[np.isfinite(cells)]
    forms: Counter[Form] = Counter({Form.NUMBER: len(plain)})
    for word, count in zip(words, uses.tolist(), strict=True):
        forms[word.form] += count
    del forms[Form.MISSING]
    plain = np.append(plain, [word.number for word in words if word.form is Form.NUMBER])
    total, worded = forms.total(), forms[Form.TEXT] + forms[Form.DATE]
    # ND is below a limit among numbers, and North Dakota among words.
    worded += forms[Form.BELOW_LIMIT] * (not len(plain))
    texts = [word.text for word in words if word.form is Form.TEXT]
    if not total:
        return Kind.EMPTY, words, None
    if 2 * forms[Form.DATE] > total:
        return Kind.DATE, words, None
    # Measurements that are mostly "failed" are still measurements.
    if 2 * worded <= total or (len(texts) <= 2 and len(np.unique(plain)) > 2):
        unfit = {Form.TEXT, Form.DATE, Form.NEARLY_NUMBER}
        if forms[Form.PERCENT] and np.any(plain):
            unfit.add(Form.PERCENT)
        if forms[Form.GROUPED] and not _are_thousands(words, plain):
            unfit.add(Form.GROUPED)
        return Kind.NUMBER, words, _first_row(places, used[[word.form in unfit for word in words]])
    if worded == total and genotypes.is_surely_marker(texts):
        return Kind.GENOTYPE, words, None
    distinct = sum(word.form not in (Form.NUMBER, Form.MISSING) for word in words) + len(np.unique(plain))
    return Kind.CATEGORY if distinct <= min(MOST_CATEGORIES, max(2, total // 2)) else Kind.TEXT, words, None


def _first_row(places: Ints, unfit: Ints) -> int | None:
    return int(np.isin(places, unfit).argmax()) if len(unfit) else None


def _are_thousands(words: tuple[Word, ...], plain: Floats) -> bool:
    """False where 1,234 stands among numbers such as 1.3: there, someone typed the other decimal mark."""
    if not np.any(plain % 1):
        return True
    grouped = np.median([abs(word.number) for word in words if word.form is Form.GROUPED])
    return bool(np.abs(plain).max() >= min(300, grouped / 10))


def _kind_of_numbers(table: Table, place: int, name: str, unnamed: bool, words: tuple[Word, ...]) -> Kind:
    """Tell measurements from the numbers that only count rows, name samples or stand for dates."""
    dated, names_ids, serial = hints.names_dates(name), hints.names_samples(name), hints.names_serial_numbers(name)
    column = table.cells[:, place]
    if not (dated or names_ids or serial or unnamed or words):
        first = column[:100]
        if table.size < 10 or not first.max() <= table.size or len(set(first.tolist())) < len(first):
            return Kind.NUMBER
    numbers = table.numbers(column)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return Kind.NUMBER
    if dated and numbers.min() > 20_000:
        return Kind.DATE
    if np.any(numbers % 1):
        return Kind.NUMBER
    distinct = np.unique(numbers)
    if distinct[0] in (0, 1) and distinct[-1] == distinct[0] + len(distinct) - 1:
        if (names_ids or serial or unnamed or table.size >= 10) and len(distinct) == table.size:
            return Kind.ROW_NUMBER
        if (serial or unnamed) and len(distinct) >= 10:
            return Kind.ROW_NUMBER
    coded = any(CODE.fullmatch(word.text) and len(word.text) > 2 for word in words)
    if names_ids or unnamed or coded or (serial and len(distinct) == table.size):
        return Kind.ID
    return Kind.NUMBER


def _with_marker_panel(columns: list[Column]) -> list[Column]:
    """Among many markers, a column of calls is one too, even with one allele or three, or one letter a call."""
    worded = [column for column in columns if column.kind in (Kind.CATEGORY, Kind.TEXT, Kind.GENOTYPE)]
    few_valued = [column for column in worded if len(column.words) <= MOST_CATEGORIES]
    calls = {
        column: [word for word in column.words if genotypes.read_call(word.text) is not None] for column in few_valued
    }
    if sum(bool(found) for found in calls.values()) < _MARKERS_IN_A_PANEL:
        return columns
    seen = Counter(word.text.upper() for found in calls.values() for word in found)
    common = max(2, len(calls) // 200)

    def as_marker(column: Column) -> Column:
        if not calls.get(column) or hints.names_studies(column.name) or column.key in ("sex", "gender"):
            return column
        known = {word.text for word in calls[column] if seen[word.text.upper()] >= common}
        if column.kind is Kind.GENOTYPE:
            return replace(column, kind=Kind.GENOTYPE)
        called = {word.text for word in calls[column]}
        labels = column.labels()
        strays = [row for row, text in enumerate(labels) if text and text not in called]
        if not known or 4 * len(strays) > len(labels):
            return column
        return replace(column, kind=Kind.GENOTYPE, stray=strays[0] if strays else None)

    return list(map(as_marker, columns))


def _by_key(columns: list[Column]) -> dict[str, Column]:
    """Names that differ only in case, as some genes' do, keep their case. Equal names are numbered."""
    keys, names = Counter(column.key for column in columns), Counter(column.name for column in columns)
    seen: Counter[str] = Counter()
    found = {}
    for column in columns:
        if keys[column.key] > 1:
            seen[column.name] += 1
            repeated = names[column.name] > 1
            name = column.name if seen[column.name] == 1 else f"{column.name} ({seen[column.name]})"
            column = replace(column, name=name, key=f"\t{name}", repeated=repeated)
        found[column.key] = column
    return found


def find_column(columns: dict[str, Column], name: str) -> Column | None:
    return columns.get(f"\t{name.strip()}") or columns.get(column_key(name))
