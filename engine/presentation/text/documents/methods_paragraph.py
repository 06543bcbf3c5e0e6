"""The methods paragraph of a report, written to be pasted into a paper or a grant."""

import math
from collections.abc import Iterator

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.results.kernel import WeightedKernel
from engine.advice.results.options import AUTO
from engine.base.phrases import counted, joined, listed, number, quoted
from engine.base.strategies import Strategy
from engine.presentation.calibration import held_out_slope
from engine.presentation.text import ranges
from engine.presentation.text.advice.choices import way_words

MODELS = {
    Strategy.MEAN_ONLY: "a model without the features",
    Strategy.TARGET_ONLY: "ridge regression on the target study",
    Strategy.POOLED: "ridge regression on the pooled studies",
    Strategy.POOLED_WITH_SHIFT: "pooling with a correction for the shift between studies",
    Strategy.ENSEMBLE: "an ensemble of per-study ridge regressions (Ramchandran and Mukherjee)",
    Strategy.SPARSE: "the Lasso",
    Strategy.SOURCE_MODEL: "the sources' model with its offset refitted",
    Strategy.TARGET_INTERPOLATOR: "the minimum-norm interpolator of the target study",
    Strategy.POOLED_INTERPOLATOR: "the minimum-norm interpolator of the pooled studies",
}
PAPERS = (
    "Song, Bhattacharya and Sur. Generalization error of min-norm interpolators in transfer learning. "
    "arXiv:2406.13944.",
    "Ramchandran and Mukherjee. Pooling Versus Ensembling for Ridge Regression Under Covariate Shift.",
)


def paragraph(analysis: Analysis) -> str:
    parts = [_data(analysis), _preparation(analysis), *_fitting(analysis)]
    if analysis.planned:
        parts.append(_without_outcomes(analysis))
    else:
        parts += (*_comparison(analysis), *_results(analysis))
    return " ".join([*parts, ranges.note(analysis.level)])


def references(analysis: Analysis) -> tuple[str, ...]:
    return PAPERS if Strategy.ENSEMBLE in analysis.strategies else PAPERS[:1]


def in_full(estimate: Estimate, factor: float = 1, unit: str = "", digits: int = 3) -> str:
    write = ranges.to_digits_of(abs(factor * estimate.value), digits)
    value, low, high = (write(factor * figure) + unit for figure in (estimate.value, estimate.low, estimate.high))
    if low == high:
        return value
    return f"{value} ({low} to {high})" if math.isfinite(estimate.high) else f"{value} (at least {low})"


def _data(analysis: Analysis) -> str:
    outcome = quoted(analysis.outcome_name)
    if classes := analysis.measure.classes:
        outcome += f" (the event being {quoted(classes.event)})"
    return (
        f"We used Poolwise {analysis.computed_by} to predict {outcome} from "
        f"{counted(analysis.features_used, 'feature')}, with {joined(list(_studies(analysis)))}."
    )


def _studies(analysis: Analysis) -> Iterator[str]:
    target = analysis.target
    if not analysis.planned:
        size = counted(target.used, "observation")
        if target.groups:
            size += f" in {counted(target.groups, 'group')}"
        if target.used != target.rows:
            size += f" (of {target.rows:,} rows, after checks for replicates and mistyped values)"
        yield f"a target study of {size}"
    sizes = [source.study.used for source in analysis.sources if source.study.used and not source.is_model]
    if len(sizes) == 1:
        yield f"one source study of {sizes[0]:,}"
    elif sizes:
        yield f"{len(sizes)} source studies of {sum(sizes):,} in all"
    if models := sum(source.is_model for source in analysis.sources):
        yield counted(models, "previously fitted model")


def _preparation(analysis: Analysis) -> str:
    shaping = analysis.shaping
    if len(shaping.ways) > 1:
        described = "; ".join(f"{way_words(way)} (weight {way.weight:.2f})" for way in shaping.ways)
    else:
        described = way_words(shaping.ways[0])
    if shaping.options.prepare == AUTO and len(shaping.offered) > 1:
        return (
            f"We weighed {len(shaping.offered)} preparations of the features by their marginal likelihood, and "
            f"recomputed the weights without each held-out sample. We used: {described}."
        )
    return f"The preparation of the features was: {described}."


