"""Keeps the tables that an import has read, so that the next one need not read them again."""

from collections.abc import Set

from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells.marks import Marks
from engine.data.cells.table import Table
from engine.data.columns.long_tables import WIDEST_LONG_TABLE
from engine.data.columns.profile import Profile
from engine.data.columns.shaping import Shape, marked_profile, shaped
from engine.data.dialects.registry import plain_table
from engine.data.formats import stored
from engine.data.formats.registry import read_table
from engine.data.sources.models import WIDEST_MODEL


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
        """Returns the table with its columns. `wanted` and `sample_ids` help to tell which way round it lies."""
        earlier = self._earlier or self
        if stored.is_stored(source):
            found = self._profiles.get((source, marks)) or earlier._profiles.get((source, marks))
            found = found or marked_profile(read_table(source, progress), marks, progress)
            return self._profiles.setdefault((source, marks), found)
        as_filed = _as_filed(source)
        table = self._tables.get(as_filed) or earlier._tables.get(as_filed)
        table = table or read_table(as_filed, progress.part(0, 0.9))
        plain = plain_table(table, marks)
        key = table.input, (shape := Shape.of(plain, source.options, marks, wanted, sample_ids))
        if self._keep or not shape.turned or len(table.header) <= WIDEST_MODEL:
            self._tables[as_filed] = self._tables[table.input] = table
        found = self._profiles.get(key) or earlier._profiles.get(key) or shaped(plain, shape, progress.part(0.9, 1))
        return self._profiles.setdefault(key, found)

    def titles(self, source: Input) -> tuple[str, ...]:
        """Returns the column names of a file that has been read, if it is narrow enough to be a long table."""
        table = self._tables.get(_as_filed(source))
        narrow = table and len(table.header) <= WIDEST_LONG_TABLE and not source.options.samples_in_columns
        return tuple(filter(None, table.header)) if table and narrow else ()


def _as_filed(source: Input) -> Input:
    return source.with_options(samples_in_columns=None, assays=None, values=None)
