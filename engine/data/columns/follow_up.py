"""Finds the pair of columns that give a time to an event: how long each sample was followed, and how that ended."""

import re

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.data import follow_up_hints, hints
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.outcomes import (
    MOST_CLASSES,
    Classes,
    class_counts,
    classes_with,
    evident_event,
    outcome_values,
)
from engine.data.names import study_key

_CENSORED = re.compile(r"censored|cnsr")
_PERHAPS_CENSORED = re.compile(r"cens|censor|censoring|censorship")


def statuses_of(time: Column, columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """The columns that surely say how this time ended, and those that may."""
    if time.kind is not Kind.NUMBER or not (time.numbers() > 0).any() or class_counts([time]):
        return [], []
    flags = [c for c in columns if c.kind in (Kind.NUMBER, Kind.CATEGORY) and c is not time and c.whole]
    survival, timed = follow_up_hints.names_survival(time.name), follow_up_hints.names_duration(time.name)
    named = [
        c
        for c in flags
        if follow_up_hints.names_status_of(c.name, time.name) and 1 < len(set(c.distinct()[0]) - {""}) <= 4
    ]
    if timed and named:
        # Of os_status and event, the first goes with os_months.
        overlap = {column: follow_up_hints.words_in_common(column.name, time.name) for column in named}
        best = [column for column in named if overlap[column] == max(overlap.values())]
        return best if len(best) == 1 else [], best
    if survival:
        binary = (c for c in flags if c.kind is Kind.NUMBER and len(class_counts([c])) == 2)
        return [], [column for column in binary if not hints.names_sample_trait(column.name)]
    return [], [column for column in named if follow_up_hints.names_censoring(column.name)]


def status_classes(columns: list[Column], event: str | None) -> Classes:
    """Censored, then the event."""
    name, counts = quoted(columns[0].name), class_counts(columns, MOST_CLASSES)
    if len(counts) == 1 and not event:
        cause = f"{name} is always {listed(list(counts))}, so it does not say whose follow-up ended early."
        raise NeedsChoice(cause, Setting.STATUS)
    words, keys = hints.words_of(columns[0].name), set(map(study_key, counts))
    coded = keys <= {"0", "1", "2", "yes", "no", "y", "n", "true", "false"}
    if not event and len(counts) == 2 and not (coded and any(map(_PERHAPS_CENSORED.fullmatch, words))):
        event = evident_event(counts)
        if event and coded and any(map(_CENSORED.fullmatch, words)):
            (event,) = set(counts) - {event}
    if not (event and study_key(event) in keys):
        cause = f"It is not evident which value of {name} says that the event happened: {listed(sorted(counts))}."
        raise NeedsChoice(cause if counts else f"{name} has too many values to be a status.", Setting.POSITIVE)
    return classes_with(counts, event)


def follow_up_values(time: Column, status: Column, classes: Classes | None, request: ImportRequest) -> Floats:
    """[row, 2]: the time, and 1 for the event. A row that lacks either has neither."""
    pairs = np.c_[outcome_values(time, None, request.below_limit), outcome_values(status, classes, None)]
    if len(below := np.flatnonzero(pairs[:, 0] < 0)):
        raise InputError(f"{time.cell(int(below[0]))}, and a time cannot be negative. Correct it, or leave it empty.")
    return np.where(np.isnan(pairs).any(axis=1, keepdims=True), np.nan, pairs)
