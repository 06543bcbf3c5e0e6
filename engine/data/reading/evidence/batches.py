"""Columns that say where or how samples were handled: sites that new samples share, and batches that they do not."""

from collections.abc import Iterator

import numpy as np

from engine.base.choices import NeedsChoice, Setting
from engine.base.decisions import Decision, DecisionKind, Undo
from engine.base.phrases import quoted
from engine.data import vocabulary
from engine.data.choices.request import ImportRequest
from engine.data.columns.column import LEAST_OF_A_LEVEL, Column, Kind
from engine.data.reading.evidence.pooled_rows import PooledRows
from engine.data.reading.guesses import loose_without_role
from engine.data.rows.dataset import Dataset
from engine.data.rows.split_studies import StudyRows

_MOST_BATCHES = 10
"""More are found as groups, and held out together."""
_MOST_KINDS = 5
"""Fewer words under a name such as "animal" are kinds of sample, such as cow and pig."""
_COINCIDES = 0.8
"""An intraclass correlation of the outcome. Two batches reach it if about 1 sample in 11 is in the other one."""
_PREDICTS = 2.33
"""The z of a 1% test. Each level of a covariate costs the target a sample."""


def marks_handling(column: Column) -> bool:
    """Returns whether a column of labels holds a few sites, or plates and cages whose labels mean nothing elsewhere."""
    name, labels = column.name, set(column.levels()[0]) - {""}
    if any(map(vocabulary.YES.fits, labels)) and any(map(vocabulary.NO.fits, labels)):
        return False
    if vocabulary.SITE.fits(name):
        return len(labels) <= _MOST_BATCHES
    named = vocabulary.GROUP.fits(name) or (vocabulary.BATCH.fits(name) and len(vocabulary.words_of(name)) < 2)
    return named and (column.holds_codes or len(labels) > _MOST_KINDS)


def predictive_sites(dataset: Dataset, request: ImportRequest, pooled: PooledRows) -> list[Column]:
    """Returns the columns with a few sites in the target, between which the outcome differs."""
    found = []
    for column in loose_without_role(dataset, request):
        # Among unlike columns, a region is a feature like any other.
        regional = vocabulary.REGION.fits(column.name) and dataset.profile.family
        labelled = column.kind is Kind.CATEGORY or (column.kind is Kind.NUMBER and column.whole)
        if not (labelled and (regional or vocabulary.SITE.fits(column.name))) or column.repeated:
            continue
        codes = pooled.labels(column.key)[1]
        in_target = np.where(pooled.studies == 0, codes, 0)
        levels = len(np.unique(in_target[in_target > 0]))
        if not 1 < levels <= min(_MOST_BATCHES, np.count_nonzero(in_target) / LEAST_OF_A_LEVEL):
            continue
        # Where the site all but gives the class, it is a question.
        if pooled.two_valued and pooled.times is None and _coincides(column, pooled):
            continue
        if max(pooled.outcome_likeness(labels).z for labels in (in_target, codes)) > _PREDICTS:
            found.append(column)
    return found


def site_decision(column: Column) -> Decision:
    text = (
        f"Adjusted for {quoted(column.name)}, since the outcome differs between its levels and new samples share them."
    )
    return Decision(DecisionKind.COVARIATE, text, (column.name,), 0, (Undo("--ignore", column.name),), weighty=True)


def check_study_column(datasets: list[Dataset], studies: list[StudyRows], request: ImportRequest) -> None:
    """Asks about a guessed study column within which the class is constant, since it may be a batch."""
    if request.study and all(len(np.unique(study.outcome)) < 2 for study in studies):
        raise _question(next(filter(None, (dataset.find(request.study) for dataset in datasets))), request)


def confounded_batches(
    dataset: Dataset, request: ImportRequest, pooled: PooledRows, sites: list[Column], *, cautious: bool
) -> Iterator[str]:
    """Asks about a column that has no role, and names each that the user has left out in order to go on."""
    ignored = list(filter(None, map(dataset.find, request.ignore)))
    two_classes = pooled.two_valued and pooled.times is None
    for column in [*loose_without_role(dataset, request), *ignored]:
        if column not in sites and _may_be_batch(column, two_classes) and _coincides(column, pooled):
            if cautious and column not in ignored:
                raise _question(column, request)
            yield column.name


def _may_be_batch(column: Column, two_classes: bool) -> bool:
    """Judges by the name or the labels, since a column that only restates the outcome coincides with it too."""
    if column.kind is Kind.WITHHELD or vocabulary.OUTCOME.fits(column.name):
        return False
    abbreviated = any(len(word.text) > 1 and word.text.isalpha() for word in column.words)
    coded = column.kind is Kind.CATEGORY and column.holds_codes and not abbreviated
    # An amount can truly follow the day or a coded level, as growth and standards do.
    timed = column.kind is Kind.DATE or vocabulary.DAY.fits(column.name)
    return vocabulary.BATCH.fits(column.name) or (two_classes and (timed or coded))


def _coincides(column: Column, pooled: PooledRows) -> bool:
    in_target = pooled.studies == 0
    codes = np.where(in_target, pooled.labels(column.key)[1], 0)
    if not 1 < len(np.unique(codes[codes > 0])) <= min(_MOST_BATCHES, in_target.sum() / 3):
        return False
    # The target's rows with no label count as one more batch.
    return pooled.outcome_likeness(np.where(in_target, codes + 1, 0)).correlation > _COINCIDES


def _question(column: Column, request: ImportRequest) -> NeedsChoice:
    cause = (
        f"{quoted(column.name)} coincides with the outcome {quoted(request.outcome or '')}. If it marks how or "
        "when the samples were handled, no model can tell a real difference from a batch effect."
    )
    return NeedsChoice(cause, Setting.BATCH, file=column.table.input.name, suggestion=column.name)
