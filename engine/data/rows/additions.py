"""Files that the user has added to a study: further samples, or the outcomes of samples that it holds."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from engine.base.arrays import Flags, Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding
from engine.base.errors import InputError
from engine.base.inputs import Input
from engine.base.phrases import counted, joined, listed, number, quoted
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.outcomes import Classes
from engine.data.columns.profile import Profile
from engine.data.names import id_key, study_key
from engine.data.rows.exported_names import STUDY_HEADING, is_place, list_ids, place_names, unescaped
from engine.data.rows.later_outcomes import later_outcomes
from engine.data.rows.split_studies import Part, StudyRows

_MOST_NAMED, _MOST_ASKED = 10, 3
Outcomes = dict[str, Floats]
"""By a sample's name or key: its outcome, and for a time its status too."""


class NeedsCorrection(NeedsChoice):
    """An added file has outcomes for samples that already have others."""

    def __init__(self, cause: str, file: str) -> None:
        super().__init__(cause, Setting.CORRECTION, file=file)


def study_column(table: Profile, request: ImportRequest) -> Column | None:
    """Returns the column that says whose each sample of a list is, if it was added while there were several targets."""
    return table.find(request.study or STUDY_HEADING) if table.table.input.name in request.self_labelled else None


def with_additions(
    studies: list[StudyRows], lists: list[Profile], request: ImportRequest, classes: Classes | None
) -> tuple[list[StudyRows], list[Finding]]:
    """Returns the studies, each with the outcomes of the `lists` that were added to it."""
    if not request.additions:
        return studies, []
    changed, findings = {}, list[Finding]()
    for study in studies:
        changed[study_key(study.name)], on_repeats = _with_each_sample_once(study, request)
        findings += on_repeats
    for table in lists:
        news, given = 0, _listed_outcomes(table, request, classes)
        for owner, outcomes in given.items():
            if owner not in changed:
                raise InputError(f"{table.table.file} has outcomes for {quoted(owner)}, which is none of the studies.")
            changed[owner], count, on_corrections = _with_outcomes(changed[owner], outcomes, table, request, classes)
            news += count
            findings += on_corrections
        if not news and table is lists[-1]:
            _check_holds_news(table, request, has_outcome=bool(given))
        if given:
            findings.append(f"{table.table.input.name} gave the outcomes of {counted(news, 'sample')}.")
    return list(changed.values()), findings


def _with_each_sample_once(study: StudyRows, request: ImportRequest) -> tuple[StudyRows, list[Finding]]:
    """Refuses a sample that an added file repeats or, if that file corrects, drops its earlier rows."""
    parts, findings, earlier = list[Part](), list[Finding](), set[str]()
    for part in study.parts:
        names, source = _names(part, request), part.dataset.table.input
        twice = list(dict.fromkeys(name for name in names if id_key(name) in earlier)) if source.added_to else []
        if twice and source.name not in request.corrections:
            raise NeedsCorrection(
                f"Your study already has an outcome for {listed(twice)}, so {_as_chosen(source)} would add "
                f"{counted(len(twice), 'sample')} twice. New samples need ids of their own.",
                source.name,
            )
        if twice:
            parts = [old.only(~_among(old, request, map(id_key, twice))) for old in parts]
            text = f"{source.name} replaced the earlier rows of {listed(twice, _MOST_NAMED)}."
            findings.append(Decision(DecisionKind.UNUSED_ROWS, text, count=len(twice)))
        parts.append(part)
        earlier.update(map(id_key, names))
    return replace(study, parts=tuple(parts)), findings


def _names(part: Part, request: ImportRequest) -> list[str]:
    """Returns each row's id or, where it has none, its place in its file."""
    table, column = part.dataset.table, part.dataset.id_column(request.id)
    labels = column.labels() if column else [""] * table.size
    places = place_names(table, part.rows, with_file=True)
    return [labels[row] or place for row, place in zip(part.rows.tolist(), places, strict=True)]


def _among(part: Part, request: ImportRequest, keys: Iterable[str]) -> Flags:
    wanted = set(keys)
    return np.array([id_key(name) in wanted for name in _names(part, request)], bool)


def _listed_outcomes(table: Profile, request: ImportRequest, classes: Classes | None) -> dict[str, Outcomes]:
    """Returns the outcomes by the key of their study. A list that was made for another outcome has none."""
    columns = [table.find(name) for name in (request.outcome, request.status) if name]
    if not (all(columns) and (ids := list_ids(table, request.id))):
        return {}
    values = later_outcomes(list(filter(None, columns)), table.columns.values(), request, classes)
    studies = column.labels() if (column := study_column(table, request)) else [""] * len(values)
    found: dict[str, Outcomes] = {}
    for label, study, row in zip(ids[0].labels(), studies, values, strict=True):
        if np.isfinite(row[0]):
            outcomes = found.setdefault(study_key(unescaped(study) or table.table.input.added_to), {})
            if (outcomes.setdefault(name := unescaped(label), row) != row).any():
                raise InputError(f"{table.table.file} gives two outcomes for {quoted(name)}. List each sample once.")
    return found


