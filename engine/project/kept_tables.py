"""What a project keeps of its tables: the chosen rows, and the columns that the analysis uses or could use."""

from dataclasses import replace

import numpy as np

from engine.base.inputs import Input
from engine.base.progress import Progress
from engine.data.cells.table import Table
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import COLUMN_ROLES, IGNORE
from engine.data.columns.column import Kind
from engine.data.columns.profile import Profile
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
    """Returns a request for the same studies, whose tables have no unchosen rows and no ignored or text columns."""
    trace = Trace(request, request)
    tables = read_tables(request.held(), TableCache(cache, keep=False), trace, progress)
    request = resolve(tables, trace, cautious=False)[0].request
    datasets = trace.datasets

    def kept(source: Input) -> Input:
        if source not in trace.profiles:
            return source
        profile = trace.profiles[source]
        withheld = (
            set() if source in request.models else _spare(profile, request) - _used(source, profile, datasets, request)
        )
        table = _chosen(profile.table, datasets) if request.only else profile.table
        return stored.write(table, withheld)

    only = tuple(text for text in request.only if any(_is_met(text, dataset) for dataset in datasets))
    return replace(request.with_each(lambda inputs: tuple(map(kept, inputs))), only=only)


def _spare(profile: Profile, request: ImportRequest) -> set[int]:
    """Returns the places of the columns that are ignored, or that could never be features."""
    ignored = set(map(profile.find, request.ignore))
    columns = profile.columns.values()
    return {column.place for column in columns if column in ignored or column.kind not in _COULD_BE_USED}


def _used(source: Input, profile: Profile, datasets: list[Dataset], request: ImportRequest) -> set[int]:
    """Returns the places of the columns that have a role, or that it takes to choose and to join the rows."""
    used = [profile.find(name) for role in COLUMN_ROLES if role is not IGNORE for name in role.names(request)]
    used += (pair[0] for text in request.only if (pair := condition(text, profile.find)))
    for dataset in datasets:
        used += map(profile.columns.get, dataset.matched_on)
        for ids in filter(None, (*dataset.joined_by, dataset.id_column(request.id))):
            if source in request.samples:
                used.append(profile.find(ids.name))
            elif ids.table.input == source:
                used.append(ids)
    if source.added_to or places_column(profile):
        used += (*list_ids(profile, request.id), study_column(profile, request))
    return {column.place for column in used if column}


def _is_met(text: str, dataset: Dataset) -> bool:
    return bool(condition(text, dataset.find) and rows_with([text], dataset.find, dataset.table.size).any())


def _chosen(table: Table, datasets: list[Dataset]) -> Table:
    """Returns the rows that reached a dataset. A sample that a sheet lacks has a row of gaps, which is not its own."""
    columns = (column for dataset in datasets for column in (*dataset.columns.values(), *dataset.joined_by))
    parts = {column.table for column in columns if column.table.input == table.input}
    lines = [part.lines[~part.is_gap(part.cells).all(axis=1)] for part in parts]
    return table.rows(np.flatnonzero(np.isin(table.lines, np.concatenate(lines)))) if lines else table
