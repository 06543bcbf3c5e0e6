"""Which column is the outcome, which names the studies and which the samples: where the user does not say."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.inputs import Input
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.choices.roles import (
    COLUMN_ROLES,
    COVARIATE,
    GROUP,
    ID,
    KIND,
    MORE_OUTCOMES,
    ONLY,
    OUTCOME,
    STATUS,
    STUDY,
)
from engine.data.columns.column import Column, Kind
from engine.data.columns.families import outside_stems
from engine.data.columns.follow_up import completing_time, statuses_of
from engine.data.columns.outcomes import MOST_CLASSES, class_counts
from engine.data.columns.profile import Profile
from engine.data.names import is_numeric_name, study_key
from engine.data.reading.id_guess import id_among, numbers_lines
from engine.data.reading.trace import Trace
from engine.data.rows.chosen_rows import condition
from engine.data.rows.dataset import Dataset
from engine.data.rows.events import with_events_merged
from engine.data.rows.scans import NoOutcomeYet, OutcomeOrNone, holds_scans_alone, wavelengths_among
from engine.data.rows.split_studies import file_study_names
from engine.data.sources.summary_format import Summary

_NOT_STUDY_LABELS = {"yes", "no", "true", "false", "y", "n", "m", "f", "male", "female"}
_MOST_UNNAMED_STUDIES = 5
"""More labels than this, in a column whose name does not say that they are studies, are likelier to be cages."""
_LEAST_MEAN_STUDY = 10
_MOST_YEARS = 15
_EXCLUSIVE = (OUTCOME, MORE_OUTCOMES, STATUS, STUDY, ID, GROUP, COVARIATE)


def without_absent_names(request: ImportRequest, profiles: dict[Input, Profile]) -> ImportRequest:
    """Returns the request without the choices that name columns which the files no longer have."""
    tables = profiles.values()
    for role in COLUMN_ROLES:
        present = [name for name in role.names(request) if any(table.find(name) for table in tables)]
        if len(present) < len(role.names(request)):
            request = role.given(request, (present if role.many else None) or None)
    for role in (ONLY, KIND):
        kept = [text for text in role.names(request) if any(condition(text, table.find) for table in tables)]
        request = role.given(request, kept)
    return request


def with_roles(
    datasets: list[Dataset], choices: ImportRequest, summaries: list[Summary], trace: Trace
) -> tuple[ImportRequest, list[Dataset], list[Finding]]:
    """Returns a copy of the choices that names the outcome, the status, the study and the id as the files do."""
    request, findings = choices, list[Finding]()
    _check_has_outcome(datasets, request.outcome)
    if summaries and request.outcome is None and datasets[0].find(outcome := summaries[0].outcome):
        request = replace(request, outcome=outcome)
        findings.append(f"Took {quoted(outcome)} as the outcome, as in the summary.")
    for role, guess, meaning in (
        (OUTCOME, guess_outcome, "the outcome"),
        (STATUS, guess_status, "the column that says whether each time ended in the event"),
        (STUDY, guess_study, "the column that names the studies"),
        (ID, guess_id, "the sample id: rows with the same id are one sample"),
    ):
        if getattr(request, role.key) is None:
            if name := guess(datasets, request):
                undo = Undo(role.option, NO_COLUMN if role.empty else "COLUMN")
                findings.append(Decision(DecisionKind.ROLE, f"Took {quoted(name)} as {meaning}.", (name,), 0, (undo,)))
            elif role is STUDY and len(datasets) == 1:
                findings.append("Found no column that names studies, so all rows were taken as your own study.")
            request = role.given(request, name)
        if role is OUTCOME:
            datasets = [with_events_merged(dataset, request) for dataset in datasets]
        trace.request, trace.datasets = request, datasets
    for role in _EXCLUSIVE:
        if spelt := [_as_spelt(name, datasets) for name in role.names(request)]:
            request = role.given(request, spelt if role.many else spelt[0])
    further = tuple(name for name in request.more_outcomes if name != request.outcome)
    trace.request = request = replace(request, more_outcomes=further)
    _check_roles(datasets, request)
    return request, datasets, findings


def _as_spelt(name: str, datasets: list[Dataset]) -> str:
    return next((column.name for dataset in datasets if (column := dataset.find(name))), name)


def _check_has_outcome(datasets: list[Dataset], name: str | None) -> None:
    if name == NO_COLUMN:
        raise NoOutcomeYet("No column is the outcome.")
    if name and all(holds_scans_alone(dataset) and not dataset.find(name) for dataset in datasets):
        files = listed([dataset.table.file for dataset in datasets])
        raise NoOutcomeYet(f"There is no column {quoted(name)} in {files}, and nothing else that could be an outcome.")


def _check_roles(datasets: list[Dataset], request: ImportRequest) -> None:
    if request.id and not any(dataset.id_column(request.id) for dataset in datasets):
        datasets[0].require(request.id, ID.setting)
    for first, second in combinations(_EXCLUSIVE, 2):
        both = sorted(set(first.names(request)).intersection(second.names(request)))
        if both and second.setting and (first, second) != (ID, GROUP):
            cause = f"{quoted(both[0])} cannot be both the {first.label.lower()} and the {second.label.lower()}."
            raise NeedsChoice(cause, second.setting)


def columns_without_role(datasets: list[Dataset], request: ImportRequest) -> list[Column]:
    """Returns the columns that every file has and that have no role yet."""
    first = datasets[0]
    taken = {first.find(name) for role in COLUMN_ROLES for name in role.names(request)}
    others = [dataset.columns for dataset in datasets[1:]]
    return [
        column for key, column in first.columns.items() if column not in taken and all(key in other for other in others)
    ]


def loose_without_role(dataset: Dataset, request: ImportRequest) -> list[Column]:
    taken = {dataset.find(name) for role in COLUMN_ROLES for name in role.names(request)}
    return [column for column in dataset.loose if column not in taken]


def guess_outcome(datasets: list[Dataset], request: ImportRequest) -> str:
    """Returns the outcome where its name or its standing apart shows it, and otherwise asks with the likeliest."""
    free = columns_without_role(datasets, request)
    if datasets[1:] and not any(vocabulary.OUTCOME.fits(column.name) for column in free):
        # The first file's samples may have no outcome yet.
        in_sources = columns_without_role(datasets[1:], request)
        free += [column for column in in_sources if vocabulary.OUTCOME.fits(column.name)]
    numeric = [column for column in free if column.kind is Kind.NUMBER]
    scans, classes = wavelengths_among(numeric), two_valued(free, datasets)
    numeric = [column for column in numeric if column not in scans and not numbers_lines(column)]
    # Such a column may have more than two classes, or studies that code two of them differently.
    words = (column for column in free if column.kind is Kind.CATEGORY and column not in classes)
    named = next((column.name for column in words if column.key in ("outcome", "y")), None)
    if not (numeric or classes or named):
        _propose_several_classes(free, datasets, request)
        raise _no_candidate(datasets, has_scans=bool(scans))
    wanted = study_key(request.target or "")
    classes = {column: labels for column, labels in classes.items() if wanted not in map(study_key, labels)}
    by_key = {column.key: column for column in (*numeric, *classes)}
    for key in vocabulary.OUTCOME_WORDS:
        # A y beside an x is a position, and some programs write a phenotype even when they have none.
        if key in by_key and not (key == "y" and "x" in by_key) and _varies(key, datasets):
            return by_key[key].name
    apart = _standing_apart(datasets[0], free, numeric, classes)
    if len(apart) == 1 and not is_numeric_name(apart[0].key):
        return apart[0].name
    if named:
        return named
    if not apart:
        _propose_several_classes(free, datasets, request)
    likely = apart or numeric or list(classes)
    if not likely or (not (apart or classes) and all(map(holds_scans_alone, datasets))):
        raise _only_features(datasets)
    last = numeric[-1] if numeric and not datasets[0].described else None
    suggestion = likely[0] if likely[0] in classes else _likeliest_outcome(likely, last)
    cause = f"It is not evident which column is the outcome: it could be {_either(likely)}."
    raise NeedsChoice(cause, Setting.OUTCOME, suggestion=suggestion.name)


def _propose_several_classes(free: list[Column], datasets: list[Dataset], request: ImportRequest) -> None:
    """Asks about any column of a few classes, such as a variety, where all else is spectra or genotypes."""
    if not all(map(holds_scans_alone, datasets)):
        return
    not_outcomes = (vocabulary.STUDY, vocabulary.GROUP, vocabulary.HOLDER, vocabulary.SEX)
    likely = []
    for column in free:
        if column.kind is not Kind.CATEGORY or any(concept.fits(column.name) for concept in not_outcomes):
            continue
        counts = class_counts([column])
        names_target = study_key(request.target or "") in map(study_key, counts)
        names_studies = names_target or any(map(vocabulary.OWN_STUDY.fits, counts))
        if 2 < len(counts) <= min(MOST_CLASSES, column.table.size // 3) and not names_studies:
            likely.append(column)
    if likely:
        cause = f"Apart from the features, only {_either(likely)} could be the outcome."
        raise OutcomeOrNone(cause, suggestion=likely[0].name)


def _standing_apart(
    dataset: Dataset, free: list[Column], numeric: list[Column], classes: dict[Column, list[str]]
) -> list[Column]:
    """Returns the columns that are unlike features: times to an event, or else conditions and lone measurements."""
    described = [column for column in numeric if column.key in dataset.described]
    lone, loose = described or outside_stems(dataset.outside_family(numeric)), dataset.outside_family(free)
    if times := [column for column in lone if vocabulary.DURATION.fits(column.name) and statuses_of(column, loose)[0]]:
        return times
    conditions = [
        column
        for column, labels in classes.items()
        if vocabulary.CLASS.fits(column.name) or any(map(_names_condition, labels))
    ]
    measurements = [
        column for column in lone if _study_rank(column) is None and not vocabulary.HOLDER.fits(column.name)
    ]
    if conditions or measurements:
        return conditions + measurements
    return [
        column for column in classes if not (vocabulary.STUDY.fits(column.name) or vocabulary.SEX.fits(column.name))
    ]


def _no_candidate(datasets: list[Dataset], *, has_scans: bool) -> NeedsChoice:
    if all(map(holds_scans_alone, datasets)):
        return _only_features(datasets)
    files = listed([dataset.table.file for dataset in datasets])
    if has_scans:
        return NeedsChoice(f"Apart from their spectra, {files} share no column of numbers.", Setting.OUTCOME)
    shared = " that all of them have" if len(datasets) > 1 else ""
    cause = f"There is no column of numbers in {files}{shared}, so none can be the outcome."
    return NeedsChoice(cause, Setting.SEPARATOR)


def _only_features(datasets: list[Dataset]) -> NoOutcomeYet:
    files = listed([dataset.table.file for dataset in datasets])
    return NoOutcomeYet(f"No column of {files} seems to be an outcome: there are only features.")


def _varies(key: str, datasets: list[Dataset]) -> bool:
    columns = (dataset.columns[key] for dataset in datasets if key in dataset.columns)
    return len({label for column in columns for label in column.distinct()[0]}) > 1


def _names_condition(label: str) -> bool:
    return vocabulary.EVENT.fits(label) or vocabulary.NON_EVENT.fits(label)


def guess_status(datasets: list[Dataset], request: ImportRequest) -> str:
    if not (dataset := next((dataset for dataset in datasets if dataset.find(request.outcome or "")), None)):
        return NO_COLUMN
    time = dataset.require(request.outcome or "", Setting.OUTCOME)
    sure, possible = statuses_of(time, loose_without_role(dataset, request))
    if not (sure or possible) and (other := completing_time(time, loose_without_role(dataset, request))):
        raise NeedsChoice(
            f"{quoted(time.name)} is empty where {quoted(other.name)} has a time, so those samples seem censored. "
            "It takes a column that says whether each sample had the event.",
            Setting.STATUS,
        )
    if sure or not possible:
        return sure[0].name if sure else NO_COLUMN
    cause = f"{quoted(time.name)} may be a time to an event, with {_either(possible)} saying whether it happened."
    raise NeedsChoice(cause, Setting.TIMED, suggestion=possible[0].name)


def _either(columns: list[Column]) -> str:
    return listed([column.name for column in columns]).replace('" and ', '" or ')


def two_valued(columns: list[Column], datasets: list[Dataset]) -> dict[Column, list[str]]:
    """Returns the columns of text that could be an outcome, with their two values."""
    texts = [column for column in columns if column.kind is Kind.CATEGORY][:200]
    found = {}
    for column in texts:
        in_each_file = list(filter(None, (dataset.find(column.name) for dataset in datasets)))
        if len(counts := class_counts(in_each_file or [column])) == 2:
            found[column] = list(counts)
    return found


def _likeliest_outcome(columns: list[Column], last_in_file: Column | None) -> Column:
    """Returns a table's last column or else its first, passing over those that only hold flags."""
    ordered = sorted(columns, key=lambda column: column is not last_in_file)
    graded = (column for column in ordered[:50] if len(np.unique(column.numbers())) > 2)
    return next(graded, ordered[0])


