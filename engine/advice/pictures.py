"""Reduces the studies to what can be drawn, and finds the region in which new samples should lie."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import left_basis
from engine.advice.clean import Cleaned
from engine.advice.preparing.recognise import fit_preparation, typical_rows
from engine.advice.preparing.standardise import standardise
from engine.advice.results.pictures import Pictures, Scores, Spectra
from engine.advice.results.predictor import Envelope, Term
from engine.advice.results.preparation import FeatureKind, Preparation
from engine.advice.selection import Selection
from engine.base.arrays import Flags, Floats, Ints
from engine.base.parallel import in_parallel
from engine.base.progress import SILENT, Progress
from engine.data.studies import Study

_MOST_POINTS, _MOST_CELLS, _ROWS_FOR_AXES = 2000, 2_500_000, 240
_MOST_SPECTRA, _MOST_WAVELENGTHS = 90, 500
_MOST_AXES, _FOLDS = 20, 5


def _sample(selections: Sequence[Selection], rows: int) -> list[Selection]:
    """Returns about this many rows in all, of which half are the target's if it has so many."""
    target, *sources = selections
    if not sources:
        return [target.thinned(rows)]
    target = target.thinned(rows // 2)
    rows_of_a_source = max((rows - len(target.rows)) // len(sources), 4)
    return [target, *(source.thinned(rows_of_a_source) for source in sources)]


def _leading_axes(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """Returns the principal axes by [axis, feature], and the standard deviation along each."""
    values, vectors = left_basis(rows)
    values, vectors = values[::-1][:most], vectors[:, ::-1][:, :most]
    return (vectors / np.sqrt(values)).T @ rows, np.sqrt(values / len(rows))


def _two_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Returns the first two principal axes and their spreads, with zeros where the rows have fewer."""
    step = ceil(len(rows) / _ROWS_FOR_AXES)
    axes = _leading_axes(rows[::step], 10)[0]
    if step > 1:
        # Axes that were found on some rows are refined on all, or those few would seem to lie further out.
        for _ in range(3):
            axes = np.linalg.qr(rows.T @ (rows @ axes.T))[0].T
    within, spreads = _leading_axes(rows @ axes.T, 2)
    return np.vstack([within @ axes, np.zeros((2, rows.shape[1]))])[:2], np.r_[spreads, 0, 0][:2]


def pictures(cleaned: Cleaned, preparation: Preparation, progress: Progress, planned: Study | None = None) -> Pictures:
    """Returns the samples on their first two principal axes and, if they are spectra, some of those.

    `planned` holds the samples of a target that took no part in the analysis.
    """
    studies = list(cleaned.selections[: cleaned.observed])
    waiting = None
    if unmeasured := planned or cleaned.given.unmeasured:
        waiting = as_selection(unmeasured, studies[0].study)
        if planned:
            studies.insert(0, waiting)
    found = _on_two_axes(studies, waiting, preparation, cleaned.usable, progress)
    if cleaned.family.kind is not FeatureKind.SPECTRA:
        return found
    step = ceil(len(cleaned.family.axis) / _MOST_WAVELENGTHS)
    columns, count = cleaned.family.axis[::step], max(_MOST_SPECTRA // len(studies), 4)
    spectra = tuple(_spectra(study.thinned(count), preparation, columns) for study in studies)
    return replace(found, wavelengths=cleaned.family.wavelengths[::step], spectra=spectra)


def _on_two_axes(
    studies: list[Selection], waiting: Selection | None, preparation: Preparation, usable: Flags, progress: Progress
) -> Pictures:
    """Returns the samples' scores. The studies keep their own means, since a difference there is the first to see."""
    shown = _sample(studies, max(min(_MOST_POINTS, _MOST_CELLS // len(usable)), _ROWS_FOR_AXES))
    multipliers = standardise(shown, preparation, usable, progress).multipliers
    rows = np.vstack([_filled(selection, preparation, shown[0]) for selection in shown])
    centre = rows.mean(axis=0)
    rows -= centre
    rows *= multipliers
    axes, spreads = _two_axes(rows)
    axes[axes.sum(axis=1) < 0] *= -1
    parts = np.hsplit(axes @ rows.T, np.cumsum([len(selection.rows) for selection in shown])[:-1])
    scores = [Scores(study.study.name, study.names, *part) for study, part in zip(shown, parts, strict=True)]
    first_share, second_share = (spreads**2 / max(float(np.vdot(rows, rows)) / len(rows), 1e-300)).tolist()
    unmeasured = None
    if waiting:
        terms = [Term(preparation, axis * multipliers) for axis in axes]
        places = [term.score(waiting.study.features) - term.coefficients @ centre for term in terms]
        unmeasured = Scores(waiting.study.name, waiting.names, *places)
    return Pictures(preparation.name, tuple(scores), (first_share, second_share), unmeasured=unmeasured)


def _spectra(selection: Selection, preparation: Preparation, columns: Ints) -> Spectra:
    before = selection.prepared(Preparation())[:, columns]
    after = selection.prepared(preparation)[:, columns]
    if selection.study.lacks is not None:
        lacking = selection.study.lacks[columns]
        before[:, lacking] = after[:, lacking] = np.nan
    after[:, np.isin(columns, preparation.unshared)] = np.nan
    return Spectra(selection.study.name, selection.names, before, after)


def as_selection(unmeasured: Study, like: Study) -> Selection:
    """Returns all of a study's rows, with each gap filled by the mean in a study `like` it."""
    rows, gaps = np.arange(unmeasured.size), np.isnan(unmeasured.features)
    filled = np.where(gaps, like.features.mean(axis=0), unmeasured.features) if gaps.any() else unmeasured.features
    return Selection.of(replace(unmeasured, features=filled, covariates=None), rows, rows)


def _filled(selection: Selection, preparation: Preparation, target: Selection) -> Floats:
    rows, lacks = selection.prepared(preparation), selection.study.lacks
    return rows if lacks is None else np.where(lacks, target.prepared(preparation).mean(axis=0), rows)


def envelope(cleaned: Cleaned, sources: Sequence[str]) -> Envelope:
    """Returns the region in which the rows of the target and these sources lie.

    Its limits come from the distances of rows that played no part in the axes, as a new sample does not.
    """
    target, *others = cleaned.selections[: cleaned.observed]
    whole = [target, *(source for source in others if source.study.name in sources and source.study.lacks is None)]
    # Covariates are left in, since a new sample has their effects on its features too.
    sample = [selection.without_covariates() for selection in _sample(whole, _ROWS_FOR_AXES)]
    family, usable = cleaned.family, cleaned.usable_in(whole)
    typical = typical_rows([selection.study for selection in whole])
    preparation = fit_preparation(family.offered[0], family, typical, usable)
    standardised = standardise(sample, preparation, usable, SILENT)
    rows, multipliers = np.vstack(standardised.features), standardised.multipliers
    del standardised
    centre = sample[0].prepared(preparation).mean(axis=0)

    def around(training: Floats) -> Envelope:
        axes, spreads = _leading_axes(training, max(min(_MOST_AXES, len(training) // 4), 1))
        return Envelope(preparation, centre, multipliers, axes, spreads)

    distances = _held_out_distances(rows, np.concatenate([selection.labels for selection in sample]), around)
    # The centre is the mean of these same n rows, and a new sample lies (n + 1)/(n − 1) times as far from it.
    size = len(sample[0].rows)
    usual = distances[:, :size].mean(axis=1) * (size + 1) / (size - 1)
    both_logs = np.log(distances * (size + 1) / (size - 1) + 1e-9 * np.count_nonzero(multipliers))
    most_leverage, most_residual = (max(_limit(logs), _limit(logs[:size])) for logs in both_logs)
    flattest = min(float(selection.study.features[selection.rows].std(axis=1).min()) for selection in sample)
    found = around(rows)
    return replace(
        found,
        # The rows that gave the axes lie further along them than new ones do, and are not unusual for that.
        most_leverage=max(most_leverage, 1.01 * float(found.distances(rows)[0].max())),
        most_residual=most_residual,
        least_spread=priors.BLANK * flattest,
        usual_distances=tuple(usual.tolist()),
    )


def _held_out_distances(rows: Floats, labels: Ints, around: Callable[[Floats], Envelope]) -> Floats:
    """Returns each row's T² and Q, by [distance, row], from an envelope `around` the other folds."""
    folds = np.unique(labels, return_inverse=True)[1] % _FOLDS
    distances = np.zeros((2, len(rows)))

    def measure(fold: int) -> None:
        held = folds == fold
        training = rows if held.all() else rows[~held]
        distances[:, held] = around(training).distances(rows[held])

    in_parallel(measure, np.unique(folds).tolist(), min(rows.shape))
    return distances


def _limit(logs: Floats) -> float:
    middle, upper, top = np.quantile(logs, [0.5, 0.84, 0.99])
    return float(np.exp(max(middle + priors.UNUSUAL_DEVIATIONS * (upper - middle), top + np.log(priors.UNUSUAL_RATIO))))
