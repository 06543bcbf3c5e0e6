"""Finds a batch that coincides with the outcome, so that no model could tell a real difference from a batch effect."""

from collections.abc import Iterator

import numpy as np

from engine.base.arrays import Floats
from engine.base.choices import NeedsChoice, Setting
from engine.base.likeness import likeness, ranked_within
from engine.base.phrases import quoted
from engine.data import hints
from engine.data.columns.column import Column, Kind
from engine.data.reading.guesses import columns_without_role
from engine.data.reading.state import Import
from engine.data.rows.split_studies import StudyRows

_MOST_BATCHES = 10
"""More are found as groups, and held out together."""
_COINCIDES = 0.8
"""An intraclass correlation of the outcome. Two batches reach it if about 1 sample in 11 is in the other one."""


def check_study_column(state: Import) -> None:
    """A guessed study column in whose every study the outcome is constant is such a batch."""
    constant = all(len(np.unique(study.outcome)) < 2 for study in state.rows)
    if state.cautious and state.asked.study is None and state.request.study and state.classes and constant:
        raise _question(next(filter(None, (each.find(state.request.study) for each in state.datasets))), state)


def check_batches(state: Import, target: StudyRows) -> Iterator[str]:
    """Asks about a column that has no role, and names each that the user has left out in order to go on."""
    if not target.size:
        return
    dataset = max(target.parts, key=lambda part: len(part.rows)).dataset
    ignored = list(filter(None, map(dataset.find, state.request.ignore)))
    for column in [*dataset.outside_family(columns_without_role([dataset], state.request)), *ignored]:
        if _may_be_batch(column, bool(state.classes) and not state.survival) and _coincides(column.name, target):
            if state.cautious and column not in ignored:
                raise _question(column, state)
            yield column.name


def _may_be_batch(column: Column, two_valued: bool) -> bool:
    """By its name or labels, since a column that only restates the outcome coincides with it too."""
    if column.kind is Kind.WITHHELD or hints.names_outcome(column.name):
        return False
    coded = column.kind is Kind.CATEGORY and all(hints.is_code(word.text) for word in column.words)
    # An amount can truly follow the day or a coded level, as growth and standards do.
    timed = column.kind is Kind.DATE or hints.names_times(column.name)
    return hints.names_batches(column.name) or (two_valued and (timed or coded))


def _coincides(name: str, target: StudyRows) -> bool:
    labels: list[str] = []
    for part in target.parts:
        texts = column.labels() if (column := part.dataset.find(name)) else None
        labels += [texts[row] if texts else "" for row in part.rows.tolist()]
    levels, codes = np.unique(labels, return_inverse=True)
    if not 1 < np.count_nonzero(levels) <= min(_MOST_BATCHES, len(labels) / 3):
        return False
    ranks: Floats = ranked_within(target.outcome[:, None], 0 * codes)
    return likeness(ranks, codes, np.ones((len(codes), 1))).correlation > _COINCIDES


def _question(column: Column, state: Import) -> NeedsChoice:
    cause = (
        f"{quoted(column.name)} coincides with the outcome {quoted(state.request.outcome or '')}. If it marks how or "
        "when the samples were handled, no model can tell a real difference from a batch effect."
    )
    return NeedsChoice(cause, Setting.BATCH, file=column.table.input.name, suggestion=column.name)
