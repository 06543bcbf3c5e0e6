"""Which samples to measure next: in turn, the one that most lowers the doubt about all the others.

With C the posterior covariance of the signal at the candidates and a noise of 1, measuring j lowers their total
variance by Σ_{i≠j} w_i·C_ij²/(C_jj + 1). The weights w keep a few outlying candidates from being all that counts.
"""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from engine.advice import priors
from engine.advice.bayes.eigenbasis import left_basis
from engine.advice.bayes.posterior_draws import SEED
from engine.advice.pictures import as_selection
from engine.advice.prepare import PreparedWay
from engine.advice.preparing.recognise import fit_preparation, recognise, typical_rows
from engine.advice.results.preparation import FeatureKind
from engine.advice.score import Candidate
from engine.advice.selection import Selection
from engine.base.arrays import Floats, Ints
from engine.base.progress import Progress
from engine.data.studies import Study

_MOST_CANDIDATES, _MOST_ROWS, _MOST_AXES, _MOST_STEPS, _MOST_CELLS = 5000, 1000, 450, 500, 300_000_000


def to_measure(unmeasured: Study, fit: Candidate, progress: Progress, *, planned: bool = False) -> tuple[str, ...]:
    """Returns the samples, the most useful first. For a `planned` study, the fit is that of a source in its place."""
    way, theory = fit.model.lead, fit.model.linear_theory
    waiting = as_selection(unmeasured, way.target.study)
    firsts = {name: row for row, name in reversed(list(enumerate(waiting.names))) if np.isnan(unmeasured.outcome[row])}
    rows = _shuffled(firsts.values())
    pool = rows[:_MOST_CANDIDATES]
    if len(pool) < 2:
        return tuple(firsts)
    target, *others = way.standardised.selections
    lenders = [source for source in others if source.study.name in fit.model.sources]
    if planned:
        lenders.append(target)
    studies = [target.thinned(_MOST_ROWS), *(lender.thinned(_MOST_ROWS // len(lenders)) for lender in lenders)]
    candidates, measured, *lent = _coordinates(way, Selection.of(waiting.study, pool, pool), studies, planned)
    snr = float(np.clip(np.median(theory.snr), *priors.CHOOSING_SNR))
    alike = float(np.median(theory.draws.correlation**2)) or priors.ALIKE**2
    groups_measured = Counter(target.study.groups or ())
    if planned:
        measured, groups_measured = measured[:0], Counter()
    root = _posterior_root(measured, lent, snr, alike)
    return _in_order(unmeasured, rows, candidates, root, groups_measured, progress)


def from_features(waiting: Study, names: Sequence[str], progress: Progress, *, mixed: bool = False) -> tuple[str, ...]:
    """Returns all the samples, the most useful first, where there is no outcome yet and no source."""
    firsts = {name: row for row, name in reversed(list(enumerate(waiting.names)))}
    rows = _shuffled(firsts.values())
    pool = rows[:_MOST_CANDIDATES]
    features = waiting.features[pool]
    features = np.where(np.isnan(features), np.ma.masked_invalid(features).mean(axis=0).filled(0), features)
    if not (varies := np.ptp(features, axis=0) > 0).any():
        return tuple(map(waiting.name_of, rows.tolist()))
    typical = typical_rows([Study(waiting.name, features, np.zeros(len(pool)))])
    family = recognise(typical, names, mixed=mixed)
    # Raw spectra differ most in their baselines, which say little of any outcome.
    recipe = "snv-derivative1" if family.kind is FeatureKind.SPECTRA else family.offered[0]
    preparation = fit_preparation(recipe, family, typical, varies)
    prepared = preparation.apply(features)[:, varies]
    prepared -= prepared.mean(axis=0)
    spreads = prepared.std(axis=0)
    prepared /= np.where(spreads > 0, spreads, 1)
    (candidates,) = _in_few_axes([prepared])
    snr = float(np.sqrt(np.prod(priors.CHOOSING_SNR)))  # Nothing shows it yet, so it lies midway between its bounds.
    root = _posterior_root(candidates[:0], [], snr, 0.0)
    return _in_order(waiting, rows, candidates, root, Counter(), progress)


def _shuffled(rows: Iterable[int]) -> Ints:
    """Returns the rows in a random order, which is the next best thing for those that are not weighed."""
    return np.random.default_rng(SEED).permutation(sorted(rows)).astype(int)


def _in_order(
    waiting: Study, rows: Ints, candidates: Floats, root: Floats, taken: Counter[str], progress: Progress
) -> tuple[str, ...]:
    """Returns the names of the `rows`, the most useful first. The `candidates` are the coordinates of the first few."""
    pool = rows[: len(candidates)]
    signal = np.column_stack([candidates, np.ones(len(pool))]) @ root
    groups = [waiting.groups[row] if waiting.groups else "" for row in pool]
    first = _in_turn(signal, groups, taken, progress)
    return tuple(map(waiting.name_of, np.r_[pool[first], np.delete(rows, first)].tolist()))


def _coordinates(way: PreparedWay, candidates: Selection, studies: list[Selection], planned: bool) -> list[Floats]:
    """Returns the rows as the model sees them. The candidates share the target's centre."""
    rows = [selection.prepared(way.preparation) * way.standardised.multipliers for selection in (candidates, *studies)]
    centres = [block.mean(axis=0) for block in rows]
    centres[0] = centres[1] = centres[0] if planned else np.average(centres[:2], 0, [len(rows[0]), len(rows[1])])
    axes, cuts = way.problem.design.damped_axes()
    for block, centre in zip(rows, centres, strict=True):
        block -= centre
        block -= (block @ axes.T * cuts) @ axes
    return _in_few_axes(rows)


def _in_few_axes(rows: list[Floats]) -> list[Floats]:
    """Returns the candidates and the studies on a common basis, where the first two have a median length of 1."""
    if rows[0].shape[1] > _MOST_AXES:
        some = np.vstack(
            [rows[0][: _MOST_AXES // 2], *(block[:: 1 + len(block) * len(rows) // 300] for block in rows[1:])]
        )
        values, vectors = left_basis(some)
        basis = some.T @ (vectors / np.sqrt(values))
        rows = [block @ basis for block in rows]
    length = np.sqrt(np.median(np.square(np.vstack(rows[:2])).sum(axis=1))) or 1.0
    return [block / length for block in rows]


def _posterior_root(measured: Floats, lent: list[Floats], snr: float, alike: float) -> Floats:
    """Returns a root of the covariance of coefficients and intercept. The sources tell a share `alike`, ρ², of them."""
    size = measured.shape[1]
    told = np.linalg.inv(np.eye(size) / snr + sum(rows.T @ rows for rows in lent))
    precision = np.eye(size + 1) / (1 + snr)
    precision[:size, :size] = np.linalg.inv((1 - alike) * snr * np.eye(size) + alike * told)
    rows = np.column_stack([measured, np.ones(len(measured))])
    return np.linalg.cholesky(np.linalg.inv(precision + rows.T @ rows))


def _in_turn(signal: Floats, groups: list[str], taken: Counter[str], progress: Progress) -> Ints:
    """Returns the order of choice. C is signal·signalᵀ, less uuᵀ for each sample that has been chosen."""
    variances, labels = np.square(signal).sum(axis=1), np.array(groups)
    weights = np.minimum(1, np.quantile(variances, priors.USUAL_DOUBT) / variances)
    totals = np.einsum("ij,ij->i", signal @ ((signal.T * weights) @ signal), signal)  # Σ_i w_i·C_ij²
    # Rows of one group share some of their noise, so each further one tells less.
    noise = 1 + priors.SHARED_NOISE * np.array([taken[group] if group else 0 for group in groups], float)
    count = min(len(signal), _MOST_STEPS, _MOST_CELLS // signal.size)
    chosen, updates = np.zeros(count, int), np.zeros((count, len(signal)))
    for step in range(count):
        progress.check()
        gains = (totals - weights * variances**2) / (variances + noise)
        gains[chosen[:step]] = -np.inf
        best = chosen[step] = gains.argmax()
        past = updates[:step]
        update = (signal @ signal[best] - past[:, best] @ past) / np.sqrt(variances[best] + noise[best])
        updates[step] = update
        through = signal @ ((weights * update) @ signal) - (past @ (weights * update)) @ past
        totals += update**2 * (weights @ update**2) - 2 * update * through
        variances -= update**2
        if groups[best]:
            noise[labels == groups[best]] += priors.SHARED_NOISE
    return chosen
