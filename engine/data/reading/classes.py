"""Settles the outcome's classes: two values, grades that are cut at a threshold, or several that each get a turn."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Finding
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.data.choices.request import ImportRequest
from engine.data.choices.roles import STATUS
from engine.data.columns.column import Column
from engine.data.columns.follow_up import status_classes
from engine.data.columns.grades import classes_at, grade_of, in_order_of_grade
from engine.data.columns.outcomes import (
    MOST_CLASSES,
    Classes,
    choose_classes,
    class_counts,
    classes_with,
    holds_numbers,
    outcome_values,
)
from engine.data.names import numbered_order, study_key
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import file_study_names, outcome_columns, study_labels

_LEAST_OF_A_CLASS = 3
"""A value that is rarer than this may be a typing slip, and does not make two classes three."""


def settle_classes(
    datasets: list[Dataset], request: ImportRequest, *, forgiving: bool
) -> tuple[ImportRequest, Classes | None, list[Finding]]:
    """Returns the request with its event named, and the classes of the outcome or of its status."""
    outcomes, positive = outcome_columns(datasets, request.outcome or ""), request.positive
    columns = list(outcomes.values())
    if request.status:
        columns = [dataset.require(request.status, STATUS.setting) for dataset in outcomes]
    elif request.horizon:
        raise NeedsChoice("A horizon is for an outcome that is a time to an event.", Setting.STATUS)
    elif request.cut:
        classes = _cut_classes(columns, request.cut, request)
        return replace(request, positive=classes[1], each_class=False), classes, []
    if forgiving and positive and study_key(positive) not in map(study_key, class_counts(columns, MOST_CLASSES)):
        positive = None
    if request.status:
        statuses = status_classes(columns, positive)
        return replace(request, positive=statuses[1], each_class=False), statuses, []
    if first := _first_of_several(datasets, columns, replace(request, positive=positive)):
        classes = classes_with(class_counts(columns, MOST_CLASSES), first)
        return replace(request, positive=classes[1], each_class=True), classes, []
    found, findings = choose_classes(columns, positive)
    return replace(request, positive=found[1] if found else positive, each_class=False), found, findings


def every_class(datasets: list[Dataset], request: ImportRequest) -> tuple[str, ...]:
    """Returns the classes that each get a turn: grades in their order, and others by name."""
    if not request.each_class:
        return ()
    columns = list(outcome_columns(datasets, request.outcome or "").values())
    return _in_order(class_counts(columns, MOST_CLASSES))


def _cut_classes(columns: list[Column], threshold: str, request: ImportRequest) -> Classes:
    if not grade_of(threshold):
        raise InputError(
            f"{quoted(threshold)} is in no known order. Cut at a number, or at a grade such as III or moderate."
        )
    lower, upper = classes_at(threshold)
    values = np.concatenate(
        [outcome_values(column, (lower, upper), request.below_limit_in_force) for column in columns]
    )
    if len(sides := np.unique(values[np.isfinite(values)])) == 1:
        cause = f"{quoted(columns[0].name)} is always {upper if sides[0] else lower}, so that threshold parts nothing."
        raise InputError(f"{cause} Cut at another.")
    return (upper, lower) if request.positive == lower else (lower, upper)


def _first_of_several(datasets: list[Dataset], columns: list[Column], request: ImportRequest) -> str | None:
    """Returns the class to begin with, if the user asks for each class or the words of the target show three."""
    are_words = not (all(map(holds_numbers, columns)) or columns[0].may_identify)
    if not (request.each_class or (are_words and request.positive is None)):
        return None
    counts = class_counts(columns, MOST_CLASSES)
    if request.each_class and not 0 < len(counts) <= MOST_CLASSES:
        cause = f"{quoted(columns[0].name)} has more than {MOST_CLASSES} values, which are too many to be classes."
        raise NeedsChoice(cause, Setting.OUTCOME)
    if not 2 < len(counts) <= MOST_CLASSES:
        return None
    common = _common_in_target(_in_order(counts), _counts_by_study(datasets, request), request.target)
    if not request.each_class:
        if len(common) > 2 and (grades := in_order_of_grade(counts)):
            # A middle grade has others on both sides, so a threshold often serves better than each against the rest.
            cause = f"The outcome {quoted(columns[0].name)} has {len(grades)} ordered grades: {listed(grades)}."
            raise NeedsChoice(cause, Setting.GRADES, suggestion=grades[len(grades) // 2])
        return common[0] if len(common) > 2 else None
    if request.positive and study_key(request.positive) in map(study_key, common):
        return request.positive
    if not common:
        raise InputError(f"None of the classes {listed(list(counts))} has {_LEAST_OF_A_CLASS} samples in your study.")
    return common[0]


def _counts_by_study(datasets: list[Dataset], request: ImportRequest) -> dict[str, Counter[str]]:
    """Returns how often each value occurs in each study, with both by their keys."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for dataset, file_name in zip(datasets, file_study_names(datasets, request), strict=True):
        if not (column := dataset.find(request.outcome or "")):
            continue
        studies, study_places = study_labels(dataset, request, file_name)
        labels, label_places = column.levels()
        for (study, label), count in Counter(zip(study_places.tolist(), label_places.tolist(), strict=True)).items():
            if labels[label]:
                counts[study_key(studies[study])][study_key(labels[label])] += count
    return counts


def _common_in_target(classes: tuple[str, ...], by_study: dict[str, Counter[str]], target: str | None) -> list[str]:
    """Returns the classes that the target has enough of. Until it has outcomes, the richest study stands in."""
    common = {
        study: [label for label in classes if counts[study_key(label)] >= _LEAST_OF_A_CLASS]
        for study, counts in by_study.items()
    }
    return common.get(study_key(target or "")) or max(common.values(), key=len)


def _in_order(counts: Counter[str]) -> tuple[str, ...]:
    return in_order_of_grade(counts) or tuple(sorted(counts, key=lambda label: numbered_order(label.casefold())))
