"""Fills a table's array row by row. Nearly all of an import's time is spent here."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
import simdjson

from engine.base.arrays import Flags, Floats, Ints
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.inputs import NO_HEADER, Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.table import Table, Vocabulary, word_places
from engine.data.formats.delimited_text import Lines, T, is_remark, split_line, split_together
from engine.data.formats.find_header import Layout
from engine.data.formats.first_rows import is_comment
from engine.data.names import tidy

# JSON has no number for a gap, so the lowest one stands in.
_GAP = -sys.float_info.max
_EMPTY_CELL = re.compile(",(?=,)")
_CELLS_PER_REPORT = 200_000
_CELLS_PER_BATCH, _LINES_PER_BATCH = 20_000, 32


class RowParser:
    def __init__(self, source: Input, layout: Layout, most_rows: int, progress: Progress) -> None:
        if len(layout.header) == 1 and any(layout.header[0].count(mark) > 1 for mark in ",;|"):
            cause = f"Each row of {source.name} is one cell. A spreadsheet's Text to Columns can split it."
            raise NeedsChoice(cause, Setting.SEPARATOR, file=source.name)
        limits.check_size(source.name, most_rows, len(layout.header))
        limits.check_memory(source.name, most_rows * len(layout.header))
        self._source, self._layout, self._progress, self._file = source, layout, progress, source.name
        self._vocabulary = Vocabulary(source.name, source.options.decimal or ".")
        self._width = len(layout.header)
        self._cells = np.empty((most_rows, self._width))
        self._lines: list[int] = []
        self._footer: tuple[int, int] | None = None
        self._header_cells: Sequence[str | float] = ()
        self._header_line = ""
        self._commented_rows = 0
        self._short: dict[int, int] = {}
        """For each row that may omit its empty last cells, its number of cells."""
        self._json = simdjson.Parser()
        self._has_gaps = False
        plain = layout.numeric.copy()
        plain[list(layout.labels)] = False
        self._start, self._stop = _longest_run(plain)
        outside = [*range(self._start), *range(self._stop, self._width)]
        self._outer = [(place, place in layout.labels) for place in outside]
        self._one_run = len(outside) < self._stop - self._start and plain.sum() < 1.25 * (self._stop - self._start)
        self._plain = np.flatnonzero(plain).tolist()
        self._worded = [place for place in np.flatnonzero(~plain).tolist() if place not in layout.labels]
        self._batch_size = max(_CELLS_PER_BATCH // self._width, 1 if self._one_run else _LINES_PER_BATCH)

    def tracked(self, rows: Iterable[tuple[int, T]]) -> Iterator[tuple[int, T]]:
        """Yields the table's rows, and reports progress on the way."""
        step = 1 + _CELLS_PER_REPORT // (self._width + 100)
        for count, row in enumerate(rows):
            if count % step == 0:
                self._progress.report(min(1, count / len(self._cells)), f"Reading {self._file}")
            if row[0] >= self._layout.first_row:
                yield row

    def add_header(self, cells: Sequence[str | float], line: str = "") -> None:
        """Remembers the header, which recurs where files have been joined end to end."""
        self._header_cells, self._header_line = cells, line

    def add_lines(self, lines: Lines, separator: str) -> None:
        batch: list[tuple[int, str]] = []
        for number, line in self.tracked(lines):
            is_header = number == self._layout.header_row
            # A cell with a line break takes further lines, so it cannot wait in a batch.
            waits = not (is_header or ('"' in line and line.count('"') % 2))
            if batch and not (waits and len(batch) < self._batch_size):
                self._add_batch(batch, separator)
                batch = []
            if waits:
                batch.append((number, line))
            elif is_header:
                self.add_header(split_line(number, line, separator, lines, self._file), line)
            else:
                self.add_cells(number, split_line(number, line, separator, lines, self._file))
        self._add_batch(batch, separator)

    def _add_batch(self, batch: list[tuple[int, str]], separator: str) -> None:
        if batch and not self._add_together(batch, separator):
            for number, line in batch:
                if len(batch) == 1 or not (self._one_run and self._add_together([(number, line)], separator)):
                    self.add_cells(number, split_line(number, line, separator, iter(()), self._file))

    def _add_together(self, batch: list[tuple[int, str]], separator: str) -> bool:
        """Takes lines that are all plain rows of data, or returns False."""
        numbers, lines = map(list, zip(*batch, strict=True))
        if self._footer or self._header_line in lines or any(map(is_remark, lines)):
            return False
        lines = [" ".join(line.split()) for line in lines] if separator == " " else lines
        if self._one_run:
            return self._add_run(numbers, lines, separator)
        return self._add_mixed(numbers, lines, separator)

    def _add_run(self, line_numbers: list[int], lines: list[str], separator: str) -> bool:
        """Adds lines that are mostly one run of number columns, which is never split into cells."""
        # A lone line shows its length by its numbers, which spares a wide table this count.
        if len(lines) > 1 and any(line.count(separator) != self._width - 1 for line in lines):
            return False
        *outer, runs = zip(*(line.split(separator, self._start) for line in lines), strict=True)
        if self._stop < self._width:
            runs, *after = zip(*(run.rsplit(separator, self._width - self._stop) for run in runs), strict=True)
            outer += after
        outer = [tuple(map(_unquoted, cells)) if '"' in "".join(cells) else cells for cells in outer]
        joined = separator.join(runs)
        pieces = joined.split('"') if '"' in joined else [joined]  # A search is far quicker than a split.
        if len(outer) != len(self._outer) or separator in "".join(pieces[1::2]):
            return False
        numbers = self._numbers("".join(pieces), separator, len(lines) * (self._stop - self._start))
        if numbers is None or any('"' in "".join(cells) for cells in outer):
            return False
        rows = self._next_rows(line_numbers)
        rows[:, self._start : self._stop] = numbers.reshape(len(lines), -1)
        for (place, is_label), cells in zip(self._outer, outer, strict=True):
            read = self._vocabulary.verbatim if is_label else self._vocabulary.__getitem__
            rows[:, place] = np.fromiter(map(read, cells), float, len(lines))
        return True

    def _add_mixed(self, line_numbers: list[int], lines: list[str], separator: str) -> bool:
        """Adds lines that have numbers and words in any order."""
        if (cells := split_together(lines, separator, self._width)) is None:
            return False
        rows, width, vocabulary = self._next_rows(line_numbers), self._width, self._vocabulary
        run = separator.join([separator.join(cells[place::width]) for place in self._plain])
        numbers = self._numbers(run, separator, len(lines) * len(self._plain))
        if numbers is not None:
            rows[:, self._plain] = numbers.reshape(-1, len(lines)).T
        others = self._worded + self._plain if numbers is None else self._worded
        for places, read in ((others, vocabulary.__getitem__), (list(self._layout.labels), vocabulary.verbatim)):
            texts = chain.from_iterable([cells[place::width] for place in places])
            rows[:, places] = np.fromiter(map(read, texts), float, len(places) * len(lines)).reshape(-1, len(lines)).T
        return True

    def _numbers(self, run: str, separator: str, count: int) -> Floats | None:
        """Reads plain numbers as a JSON array, for which simdjson makes no object for each cell."""
        other_mark = "." if self._vocabulary.decimal == "," else ","
        if "[" in run or (other_mark != separator and other_mark in run):
            return None
        if separator != ",":
            run = run.replace(",", ".").replace(separator, ",")
        numbers = None if self._has_gaps else self._parse(run)
        if numbers is None and (numbers := self._parse(_with_gaps_marked(run))) is not None:
            gaps = numbers == _GAP
            numbers, self._has_gaps = np.where(gaps, np.nan, numbers), bool(gaps.any())
        return numbers if numbers is not None and len(numbers) == count else None

    def _parse(self, run: str) -> Floats | None:
        try:
            return np.frombuffer(self._json.parse(f"[{run}]").as_buffer(of_type="d"))  # type: ignore[union-attr]
        except (ValueError, TypeError, RuntimeError):
            return None

    def add_cells(self, number: int, cells: Sequence[str | float]) -> None:
        if cells == self._header_cells or not self._fits(number, cells):
            return
        cells = [*cells[: self._width], *[""] * (self._width - len(cells))]
        (row,) = self._next_rows([number])
        row[:] = np.fromiter(map(self._vocabulary.__getitem__, cells), float, self._width)
        for place in self._layout.labels:
            if isinstance(cell := cells[place], str):
                row[place] = self._vocabulary.verbatim(cell)

    def _fits(self, number: int, cells: Sequence[str | float]) -> bool:
        """Returns False for a comment or a footer. A row of data that has the wrong length is an error."""
        least, count = self._layout.least_width, len(cells)
        fits = least <= count <= self._width or (count > self._width and not "".join(map(str, cells[least:])).strip())
        if is_comment([str(cells[0])]) and not (fits and self._layout.ids_start_with_hash):
            if fits and "".join(map(str, cells[1:])).strip():
                self._commented_rows += 1
            return False
        if fits and not self._footer:
            return True
        if self._footer is None and not _is_prose(cells, least):
            if 1 < count < least and str(cells[-1]).strip():
                self._short[number] = count
                return True
            raise self._wrong_length(number, count)
        if self._footer and (fits or 2 * count > least > 2):
            raise self._wrong_length(*self._footer)
        self._footer = self._footer or (number, count)
        return False

    def _wrong_length(self, number: int, count: int) -> InputError:
        cause = "may be cut short" if count < self._width else "may have a separator inside a cell"
        return InputError(
            f"{self._file}, row {number}, has {counted(count, 'cell')} where the table has "
            f"{counted(self._layout.least_width, 'column')}. It {cause}: correct or delete it."
        )

    def _next_rows(self, numbers: list[int]) -> Floats:
        self._lines += numbers
        if len(self._lines) > len(self._cells):
            raise InputError(f"{self._file} changed while it was being read. Open it again.")
        return self._cells[len(self._lines) - len(numbers) : len(self._lines)]

    def table(self) -> Table:
        layout, lines = self._layout, np.array(self._lines, dtype=np.intp)
        if not np.any(lines > layout.header_row):
            raise InputError(f"{self._file} has no rows of data, only column names.")
        self._check_short_rows(lines)
        source, cells = self._source.with_options(header_row=layout.header_row), self._cells[: len(lines)]
        return Table(source, layout.header, cells, self._vocabulary.words, lines, notes=tuple(self._notes()))

    def _check_short_rows(self, lines: Ints) -> None:
        """Refuses a row that has lost a cell. A program that omits empty last cells does so in every row."""
        if not self._short:
            return
        number, count = next(iter(self._short.items()))
        last = self._cells[: len(lines), self._layout.least_width - 1][~np.isin(lines, list(self._short))]
        empty = [place for place, word in enumerate(self._vocabulary.words) if not word.text]
        written = np.isnan(last) & np.isin(word_places(last), [-1, *empty])
        if written.any() or (len(self._short) == 1 and self._layout.numeric[count:].any()):
            raise self._wrong_length(number, count)

    def _notes(self) -> Iterator[Finding]:
        if self._commented_rows:
            text = f"Skipped {counted(self._commented_rows, 'row')} of {self._file} marked as comments."
            yield Decision(DecisionKind.SKIPPED_ROWS, text, count=self._commented_rows, weighty=True)
        if self._short:
            yield f"Read the cells that {counted(len(self._short), 'row')} of {self._file} omit at their end as empty."
        if self._footer:
            yield f"Skipped the text under the table in {self._file}, from row {self._footer[0]}."
        if self._layout.header_row == NO_HEADER:
            yield f"{self._file} has no row of column names, so its columns are called by their numbers."


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _with_gaps_marked(run: str) -> str:
    # The spaces keep the stand-in from joining any digits beside it.
    gap = f" {_GAP} "
    for mark in ("NA", "NaN", "nan"):
        if mark[0] in run:
            run = run.replace(mark, gap)
    return _EMPTY_CELL.sub(f",{gap}", f",{run},")[1:-1]


def _is_prose(cells: Sequence[str | float], width: int) -> bool:
    """Returns whether a short row is a remark under the table, as opposed to the start of a row of data."""
    first = tidy(str(cells[0]))
    return len(cells) < width and (
        first.endswith(":") or (len(cells) == 1 and not any(map(str.isdigit, first))) or first.count(" ") > 1
    )


def _longest_run(flags: Flags) -> tuple[int, int]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    start, stop = max(edges, key=lambda run: run[1] - run[0], default=(0, 0))
    return start, stop
