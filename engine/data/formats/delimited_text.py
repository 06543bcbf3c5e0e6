"""Delimited text, plain or gzipped, as numbered rows of cells."""

import csv
import gzip
import io
import locale
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, repeat
from typing import BinaryIO, NamedTuple, TypeVar, cast

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.inputs import SEPARATORS, Input
from engine.base.progress import Progress
from engine.data.cells import limits
from engine.data.cells.spelling import looks_numeric
from engine.data.formats.vcf import with_plain_calls

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
COMMENT_MARKS = ("#", "!")
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_TELLING = 32 << 20
_CHUNK = 1 << 18
"""Bytes that are decoded at a time. With the usual 8 kB, the lines of a wide table take twice as long to read."""
_PLAIN_ASCII = bytes(range(32, 127)) + b"\t\n\r"
_FILLER = ' \t\n,;|"\x00\x1a\ufeff'
_RULE = re.compile(r"[|+: ]*[-=]{3}[-=|+: ]{2,}\n?")
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
_ANY_SEPARATOR = re.compile(r"[\t;|]|,(?! )|,$")

Lines = Iterator[tuple[int, str]]
T = TypeVar("T")


class Row(NamedTuple):
    number: int
    cells: list[str]


@contextmanager
def _open_bytes(source: Input) -> Iterator[BinaryIO]:
    with source.open() as stream:
        zipped = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        try:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if zipped else stream
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{source.name} is damaged or cut short: {error}.") from error


def detect_encoding(source: Input) -> str:
    """Returns a Unicode encoding, or else this computer's Windows code page, as Excel assumes.

    No other code page is tried, since no detector tells them apart on a table of numbers.
    """
    with _open_bytes(source) as stream:
        start = stream.read(_TELLING)
    # Most tables leave nothing to detect, and chardet would load its models of languages even for those.
    if not start.translate(None, delete=_PLAIN_ASCII) and not start.startswith(b"%PDF"):
        return "utf-8"

    import chardet

    candidates = [*_UNICODE, locale.getencoding() if sys.platform == "win32" else "cp1252"]
    found = chardet.detect(
        start, max_bytes=_TELLING, include_encodings=candidates, no_match_encoding="utf-8", compat_names=False
    )
    if not (encoding := found["encoding"]):
        raise InputError(f"{source.name} is not a table. Poolwise opens text tables, such as .csv, and workbooks.")
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def is_remark(line: str) -> bool:
    return line.lstrip(' "').startswith(COMMENT_MARKS)


@contextmanager
def open_lines(source: Input, encoding: str) -> Iterator[Lines]:
    """Yields the lines that hold anything, each with its number."""
    with _open_bytes(source) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding)
        except LookupError as error:
            raise NeedsChoice(f"There is no encoding called {encoding}.", Setting.ENCODING, file=source.name) from error
        text._CHUNK_SIZE = _CHUNK  # type: ignore[attr-defined]
        try:
            yield with_plain_calls(_filled_lines(text, source.name))
        except UnicodeError as error:
            cause = f"{source.name} is damaged, or is not text in the {encoding} encoding."
            raise NeedsChoice(cause, Setting.ENCODING, file=source.name) from error
        finally:
            text.close()


def _filled_lines(text: io.TextIOBase, file: str) -> Lines:
    for number, line in enumerate(iter(lambda: text.readline(limits.MOST_LINE_CHARACTERS), ""), 1):
        if len(line) >= limits.MOST_LINE_CHARACTERS or number > 2 * limits.MOST_LINES:
            raise InputError(
                f"{file} is too large: Poolwise reads up to {limits.MOST_LINES:,} rows, each of up to "
                f"{limits.MOST_LINE_CHARACTERS:,} characters."
            )
        # A lone "" is how a one-column table writes a gap.
        if (line.lstrip(_FILLER) and not _RULE.fullmatch(line)) or line == '""\n':
            yield number, line.rstrip("\n").lstrip("\ufeff")


def count_lines(lines: Lines, file: str, width: int, progress: Progress) -> int:
    count = 0
    for count, (_, line) in enumerate(lines, 1):
        if count % 256 == 0 or len(line) > 10_000:
            progress.check()
            limits.check_size(file, count, width)
    return count


