"""The names on offer for each role of the import's form."""

from itertools import permutations

from engine.base.choices import Setting
from engine.base.notes import decisions_in
from engine.base.phrases import counted, number
from engine.data import vocabulary
from engine.data.cells.marks import GAP, LOW
from engine.data.cells.spelling import spell_number
from engine.data.choices import roles
from engine.data.choices.edits import EACH_CLASS, EACH_TARGET, classes_choice
from engine.data.choices.request import NEW_STUDY, NO_COLUMN, ImportRequest
from engine.data.columns.column import MOST_CATEGORIES, Column, Kind
from engine.data.columns.grades import classes_at, grade_of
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
    """Only for the roles that these data call for."""
    request, problem = state.request, state.problem
    tables = [found for source, found in state.trace.profiles.items() if source not in request.models]
    columns = list({k: c for each in tables for k, c in each.columns.items() if c.kind is not Kind.WITHHELD}.values())
    # Among 20,000 genes, the few columns that are not genes come first.
    members = state.trace.unchosen[0].profile.family if state.trace.unchosen else frozenset()
    loose = sorted((c for c in columns if c.key not in members), key=lambda column: column.is_measurement)
    columns = list(dict.fromkeys([*loose, *columns]))
    names, setting = {column.name: column.name for column in columns}, getattr(problem, "setting", None)
    outcomes = [c.name for c in columns if c.kind in (Kind.NUMBER, Kind.ROW_NUMBER, Kind.CATEGORY)]
    sizes = {each.name: each.size for each in state.trace.rows}
    sizes |= {study.name: study.size for study in state.studies.with_rows if study.size} if state.studies else {}
    choices = {
        "outcome": {name: name for name in (*outcomes, *roles.OUTCOME.names(request))},
        "study": {NO_COLUMN: "(each file is a study)" if request.files[1:] else "(none: all one study)"} | names,
        "target": {name: f"{name} ({counted(size, 'sample')})" for name, size in sizes.items()}
        | {NEW_STUDY: "A new study"},
        "id": {NO_COLUMN: "(none)"} | names | {name: name for name in roles.ID.names(request)},
        "group": {NO_COLUMN: "(none)"} | names,
        "covariates": names,
        "only": _conditions(loose[:_MOST_FILTERS]),
        "positive": _events(state),
        "cut": _thresholds(state),
        "more_outcomes": {name: name for name in outcomes if name != request.outcome} if request.outcome else {},
        "more_targets": _further_targets(list(sizes), request),
    }
    flags = [c.name for c in loose[:_MOST_FILTERS] if c.whole and c.name != request.outcome and _few_values(c, 4)]
    if request.status or (flags and (setting is Setting.TIMED or vocabulary.DURATION.fits(request.outcome or ""))):
        choices["status"] = {NO_COLUMN: "(none: a plain number)"} | {
            n: n for n in (*flags, *roles.STATUS.names(request))
        }
    if target := next(
        (each for each in state.trace.rows if request.status and each.name == request.target and each.size), None
    ):
        choices["horizon"] = {spell_number(each): number(each, 6) for each in round_horizons(target)}
        choices["horizon"] |= {each: each for each in roles.HORIZON.names(request) if each not in choices["horizon"]}
    for decision in decisions_in(state.studies.notes if state.studies else ()):
        for undo in decision.undo:
            if role := next((role for role in _MARKS if role.option == undo.option), None):
                name, _, value = (undo.value or "").rpartition("=")
                choices.setdefault(role.key, {})[undo.value or ""] = f"{value} in {name}" if name else value
    for role in (*_MARKS, roles.LOWS):
        choices[role.key] = choices.get(role.key, {}) | {name: name for name in role.names(request)}
    if request.below_limit or setting is Setting.BELOW_LIMIT:
        choices["below_limit"] = {LOW: "Low: half the limit", GAP: "Gaps"}
    blocks = (
        problem.blocks if isinstance(problem, NeedsBlock) else [b for each in state.trace.datasets for b in each.blocks]
    )
    if blocks:
        choices["block"] = {block: block for block in blocks} | {BARE: "All, as repeats"}
    return {role: each for role, each in choices.items() if each or role == "outcome"}


def _few_values(column: Column, most: int) -> list[str]:
    if not (column.is_label or (column.kind is Kind.NUMBER and column.whole)):
        return []
    labels = {study_key(label): label for label in column.levels()[0] if label}
    return sorted(labels.values()) if 1 < len(labels) <= most else []


def _conditions(columns: list[Column]) -> Choices:
    most = (MOST_CATEGORIES if column.is_label else MOST_CLASSES for column in columns)
    pairs = ((c.name, value) for c, count in zip(columns, most, strict=True) for value in _few_values(c, count))
    return {f"{name}={value}": f"{name} = {value}" for name, value in pairs}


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
    grades = {value: grade for value in values if (grade := grade_of(value))}
    # Grades recur, as the measurements of a small study do not.
    is_ordered = (
        values.total() >= 3 * len(values)
        and len(grades) == len(values) > 2
        and len({scale for scale, _ in grades.values()}) == 1
    )
    offered = sorted(grades, key=grades.__getitem__)[1:] if is_ordered else []
    offered += roles.CUT.names(request)
    return {"": "(not cut)"} | {value: classes_at(value)[1] for value in offered} if offered else {}


def _events(state: Import) -> Choices:
    request = state.request
    found = [column for each in state.trace.unchosen if (column := each.find(request.status or request.outcome or ""))]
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
