"""The result in words. The window, the command line and the report all take their sentences from here."""

import math
from dataclasses import dataclass

from engine.advice.priors import LEAST_TO_JUDGE
from engine.advice.results.analysis import Analysis, Estimate, Evidence, SourceAdvice
from engine.advice.results.preparation import RECIPES
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import counted, listed, number, quoted
from engine.base.strategies import Strategy

TERMS = {
    "Target": "Your own study: the one whose new samples you want to predict.",
    "Source": "Another study, site, instrument or batch, with the same features and outcome.",
    "Outcome": "The number that you want to predict.",
    "Feature": "A measurement to predict from, such as a wavelength, a marker or a gene.",
    "Pooling": "Fitting one model to your samples and the sources' together.",
    "Ridge regression": "A linear fit whose coefficients are held small by a penalty, so it copes with many features.",
    "Lasso": "A linear fit whose penalty sets most coefficients to zero.",
    "Held-out sample": "A sample that is hidden from a model, so that predicting it is a fair test.",
    "90% interval": "A range that should hold the true value about nine times in ten.",
    "SNR": "Signal-to-noise ratio: the variance in your outcome that the features explain, over the rest.",
    "SSR": "Shift-to-signal ratio: how far a source's effects are from yours. 0 is the same; about 2 is unrelated.",
    "RMSE": "Root mean squared error: the typical size of a prediction's error, in the outcome's units.",
    "R²": "The share of the outcome's variance that the model predicts in new samples.",
    "Worth": "How many more samples of your own would lower the error as much as this source does alone.",
    "Evidence": "The chance that the verdict beats the choice it rejects: strong from 95%, moderate from 80%.",
    "Interpolator": "The fit with no penalty that passes through every sample, with the smallest coefficients.",
    "Debiased Lasso": "The estimator of SNR and SSR that Song, Bhattacharya and Sur publish.",
}
NOTHING_FOUND = "No duplicate rows, shared samples, outlying outcomes or copies of the outcome were found."
RANGES = "Ranges are 90% intervals."


@dataclass(frozen=True)
class TextTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def with_range(estimate: Estimate, digits: int = 2) -> str:
    if math.isnan(estimate.value):
        return "not estimated"
    while digits < 5 and estimate.low < estimate.high and number(estimate.low, digits) == number(estimate.high, digits):
        digits += 1
    return f"{number(estimate.value, digits)} ({number(estimate.low, digits)} to {number(estimate.high, digits)})"


def r2_text(value: float) -> str:
    digits = 2 if value < 0.985 else min(6, math.ceil(-math.log10(max(1 - value, 1e-9))) + 1)
    return f"{round(value, digits) + 0.0:.{digits}f}".replace("-", "−")


def headline(analysis: Analysis) -> str:
    advice = analysis.recommendation
    which = listed(advice.sources, 3)
    if len(advice.sources) == len(analysis.sources) > 2:
        which = f"all {len(advice.sources)} sources"
    alone = "Don't pool: use your own data alone" if analysis.sources else "Use your own data"
    action = {
        Strategy.MEAN_ONLY: "No usable signal yet",
        Strategy.TARGET_ONLY: alone if analysis.sources else f"{alone}, with ridge regression",
        Strategy.POOLED: f"Pool with {which}",
        Strategy.POOLED_WITH_SHIFT: f"Pool with {which}, with a correction for the shift",
        Strategy.ENSEMBLE: f"Fit each study apart, and average with {which}",
        Strategy.SPARSE: f"{f'Pool with {which}' if advice.sources else alone}, in a model of a few features (Lasso)",
    }.get(advice.strategy, advice.strategy.label)
    if advice.evidence is Evidence.WEAK and advice.strategy is not Strategy.MEAN_ONLY:
        guess = f"Best guess: {action[0].lower()}{action[1:]}."
        if analysis.target.used < LEAST_TO_JUDGE:
            return f"Too few samples to judge. {guess}"
        if _hardly_beats_average(analysis) or (advice.strategy is Strategy.TARGET_ONLY and not analysis.sources):
            return f"No clear signal yet. {guess}"
        if analysis.sources:
            return f"Too close to call. {guess}"
    return f"{action}."


def explanation(analysis: Analysis) -> str:
    advice, errors = analysis.recommendation, analysis.strategies
    if analysis.planned:
        return ""
    digits = _digits_apart(advice.rmse.value, errors[Strategy.TARGET_ONLY].value)
    error, r2 = with_range(advice.rmse, digits), r2_text(analysis.measure.r2(advice.rmse.value))

    name = f"error ({analysis.measure.error_name})"

    def other(strategy: Strategy) -> str:
        return number(errors[strategy].value, digits)

    if advice.strategy is Strategy.MEAN_ONLY:
        sentences = [
            f"With these samples no model predicts {quoted(analysis.outcome_name)} clearly better than its average, "
            f"whose {name} is about {error}. A weak signal may still show with more samples."
        ]
    elif advice.sources and advice.rmse.value < 0.997 * errors[Strategy.TARGET_ONLY].value:
        sentences = [
            f"Your prediction {name} should fall from {other(Strategy.TARGET_ONLY)} to about {error}, which is R² {r2}."
        ]
    else:
        sentences = [f"Your prediction {name} should be about {error}, which is R² {r2}."]
        if advice.sources:
            sentences.append(
                f"Your data alone score {other(Strategy.TARGET_ONLY)}, a difference within chance; what favours "
                "pooling is only that the studies look alike."
            )
        elif advice.strategy is Strategy.SPARSE:
            sentences.append(f"Ridge regression on your data alone gives {other(Strategy.TARGET_ONLY)}.")
        elif Strategy.POOLED in errors:
            sentences.append(f"Pooling everything gives {other(Strategy.POOLED)}.")
    if advice.strategy is not Strategy.MEAN_ONLY and _hardly_beats_average(analysis):
        sentences.append(f"That is little or no better than predicting the average ({other(Strategy.MEAN_ONLY)}).")
    return " ".join([*sentences, f"The evidence is {advice.evidence}."])


