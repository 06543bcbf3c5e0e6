"""Runs the checks in order, and hands the models a problem whose answer no order of rows or columns can change."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from engine.advice import priors
from engine.advice.bayes.principal_axes import Design, compress, damp_dominant_axes
from engine.advice.bayes.problem import Problem, build_problem
from engine.advice.cleaning.copies import average_replicates, copies_arise_by_chance, feature_keys, first_copies, select
from engine.advice.cleaning.limits import check_sample_rows, check_size
from engine.advice.cleaning.outliers import plausible_features, plausible_outcomes
from engine.advice.cleaning.samples import label_across, label_within
from engine.advice.cleaning.standardise import Standardised, standardise
from engine.base.arrays import Ints
from engine.base.errors import InputError
from engine.base.notes import Note, check_note
from engine.base.phrases import counted, number, quoted
from engine.base.progress import Progress
from engine.data.studies import CrossProducts, Studies, Study


@dataclass(frozen=True, eq=False)
class Prepared:
    studies: tuple[Study, ...]
    """What is left of each study that can be used, target first."""
    standardised: Standardised
    problem: Problem
    correlated: bool
    """Whether the features are clearly not independent."""
    notes: tuple[Note, ...]

    @property
    def target_samples(self) -> int:
        return len(np.unique(self.problem.labels[0]))


def prepare(given: Studies, progress: Progress) -> Prepared:
    check_size(given)
    progress.report(0, "Checking the data")
    in_order = [given.target, *sorted(given.with_rows[1:], key=lambda study: study.name.casefold())]
    stand_ins = [source.stand_ins for source in given.sources if isinstance(source, CrossProducts)]
    observed, keys, notes = _clean_rows(in_order, given.feature_names)
    while True:
        studies = [*observed, *stand_ins]
        standardised = standardise(studies, given.feature_names, progress)
        progress.report(0.3, "Comparing the samples")
        design = compress(standardised.features, standardised.outcomes, standardised.count, progress)
        damping, orders = design.damping(10), standardised.orders[: len(observed)]
        positions = [rows[np.argsort(o)] * damping for rows, o in zip(design.coordinates, orders, strict=False)]
        distinctive = not copies_arise_by_chance(observed)
        within = [label_within(*each, distinctive=distinctive) for each in zip(observed, keys, positions, strict=True)]
        averaged, found = zip(*map(average_replicates, observed, within), strict=True)
        if not any(found):
            break
        del standardised, design
        observed, keys, more = _clean_rows(averaged, given.feature_names)
        notes += chain(*found, more)
    labels = label_across(observed, keys, positions, within, distinctive=distinctive)
    del positions
    for study in stand_ins:
        labels.append(sum(map(len, labels)) + np.arange(study.size))
        notes.append(check_note(f"{quoted(study.name)} is a summary, so it could not be checked for shared samples."))
    check_sample_rows(labels)
    _require_samples(studies[0], len(np.unique(labels[0])))
    progress.report(0.7, "Decomposing the studies")
    ordered = [each[order] for each, order in zip(labels, standardised.orders, strict=True)]
    problem = build_problem(damp_dominant_axes(design), ordered, progress)
    notes += [
        *standardised.notes,
        *map(check_note, _sample_notes(studies, problem) + _outcome_notes(studies[0], problem)),
    ]
    return Prepared(
        tuple(studies), standardised, problem, _correlated(design, standardised.count), tuple(dict.fromkeys(notes))
    )


def _clean_rows(studies: Sequence[Study], names: Sequence[str]) -> tuple[list[Study], list[Ints], list[Note]]:
    keys = feature_keys(studies)
    cleaned, kept_keys, (firsts, notes) = [], [], first_copies(studies, keys)
    for study, own_keys, distinct in zip(studies, keys, firsts, strict=True):
        left = select(study, distinct)
        (outcomes, found), (features, more) = plausible_outcomes(left), plausible_features(left, names)
        left, notes = select(left, plausible := outcomes & features), notes + found + more
        if study is studies[0]:
            _require_samples(left, left.size)
        elif left.size < 3 or np.ptp(left.outcome) == 0:
            notes.append(check_note(f"{quoted(study.name)} was not used: too few different outcomes are left of it."))
            continue
        cleaned.append(left)
        kept_keys.append(own_keys[distinct][plausible])
    return cleaned, kept_keys, notes


def _require_samples(target: Study, count: int) -> None:
    if count < priors.LEAST_SAMPLES:
        raise InputError(
            f"The target {quoted(target.name)} has only {counted(count, 'distinct sample')}; at least "
            f"{priors.LEAST_SAMPLES} are needed. Rows with one id, or the same values, count as one sample."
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
    if (count := len(np.unique(problem.labels[0]))) < priors.LEAST_TO_JUDGE:
        notes.append(
            f"With only {count} samples your study is too small to judge: treat every figure as a rough guess."
        )
    return notes


def _correlated(design: Design, features: int) -> bool:
    """Whether the mean squared eigenvalue of the correlation matrix is well above what sampling alone gives."""
    dof = sum(len(outcome) - 1 for outcome in design.outcomes)
    second_moment = features * (design.eigenvalues @ design.eigenvalues) / design.eigenvalues.sum() ** 2
    by_sampling = (features - 1) / dof
    return bool(second_moment - by_sampling > 1.25 + 0.1 * by_sampling)
