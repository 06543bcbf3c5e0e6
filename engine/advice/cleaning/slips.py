"""Rows with a value that must be a typing slip or a code for missing, since nothing else in the row bears it out."""

from collections.abc import Iterator, Sequence, Set
from math import comb

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import diagonalise
from engine.advice.bayes.penalty_posterior import penalty_posterior
from engine.advice.cleaning.copies import select
from engine.advice.results.analysis import Slip
from engine.base.arrays import Flags, Floats
from engine.base.decisions import Decision, DecisionKind, Finding, Undo
from engine.base.notes import decisions_in
from engine.base.outcome_line import TIP, evidence_for_real
from engine.base.phrases import counted, number, quoted
from engine.data.cells.table import blocks
from engine.data.columns.gap_codes import NINES
from engine.data.names import id_key
from engine.data.studies import Studies, Study

_CHEAP_FIT, _MOST_SINGLED_OUT, _SAFE_SIDE = 2e8, 5, 0.9
"""A costlier fit, in multiplications, is made only where some outcome is far out by its value alone."""


def without_slips(
    studies: Sequence[Study], given: Studies, kept: Sequence[tuple[str, str]], *, composition: bool
) -> tuple[list[Study], list[Slip], list[Finding]]:
    """Sets aside the rows with a slip. A rare event is none, and nor is a rare taxon's bloom in a `composition`."""
    left, slips, notes, insisted = [], [], list[Finding](), {(owner, id_key(name)) for owner, name in kept}
    # A 0 or a run of nines that the import found to be real is not judged again.
    borne_out = (decision for decision in decisions_in(given.notes) if decision.kind is DecisionKind.REAL_VALUE)
    real = {name for decision in borne_out for name in decision.columns}
    for study in studies:
        values: dict[int, str] = {}
        if study.size >= priors.LEAST_FOR_SLIPS and not composition:
            values = _feature_slips(study, studies, given.feature_names, real)
        if len(values) > _most(study.size):
            count, example = counted(len(values), "row"), min(values.values())
            notes.append(f"In {quoted(study.name)}, {count} have values such as {example}: too many to be slips.")
            values = {}
        if study.size >= priors.LEAST_FOR_SLIPS and not (given.classes or given.survival):
            far = _outlying_outcomes(study, studies)
            if given.outcome_name in real:
                far = far & (study.outcome != 0)
            where = quoted(given.outcome_name)
            values = {
                row: f"{number(study.outcome[row], 6)} in {where}" for row in np.flatnonzero(far).tolist()
            } | values
        spared = {name for owner, name in insisted if owner in (study.name, "")}
        rows = [row for row in values if id_key(study.name_of(row)) not in spared]
        found = (Slip(study.name, study.name_of(row), values[row]) for row in rows)
        slips += sorted(found, key=lambda slip: slip.sample)
        left.append(select(study, ~np.isin(np.arange(study.size), rows)))
    return left, slips, notes


def slip_decision(slip: Slip) -> Decision:
    text = (
        f"Set aside {quoted(slip.sample)} of {quoted(slip.study)}, with {slip.value}, which the rest of the data "
        "do not bear out. Check for a typing slip or a code for missing."
    )
    return Decision(DecisionKind.SLIP, text, (), 1, (Undo("--keep", slip.sample),), weighty=True)


def _feature_slips(study: Study, studies: Sequence[Study], names: Sequence[str], real: Set[str]) -> dict[int, str]:
    """Describes each row's far-off feature, unless many rows have that value or the row's outcome bears it out."""
    ordinary, values = _distances(study.outcome) < priors.FAR, {}
    cells = sorted(_outlying_cells(study.features), key=lambda cell: names[cell[1]], reverse=True)
    for row, place in cells:
        value = study.features[row, place]
        same = sum(np.count_nonzero(other.features[:, place] == value) for other in studies)
        # A rare flag or allele would stand out among zeros and the means that fill their gaps.
        may_be_real = value in (1, 2) or (value in NINES and names[place] in real)
        if may_be_real or not ordinary[row] or same > _most(study.size):
            continue
        other_outliers = [other for other, column in cells if column == place and other != row]
        rows = np.setdiff1d(np.arange(study.size), other_outliers)
        evidence = evidence_for_real(
            study.features[rows, place], study.outcome[rows], np.zeros_like(rows), rows == row, own_level=False
        )
        if evidence < TIP:
            values[row] = f"{number(value, 6)} in {quoted(names[place])}"
    return values


def _most(size: int) -> int:
    return 2 + size // 20


def _deviations(values: Floats) -> Floats:
    return np.abs(values - np.median(values, axis=0))


def _spread(deviations: Floats) -> Floats:
    """Returns a standard deviation of each column that a quarter of its values cannot inflate."""
    upper_quartile = 3 * (len(deviations) - 1) // 4  # np.quantile finds the same value in three times as long.
    return np.partition(deviations, upper_quartile, axis=0)[upper_quartile] / 1.15


def _distances(values: Floats, least_spread: float = 0.0) -> Floats:
    """Returns the distances from each column's median, in spreads, or 0 in a column that is nearly all one value."""
    deviations = _deviations(values)
    spread = np.maximum(_spread(deviations), least_spread)
    return deviations / np.where(spread > 0, spread, np.inf)


