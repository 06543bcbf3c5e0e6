"""What a project keeps of its tables: the chosen rows, and the columns that the analysis uses or could use."""

from dataclasses import replace

import numpy as np

from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells.table import Table
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN_ROLES, IGNORE
from engine.data.columns.column import Kind
from engine.data.formats import stored
from engine.data.reading.inputs import read_tables
from engine.data.reading.resolve import resolve
from engine.data.reading.table_cache import TableCache
from engine.data.reading.trace import Trace
from engine.data.rows.additions import study_column
from engine.data.rows.chosen_rows import condition, rows_with
from engine.data.rows.dataset import Dataset
from engine.data.rows.exported_names import list_ids, places_column

_COULD_BE_USED = (Kind.NUMBER, Kind.BANDS, Kind.PAIRS, Kind.GENOTYPE, Kind.CATEGORY, Kind.ROW_NUMBER, Kind.EMPTY)


def with_only_what_is_used(
    request: ImportRequest, progress: Progress, cache: TableCache | None = None
) -> ImportRequest:
    """A request that gives the same studies, from tables with no unchosen rows and no ignored, text or date columns."""
    trace = Trace(request, request)
    tables = read_tables(request.held(), TableCache(cache, keep=False), trace, progress)
    request = resolve(tables, trace, cautious=False)[0].request
    needed = [c for each in trace.datasets for c in (*each.joined_by, each.id_column(request.id)) if c]
    keys = {key for each in trace.datasets for key in each.matched_on}
    names = [name for role in COLUMN_ROLES if role is not IGNORE for name in role.names(request)]

    def kept(source: Input) -> Input:
        if source not in trace.profiles:
            return source
        table = trace.profiles[source]
        used = {column.place for column in needed if column.table.input == source and source not in request.samples}
        used |= {found.place for column in needed if source in request.samples and (found := table.find(column.name))}
        used |= {column.place for column in (*map(table.find, names), *map(table.columns.get, keys)) if column}
        if source.added_to or places_column(table):
            used |= {column.place for column in (*list_ids(table, request.id), study_column(table, request)) if column}
        used |= {pair[0].place for text in request.only if (pair := condition(text, table.find))}
        ignored = set(map(table.find, request.ignore))
        spare = (c for c in table.columns.values() if c in ignored or c.kind not in _COULD_BE_USED)
        withheld = set() if source in request.models else {column.place for column in spare} - used
        return stored.write(_chosen(table.table, trace.datasets) if request.only else table.table, withheld)

    def still_met(text: str) -> bool:
        return any(condition(text, d.find) and rows_with([text], d.find, d.table.size).any() for d in trace.datasets)

    only = tuple(filter(still_met, request.only))
    return replace(request.with_each(lambda inputs: tuple(map(kept, inputs))), only=only)


def _chosen(table: Table, datasets: list[Dataset]) -> Table:
    """The rows that reached a dataset. A sample that a sheet lacks has a row of gaps there, which is not its own."""
    parts = {c.table for d in datasets for c in (*d.columns.values(), *d.joined_by) if c.table.input == table.input}
    lines = [part.lines[~part.is_gap(part.cells).all(axis=1)] for part in parts]
    return table.rows(np.flatnonzero(np.isin(table.lines, np.concatenate(lines)))) if lines else table
