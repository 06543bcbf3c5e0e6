"""The names on offer for each role of the import's form."""

from collections.abc import Iterable
from itertools import permutations

from engine.base.choices import NeedsChoice, Setting
from engine.base.notes import decisions_in
from engine.base.phrases import counted, number
from engine.data import vocabulary
from engine.data.cells.marks import GAP, LOW
from engine.data.cells.spelling import spell_number
from engine.data.choices import roles
from engine.data.choices.edits import EACH_CLASS, EACH_TARGET, classes_choice
from engine.data.choices.request import NEW_STUDY, NO_COLUMN, ImportRequest
from engine.data.columns.column import MOST_CATEGORIES, Column, Kind
from engine.data.columns.grades import classes_at, in_order_of_grade
from engine.data.columns.outcomes import MOST_CLASSES, against_the_rest, class_counts
from engine.data.importing import Import
from engine.data.names import study_key
from engine.data.rows.sample_sheets import NeedsBlock
from engine.data.rows.times import round_horizons
from engine.data.wrappers import BARE

Choices = dict[str, str]
"""How each name is shown."""
_MOST_PAIRED, _MOST_FILTERS, _MOST_GRADES = 6, 100, 21
_EACH_CLASS = "Each class against the rest"
_MARKS = (roles.GAPS, roles.REALS, roles.AS_WRITTEN)
"""Their boxes offer the choices that reverse a decision."""


def role_choices(state: Import) -> dict[str, Choices]:
    """Returns the names on offer, for only those roles that these data call for."""
    request = state.request
    loose, columns = _columns(state)
    names = _as_they_are(column.name for column in columns)
    outcomes = [column.name for column in columns if column.kind in (Kind.NUMBER, Kind.ROW_NUMBER, Kind.CATEGORY)]
    sizes = _study_sizes(state)
    studies = {
        name: f"{name} ({counted(size, 'sample') if size else 'no outcomes yet'})" for name, size in sizes.items()
    }
    no_study_column = "(each file is a study)" if len(request.files) > 1 else "(none: all one study)"
    choices = {
        "outcome": _as_they_are([*outcomes, *roles.OUTCOME.names(request)]),
        "study": {NO_COLUMN: no_study_column} | names,
        "target": studies | {NEW_STUDY: "A new study"},
        "id": {NO_COLUMN: "(none)"} | names | _as_they_are(roles.ID.names(request)),
        "group": {NO_COLUMN: "(none)"} | names,
        "covariates": names,
        "only": _conditions(loose[:_MOST_FILTERS]),
        "positive": _events(state),
        "cut": _thresholds(state),
        "more_outcomes": _as_they_are(name for name in outcomes if request.outcome and name != request.outcome),
        "more_targets": _further_targets(list(sizes), request),
        "status": _statuses(state, loose[:_MOST_FILTERS]),
        "horizon": _horizons(state),
        "block": _blocks(state),
        **_marks(state),
    }
    if request.below_limit or _is_open(Setting.BELOW_LIMIT, state):
        choices["below_limit"] = {LOW: "Low: half the limit", GAP: "Gaps"}
    return {role: offers for role, offers in choices.items() if offers or role == "outcome"}


def _as_they_are(names: Iterable[str]) -> Choices:
    return {name: name for name in names}


def _is_open(setting: Setting, state: Import) -> bool:
    return isinstance(state.problem, NeedsChoice) and state.problem.setting is setting


def _columns(state: Import) -> tuple[list[Column], list[Column]]:
    """Returns the few columns that are no members of the family of features, and then all, with those first."""
    by_key: dict[str, Column] = {}
    for source, profile in state.trace.profiles.items():
        if source not in state.request.models:
            by_key |= {key: column for key, column in profile.columns.items() if column.kind is not Kind.WITHHELD}
    family = state.trace.unchosen[0].profile.family if state.trace.unchosen else frozenset()
    loose = [column for column in by_key.values() if column.key not in family]
    loose.sort(key=lambda column: column.is_measurement)
    return loose, list(dict.fromkeys([*loose, *by_key.values()]))


def _study_sizes(state: Import) -> dict[str, int]:
    sizes = {rows.name: rows.size for rows in state.trace.rows}
    if state.studies:
        sizes |= {study.name: study.size for study in state.studies.with_rows if study.size}
    return sizes


def _statuses(state: Import, columns: list[Column]) -> Choices:
    """Returns the columns that could say whether an event happened, if the outcome may be a time."""
    request = state.request
    others = (column for column in columns if column.name != request.outcome)
    flags = [column.name for column in others if column.whole and _few_values(column, 4)]
    may_be_time = _is_open(Setting.TIMED, state) or vocabulary.DURATION.fits(request.outcome or "")
    if not (request.status or (flags and may_be_time)):
        return {}
    return {NO_COLUMN: "(none: a plain number)"} | _as_they_are([*flags, *roles.STATUS.names(request)])


