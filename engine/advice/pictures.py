"""Reduces the studies to what can be drawn, and finds the region in which new samples should lie."""

from collections.abc import Sequence
from dataclasses import replace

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
from engine.base.arrays import Floats
from engine.base.progress import SILENT, Progress
from engine.data.studies import Study

_MOST_POINTS, _MOST_CELLS, _ROWS_FOR_AXES = 2000, 2_500_000, 240
_MOST_SPECTRA, _MOST_WAVELENGTHS = 90, 500
_MOST_AXES, _FOLDS = 20, 5


def _sample(selections: Sequence[Selection], rows: int) -> list[Selection]:
    """Half of it from the target, if that has so many."""
    target = selections[0].thinned(rows // 2 if len(selections) > 1 else rows)
    return [
        target,
        *(each.thinned(max((rows - len(target.rows)) // (len(selections) - 1), 4)) for each in selections[1:]),
    ]


def _leading_axes(rows: Floats, most: int) -> tuple[Floats, Floats]:
    """[axis, feature], and the standard deviation along each."""
    values, vectors = (each[..., ::-1][..., :most] for each in left_basis(rows))
    return (vectors / np.sqrt(values)).T @ rows, np.sqrt(values / len(rows))


def _two_axes(rows: Floats) -> tuple[Floats, Floats]:
    """Found on some of the rows and refined on all, or those few would seem to lie further out than the rest."""
    step = -(-len(rows) // _ROWS_FOR_AXES)
    axes = _leading_axes(rows[::step], 10)[0]
    for _ in range(3 * (step > 1)):
        axes = np.linalg.qr(rows.T @ (rows @ axes.T))[0].T
    within, spreads = _leading_axes(rows @ axes.T, 2)
    return np.vstack([within @ axes, np.zeros((2, rows.shape[1]))])[:2], np.r_[spreads, 0, 0][:2]


def pictures(cleaned: Cleaned, preparation: Preparation, progress: Progress, planned: Study | None = None) -> Pictures:
    """The studies keep their own means here, since a difference in them is the first thing to see.

    `planned` holds the samples of a target that took no part in the analysis.
    """
    observed = list(cleaned.selections[: cleaned.observed])
    unmeasured = planned or cleaned.given.unmeasured
    waiting = unmeasured and as_selection(unmeasured, observed[0].study)
    if planned and waiting:
        observed.insert(0, waiting)
    shown = _sample(observed, max(min(_MOST_POINTS, _MOST_CELLS // len(cleaned.usable)), _ROWS_FOR_AXES))
    multipliers = standardise(shown, preparation, cleaned.usable, progress).multipliers
    rows = np.vstack([_filled(each, preparation, shown[0]) for each in shown])
    rows -= (centre := rows.mean(axis=0))
    rows *= multipliers
    axes, spreads = _two_axes(rows)
    axes *= np.where(axes.sum(axis=1) < 0, -1, 1)[:, None]
    parts = np.hsplit(axes @ rows.T, np.cumsum([len(each.rows) for each in shown])[:-1])
    scores = (Scores(each.study.name, each.names, *part) for each, part in zip(shown, parts, strict=True))
    shares = (spreads**2 / max(float(np.vdot(rows, rows)) / len(rows), 1e-300)).tolist()
    found = Pictures(preparation.name, tuple(scores), (shares[0], shares[1]))
    if waiting:
        terms = (Term(preparation, axis * multipliers) for axis in axes)
        places = (term.score(waiting.study.features) - term.coefficients @ centre for term in terms)
        found = replace(found, unmeasured=Scores(waiting.study.name, waiting.names, *places))
    if cleaned.family.kind is not FeatureKind.SPECTRA:
        return found
    step = -(-len(cleaned.family.axis) // _MOST_WAVELENGTHS)
    columns, spectra = cleaned.family.axis[::step], []
    for each in (selection.thinned(max(_MOST_SPECTRA // len(observed), 4)) for selection in observed):
        gaps = 0 if each.study.lacks is None else np.where(each.study.lacks[columns], np.nan, 0)
        before, after = (each.prepared(way)[:, columns] + gaps for way in (Preparation(), preparation))
        after[:, np.isin(columns, preparation.unshared)] = np.nan
        spectra.append(Spectra(each.study.name, each.names, before, after))
    return replace(found, wavelengths=cleaned.family.wavelengths[::step], spectra=tuple(spectra))


def as_selection(unmeasured: Study, like: Study) -> Selection:
    """All of its rows, with each gap filled by the mean in a study `like` it."""
    rows, gaps = np.arange(unmeasured.size), np.isnan(unmeasured.features)
    filled = np.where(gaps, like.features.mean(axis=0), unmeasured.features) if gaps.any() else unmeasured.features
    return Selection.of(replace(unmeasured, features=filled, covariates=None), rows, rows)


def _filled(selection: Selection, preparation: Preparation, target: Selection) -> Floats:
    rows, lacks = selection.prepared(preparation), selection.study.lacks
    return rows if lacks is None else np.where(lacks, target.prepared(preparation).mean(axis=0), rows)


def envelope(cleaned: Cleaned, sources: Sequence[str]) -> Envelope:
    """Its limits come from the distances of rows that played no part in the axes, as a new sample does not."""
    target, *others = cleaned.selections[: cleaned.observed]
    whole = [target, *(each for each in others if each.study.name in sources and each.study.lacks is None)]
    # Covariates are left in, since a new sample has their effects on its features too.
    sample = [Selection.of(replace(s.study, covariates=None), s.rows, s.labels) for s in _sample(whole, _ROWS_FOR_AXES)]
    family, usable = cleaned.family, cleaned.usable_in(whole)
    preparation = fit_preparation(family.offered[0], family, typical_rows([each.study for each in whole]), usable)
    standardised = standardise(sample, preparation, usable, SILENT)
    rows, multipliers, own = np.vstack(standardised.features), standardised.multipliers, len(sample[0].rows)
    del standardised
    labels = np.unique(np.concatenate([each.labels for each in sample]), return_inverse=True)[1]
    centre = sample[0].prepared(preparation).mean(axis=0)

    def around(training: Floats) -> Envelope:
        axes = _leading_axes(training, max(min(_MOST_AXES, len(training) // 4), 1))
        return Envelope(preparation, centre, multipliers, *axes)

    distances = np.zeros((2, len(rows)))
    for held in (labels % _FOLDS == fold for fold in np.unique(labels % _FOLDS)):
        distances[:, held] = around(rows[~held] if not held.all() else rows).distances(rows[held])
    # The centre is the mean of these same rows, and a new sample lies a little further from it.
    logs = np.log(distances * (own + 1) / (own - 1) + 1e-9 * np.count_nonzero(multipliers))
    limits = [max(_limit(each), _limit(each[:own])) for each in logs]
    usual = tuple((distances[:, :own].mean(axis=1) * (own + 1) / (own - 1)).tolist())
    least = priors.BLANK * min(float(each.study.features[each.rows].std(axis=1).min()) for each in sample)
    # The rows that gave the axes lie further along them than new ones do, and are not unusual for that.
    leverage = max(limits[0], 1.01 * float((whole_axes := around(rows)).distances(rows)[0].max()))
    return replace(
        whole_axes, most_leverage=leverage, most_residual=limits[1], least_spread=least, usual_distances=usual
    )


def _limit(logs: Floats) -> float:
    middle, upper, top = np.quantile(logs, [0.5, 0.84, 0.99])
    return float(np.exp(max(middle + priors.UNUSUAL_DEVIATIONS * (upper - middle), top + np.log(priors.UNUSUAL_RATIO))))
