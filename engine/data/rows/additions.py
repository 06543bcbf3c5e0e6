"""Files that the user has added to their own study: further samples, or the outcomes of samples that it holds."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.follow_up import follow_up_values
from engine.data.columns.outcomes import outcome_values
from engine.data.columns.profile import Profile
from engine.data.names import id_key
from engine.data.reading.state import Import
from engine.data.rows.dataset import id_candidates
from engine.data.rows.split_studies import Part, StudyRows


def with_lists_apart(state: Import) -> ImportRequest:
    """An added table with none of the features is a list of outcomes, and is kept among the sample sheets."""
    request, first = state.request, state.profiles[state.request.files[0]]
    roles = {first.find(name) for name in (request.outcome, request.status, request.id, request.study) if name}
    features = {key for key, c in first.columns.items() if c not in roles and c.kind in (Kind.NUMBER, Kind.GENOTYPE)}
    added = [each for each in request.files[1:] if each.name in request.own]
    lists = tuple(each for each in added if not features & state.profiles[each].columns.keys())
    return replace(request, files=tuple(f for f in request.files if f not in lists), samples=request.samples + lists)


def list_ids(table: Profile, request: ImportRequest) -> list[Column]:
    return id_candidates(table.columns, request.id)[:1]


def with_additions(target: StudyRows, state: Import) -> tuple[StudyRows, list[str]]:
    request, notes = state.request, []
    for source in (each for each in request.samples if each.name in request.own):
        target, count = _with_outcomes(target, state.profiles[source], state)
        notes.append(f"{source.name} gave the outcomes of {counted(count, 'sample')}.")
    earlier: set[str] = set()
    for part in target.parts if request.own else ():
        names, file = list(_names(part, request)), part.dataset.table.input.name
        if file in request.own and (twice := [name for name in names if name and id_key(name) in earlier]):
            raise InputError(
                f"Your study already has an outcome for {listed(twice)}, so {file} would add "
                f"{counted(len(twice), 'sample')} twice. Take them out of it, or give new samples ids of their own."
            )
        earlier.update(map(id_key, names))
    return target, notes


def _names(part: Part, request: ImportRequest) -> Iterator[str]:
    labels = column.labels() if (column := part.dataset.id_column(request.id)) else None
    return (labels[row] if labels else "" for row in part.rows.tolist())


def _listed_outcomes(table: Profile, state: Import) -> dict[str, Floats]:
    """By id: the outcome, and for a time its status too."""
    request, file = state.request, table.table.file
    columns = [table.find(name) for name in (request.outcome, request.status) if name]
    if not (all(columns) and (ids := list_ids(table, request))):
        needed = listed([name for name in (request.id or "id", request.outcome, request.status) if name])
        raise InputError(f"{file} has none of your study's features. A list of outcomes needs the columns {needed}.")
    outcome, *status = (column.sole() for column in columns if column)
    if status:
        values = follow_up_values(outcome, status[0], state.classes, request)
    else:
        values = outcome_values(outcome, state.classes, request.below_limit)[:, None]
    found: dict[str, Floats] = {}
    for name, row in zip(ids[0].labels(), values, strict=True):
        if np.isfinite(row[0]) and (found.setdefault(name, row) != row).any():
            raise InputError(f"{file} gives two outcomes for {quoted(name)}. List each sample once.")
    return found


def _with_outcomes(target: StudyRows, table: Profile, state: Import) -> tuple[StudyRows, int]:
    request, file, given = state.request, table.table.file, _listed_outcomes(table, state)
    known = {id_key(n): y for part in target.parts for n, y in zip(_names(part, request), part.outcome, strict=True)}
    keys = [list(map(id_key, _names(part, request))) for part in target.unmeasured]
    waiting = set().union(*keys) - known.keys() - {""}
    # A list may be added again as it fills up, so an outcome that it repeats is no fault.
    rest = {name: row for name, row in given.items() if id_key(name) not in waiting}
    if unknown := [name or "(no id)" for name in rest if not name or id_key(name) not in known]:
        remedy = "Correct the ids." if waiting else "If your rows have no ids, type the outcomes into their own file."
        raise InputError(
            f"{file} has none of your study's features, so it was read as a list of outcomes. It has one for "
            f"{listed(unknown)}, but your study has no sample with such an id. {remedy}"
        )
    if changed := [name for name, row in rest.items() if not np.isclose(known[id_key(name)], row[0])]:
        raise InputError(f"Your study already has another outcome for {listed(changed)} than {file} gives.")
    new = {id_key(name): row for name, row in given.items() if name not in rest}
    if not new and table.table.input.name == request.own[-1]:
        raise InputError(f"{file} holds no new value of {quoted(request.outcome or '')}. Fill it in, and save it.")
    measured, left = list(target.parts), []
    for part, names in zip(target.unmeasured, keys, strict=True):
        if (filled := np.array([name in new for name in names], bool)).any():
            values = np.array([new[name] for name in names if name in new])
            measured.append(Part(part.dataset, part.rows[filled], values[:, 0], values if request.status else None))
        left.append(part.only(~filled))
    return StudyRows(target.name, tuple(measured), tuple(left)), len(new)
