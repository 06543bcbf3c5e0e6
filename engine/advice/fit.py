"""Step 3: every strategy's linear fits, with their residuals on held-out samples."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from engine.advice.prepare import Prepared, PreparedWay
from engine.advice.results.analysis import DebiasedLasso
from engine.advice.sample_size.theory import Theory
from engine.advice.song import debiased_lasso
from engine.advice.strategies.shift_corrected import Judgement
from engine.advice.strategies.table import Fits, LinearFit
from engine.base.blas import threads_for
from engine.base.parallel import in_parallel
from engine.base.progress import Progress
from engine.base.strategies import Strategy


@dataclass(frozen=True, eq=False)
class Model:
    fits: tuple[LinearFit, ...]
    """To be averaged, the weightiest way's first."""
    ridge_theory: Theory
    """Of the studies that it was prepared with."""

    @property
    def lead(self) -> PreparedWay:
        return self.fits[0].way

    @property
    def theory(self) -> Theory:
        return self.fits[0].theory or self.ridge_theory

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
        own, joint = (_fits_of(ways, progress.part(0, 0.3)) for ways in (prepared.own, prepared.joint))
        lends_rows = bool(joint and joint[0].kept_rows)
        # Where only models are kept, the dropped studies have no say in how the target is prepared for them.
        lender = joint if joint and (lends_rows or not own[0].borrowing.kept) else own * bool(own[0].way.models)
        # None stands for the Lasso on the target alone.
        table: dict[Strategy | None, tuple[Callable[[Fits], LinearFit], list[Fits]]] = {
            Strategy.POOLED_WITH_SHIFT: (Fits.pooled_with_shift, lender),
            Strategy.SPARSE: (Fits.sparse, joint[:1] * lends_rows),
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

        fits = iter(in_parallel(run, range(len(jobs)), len(prepared.cleaned.compared[1].eigenvalues)))
        found = {
            key: Model(tuple(next(fits) for _ in ways), ways[0].theory) for key, (_, ways) in table.items() if ways
        }
        found.setdefault(Strategy.SPARSE, found[None])
        judgements: dict[str, Judgement] = {}
        for lead in joint[:1] + lender[:1]:
            judgements |= zip(lead.way.source_names, lead.borrowing.judgements, strict=True)
        models = {strategy: found[strategy] for strategy in Strategy if strategy in found}
        return Fitted(models, found[None], judgements, *debiased_lasso.estimate(prepared.cleaned, progress))


def _fits_of(ways: Sequence[PreparedWay], progress: Progress) -> list[Fits]:
    fits: list[Fits] = []
    for way in ways:
        fits.append(Fits(way, progress, fits[0] if fits else None))
        _ = fits[0].borrowing.kept  # Settled before several threads ask.
    return fits