def _hardly_beats_average(analysis: Analysis) -> bool:
    return (
        not analysis.planned
        and analysis.recommendation.rmse.value > 0.97 * analysis.strategies[Strategy.MEAN_ONLY].value
    )


def _digits_apart(first: float, second: float) -> int:
    return 2 if first == second or abs(math.log(first / second)) > 0.15 else 3


def _size(value: float) -> str:
    return number(value, 2 if value >= 100 else 3)


def _sizes(estimate: Estimate, noun: str = "", smallest: float = 0) -> str:
    """`smallest` is where the forecast begins."""
    if estimate.high <= smallest:
        return f"at most {_size(smallest)}{noun}"
    low, bounded = _size(estimate.low), math.isfinite(estimate.high)
    span = f"{low} to {_size(estimate.high)}" if bounded else f"at least {low}, possibly far more"
    if not bounded and estimate.low <= smallest:
        span = "very uncertain: it could be far fewer or far more"
    return f"about {_size(estimate.value)}{noun} ({span})"


def sample_size(analysis: Analysis, plan: Plan) -> str:
    step = plan.advised
    if analysis.no_signal:
        return "Until a signal shows, these data support no sample size."
    if plan.goal and not step:
        return f"The goal of {plan.goal} is not reachable with an 80% chance by any practical number of samples."
    if not (step and step.added):
        return f"You already have enough for {plan.goal}." if plan.goal else "More samples will barely help."
    aim = f"For an 80% chance of {plan.goal}" if plan.goal else f"To lower the error by about {step.gain.value:.0%}"
    return f"{aim}, collect about {counted(step.added, 'more sample')}."


def worth(analysis: Analysis) -> str:
    if not (analysis.pooling and analysis.recommendation.sources):
        return ""
    subject = "the source is" if len(analysis.recommendation.sources) == 1 else "the sources are"
    return f"Today {subject} worth {_sizes(analysis.pooling.worth, ' more samples of your own')}."


def shaped(analysis: Analysis) -> list[str]:
    shaping = analysis.shaping
    if len(shaping.offered) == 1:
        return []
    return [f"Read as {shaping.kind}, and prepared as: {RECIPES[shaping.ways[0].preparation].words}."]


def answer(analysis: Analysis, plan: Plan) -> str:
    return " ".join(
        filter(None, [headline(analysis), explanation(analysis), sample_size(analysis, plan), worth(analysis)])
    )


def overview(analysis: Analysis) -> str:
    return (
        f"Predicting {quoted(analysis.outcome_name)} in {quoted(analysis.target.name)} "
        f"({counted(analysis.target.used, 'row')}) from {counted(analysis.features_used, 'feature')}."
    )


def signal(analysis: Analysis) -> str:
    share = analysis.snr.value / (1 + analysis.snr.value)
    return (
        f"Your study's signal-to-noise ratio (SNR) is {with_range(analysis.snr)}: the features hold about "
        f"{min(share, 0.99):.0%} of the outcome's variance{' or more' * (share > 0.995)}."
    )


def _verdict(source: SourceAdvice) -> str:
    return "Drop" if not source.keep else "Keep (effects reversed)" if source.opposed else "Keep"


def source_table(analysis: Analysis) -> TextTable:
    return TextTable(
        ("Source", "Rows", "Shift (SSR)", "Worth, in your samples", "Verdict"),
        tuple(
            (s.study.name, f"{s.study.used:,}", with_range(s.ssr), with_range(s.worth), _verdict(s))
            for s in analysis.sources
        ),
    )


def strategy_table(analysis: Analysis) -> TextTable:
    chosen = analysis.recommendation.strategy
    return TextTable(
        ("Strategy", f"Error ({analysis.measure.error_name})", "R²", ""),
        tuple(
            (s.label, with_range(rmse, 3), r2_text(analysis.measure.r2(rmse.value)), "recommended" * (s is chosen))
            for s, rmse in analysis.strategies.items()
        ),
    )


def debiased_lasso(analysis: Analysis) -> str:
    if not (lasso := analysis.debiased_lasso):
        return ""
    shifts = "".join(f"; SSR {number(value, 2)} for {quoted(name)}" for name, value in lasso.ssr.items())
    return " ".join([f"Song et al.'s debiased Lasso gives SNR {number(lasso.snr, 2)}{shifts}.", *lasso.warnings])


def interpolator(analysis: Analysis) -> str:
    advice, sentences = analysis.interpolator, []
    if not advice:
        return ""
    if advice.pool is not None:
        sentences.append(f"For the interpolator, the rule says: {'pool' if advice.pool else 'do not pool'}.")
    if advice.best_target_size is not None:
        sentences.append(
            f"Its best target size is {advice.best_target_size:,.0f}, beyond which its error rises. "
            "That is no reason to stop collecting: with a tuned penalty, more samples help."
        )
    return " ".join([*sentences, *advice.reasons])


INTERPOLATOR_HEADING = "The paper's answers, for the min-norm interpolator"
INTERPOLATOR_CAVEAT = (
    "Song, Bhattacharya and Sur study a fit with no penalty. We do not recommend it, and its answers often differ "
    "from the recommendation."
)