def _study_rank(column: Column) -> int | None:
    """Returns how surely a column names studies, with 0 the surest. A few years do, whatever they are called."""
    if vocabulary.STUDY.fits(column.name):
        phrase = vocabulary.phrase_of(column.name).removesuffix("id").removesuffix("name").strip()
        return vocabulary.STUDY_WORDS.index(phrase)
    if not (column.whole and column.kind is Kind.NUMBER) or column.table.cells[0, column.place] < 1950:
        return None
    years = np.unique((numbers := column.numbers())[np.isfinite(numbers)])
    return (
        len(vocabulary.STUDY_WORDS) if 1 < len(years) <= _MOST_YEARS and 1950 <= years[0] < years[-1] <= 2100 else None
    )


def _could_be_studies(column: Column, labels: set[str], rank: int | None, alike: bool) -> bool:
    if not 2 <= len(labels) <= column.table.size // 3:
        return False
    few = len(labels) <= _MOST_UNNAMED_STUDIES
    if rank is None:
        conditions = labels <= _NOT_STUDY_LABELS or any(map(_names_condition, labels))
        # Among unlike columns, a category such as smoking is a predictor.
        evident = alike or any(map(vocabulary.OWN_STUDY.fits, labels))
        return few and evident and not conditions and not vocabulary.GROUP.fits(column.name)
    if column.kind is Kind.NUMBER and column.key == "year":
        return len(labels) <= _MOST_YEARS
    return few or rank < vocabulary.STUDY_WORDS.index("source") or column.table.size >= _LEAST_MEAN_STUDY * len(labels)


