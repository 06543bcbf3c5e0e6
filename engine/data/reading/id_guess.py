"""Guesses which column holds the ids of the samples."""

from dataclasses import replace
from itertools import combinations
import numpy as np
from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.inputs import Input
from engine.base.phrases import listed, quoted
from engine.data import vocabulary
from engine.data.choices.request import NO_COLUMN, ImportRequest
from engine.data.columns.column import Column, Kind
from engine.data.columns.families import outside_stems
from engine.data.columns.follow_up import completing_time, statuses_of
from engine.data.columns.outcomes import MOST_CLASSES, class_counts
from engine.data.columns.profile import Profile
from engine.data.names import id_key, is_numeric_name, study_key
from engine.data.reading.trace import Trace
from engine.data.rows.chosen_rows import condition
from engine.data.rows.dataset import Dataset, id_candidates
from engine.data.rows.events import with_events_merged
from engine.data.rows.scans import NoOutcomeYet, OutcomeOrNone, holds_scans_alone, wavelengths_among
from engine.data.rows.split_studies import file_study_names
from engine.data.sources.summary_format import Summary

_LEAST_LINES, _MOST_ROWS_OF_LINE = 20, 10


def id_among(columns: list[Column], datasets: list[Dataset], request: ImportRequest) -> str:
    """Returns the name of the one of these columns that holds the samples' ids, if any does."""
    if datasets[0].id_name:
        return datasets[0].id_name
    free = {column.key: column for column in columns if column.kind is Kind.ID}
    keys = {column: set(map(id_key, column.distinct()[0])) - {""} for column in id_candidates(free, None)}
    # Of a visit's id and its subject's, the first is the sample's.
    for column in sorted(
        keys, key=lambda column: (not vocabulary.SAMPLE.fits(column.name), -len(keys[column]), column.key)
    ):
        unique, numbers = len(keys[column]) == column.table.size, all(key.isdecimal() for key in keys[column])
        # People's names that never recur would do nothing as ids but travel in the project.
        needless = len(datasets) == 1 and unique and vocabulary.GROUP.fits(column.name) and " " in "".join(keys[column])
        if needless or (vocabulary.HOLDER.fits(column.name) and not unique):
            continue
        if not numbers or (vocabulary.SAMPLE.fits(column.name) and _numbers_identify(datasets, column.name, request)):
            return column.name
    return next((column.name for column in columns if _numbers_lines(column)), NO_COLUMN)


def _numbers_lines(column: Column) -> bool:
    """Returns whether it numbers a breeder's lines: many whole numbers, of which each has only a few rows."""
    if not (column.kind is Kind.NUMBER and column.whole and vocabulary.LINE.fits(column.name)):
        return False
    lines = len(np.unique(column.numbers()))
    return lines >= _LEAST_LINES and column.table.size <= _MOST_ROWS_OF_LINE * lines


def _numbers_identify(datasets: list[Dataset], name: str, request: ImportRequest) -> bool:
    """Returns whether numbers are ids. Those from 1 may only count rows, unless equal ones have equal outcomes."""
    ids = np.concatenate([dataset.require(name, Setting.ID).numbers() for dataset in datasets])
    if len(np.unique(ids[np.isfinite(ids)])) < min(5, len(ids)):
        return False
    if np.fmin.reduce(ids) > 1:
        return True
    columns = [(dataset.find(request.outcome or ""), dataset.table.size) for dataset in datasets]
    outcomes = np.array([label for column, size in columns for label in (column.labels() if column else [""] * size)])
    known = np.isfinite(ids) & (outcomes != "")
    distinct = len(np.unique(ids[known]))
    return distinct < known.sum() and len(set(zip(ids[known], outcomes[known], strict=True))) == distinct
