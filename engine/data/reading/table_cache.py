"""Reads a request's inputs, tells data files from sample sheets and models, and keeps the tables for the next one."""

from collections.abc import Set
from dataclasses import replace

from engine.base.inputs import Input
from engine.base.progress import SILENT, Progress
from engine.data.cells.marks import Marks, with_marks
from engine.data.cells.table import Table
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Kind
from engine.data.columns.long_tables import WIDEST_LONG_TABLE
from engine.data.columns.profile import Profile, profile
from engine.data.columns.shaping import Shape, shaped
from engine.data.formats import stored
from engine.data.formats.registry import read_table
from engine.data.names import column_key, wavelength
from engine.data.sources.models import WIDEST_MODEL, is_model

_WIDEST_SHEET = 100


class TableCache:
    """The tables read for one request. It takes what it can from an earlier cache, which it leaves as it was."""

    def __init__(self, earlier: "TableCache | None" = None, *, keep: bool = True) -> None:
        self._earlier = earlier
        self._keep = keep
        self._tables: dict[Input, Table] = {}
        self._profiles: dict[tuple[Input, Shape | Marks], Profile] = {}

    def close(self) -> None:
        self._earlier = None

    def profile(
        self, source: Input, marks: Marks, wanted: Set[str], sample_ids: Set[str], progress: Progress
    ) -> Profile:
        """`wanted` and `sample_ids` help to tell which way round the table lies."""
        earlier = self._earlier or self
        if stored.is_stored(source):
            found = self._profiles.get((source, marks)) or earlier._profiles.get((source, marks))
            found = found or profile(with_marks(stored.read(source), marks), progress)
            return self._profiles.setdefault((source, marks), found)
        as_filed = _as_filed(source)
        table = self._tables.get(as_filed) or earlier._tables.get(as_filed)
        table = table or read_table(as_filed, progress.part(0, 0.9))
        key = table.input, (shape := Shape.of(table, source.options, marks, wanted, sample_ids))
        if self._keep or not shape.turned or len(table.header) <= WIDEST_MODEL:
            self._tables[as_filed] = self._tables[table.input] = table
        found = self._profiles.get(key) or earlier._profiles.get(key) or shaped(table, shape, progress.part(0.9, 1))
        return self._profiles.setdefault(key, found)

    def titles(self, source: Input) -> tuple[str, ...]:
        """Of a file that has been read, if it is narrow enough to be a long table."""
        table = self._tables.get(_as_filed(source))
        narrow = table and len(table.header) <= WIDEST_LONG_TABLE and not source.options.samples_in_columns
        return tuple(filter(None, table.header)) if table and narrow else ()


def _as_filed(source: Input) -> Input:
    return source.with_options(samples_in_columns=None, assays=None, values=None)


def _as_written(source: Input) -> Input:
    return source.with_options(samples_in_columns=False, assays="")


def read_inputs(request: ImportRequest, cache: TableCache, read: dict[Input, Profile], progress: Progress) -> None:
    """Enter each input's profile in `read`. Sheets come first: their ids show which way round the data lie."""
    wanted = {column_key(name) for name in (request.outcome, request.study) if name}
    sample_ids: set[str] = set()
    share = 1 / (len(request.files) + 0.05 * len(request.samples))
    done = 0.0
    for source in (*request.samples, *request.files):
        is_sheet = source in request.samples
        step = share * (0.05 if is_sheet else 1)
        ids = set() if is_sheet else sample_ids
        found = cache.profile(source, request.marks, wanted, ids, progress.part(done, done + step))
        read[source], done = found, done + step
        if is_sheet:
            sample_ids.update(*(column.distinct()[0] for column in found.columns.values() if column.may_identify))
    for source in request.models:
        read[source] = cache.profile(_as_written(source), Marks(), set(), set(), progress.part(1, 1))


def with_evident_kinds(request: ImportRequest, read: dict[Input, Profile], cache: TableCache) -> ImportRequest:
    """Moves the models and sample sheets that were listed among the data files."""

    def measured(table: Profile) -> list[str]:
        return [key for key, column in table.columns.items() if column.kind in (Kind.NUMBER, Kind.GENOTYPE)]

    def holds_model(source: Input) -> bool:
        """Its rows name the measurements of a larger table."""
        table = read[source].table
        if (table.size if table.input.options.samples_in_columns else len(table.header)) > WIDEST_MODEL:
            return False
        others = [read[each] for each in request.files if each != source]
        if stored.is_stored(source) or not others or read[source].find(request.outcome or "\n"):
            return False
        features = measured(max(others, key=lambda each: each.table.cells.size))
        return is_model(cache.profile(_as_written(source), Marks(), set(), set(), SILENT), features)

    models = tuple(filter(holds_model, request.files))[: len(request.files) - 1]
    tables = [source for source in request.files if source not in models]
    widest = max((read[source] for source in tables), key=lambda each: each.table.cells.size)

    def is_sheet(candidate: Profile) -> bool:
        """A narrow table with none of the widest one's measurements, and no spectra of its own."""
        narrow = len(candidate.columns) <= _WIDEST_SHEET and 2 * candidate.table.cells.size < widest.table.cells.size
        if not narrow or any(key in widest.columns for key in measured(candidate)):
            return False
        return sum(wavelength(key) is not None for key in candidate.columns) < 5

    sheets = tuple(source for source in tables if not stored.is_stored(source) and is_sheet(read[source]))
    files = tuple(source for source in tables if source not in sheets)
    return replace(request, files=files, samples=request.samples + sheets, models=request.models + models)
