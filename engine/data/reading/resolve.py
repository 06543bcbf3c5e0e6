"""The steps that enter a guess in the request wherever the user has made no choice. Each returns its notes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations

from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import counted, quoted
from engine.data.cells.spelling import spell_number
from engine.data.choices.request import NEW_STUDY
from engine.data.choices.roles import COLUMN_ROLES, COVARIATE, GROUP, ID, KIND, ONLY, OUTCOME, STATUS, STUDY
from engine.data.columns.column import Column
from engine.data.columns.follow_up import status_classes
from engine.data.columns.outcomes import MOST_CLASSES, choose_classes, class_counts
from engine.data.names import study_key
from engine.data.reading import guesses
from engine.data.reading.confounding import check_study_column
from engine.data.reading.features import Selection, choose_features
from engine.data.reading.groups import GroupFinder
from engine.data.reading.screening import screen
from engine.data.reading.state import Import
from engine.data.rows.additions import with_additions
from engine.data.rows.chosen_rows import condition
from engine.data.rows.events import with_events_merged
from engine.data.rows.split_studies import (
    StudyRows,
    check_target,
    choose_target,
    not_yet_begun,
    outcome_columns,
    split_rows,
    usable_sources,
)
from engine.data.rows.times import with_pseudo_values
from engine.data.sources.summary_format import Summary


def forget_absent_columns(state: Import) -> None:
    for role in COLUMN_ROLES:
        present = [name for name in role.names(state.request) if any(p.find(name) for p in state.profiles.values())]
        if len(present) < len(role.names(state.request)):
            state.request = role.given(state.request, present or None)
    for role in (ONLY, KIND):
        tables = state.profiles.values()
        kept = [text for text in role.names(state.request) if any(condition(text, each.find) for each in tables)]
        state.request = role.given(state.request, kept)


_EXCLUSIVE = (OUTCOME, STATUS, STUDY, ID, GROUP, COVARIATE)
_GUESSES = (
    (OUTCOME, guesses.guess_outcome, "the outcome"),
    (STATUS, guesses.guess_status, "the column that says whether each time ended in the event"),
    (STUDY, guesses.guess_study, "the column that names the studies"),
    (ID, guesses.guess_id, "the sample id: rows with the same id are one sample"),
)


def settle_columns(state: Import, summaries: list[Summary]) -> Iterator[str]:
    """Afterwards the request names each column as the file spells it."""
    datasets = state.datasets
    if summaries and state.request.outcome is None and datasets[0].find(outcome := summaries[0].outcome):
        state.request = replace(state.request, outcome=outcome)
        yield f"Took {quoted(outcome)} as the outcome, as in the summary."
    for role, guess, meaning in _GUESSES:
        if getattr(state.request, role.key) is None:
            if name := guess(datasets, state.request):
                yield f"Took {quoted(name)} as {meaning}."
            elif role is STUDY and len(datasets) == 1:
                yield "Found no column that names studies, so all rows were taken as your own study."
            state.request = role.given(state.request, name)
        if role is OUTCOME:
            state.datasets = datasets = [with_events_merged(each, state.request) for each in datasets]
    for role in _EXCLUSIVE:
        spelt = [next((c.name for d in datasets if (c := d.find(name))), name) for name in role.names(state.request)]
        state.request = role.given(state.request, spelt if role.many else spelt[0]) if spelt else state.request
    request = state.request
    if request.id and not any(each.id_column(request.id) for each in datasets):
        datasets[0].require(request.id, ID.setting)
    for first, second in combinations(_EXCLUSIVE, 2):
        both = sorted(set(first.names(request)).intersection(second.names(request)))
        if both and second.setting and (first, second) != (ID, GROUP):
            cause = f"{quoted(both[0])} cannot be both the {first.label.lower()} and the {second.label.lower()}."
            raise NeedsChoice(cause, second.setting)


def settle_classes(state: Import) -> list[str]:
    request, notes, positive = state.request, list[str](), state.request.positive
    outcomes = outcome_columns(state.datasets, request.outcome or "")
    for column in outcomes.values() if state.cautious else ():
        _check_codes(column)
    columns = [each.require(request.status, STATUS.setting) if request.status else outcomes[each] for each in outcomes]
    if state.forgiving and positive and study_key(positive) not in map(study_key, class_counts(columns, MOST_CLASSES)):
        positive = None
    if request.status:
        state.classes = status_classes(columns, positive)
    elif request.horizon:
        raise NeedsChoice("A horizon is for an outcome that is a time to an event.", Setting.STATUS)
    else:
        state.classes, notes = choose_classes(columns, positive)
    state.request = replace(request, positive=state.classes[1] if state.classes else positive)
    return notes


def _check_codes(outcome: Column) -> None:
    """To drop a real outcome would lose the very sample that says most."""
    for code in outcome.table.codes:
        if code.doubtful and code.column == outcome.table.header[outcome.place]:
            cause = f"{code.doubtful}, holds {code.number:.0f}, which could be a real value or a mark for a gap."
            raise NeedsChoice(cause, Setting.CODE, suggestion=f"{code.column}={code.number:.0f}")


def settle_studies(state: Import, summaries: list[Summary]) -> tuple[list[StudyRows], list[str]]:
    """The target, then the sources that can be used."""
    state.rows, set_aside = split_rows(state.datasets, state.request, state.classes)
    check_study_column(state)
    wanted = study_key(state.request.target or "")
    if wanted and wanted not in {study_key(each.name) for each in state.rows}:
        if state.forgiving:
            state.request = replace(state.request, target=None)
        elif wanted in {study_key(each.study) for each in summaries}:
            name = quoted(state.request.target or "")
            raise InputError(f"{name} is a summary, which can only be a source, not the target.")
    target, on_target = choose_target(state.rows, state.request)
    state.request = replace(state.request, target=target.name if target.parts else NEW_STUDY)
    others = [each for each in state.rows if each is not target]
    sources, on_sources = usable_sources(others)
    target, added = with_additions(target, state)
    on_target, few = on_target + added, target.size
    target = not_yet_begun(target) if sources else target
    outcome, planned = state.request.outcome or "", not target.size and bool(sources)
    waiting = {each: sum(len(part.rows) for part in each.unmeasured) for each in (target, *others)}
    if planned and target.parts:
        values = f"only {counted(few, 'value')}" if few else "no value"
        on_target.append(f"{quoted(target.name)} has {values} for {quoted(outcome)} yet, so it was taken as planned.")
    if count := sum(size for each, size in waiting.items() if not (planned and each is target)):
        set_aside.insert(0, f"Set aside {counted(count, 'row')} with no value for {quoted(outcome)}.")
    if not (target.parts or sources):
        raise NeedsChoice(
            " ".join(["A new study can only be planned from other studies.", *on_sources]), Setting.TARGET
        )
    if not planned:
        check_target(target, outcome, len(state.rows) == 1, set_aside)
    rows, on_times = [target, *sources], list[str]()
    if state.request.status:
        rows, state.survival, on_times = with_pseudo_values(rows, state.request)
        state.request = replace(state.request, horizon=spell_number(state.survival.horizon))
    return rows, set_aside + on_target + on_sources + on_times


def settle_features(state: Import, rows: list[StudyRows]) -> tuple[Selection, bool, list[str]]:
    """Also settles the group, and says whether its labels span the studies."""
    own = sorted(rows[0].parts if rows[0].size else rows[0].unmeasured, key=lambda part: -len(part.rows))
    own.sort(key=lambda part: part.dataset.table.input.name in state.request.own)  # No added file sets the features.
    others = sorted(
        (part for each in rows[1:] for part in each.parts), key=lambda part: state.datasets.index(part.dataset)
    )
    datasets = list(dict.fromkeys(part.dataset for part in own + others))
    screened = partial(screen, rows, datasets[0], state.request.outcome or "")
    selection, notes = choose_features(datasets, state.request, screened), []
    if state.request.group is None:
        state.request = replace(state.request, group=GroupFinder(rows, selection, state.request).guess())
        if group := state.request.group:
            selection = choose_features(datasets, state.request, screened)
            notes.append(
                f"Took {quoted(group)} as the group: rows that share one are alike, so they are held out together."
            )
    if not (group := state.request.group):
        return selection, True, notes
    next((each for each in datasets if each.find(group)), datasets[0]).require(group, GROUP.setting)
    return selection, GroupFinder(rows, selection, state.request).spans_studies(group), notes