def _isolated(distances: Floats, far: float, gap: float) -> Flags:
    """Returns the few values above the lowest wide gap in a column with a `far` one, so that none hides another."""
    ranked = -np.sort(-distances, axis=0)[: _most(len(distances)) + 1]
    gaps = (ranked[:-1] > gap * ranked[1:]) & (ranked[:-1] > far / 2) & (ranked[0] > far)
    return distances >= np.where(gaps, ranked[:-1], np.inf).min(axis=0)


def _logs(values: Floats) -> Floats:
    return np.log(np.maximum(values, np.where(values > 0, values, np.inf).min(axis=0) / 2))


def _outlying_outcomes(study: Study, studies: Sequence[Study]) -> Flags:
    outcome, spread, none = study.outcome, float(_spread(_deviations(study.outcome))), np.zeros(study.size, bool)
    costly = study.features.size * min(study.features.shape) > _CHEAP_FIT
    if not spread or (costly and _distances(outcome).max() < priors.FAR):
        return none
    # A miss of less than the outcome's own spread is no slip, however exact the other rows are.
    misses = _distances(_residuals(study.features, outcome), spread / priors.FAR)
    far = _isolated(misses, priors.FAR, priors.ISOLATED)
    if far.any() and outcome[~far].min() >= 0:
        # A long right tail is ordinary for concentrations and counts, and vanishes on a log scale.
        far &= (outcome < 0) | (_distances(_residuals(study.features, _logs(outcome))) > priors.FAR_IN_LOGS)
    for pool in ([study], [study, *(other for other in studies if other is not study)]):
        far = far & ~_explained(pool, far) if far.any() else none
    return far


def _residuals(features: Floats, outcome: Floats) -> Floats:
    """Returns ridge's held-out residuals, times √(1 − leverage) so that all vary alike. Far outcomes are capped."""
    reach = priors.FAR / 2 * _spread(_deviations(outcome)) or np.inf
    spreads = features.std(axis=0) * np.sqrt(features.shape[1])
    capped = np.clip(outcome - np.median(outcome), -reach, reach)
    rows = (features - features.mean(axis=0)) / np.where(np.ptp(features, axis=0) > 0, spreads, np.inf)
    centred = capped - capped.mean()
    study, basis = diagonalise(rows, centred / centred.std(), np.zeros((1, 0), int), errors_only=True)
    # With H = 11ᵀ/n + U·D/(D + λ)·Uᵀ, the held-out residuals are (y − Hy)/(1 − diag H).
    shares = study.eigenvalues / (study.eigenvalues + penalty_posterior(study).at(np.array([0.5]))[0])
    free = np.maximum(1 - 1 / len(rows) - basis**2 @ shares, 1e-12)
    held_out = (centred - basis @ (shares * (centred @ basis))) / free
    return (held_out + outcome - np.median(outcome) - capped) * np.sqrt(free)


def _explained(pool: Sequence[Study], far: Flags) -> Flags:
    """Returns the `far` rows of the first study that one feature predicts, by a line that the other rows show.

    Ridge misses the effect of one rare mutation among many features.
    """
    y = np.concatenate([study.outcome - np.median(study.outcome) for study in pool])
    rows = np.flatnonzero(far)
    count, width, explained = len(y), pool[0].features.shape[1], np.zeros(len(far), bool)
    # Among many features, one can single out any two rows by chance.
    singled_out = min(int((np.abs(y) > np.abs(y[rows]).min() / 2).sum()), _MOST_SINGLED_OUT)
    if comb(count, singled_out) < priors.CHANCE_MARKER * width:
        return explained
    centred, freedom = y - y.mean(), count - 3
    total = centred @ centred - centred[rows, None] ** 2 * count / (count - 1)
    for band in blocks(width, count):
        x = np.vstack([study.features[:, band] - np.median(study.features[:, band], axis=0) for study in pool])
        x = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0) * count**0.5, np.inf)
        # Without row i, its residual is e/(1 − h) and the sum of squares falls by e²/(1 − h). t² = (n − 3)·R²/(1 − R²)
        slopes, free = centred @ x, np.maximum(1 - 1 / count - x[rows] ** 2, 1e-9)
        misses = centred[rows, None] - x[rows] * slopes
        residual_squares = centred @ centred - slopes**2 - misses**2 / free
        clear = freedom * (total - residual_squares) > 2 * np.log(priors.CHANCE_MARKER * width) * residual_squares
        explained[rows] |= (clear & (np.abs(misses / free) < np.abs(y[rows, None]) / 2)).any(axis=1)
    return explained


def _outlying_cells(features: Floats) -> Iterator[tuple[int, int]]:
    """Yields the row and column of each value that would set its feature's scale. A zero only means absence."""
    size, centre = len(features), features.mean(axis=0)
    reach = np.maximum(features.max(axis=0) - centre, centre - features.min(axis=0))
    squares = np.sum([((features[part] - centre) ** 2).sum(axis=0) for part in blocks(*features.shape)], axis=0)
    # k equal outliers lie √((n − k)/k) ordinary deviations out, so this only spares most columns the sorting.
    suspects = np.flatnonzero(reach**2 * size > _SAFE_SIDE * (size / _most(size) - 1) * squares)
    for part in blocks(len(suspects), size):
        values = features[:, suspects[part]]
        far = _isolated(_distances(values), priors.FAR_FEATURE, priors.ISOLATED_FEATURE) & (values != 0)
        tailed = far.any(axis=0) & (values.min(axis=0) >= 0)
        far[:, tailed] &= _distances(_logs(values[:, tailed])) > priors.FAR_FEATURE_IN_LOGS
        yield from ((int(row), int(suspects[part][column])) for row, column in np.argwhere(far))
