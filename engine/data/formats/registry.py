"""The formats that Poolwise reads. Each turns an input into its table, as it stands in the file."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells.table import Table
from engine.data.formats import delimited_text, grids, other_files, statistical_files, stored, workbooks
from engine.data.formats.jcamp.files import is_jcamp, read_jcamp

_LINES_SHOWN = 100


@dataclass(frozen=True)
class Format:
    recognises: Callable[[Input], bool]
    read: Callable[[Input, Progress], Table]
    has_options: bool = False
    """Whether a file can be read in more than one way."""


FORMATS = (
    Format(stored.is_stored, stored.read),
    Format(other_files.is_other_file, other_files.refuse),
    Format(is_jcamp, read_jcamp),
    Format(statistical_files.is_statistical, statistical_files.read_statistical),
    Format(workbooks.is_workbook, grids.read_workbook, has_options=True),
    Format(lambda _: True, grids.read_text, has_options=True),
)


def format_of(source: Input) -> Format:
    return next(candidate for candidate in FORMATS if candidate.recognises(source))


def read_table(source: Input, progress: Progress) -> Table:
    progress.report(0, f"Reading {source.name}")
    return format_of(source).read(source, progress)


def first_lines(source: Input, progress: Progress) -> list[tuple[int, str]]:
    """Returns the start of a file, to show when it cannot be read as a table."""
    try:
        if workbooks.is_workbook(source):
            rows = islice(workbooks.open_worksheet(source.with_options(use_hidden=True), progress).rows(), _LINES_SHOWN)
            return [(number, " | ".join(map(str, cells[:30]))) for number, cells in rows]
        encoding = source.options.encoding or delimited_text.detect_encoding(source)
        with delimited_text.open_lines(source, encoding) as lines:
            return [(number, line[:300]) for number, line in islice(lines, _LINES_SHOWN)]
    except InputError:
        return []
