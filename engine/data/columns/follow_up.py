"""Finds the pair of columns that give a time to an event: how long each sample was followed, and how that ended."""

from collections.abc import Iterable

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.errors import InputError
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.cells.spelling import NO_WORDS, YES_WORDS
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

_CENSORED = {"censored", "cnsr"}
_PERHAPS_CENSORED = {"cens", "censor", "censoring", "censorship"}
_MOST_STATES = 4
_ALL_BUT_A_FEW, _LEAST_LACKING = 0.8, 5
_EARLY = 0.3
"""Follow-up starts at 0, so some of it ends within this share of the longest. Heights and reaction times do not."""


def statuses_of(time: Column, columns: list[Column]) -> tuple[list[Column], list[Column]]:
    """Returns the columns that surely say how this time ended, and those that may."""
    if time.kind is not Kind.NUMBER or not (time.numbers() > 0).any() or class_counts([time]):
        return [], []
    flags = [flag for flag in columns if flag.kind in (Kind.NUMBER, Kind.CATEGORY) and flag is not time and flag.whole]
    named = [flag for flag in flags if _names_status_of(flag.name, time.name) and _has_few_states(flag)]
    survival = vocabulary.SURVIVAL.fits(time.name)
    if not survival:
        named = [flag for flag in named if _holds_fates(flag) and _starts_at_zero(time, flag)]
        if not vocabulary.BARE_TIME.fits(time.name):
            named = [flag for flag in named if _speaks_of_ending(flag) or _shared_words(flag, time)]
    if named and (survival or vocabulary.DURATION.fits(time.name)):
        # Of os_status and event, the first goes with os_months.
        most = max(_shared_words(flag, time) for flag in named)
        best = [flag for flag in named if _shared_words(flag, time) == most]
        sure = best if len(best) == 1 else []
        return sure, best
    if survival:
        binary = (flag for flag in flags if flag.kind is Kind.NUMBER and len(class_counts([flag])) == 2)
        unexplained = (flag for flag in binary if not vocabulary.SAMPLE_TRAIT.fits(flag.name))
        return [], [flag for flag in unexplained if _starts_at_zero(time, flag)]
    if any(vocabulary.DURATION.fits(column.name) for column in columns) or len(named) > 1:
        return [], []
    return [], [flag for flag in named if vocabulary.CENSORING.fits(flag.name)]


def _names_status_of(name: str, time: str) -> bool:
    """Returns whether all of a name's words speak of an ending or are the time's, as smoking_status's do not."""
    time_words = [word for word in vocabulary.words_of(time) if not vocabulary.BARE_TIME.fits(word)]
    words = [word for word in vocabulary.words_of(name) if not vocabulary.BARE_TIME.fits(word)]
    return bool(words) and all(vocabulary.STATUS_WORD.fits(word) or word in time_words for word in words)


def _shared_words(flag: Column, time: Column) -> int:
    return len(set(vocabulary.words_of(flag.name)) & set(vocabulary.words_of(time.name)))


def _states(flag: Column) -> set[str]:
    return set(flag.distinct()[0]) - {""}


def _has_few_states(flag: Column) -> bool:
    return 1 < len(_states(flag)) <= _MOST_STATES


def _holds_fates(flag: Column) -> bool:
    """Returns whether a column holds a code, a yes or no, or how things ended. Patient and control are a diagnosis."""
    concepts = (vocabulary.FATE, vocabulary.YES, vocabulary.NO)
    return flag.kind is Kind.NUMBER or any(concept.fits(state) for state in _states(flag) for concept in concepts)


def _speaks_of_ending(flag: Column) -> bool:
    return vocabulary.ENDING.fits(flag.name) or any(map(vocabulary.FATE.fits, _states(flag)))


def _starts_at_zero(time: Column, flag: Column) -> bool:
    times, (labels, places) = time.numbers(), flag.distinct()
    known = np.isfinite(times)
    by_state = (times[known & (places == place)] for place, label in enumerate(labels) if label)
    earliest = min((np.quantile(state_times, 0.05) for state_times in by_state if len(state_times)), default=np.inf)
    return bool(0 <= earliest < _EARLY * np.quantile(times[known], 0.95))


def status_classes(columns: list[Column], event: str | None) -> Classes:
    """Returns the value for a censored time, and then that for the event."""
    name, counts = quoted(columns[0].name), class_counts(columns, MOST_CLASSES)
    if len(counts) == 1 and not event:
        cause = f"{name} is always {listed(list(counts))}, so it does not say whose follow-up ended early."
        raise NeedsChoice(cause, Setting.STATUS)
    words, keys = set(vocabulary.words_of(columns[0].name)), set(map(study_key, counts))
    coded = keys <= {*YES_WORDS, *NO_WORDS, "2"}
    if not event and len(counts) == 2 and not (coded and words & _PERHAPS_CENSORED):
        event = evident_event(counts)
        if event and coded and words & _CENSORED:
            (event,) = set(counts) - {event}
    if not (event and study_key(event) in keys):
        cause = f"It is not evident which value of {name} says that the event happened: {listed(sorted(counts))}."
        raise NeedsChoice(cause if counts else f"{name} has too many values to be a status.", Setting.POSITIVE)
    return classes_with(counts, event)


def completing_time(time: Column, columns: Iterable[Column]) -> Column | None:
    """Returns the column that has a time where this one has none, as a last follow-up has beside a day of death."""
    if time.kind not in (Kind.NUMBER, Kind.EMPTY) or not vocabulary.SURVIVAL.fits(time.name):
        return None
    if not (lacking := time.gaps()).any():
        return None

    def may_complete(name: str) -> bool:
        is_last_seen = vocabulary.LAST_SEEN.fits
        return is_last_seen(name) or (is_last_seen(time.name) and vocabulary.SURVIVAL.fits(name))

    numeric = (column for column in columns if column.key != time.key and column.kind is Kind.NUMBER)
    others = (column for column in numeric if may_complete(column.name))
    shares = {other: np.mean(other.numbers()[lacking] >= 0) for other in others}
    best = max(shares, key=lambda other: (shares[other], other.key), default=None)
    return best if best and shares[best] > 0.5 else None


def follow_up_values(
    time: Column, status: Column, classes: Classes | None, below_limit: str | None, others: Iterable[Column] = ()
) -> Floats:
    """Returns [row, 2]: the time, and 1 for the event. A row that lacks either has neither.

    Where all the rows with one status lack the time, one of the `others` has to give it.
    """
    pairs = np.c_[outcome_values(time, None, below_limit), outcome_values(status, classes, None)]
    for state in (0, 1):
        rows = pairs[:, 1] == state
        if not rows.any() or np.isnan(pairs[rows, 0]).mean() <= _ALL_BUT_A_FEW:
            continue
        if other := completing_time(time, others):
            times = outcome_values(other, None, below_limit)
            np.copyto(pairs[:, 0], times, where=rows & np.isnan(pairs[:, 0]) & (times >= 0))
        elif rows.sum() >= _LEAST_LACKING and np.isfinite(pairs[~rows, 0]).any():
            raise InputError(
                f"In {time.table.file}, {quoted(time.name)} is empty where {quoted(status.name)} is "
                f"{quoted(status.texts()[rows.argmax()])}. To fit only the other rows would bias the answer. Fill in "
                "each one's time, which for a censored sample is that of its last follow-up."
            )
    if len(below := np.flatnonzero(pairs[:, 0] < 0)):
        raise InputError(f"{time.cell(int(below[0]))}, and a time cannot be negative. Correct it, or leave it empty.")
    return np.where(np.isnan(pairs).any(axis=1, keepdims=True), np.nan, pairs)
