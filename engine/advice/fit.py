"""Step 3: every strategy's linear fits, with their residuals on held-out samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from engine.advice.bayes.penalty_posterior import normalised
from engine.advice.prepare import Prepared, PreparedWay
from engine.advice.results.analysis import DebiasedLasso
from engine.advice.sample_size.theory import Theory
from engine.advice.song import debiased_lasso
from engine.advice.strategies.shift_corrected import Judgement
from engine.advice.strategies.table import Fits, LinearFit
from engine.base.arrays import Floats
from engine.base.blas import threads_for
from engine.base.parallel import both, in_parallel
from engine.base.progress import Progress
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class Model:
    fits: tuple[LinearFit, ...]
    """To be averaged, in the order of their ways."""
    ridge_theory: Theory
    """Of the studies that it was prepared with, in the way that does most of its predicting."""
    linear_theory: Theory
    """That of the first way, which gives the SNR."""

    @property
    def lead(self) -> PreparedWay:
        return self.fits[0].way

    @property
    def weights(self) -> Floats:
        return normalised(np.array([fit.way.log_weights[-1] for fit in self.fits]))

    @property
    def expected_gain(self) -> float:
        """The log of the squared error without the sources over that with them, if the model is true."""
        gain = float(self.weights @ [fit.gain for fit in self.fits])
        if not any(self.lead.problem.repeats):
            return gain
        # A repeated outcome makes the model's noise look too small, and its gain too large. Theory counts it once,
        # and falls as far short on real pairs of instruments.
        return (gain + float(np.median(self.ridge_theory.gain()))) / 2

    @property
    def theory(self) -> Theory:
        return self.fits[0].theory or self.ridge_theory

    @property
    def learns_as_ridge(self) -> bool:
        return self.fits[0].theory is None

    @property
    def sources(self) -> tuple[str, ...]:
        numbers = sorted({number for fit in self.fits for number in fit.sources})
        return tuple(self.lead.source_names[number] for number in numbers)


@dataclass(frozen=True, eq=False)
class Fitted:
    models: dict[Strategy, Model]
    own_lasso: Model
    judgements: dict[str, Judgement]
    """Of each source that could be used."""
    debiased_lasso: DebiasedLasso
    correlated: bool
    """Whether the raw features are clearly not independent."""


def fit(prepared: Prepared, progress: Progress) -> Fitted:
    with threads_for(min(len(prepared.own[0].target.rows), len(prepared.cleaned.usable))):
        size = len(prepared.cleaned.compared[1].eigenvalues)
        settling = progress.part(0, 0.3)
        own, joint = both(partial(_own_fits, prepared.own, settling), partial(_fits_of, prepared.joint, settling), size)
        alone, own_lasso = own
        borrowing = _borrowing_ways(alone, joint)
        table = _table(alone, joint, borrowing)
        jobs = [partial(method, way) for method, ways in table.values() for way in ways]

        def run(place: int) -> LinearFit:
            progress.report(0.3 + 0.7 * place / len(jobs), "Comparing the strategies")
            return jobs[place]()

        fits = iter(in_parallel(run, range(len(jobs)), size))
        with_theory = {way for ways in (alone, joint) if ways for way in (ways[0], _leader(ways))}
        in_parallel(lambda way: way.theory, with_theory, size)
        found = {
            strategy: Model(tuple(islice(fits, len(ways))), _leader(ways).theory, ways[0].theory)
            for strategy, (_, ways) in table.items()
            if ways
        }
        found.setdefault(Strategy.SPARSE, own_lasso)
        models = {strategy: found[strategy] for strategy in Strategy if strategy in found}
        judgements = _judgements(joint) | _judgements(borrowing)
        return Fitted(models, own_lasso, judgements, *debiased_lasso.estimate(prepared.cleaned, progress))


def _own_fits(ways: Sequence[PreparedWay], progress: Progress) -> tuple[list[Fits], Model]:
    """Returns the fits of the target alone, and its Lasso, which need not wait for the sources to be judged."""
    alone = _fits_of(ways, progress)
    return alone, Model((alone[0].sparse(),), alone[0].theory, alone[0].theory)


def _borrowing_ways(alone: list[Fits], joint: list[Fits]) -> list[Fits]:
    """Returns the ways in which the target borrows from its sources, if it has any."""
    if joint and (any(way.kept_rows for way in joint) or not _leader(alone).borrowing.kept):
        return joint
    # Where only models are kept, the dropped studies have no say in how the target is prepared for them.
    return alone if alone[0].way.models else []


def _table(
    alone: list[Fits], joint: list[Fits], borrowing: list[Fits]
) -> dict[Strategy, tuple[Callable[[Fits], LinearFit], list[Fits]]]:
    """Returns how each strategy is fitted, and in which ways.

    The costliest stand at both ends, where parallel work begins, so that no core is left with one of them at last.
    """
    return {
        Strategy.POOLED_WITH_SHIFT: (Fits.pooled_with_shift, borrowing),
        Strategy.SOURCE_MODEL: (Fits.source_model, borrowing),
        Strategy.POOLED: (Fits.pooled, joint),
        Strategy.ENSEMBLE: (Fits.ensemble, joint),
        Strategy.POOLED_INTERPOLATOR: (Fits.interpolator, joint[:1]),
        Strategy.TARGET_ONLY: (Fits.target_only, alone),
        Strategy.TARGET_INTERPOLATOR: (Fits.interpolator, alone[:1]),
        Strategy.MEAN_ONLY: (Fits.mean_only, alone[:1]),
        Strategy.SPARSE: (Fits.sparse, [way for way in joint[:1] if way.kept_rows]),
    }


def _judgements(ways: list[Fits]) -> dict[str, Judgement]:
    """Returns each source's. The way that predicts says whether it is of use, and the line gives its SSR."""
    if not ways:
        return {}
    found = zip(ways[0].way.source_names, _leader(ways).borrowing.judgements, ways[0].borrowing.judgements, strict=True)
    return {name: replace(judged, distinct=line.distinct) for name, judged, line in found}


def _fits_of(ways: Sequence[PreparedWay], progress: Progress) -> list[Fits]:
    """Returns each way's fits. The first settles which sources are kept, as does a curve that outweighs all lines."""
    if not ways:
        return []
    fits: list[Fits] = []
    weights = normalised(np.array([way.log_weights[-1] for way in ways]))
    for way, weight in zip(ways, weights, strict=True):
        fits.append(Fits(way, progress, fits[0] if fits and weight <= 0.5 else None))
        _ = fits[-1].borrowing.kept  # This settles it before several threads ask.
    return fits


def _leader(ways: list[Fits]) -> Fits:
    """Returns the way that does most of the predicting."""
    return next((fits for fits in ways if fits.way.curve and fits.leads), ways[0])