def guess_study(datasets: list[Dataset], request: ImportRequest) -> str:
    columns = columns_without_role(datasets, request)
    wanted = study_key(request.target) if request.target else None
    names_a_file = wanted in set(map(study_key, file_study_names(datasets, request)))
    if names_a_file and len(datasets) > 1:
        return NO_COLUMN
    ranked, numbers = [], [column for column in columns if column.is_measurement]
    alike = bool(datasets[0].profile.family) or 2 * len(outside_stems(numbers)) < len(numbers)
    for column in columns:
        rank = _study_rank(column)
        if rank is None and not (column.kind is Kind.CATEGORY or (wanted and column.kind is Kind.ID)):
            continue
        labels = set(map(study_key, column.distinct()[0])) - {""}
        if wanted is not None:
            fits = wanted in labels
        elif len(datasets) > 1:
            fits = rank == 0 and len(labels) <= max(1, column.table.size // 3)
        else:
            fits = _could_be_studies(column, labels, rank, alike)
        if fits:
            ranked.append((rank is None, rank, column.key, column.name))
    if wanted is not None and not ranked and not names_a_file:
        return guess_study(datasets, replace(request, target=None))
    ranked.sort()
    # With no name to go by, only a lone column of categories is evident.
    return ranked[0][3] if ranked and (not ranked[0][0] or len(ranked) == 1) else NO_COLUMN


def guess_id(datasets: list[Dataset], request: ImportRequest) -> str:
    return id_among(columns_without_role(datasets, request), datasets, request)