def _horizons(state: Import) -> Choices:
    request = state.request
    target = next((rows for rows in state.trace.rows if rows.name == request.target and rows.size), None)
    if not (request.status and target):
        return {}
    offers = {spell_number(time): number(time, 6) for time in round_horizons(target)}
    return offers | _as_they_are(typed for typed in roles.HORIZON.names(request) if typed not in offers)


def _marks(state: Import) -> dict[str, Choices]:
    """Returns for each role of marks those that would reverse a decision, and those that the user has given."""
    choices: dict[str, Choices] = {role.key: {} for role in (*_MARKS, roles.LOWS)}
    keys = {role.option: role.key for role in _MARKS}
    for decision in decisions_in(state.studies.notes if state.studies else ()):
        for undo in decision.undo:
            if undo.option in keys:
                name, _, value = (undo.value or "").rpartition("=")
                choices[keys[undo.option]][undo.value or ""] = f"{value} in {name}" if name else value
    for role in (*_MARKS, roles.LOWS):
        choices[role.key] |= _as_they_are(role.names(state.request))
    return choices


def _blocks(state: Import) -> Choices:
    blocks = [block for dataset in state.trace.datasets for block in dataset.blocks]
    if isinstance(state.problem, NeedsBlock):
        blocks = list(state.problem.blocks)
    return _as_they_are(blocks) | {BARE: "All, as repeats"} if blocks else {}


def _few_values(column: Column, most: int) -> list[str]:
    if not (column.is_label or (column.kind is Kind.NUMBER and column.whole)):
        return []
    labels = {study_key(label): label for label in column.levels()[0] if label}
    return sorted(labels.values()) if 1 < len(labels) <= most else []


def _conditions(columns: list[Column]) -> Choices:
    conditions = {}
    for column in columns:
        for value in _few_values(column, MOST_CATEGORIES if column.is_label else MOST_CLASSES):
            conditions[f"{column.name}={value}"] = f"{column.name} = {value}"
    return conditions


def _further_targets(studies: list[str], request: ImportRequest) -> Choices:
    if len(studies) < 2 or not request.target:
        return {}
    if request.each_target:
        return {EACH_TARGET: "Stop taking every study in turn"}
    return {EACH_TARGET: "Every study in turn"} | {name: name for name in studies if name != request.target}


def _thresholds(state: Import) -> Choices:
    """Returns the grades at which an ordered outcome can be cut."""
    request = state.request
    found = [column for dataset in state.trace.unchosen if (column := dataset.find(request.outcome or ""))]
    if request.status or not found or found[0].may_identify:
        return {}
    values = class_counts(found, _MOST_GRADES)
    # Grades recur, as the measurements of a small study do not.
    offered = list(in_order_of_grade(values)[1:]) if 2 < len(values) <= values.total() / 3 else []
    offered += roles.CUT.names(request)
    return {"": "(not cut)"} | {value: classes_at(value)[1] for value in offered} if offered else {}


def _events(state: Import) -> Choices:
    request = state.request
    found = [
        column for dataset in state.trace.unchosen if (column := dataset.find(request.status or request.outcome or ""))
    ]
    if not found or found[0].may_identify:
        return {}
    values = sorted(class_counts(found, MOST_CLASSES if request.status or request.positive else 2))
    if request.cut:
        return {name: name for name in classes_at(request.cut)}
    if request.status or len(values) < 3:
        numbers = {"": "(none: they are amounts)"} if found[0].kind is Kind.NUMBER and not request.status else {}
        if not (values or request.status) and len(class_counts(found, MOST_CLASSES)) > 2:
            return numbers | {EACH_CLASS: _EACH_CLASS}
        return {value: value for value in values} | numbers if values[1:] else {}
    choices, rests = {}, [(value, "") for value in values]
    if len(values) <= MOST_CLASSES:
        choices[(request.positive or "") if request.each_class else EACH_CLASS] = _EACH_CLASS
    if found[0].kind is Kind.NUMBER:
        choices[""] = "(none: they are amounts)"
    for event, other in [*rests, *(permutations(values, 2) if len(values) <= _MOST_PAIRED else ())]:
        classes = (other, event) if other else against_the_rest(event)
        current = state.trace.classes == classes and not request.each_class
        name = event if current else classes_choice(found[0].name, event, other)
        choices[name] = f"{event} against {other or 'the rest'}"
    return choices