def take_sample(rows: Iterator[T], weigh: Callable[[T], int], enough: int) -> list[T]:
    """Returns the first rows: past any preamble, but not many of a wide table. A comment should weigh nothing."""
    sample: list[T] = []
    total = heaviest = heavy_rows = counted = 0
    for row in rows:
        sample.append(row)
        weight = weigh(row)
        if weight > 2 * heaviest:
            heaviest, heavy_rows = weight, 0
        if 4 * weight >= heaviest:
            heavy_rows += 1
        total += weight
        counted += 10 if weight else 1
        if counted >= 10_000 or (total > enough and heavy_rows >= 12) or total > 200 * enough:
            break
    return sample


def declared_separator(first_line: str) -> str | None:
    declared = _SEPARATOR_LINE.fullmatch(first_line)
    return declared[1] if declared else None


def detect_separator(lines: list[str]) -> str:
    """Returns the separator that gives rows of one length, with no other separator left inside their cells.

    `csv.Sniffer` is of no use here: it takes decimal commas for separators, and gives up on a preamble.
    """
    table = [line for line in lines if not is_remark(line)]
    table = table if len(table) > 1 else lines
    longest = sorted(table, key=len)[-min(3, len(table))]
    table = [line for line in table if 3 * len(line) >= len(longest)]
    table = table[len(table) // 2 :][-12:]

    def merit(separator: str) -> float:
        rows = [_split_quietly(line, separator) for line in table]
        width, count = Counter(map(len, rows)).most_common(1)[0]
        if width < 2:
            return 0
        cells = [cell for row in rows for cell in row[:40] if cell]
        clean = sum(looks_numeric(cell) or not _ANY_SEPARATOR.search(cell) for cell in cells)
        numeric = sum(map(looks_numeric, cells))
        worth = (count / len(rows) + 1) * (clean + numeric) / max(1, len(cells))
        # Names and dates hold spaces, so spaces have to do clearly better.
        return 0.7 * worth if separator == " " else worth

    best = max(SEPARATORS.values(), key=merit)
    one_column = all(looks_numeric(line) for line in table) and best not in lines[0]
    return "\t" if one_column else best


def _split_quietly(line: str, separator: str) -> list[str]:
    try:
        return _split(line, separator, iter(()))
    except csv.Error:
        return [line]


def _split(line: str, separator: str, following: Lines) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    if '"' not in line:
        return line.split(None if separator == " " else separator) or [""]
    physical = (f"{text}\n" for text in chain([line], (text for _, text in following)))
    return next(csv.reader(physical, delimiter=separator, skipinitialspace=True))


def split_line(number: int, line: str, separator: str, following: Lines, file: str) -> list[str]:
    """Returns a line's cells. A quoted cell with line breaks takes further lines from `following`."""
    unclosed = InputError(f"{file}, row {number}: a quotation mark opens a cell and is not closed.")
    try:
        cells = _split(line, separator, iter(()) if line.startswith(COMMENT_MARKS) else following)
    except csv.Error as error:
        raise unclosed from error
    if '"' in line and separator != " ":
        swallowed = (part for cell in cells if "\n" in cell for part in cell.split("\n")[1:])
        # The commas of prose have a space after them, and so may those of a table.
        prose = "" if ", " in line.partition('"')[0] else ", "
        rows = (part.replace(prose, "") for part in swallowed)
        if any(row.count(separator) >= max(2, len(cells) - 1) for row in rows):
            raise unclosed
    return cells


def split_lines(lines: Lines, separator: str, file: str) -> Iterator[Row]:
    return (Row(number, split_line(number, line, separator, lines, file)) for number, line in lines)


def split_together(lines: list[str], separator: str, width: int) -> list[str] | None:
    """Returns the cells of all the lines in one list, or None unless each line has `width` of them."""
    if '"' not in (text := separator.join(lines)):
        return text.split(separator) if set(map(str.count, lines, repeat(separator))) == {width - 1} else None
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return None
    return list(chain.from_iterable(rows)) if list(map(len, rows)) == [width] * len(lines) else None
