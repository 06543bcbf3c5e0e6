"""The methods paragraph of a report, written to be pasted into a paper."""

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import counted, listed, quoted
from engine.base.strategies import Strategy
from engine.presentation.text import wording

_MODELS = {
    Strategy.MEAN_ONLY: "the target study's mean outcome, which no model clearly improved on",
    Strategy.TARGET_ONLY: "ridge regression on the target study",
    Strategy.POOLED: "ridge regression on the pooled studies",
    Strategy.POOLED_WITH_SHIFT: "pooling with a correction for the shift between studies",
    Strategy.ENSEMBLE: "a weighted ensemble of one ridge regression for each study",
    Strategy.SPARSE: "the Lasso",
}
PAPERS = (
    "Song, Bhattacharya and Sur. Generalization error of min-norm interpolators in transfer learning. "
    "arXiv:2406.13944.",
    "Ramchandran and Mukherjee. Pooling Versus Ensembling for Ridge Regression Under Covariate Shift.",
)


def paragraph(analysis: Analysis, plan: Plan) -> str:
    advice, used = analysis.recommendation, [source.study for source in analysis.sources if source.study.used]
    studies = f"a target study of {counted(analysis.target.used, 'observation')}"
    compared = "ridge regression and the Lasso"
    ratios = "The signal-to-noise ratio, as defined by Song, Bhattacharya and Sur, was"
    if used:
        sources = "one source study" if len(used) == 1 else f"{len(used)} source studies"
        studies += f" and {sources} of {sum(study.used for study in used):,}{' in all' * (len(used) > 1)}"
        compared = (
            "ridge regression on the target study, pooled ridge regression, pooling with a correction for the shift "
            "between studies, an ensemble of per-study ridge regressions (Ramchandran and Mukherjee) and the Lasso"
        )
        ratios = "The signal-to-noise and shift-to-signal ratios, as defined by Song, Bhattacharya and Sur, were"
    borrowed = f", borrowing from {listed(advice.sources, 8)}" if advice.sources else ""
    return (
        f"We used Poolwise {analysis.computed_by} to predict {quoted(analysis.outcome_name)} from "
        f"{counted(analysis.features_used, 'feature')}, with {studies}. Features were centred within each study and "
        f"scaled by their pooled within-study standard deviation. We compared {compared} by their root mean squared "
        "error (RMSE) on held-out target samples, leaving out one sample at a time (in folds, for the Lasso), with "
        f"all of a sample's rows held out together. The model selected was {_MODELS[advice.strategy]}{borrowed}; its "
        f"RMSE was {wording.with_range(advice.rmse, 3)}. {ratios} estimated under a Bayesian linear model with random "
        "coefficients. The error at other target sample sizes was forecast from a theoretical learning curve, scaled "
        f"to the held-out error, with {plan.goal} as the goal. Ranges are 90% intervals."
    )


def references(analysis: Analysis) -> tuple[str, ...]:
    return PAPERS if Strategy.ENSEMBLE in analysis.strategies else PAPERS[:1]
