"""Reads a request's inputs, tells data files from sample sheets, and keeps the tables for the next request."""

from collections.abc import Set
from dataclasses import replace

from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.columns.profile import Kind, Profile, profile
from engine.data.columns.request import ImportRequest
from engine.data.columns.sample_sheets import may_identify
from engine.data.names import column_key, id_key
from engine.data.reading.orientation import has_samples_in_columns, with_samples_in_rows
from engine.data.reading.read_table import read_table
from engine.data.reading.table import Table
from engine.data.reading.total_rows import without_totals

_WIDEST_SHEET = 100


class TableCache:
    """The tables read for one request. It takes what it can from an earlier cache, which it leaves as it was."""

    def __init__(self, earlier: "TableCache | None" = None, *, keep: bool = True) -> None:
        self._earlier = earlier
        self._keep = keep
        self._tables: dict[Input, Table] = {}
        self._profiles: dict[Input, Profile] = {}

    def close(self) -> None:
        self._earlier = None

    def profile(self, source: Input, wanted: Set[str], sample_ids: Set[str], progress: Progress) -> Profile:
        """`wanted` and `sample_ids` help to tell which way round the table lies."""
        earlier = self._earlier or self
        as_filed = source.with_options(samples_in_columns=None)
        table = self._tables.get(as_filed) or earlier._tables.get(as_filed)
        table = table or read_table(as_filed, progress.part(0, 0.9))
        turn = source.options.samples_in_columns
        if turn is None:
            turn = has_samples_in_columns(table, wanted, sample_ids)
        resolved = table.input.with_options(samples_in_columns=turn)
        found = self._profiles.get(resolved) or earlier._profiles.get(resolved)
        self._profiles[resolved] = found or profile(
            without_totals(with_samples_in_rows(table, turn)), progress.part(0.9, 1)
        )
        if self._keep or not turn:
            self._tables[as_filed] = self._tables[table.input] = table
        return self._profiles[resolved]


def read_inputs(request: ImportRequest, cache: TableCache, read: dict[Input, Profile], progress: Progress) -> None:
    """Enter each input's profile in `read`. Sheets come first: their ids show which way round the data lie."""
    wanted = {column_key(name) for name in (request.outcome, request.study) if name}
    sample_ids: set[str] = set()
    share = 1 / (len(request.files) + 0.05 * len(request.samples))
    done = 0.0
    for source in (*request.samples, *request.files):
        is_sheet = source in request.samples
        step = share * (0.05 if is_sheet else 1)
        found = cache.profile(source, wanted, set() if is_sheet else sample_ids, progress.part(done, done + step))
        read[source], done = found, done + step
        if is_sheet:
            sample_ids.update(
                id_key(label) for c in filter(may_identify, found.columns.values()) for label in c.labels()
            )


def with_evident_sheets(request: ImportRequest, read: dict[Input, Profile]) -> ImportRequest:
    """A narrow table with none of the widest one's measurements is a sample sheet, wherever it was listed."""
    widest = max((read[source] for source in request.files), key=lambda each: each.table.cells.size)

    def is_sheet(candidate: Profile) -> bool:
        measured = [key for key, column in candidate.columns.items() if column.kind in (Kind.NUMBER, Kind.GENOTYPE)]
        narrow = len(candidate.columns) <= _WIDEST_SHEET and 2 * candidate.table.cells.size < widest.table.cells.size
        return narrow and not any(key in widest.columns for key in measured)

    sheets = tuple(source for source in request.files if is_sheet(read[source]))
    files = tuple(source for source in request.files if source not in sheets)
    return replace(request, files=files, samples=request.samples + sheets)
