"""Step 3: every strategy's linear fits, with their residuals on held-out samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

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
from engine.base.parallel import in_parallel, side_by_side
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
        return tuple(self.lead.source_names[k] for k in sorted({k for fit in self.fits for k in fit.sources}))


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
        own, joint = side_by_side(
            partial(_fits_of, progress=progress.part(0, 0.3)), (prepared.own, prepared.joint), size
        )
        lends_rows = any(way.kept_rows for way in joint)
        # Where only models are kept, the dropped studies have no say in how the target is prepared for them.
        lender = joint if joint and (lends_rows or not _leader(own).borrowing.kept) else own * bool(own[0].way.models)
        # None stands for the Lasso on the target alone.
        table: dict[Strategy | None, tuple[Callable[[Fits], LinearFit], list[Fits]]] = {
            Strategy.SPARSE: (Fits.sparse, [way for way in joint[:1] if way.kept_rows]),
            Strategy.POOLED_WITH_SHIFT: (Fits.pooled_with_shift, lender),
            None: (Fits.sparse, own[:1]),
            Strategy.SOURCE_MODEL: (Fits.source_model, lender),
            Strategy.POOLED: (Fits.pooled, joint),
            Strategy.ENSEMBLE: (Fits.ensemble, joint),
            Strategy.POOLED_INTERPOLATOR: (Fits.interpolator, joint[:1]),
            Strategy.TARGET_ONLY: (Fits.target_only, own),
            Strategy.TARGET_INTERPOLATOR: (Fits.interpolator, own[:1]),
            Strategy.MEAN_ONLY: (Fits.mean_only, own[:1]),
        }
        # The costliest come first, so that no core is left with one of them at the end.
        jobs = [partial(method, way) for method, ways in table.values() for way in ways]

        def run(place: int) -> LinearFit:
            progress.report(0.3 + 0.7 * place / len(jobs), "Comparing the strategies")
            return jobs[place]()

        fits = iter(in_parallel(run, range(len(jobs)), size))
        in_parallel(
            lambda way: way.theory, {end for ways in (own, joint) if ways for end in (ways[0], _leader(ways))}, size
        )
        found = {
            key: Model(tuple(next(fits) for _ in ways), _leader(ways).theory, ways[0].theory)
            for key, (_, ways) in table.items()
            if ways
        }
        found.setdefault(Strategy.SPARSE, found[None])
        judgements: dict[str, Judgement] = {}
        for ways in filter(None, (joint, lender)):
            # The way that predicts says whether a source is of use, and the line gives its SSR.
            both = zip(
                ways[0].way.source_names, _leader(ways).borrowing.judgements, ways[0].borrowing.judgements, strict=True
            )
            judgements |= {name: replace(judged, distinct=line.distinct) for name, judged, line in both}
        models = {strategy: found[strategy] for strategy in Strategy if strategy in found}
        return Fitted(models, found[None], judgements, *debiased_lasso.estimate(prepared.cleaned, progress))


def _fits_of(ways: Sequence[PreparedWay], progress: Progress) -> list[Fits]:
    """The first way settles which sources are kept. A curve that outweighs all the lines settles that for itself."""
    fits: list[Fits] = []
    weights = normalised(np.array([way.log_weights[-1] for way in ways])) if ways else np.zeros(0)
    for way, weight in zip(ways, weights, strict=True):
        fits.append(Fits(way, progress, fits[0] if fits and weight <= 0.5 else None))
        _ = fits[-1].borrowing.kept  # Settled before several threads ask.
    return fits


def _leader(ways: list[Fits]) -> Fits:
    return next((fits for fits in ways if fits.way.curve and fits.leads), ways[0])
