"""Gives a column one kind in all the files. A short file may not show what the files show together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, quoted
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import chosen_kinds
from engine.data.columns.column import Column, Kind
from engine.data.columns.kinds import as_kind
from engine.data.columns.profile import Profile, stacked
from engine.data.rows.dataset import Dataset

_FIXED = {Kind.GENOTYPE, Kind.BOOKKEEPING, Kind.WITHHELD}
"""Markers are matched across the files by their alleles, and the other two are no guess."""
_MOST_CODES = 10


def with_one_kind(profiles: Mapping[Input, Profile], request: ImportRequest) -> dict[Input, Profile]:
    """Settles each kind: by the user's choice, or else by any precedent, or else by the cells of all the files."""
    chosen, found = chosen_kinds(request), dict(profiles)
    if absent := [name for name in chosen if not any(profile.find(name) for profile in profiles.values())]:
        raise InputError(f"There is no column {quoted(absent[0])} to give a kind.")
    for sources in (request.files, request.samples):
        tables = [profiles[source] for source in sources]
        shared = _shared_kinds(tables) if tables[1:] else {}
        for source, table in zip(sources, tables, strict=True):
            alike = {key: _like(table.columns[key], model) for key, model in shared.items() if key in table.columns}
            found[source] = table.with_columns(alike)
    earlier = request.precedent.kinds if request.precedent else {}
    for source in request.files + request.samples:
        columns = found[source].columns
        known = (key for key in earlier if key in columns and columns[key].kind is not Kind.EMPTY)
        changed = {key: as_kind(columns[key], earlier[key]) for key in known}
        changed |= {
            column.key: as_kind(column, kind) for name, kind in chosen.items() if (column := found[source].find(name))
        }
        found[source] = found[source].with_columns(changed)
    return found


def _shared_kinds(tables: list[Profile]) -> dict[str, Column]:
    """Returns, for each column that could have another kind in another file, a column that has the right one."""
    plain = (Kind.NUMBER, Kind.GENOTYPE, Kind.EMPTY)
    doubtful = {key for table in tables for key, column in table.columns.items() if column.kind not in plain}
    doubtful |= {key for table in tables for key, column in table.columns.items() if column.stray is not None}
    shared = {}
    for key in doubtful:
        columns = [table.columns[key] for table in tables if key in table.columns]
        filled = [column for column in columns if column.kind is not Kind.EMPTY]
        kinds = {column.kind for column in filled}
        if not columns[1:] or kinds & _FIXED or kinds == {Kind.ROW_NUMBER} or _are_amounts_and_words(filled):
            continue
        # Two studies may use the same ids, which would then look like categories.
        if kinds == {Kind.ID} or (filled[0].kind is Kind.ID and filled[0].words and Kind.CATEGORY not in kinds):
            shared[key] = filled[0]
        elif together := stacked([{key: column} for column in columns]).columns:
            (shared[key],) = together.values()
    return shared


def _are_amounts_and_words(columns: list[Column]) -> bool:
    """Returns whether one file has measurements where another has words, which makes them two columns."""
    amounts = (column for column in columns if column.kind is Kind.NUMBER and column.stray is None)
    measured = any(not column.whole or len(column.distinct()[0]) > _MOST_CODES for column in amounts)
    return measured and any(
        column.kind is Kind.CATEGORY and not np.isfinite(column.numbers()).any() for column in columns
    )


def _like(column: Column, model: Column) -> Column:
    if column.kind is Kind.EMPTY and not any(word.text.casefold() in model.level_marks for word in column.words):
        return column
    changed = as_kind(column, model.kind)
    return changed if changed.level_marks == model.level_marks else replace(changed, level_marks=model.level_marks)


def kinds_in(datasets: list[Dataset]) -> dict[str, Kind]:
    """Returns the kinds that a precedent keeps. Those of a family follow from its values."""
    return {column.key: column.kind for column in datasets[0].loose if column.kind not in (Kind.EMPTY, *_FIXED)}


def marks_read_as_levels(datasets: list[Dataset]) -> Iterator[Decision]:
    counts: dict[str, int] = {}
    for column in (column for dataset in datasets for column in dataset.own.values() if "na" in column.level_marks):
        if column.kind is Kind.CATEGORY:
            counts[column.name] = counts.get(column.name, 0) + column.texts().count("NA")
    for name, count in counts.items():
        if count:
            text = f'Read "NA" as a level in {counted(count, "cell")} of {quoted(name)}, like the codes beside it.'
            yield Decision(DecisionKind.REAL_VALUE, text, (name,), count, (Undo("--gap", f"{name}=NA"),))