def _fitting(analysis: Analysis) -> Iterator[str]:
    shaping = analysis.shaping
    if (curvature := analysis.curvature) and analysis.predictor:
        kernel = "a Gaussian kernel fit"
        if isinstance(analysis.predictor.members[-1].terms[0].kernel, WeightedKernel):
            kernel = "a Laplace kernel fit with learnt feature weights (Radhakrishnan and others) and additive ramps"
        yield (
            f"These linear fits were averaged with {kernel}, in Nyström's approximation. Its weight of "
            f"{curvature.weight:.2f} came from held-out errors and was recomputed without each sample."
        )
    if standards := analysis.standards:
        yield (
            f"The model was also fitted to {standards.count:,} standards, which had been scanned on both instruments "
            "and took their outcomes from the source. They were neither scored nor counted as observations."
        )
    if analysis.gaps and (filled := sum(study.filled for study in analysis.gaps.studies)):
        yield f"We filled {counted(filled, 'missing value')} with the column's mean or level shares within each study."
    if shaping.covariates:
        yield f"Each study had its own intercept and its own unpenalised effects of {listed(shaping.covariates, 8)}."
    else:
        yield "Each study had its own intercept."
    if analysis.measure.classes:
        yield (
            "The outcome was fitted as 0 and 1. Scores became probabilities by the linear discriminant's link, and "
            "were shrunk towards the share of events as far as held-out samples defied them."
        )
    if survival := shaping.survival:
        yield (
            f"The times were censored unless {quoted(survival.status)} was {quoted(survival.event)}. Within each study "
            f"they were replaced by jackknife pseudo-values (Andersen and Perme) of the mean up to "
            f"{number(survival.horizon, 6)}, which assumes that censoring is unrelated to risk. The error of "
            "predicting those values includes noise from censoring."
        )


def _without_outcomes(analysis: Analysis) -> str:
    assumed = analysis.shaping.options.assumed_ssr
    if assumed is not None and len(analysis.sources) == 1:
        how = f"it was assumed to resemble the source study, with a shift-to-signal ratio of {number(assumed)}"
    else:
        how = "each source study in turn stood in for it, with the others as its sources"
    return f"The target study had no outcomes yet, so {how}."


def _comparison(analysis: Analysis) -> Iterator[str]:
    unpenalised = (Strategy.MEAN_ONLY, Strategy.TARGET_INTERPOLATOR, Strategy.POOLED_INTERPOLATOR)
    compared = joined([MODELS[strategy] for strategy in analysis.strategies if strategy not in unpenalised])
    if analysis.shaping.group:
        unit = f"group of {quoted(analysis.shaping.group)}"
    else:
        unit = "group of related rows" if analysis.target.groups else "sample"
    yield (
        f"We compared {compared} by their {analysis.measure.error_name} on held-out target samples, leaving one {unit} "
        "at a time out of every study (in folds, for the Lasso)."
    )
    if analysis.held_out and len(analysis.held_out.observed) < analysis.target.used:
        yield f"We held out {len(analysis.held_out.observed):,} of the observations, spread over the outcome."
    yield (
        "The scaling of the features was settled on all rows. Since held-out losses are dependent and skewed, each "
        "mean squared error has an interval on the log scale with twice the textbook variance, and its logarithm was "
        "raised by half that variance."
    )


def _results(analysis: Analysis) -> Iterator[str]:
    advice = analysis.recommendation
    borrowed = f", borrowing from {listed(advice.sources, 8)}" if advice.sources else ""
    how = "selected" if advice.strategy is advice.advised else "that we chose, in place of the recommended one,"
    yield f"The model {how} was {MODELS[advice.strategy]}{borrowed}."
    figures = in_full(advice.rmse)
    if advice.auc:
        figures += f" and its AUC {in_full(advice.auc, digits=2)}"
    if advice.concordance:
        figures += f" and Harrell's C {in_full(advice.concordance, digits=2)}"
    yield f"Its {analysis.measure.error_name} was {figures}."
    if measured := advice.measured_ranking or advice.measured_rmse:
        name = analysis.measure.ranking.name if analysis.measure.ranking else analysis.measure.error_name
        yield (
            "These are posterior estimates, for which the sources' own held-out errors gave the prior. The target's "
            f"held-out samples alone gave {in_full(measured)} for the {name}."
        )
    if slope := held_out_slope(analysis):
        yield f"Its calibration slope on the held-out samples was {ranges.with_range(slope, ranges.slope)}."
    if advice.beyond_covariates:
        yield f"The features added {in_full(advice.beyond_covariates, digits=2)} to the R² of the covariates alone."
    ratios = "and shift-to-signal ratios of Song, Bhattacharya and Sur were" if analysis.sources else "ratio was"
    yield f"The signal-to-noise {ratios} estimated under a Bayesian linear model with random coefficients."
