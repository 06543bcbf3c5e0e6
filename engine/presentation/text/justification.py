"""The paragraph that justifies the sample size, written to be pasted into a proposal."""

from collections.abc import Iterator

import numpy as np

from engine.advice.priors import ASSURANCE, KNOWN_AUC, KNOWN_RMSE
from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.results.measure import GOAL_KINDS
from engine.advice.sample_size.goal import NextStep, Plan, error_band
from engine.base.phrases import counted, number, quoted
from engine.base.strategies import Strategy
from engine.presentation.text import ranges
from engine.presentation.text.error_words import is_faint
from engine.presentation.text.methods_paragraph import MODELS, in_full


def paragraph(analysis: Analysis, plan: Plan) -> str:
    if analysis.no_signal:
        return (
            f"In our {'sources' if analysis.planned else 'pilot'}, no model of {quoted(analysis.outcome_name)} "
            "predicted clearly better than one without the features, so these data support no sample size."
        )
    parts = [
        *_decision(analysis, plan),
        *_basis(analysis),
        *_censoring(analysis),
        *_other_sizes(analysis, plan),
        *_assumptions(analysis),
    ]
    return " ".join(parts)


def _size(analysis: Analysis, step: NextStep) -> str:
    target = analysis.target
    groups = f" in {round(step.size * target.groups / target.used):,} groups" if target.groups else ""
    ranking = analysis.measure.ranking
    events = f", with about {step.size * ranking.share:,.0f} events" if ranking else ""
    return f"{counted(step.size, 'observation')}{groups}{events}"


def _performance(analysis: Analysis, rmse: Estimate, auc: Estimate | None) -> str:
    if auc and (ranking := analysis.measure.ranking):
        return GOAL_KINDS[ranking.goal].phrase.format(in_full(auc, digits=2))
    return f"an RMSE of {in_full(rmse)}"


def _known(analysis: Analysis) -> str:
    ranking = analysis.measure.ranking
    return f"the {ranking.name} to ±{KNOWN_AUC}" if ranking else f"the RMSE to ±{KNOWN_RMSE:.0%}"


def _decision(analysis: Analysis, plan: Plan) -> Iterator[str]:
    step, aim = plan.advised, f"To develop a model that predicts {quoted(analysis.outcome_name)},"
    if not step:
        yield (
            f"{aim} no practical sample size has an {ASSURANCE:.0%} chance of {plan.goal}; the most that any has is "
            f"{plan.chance:.0%}."
        )
        return
    if not step.added:
        yield f"{aim} we will use our present {_size(analysis, step)}."
    else:
        more = f" {step.added:,} further observations, for a total of" * (not analysis.planned)
        yield f"{aim} we will collect{more} {_size(analysis, step)}."
    if plan.goal:
        yield (
            f"At that size, the probability of {plan.goal} or better is {min(step.chance or 0, 0.99):.0%}. This is an "
            "assurance: it averages over the uncertainty of our estimates, and does not take them as known."
        )
    elif plan.by_budget:
        yield "That is the number that our resources allow."
    elif plan.confirms:
        yield f"That size should estimate {_known(analysis)}. The model itself would gain little from more."
    else:
        yield f"Doubling that size would lower the error by only a further {_fall_on_doubling(analysis, step.size)}."
    if not step.added:
        return
    expected = f"We expect it to give {_performance(analysis, step.rmse, step.auc)}"
    if analysis.planned or analysis.measure.ranking:
        yield f"{expected}."
    else:
        yield f"{expected}, and an error {in_full(step.gain, 100, '%', 2)} below the present one."


def _fall_on_doubling(analysis: Analysis, size: int) -> str:
    now, later = error_band(analysis, np.array([size, 2 * size]))[0]
    return ranges.fine_percent(1 - later / now)


def _censoring(analysis: Analysis) -> Iterator[str]:
    times, survival = analysis.measure.times, analysis.shaping.survival
    if times and survival:
        yield (
            f"The model is for the time to the event up to a horizon of {number(survival.horizon, 6)}. So far "
            f"{1 - times.share:.0%} of the times are censored, and we assume the same follow-up for further samples."
        )


def _basis(analysis: Analysis) -> Iterator[str]:
    advice, features = analysis.recommendation, counted(analysis.features_used, "feature")
    rows = sum(source.study.used for source in analysis.sources if source.study.name in advice.sources)
    lent = f"{counted(len(advice.sources), 'external data set')}" + f" of {rows:,} observations" * bool(rows)
    if analysis.planned:
        yield f"We have no outcomes of our own yet, so this rests on external data with {features}."
    else:
        yield (
            f"This rests on a pilot of {counted(analysis.target.used, 'observation')} with {features}"
            f"{f' and on {lent}' * bool(advice.sources)}, in which {MODELS[advice.strategy]} had "
            f"{_performance(analysis, advice.rmse, advice.ranking)} on held-out samples."
        )
    if is_faint(analysis):
        yield "The pilot does not yet show a clear signal, so the forecast is a rough guide."


def _other_sizes(analysis: Analysis, plan: Plan) -> Iterator[str]:
    if plan.to_confirm and plan.to_confirm > analysis.target.used and not plan.confirms:
        yield f"Estimating {_known(analysis)} would take about {plan.to_confirm:,} observations."
    if plan.riley_minimum:
        yield (
            f"For a regression on our study alone, at the best performance that we forecast, the criteria of Riley and "
            f"others (2020) require {plan.riley_minimum:,} observations."
        )


def _assumptions(analysis: Analysis) -> Iterator[str]:
    lasso = " on as many features as the Lasso effectively fits" * (analysis.recommendation.strategy is Strategy.SPARSE)
    yield (
        f"Errors were forecast with Poolwise {analysis.computed_by} from the learning curve of ridge regression"
        f"{lasso}, for {len(analysis.forecast.floor):,} draws of the unknown signal, noise and present error. The "
        "forecast assumes that further samples come from the same population, are measured in the same way, and are "
        f"analysed by the same method with the same sources. {ranges.note(analysis.level)}"
    )