def _check_holds_news(table: Profile, request: ImportRequest, *, has_outcome: bool) -> None:
    """Refuses a list that has just been added to no effect. One that served an earlier outcome stays."""
    source, outcome = table.table.input, request.outcome or ""
    if source.name not in request.untried:
        return
    further = (table.find(name) for name in request.more_outcomes)
    if list_ids(table, request.id) and any(column and column.kind is not Kind.EMPTY for column in further):
        return
    if has_outcome or (table.find(outcome) and list_ids(table, request.id)):
        raise InputError(f"{table.table.file} holds no new value of {quoted(outcome)}. Fill it in, and save it.")
    needed = listed([name for name in (request.id or "id", outcome, request.status) if name])
    raise InputError(
        f"{table.table.file} has none of your study's features. A list of outcomes needs the columns {needed}."
    )


def _with_outcomes(
    study: StudyRows, given: Outcomes, table: Profile, request: ImportRequest, classes: Classes | None
) -> tuple[StudyRows, int, list[Finding]]:
    """Returns the study with the list's outcomes, the number of samples that it changed, and any corrections."""
    file = table.table.input.name
    known: Outcomes = {}
    for part in study.parts:
        values = part.outcome[:, None] if part.follow_up is None else part.follow_up
        known |= zip(map(id_key, _names(part, request)), values, strict=True)
    waiting = {id_key(name) for part in study.unmeasured for name in _names(part, request)} - known.keys()
    keys = {name: _key(name, study, waiting | known.keys()) for name in given}
    if unknown := [name or "(no id)" for name, key in keys.items() if key not in waiting and key not in known]:
        raise InputError(
            f"{table.table.file} has none of your study's features, so it was read as a list of outcomes. It has one "
            f"for {listed(unknown)}, but your study has no sample with such an id. Correct the ids."
        )
    # A list may be added again as it fills up, so an outcome that it repeats is no fault.
    settled = _corrected_later(study, file, request)
    changed = [
        name
        for name, key in keys.items()
        if key in known and key not in settled and not np.allclose(known[key], given[name], atol=0)
    ]
    pairs = {name: (known[keys[name]], given[name]) for name in changed}
    if changed and file not in request.corrections:
        changes = _changes(pairs, request, classes, _MOST_ASKED)
        raise NeedsCorrection(f"{_as_chosen(table.table.input)} would change {changes}.", file)
    new = {key: given[name] for name, key in keys.items() if key in waiting or name in changed}
    findings: list[Finding] = []
    if changed:
        text = f"{file} corrected {_changes(pairs, request, classes, _MOST_NAMED)}."
        findings.append(Decision(DecisionKind.RECODED, text, (request.outcome or "",), len(pairs)))
    return _with_values(study, new, request), len(new), findings


def _key(name: str, study: StudyRows, present: set[str]) -> str:
    """Returns the key of the sample that a list names. A place with no file is in the first that has rows waiting."""
    if id_key(name) in present:
        return id_key(name)
    if is_place(name):
        parts = [*(part for part in study.unmeasured if len(part.rows)), *study.parts]
        return id_key(f"{name} of {parts[0].dataset.table.file}")
    # A list for a spreadsheet with decimal commas has 1,5 for the plot 1.5.
    return id_key(re.sub(r"^(\d+),(\d+)$", r"\1.\2", name))


def _corrected_later(study: StudyRows, file: str, request: ImportRequest) -> set[str]:
    """Returns the keys of the samples whose rows come from a correction that overrules this list."""
    later = request.corrections
    if file in later:
        later = later[later.index(file) + 1 :]
    parts = (part for part in study.parts if part.dataset.table.input.name in later)
    return {id_key(name) for part in parts for name in _names(part, request)}


def _with_values(study: StudyRows, new: Outcomes, request: ImportRequest) -> StudyRows:
    """Returns the study in which every row of these samples has its new outcome."""
    measured, waiting, filled = list[Part](), list[Part](), list[Part]()
    for parts, unchanged in ((study.parts, measured), (study.unmeasured, waiting)):
        for part in parts:
            keys = list(map(id_key, _names(part, request)))
            listed_rows = np.array([key in new for key in keys], bool)
            unchanged.append(part.only(~listed_rows))
            if listed_rows.any():
                values = np.array([new[key] for key in keys if key in new])
                follow_up = values if request.status else None
                filled.append(Part(part.dataset, part.rows[listed_rows], values[:, 0], follow_up))
    return StudyRows(study.name, (*measured, *filled), tuple(waiting))


def _as_chosen(source: Input) -> str:
    """Returns a file's name as the user knows it. One that is added again has a number in the project."""
    return source.path.name if source.path else source.name


def _changes(
    changes: Mapping[str, Sequence[Floats]], request: ImportRequest, classes: Classes | None, most: int
) -> str:
    """Returns a phrase that names the outcome, and the old and the new value of the first few samples."""

    def said(values: Floats) -> str:
        if request.status:
            return f"{number(values[0], 8)} ({'event' if values[1] else 'censored'})"
        return quoted(classes[int(values[0])]) if classes else number(values[0], 8)

    shown = [f"{quoted(name)} from {said(old)} to {said(new)}" for name, (old, new) in changes.items()][:most]
    if len(changes) > len(shown):
        shown.append(f"{len(changes) - len(shown):,} more")
    return f"the {quoted(request.outcome or '')} of {joined(shown)}"
