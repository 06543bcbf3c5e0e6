"""Runs the checks in order, and hands the models a problem whose answer no order of rows or columns can change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.advice.bayes.principal_axes import Design, compress, damp_dominant_axes
from engine.advice.bayes.problem import Problem, pose
from engine.advice.cleaning.copies import average_replicates, copies_arise_by_chance, feature_keys, first_copies, select
from engine.advice.cleaning.limits import check_sample_rows, check_size
from engine.advice.cleaning.outliers import plausible_features, plausible_outcomes
from engine.advice.cleaning.samples import label_across, label_within
from engine.advice.cleaning.standardise import Standardised, standardise
from engine.advice.results.analysis import LEAST_TO_JUDGE
from engine.base.arrays import Ints
from engine.base.errors import InputError
from engine.base.phrases import counted, number, quoted
from engine.base.progress import Progress
from engine.data.studies import CrossProducts, Studies, Study

LEAST_SAMPLES = 5


@dataclass(frozen=True, eq=False)
class Prepared:
    studies: tuple[Study, ...]
    """What is left of each study that can be used, target first."""
    standardised: Standardised
    problem: Problem
    correlated: bool
    """Whether the features are clearly not independent."""
    notes: tuple[str, ...]

    @property
    def target_samples(self) -> int:
        return len(np.unique(self.problem.labels[0]))


def prepare(given: Studies, progress: Progress) -> Prepared:
    check_size(given)
    notes: list[str] = []
    progress.report(0, "Checking the data")
    in_order = [given.target, *sorted(given.with_rows[1:], key=lambda study: study.name.casefold())]
    stand_ins = [source.stand_ins for source in given.sources if isinstance(source, CrossProducts)]
    observed, keys = _clean_rows(in_order, given.feature_names, notes)
    while True:
        studies, column_notes = [*observed, *stand_ins], list[str]()
        standardised = standardise(studies, given.feature_names, column_notes, progress)
        progress.report(0.3, "Comparing the samples")
        design = compress(standardised.features, standardised.outcomes, standardised.count, progress)
        damping, orders = design.damping(10), standardised.orders[: len(observed)]
        positions = [rows[np.argsort(o)] * damping for rows, o in zip(design.coordinates, orders, strict=False)]
        distinctive = not copies_arise_by_chance(observed)
        within = [label_within(*each, distinctive=distinctive) for each in zip(observed, keys, positions, strict=True)]
        averaged = [average_replicates(*each, notes) for each in zip(observed, within, strict=True)]
        if all(new is old for new, old in zip(averaged, observed, strict=True)):
            break
        del standardised, design
        observed, keys = _clean_rows(averaged, given.feature_names, notes)
    labels = label_across(observed, keys, positions, within, distinctive=distinctive)
    del positions
    for study in stand_ins:
        labels.append(sum(map(len, labels)) + np.arange(study.size))
        notes.append(f"{quoted(study.name)} is a summary, so it could not be checked for samples shared with yours.")
    check_sample_rows(labels)
    _require_samples(studies[0], len(np.unique(labels[0])))
    progress.report(0.7, "Decomposing the studies")
    ordered = [each[order] for each, order in zip(labels, standardised.orders, strict=True)]
    problem = pose(damp_dominant_axes(design), ordered, progress)
    notes += [*column_notes, *_sample_notes(studies, problem), *_outcome_notes(studies[0], problem)]
    return Prepared(
        tuple(studies), standardised, problem, _correlated(design, standardised.count), tuple(dict.fromkeys(notes))
    )


def _clean_rows(studies: Sequence[Study], names: Sequence[str], notes: list[str]) -> tuple[list[Study], list[Ints]]:
    keys = feature_keys(studies)
    cleaned, kept_keys = [], []
    for study, own_keys, distinct in zip(studies, keys, first_copies(studies, keys, notes), strict=True):
        left = select(study, distinct)
        plausible = plausible_outcomes(left, notes) & plausible_features(left, names, notes)
        left = select(left, plausible)
        if study is studies[0]:
            _require_samples(left, left.size)
        elif left.size < 3 or np.ptp(left.outcome) == 0:
            notes.append(f"{quoted(study.name)} was not used: too few rows with different outcomes are left of it.")
            continue
        cleaned.append(left)
        kept_keys.append(own_keys[distinct][plausible])
    return cleaned, kept_keys


def _require_samples(target: Study, count: int) -> None:
    if count < LEAST_SAMPLES:
        raise InputError(
            f"The target {quoted(target.name)} has only {counted(count, 'distinct sample')}; at least {LEAST_SAMPLES} "
            "are needed. Rows with one id, or the same values, count as one sample."
        )
    if np.ptp(target.outcome) == 0:
        raise InputError(
            f"The outcome is constant in the target {quoted(target.name)}, so there is nothing to predict."
        )


def _sample_notes(studies: Sequence[Study], problem: Problem) -> list[str]:
    notes, overlaps = [], []
    if (count := len(np.unique(problem.labels[0]))) < studies[0].size:
        notes.append(
            f"The {studies[0].size:,} rows of {quoted(studies[0].name)} come from {count:,} samples. All rows of a "
            "sample are held out together. Sample sizes count rows, with as many to a sample as now."
        )
    for study, labels, repeated in zip(studies[1:], problem.labels[1:], problem.repeats, strict=True):
        if shared := len(np.intersect1d(labels, problem.labels[0])):
            how = ", with the same outcome values" * repeated
            overlaps.append(f"{quoted(study.name)} shares {counted(shared, 'sample')} with your study{how}.")
    if overlaps:
        overlaps.append("A shared sample is held out of all studies together, so the errors are those for new samples.")
    if any(problem.repeats):
        overlaps.append(
            "A repeated value counts once in the SNR, and the forecast expects further samples to overlap alike."
        )
    return [*notes, " ".join(overlaps)] if overlaps else notes


def _outcome_notes(target: Study, problem: Problem) -> list[str]:
    notes = []
    if len(values := np.unique(target.outcome)) == 2:
        notes.append(
            f"The outcome has only two values, {number(values[0])} and {number(values[1])}. It is treated as a number, "
            "so a prediction says how near each value a sample is, and R² is not a classification accuracy."
        )
    if (count := len(np.unique(problem.labels[0]))) < LEAST_TO_JUDGE:
        notes.append(
            f"With only {count} samples your study is too small to judge: treat every figure as a rough guess."
        )
    return notes


def _correlated(design: Design, features: int) -> bool:
    """Whether the mean squared eigenvalue of the correlation matrix is well above what sampling alone gives."""
    freedom = sum(len(outcome) - 1 for outcome in design.outcomes)
    second_moment = features * (design.strengths @ design.strengths) / design.strengths.sum() ** 2
    by_sampling = (features - 1) / freedom
    return bool(second_moment - by_sampling > 1.25 + 0.1 * by_sampling)
