"""Files that the user has added to a study: further samples, or the outcomes of samples that it holds."""

from collections.abc import Iterator

import numpy as np

from engine.base.arrays import Floats
from engine.base.decisions import Finding
from engine.base.errors import InputError
from engine.base.phrases import counted, listed, quoted
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.names import id_key, study_key
from engine.data.rows.dataset import id_candidates
from engine.data.rows.later_outcomes import later_outcomes
from engine.data.rows.split_studies import Part, StudyRows


def list_ids(table: Profile, request: ImportRequest) -> list[Column]:
    return id_candidates(table.columns, request.id)[:1]


def with_additions(
    studies: list[StudyRows], lists: list[Profile], request: ImportRequest, classes: Classes | None
) -> tuple[list[StudyRows], list[Finding]]:
    """Returns the studies, each with the outcomes of the `lists` that were added to it."""
    changed, findings = [], list[Finding]()
    for study in studies:
        for table in lists:
            if study_key(table.table.input.added_to) == study_key(study.name):
                study, count = _with_outcomes(study, table, request, classes, newest=table is lists[-1])
                findings.append(f"{table.table.input.name} gave the outcomes of {counted(count, 'sample')}.")
        if request.additions:
            _check_repeats(study, request)
        changed.append(study)
    return changed, findings


def _check_repeats(study: StudyRows, request: ImportRequest) -> None:
    earlier: set[str] = set()
    for part in study.parts:
        names, source = list(_names(part, request)), part.dataset.table.input
        if source.added_to and (twice := [name for name in names if name and id_key(name) in earlier]):
            raise InputError(
                f"Your study already has an outcome for {listed(twice)}, so {source.name} would add "
                f"{counted(len(twice), 'sample')} twice. Take them out of it, or give new samples ids of their own."
            )
        earlier.update(map(id_key, names))


def _names(part: Part, request: ImportRequest) -> Iterator[str]:
    labels = column.labels() if (column := part.dataset.id_column(request.id)) else None
    return (labels[row] if labels else "" for row in part.rows.tolist())


def _listed_outcomes(table: Profile, request: ImportRequest, classes: Classes | None) -> dict[str, Floats]:
    """By id: the outcome, and for a time its status too."""
    file = table.table.file
    columns = [table.find(name) for name in (request.outcome, request.status) if name]
    if not (all(columns) and (ids := list_ids(table, request))):
        needed = listed([name for name in (request.id or "id", request.outcome, request.status) if name])
        raise InputError(f"{file} has none of your study's features. A list of outcomes needs the columns {needed}.")
    values = later_outcomes(list(filter(None, columns)), table.columns.values(), request, classes)
    found: dict[str, Floats] = {}
    for name, row in zip(ids[0].labels(), values, strict=True):
        if np.isfinite(row[0]) and (found.setdefault(name, row) != row).any():
            raise InputError(f"{file} gives two outcomes for {quoted(name)}. List each sample once.")
    return found


def _with_outcomes(
    target: StudyRows, table: Profile, request: ImportRequest, classes: Classes | None, *, newest: bool
) -> tuple[StudyRows, int]:
    file, given = table.table.file, _listed_outcomes(table, request, classes)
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
    if newest and not (new or table.table.input.checksum):
        raise InputError(f"{file} holds no new value of {quoted(request.outcome or '')}. Fill it in, and save it.")
    measured, left = list(target.parts), []
    for part, names in zip(target.unmeasured, keys, strict=True):
        if (filled := np.array([name in new for name in names], bool)).any():
            values = np.array([new[name] for name in names if name in new])
            measured.append(Part(part.dataset, part.rows[filled], values[:, 0], values if request.status else None))
        left.append(part.only(~filled))
    return StudyRows(target.name, tuple(measured), tuple(left)), len(new)
