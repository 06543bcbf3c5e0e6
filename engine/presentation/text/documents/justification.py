"""The paragraph that justifies the sample size, written to be pasted into a proposal."""

from collections.abc import Iterator

from engine.advice.priors import ASSURANCE
from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.sample_size.goal import NextStep, Plan
from engine.advice.several.answers import Claim
from engine.base.phrases import counted, number, quoted
from engine.base.strategies import Strategy
from engine.presentation.text import ranges
from engine.presentation.text.advice.error_words import is_faint
from engine.presentation.text.documents.methods_paragraph import MODELS
from engine.presentation.text.model.validation_words import found_and_claimed, is_contradicted
from engine.presentation.text.outcomes.kinds import kind_of, metric_of
from engine.presentation.text.outcomes.metrics import Metric


def paragraph(analysis: Analysis, plan: Plan) -> str:
    if analysis.no_signal:
        return (
            f"In our {'sources' if analysis.planned else 'pilot'}, no model of {quoted(analysis.outcome_name)} "
            "predicted clearly better than one without the features, so these data support no sample size."
        )
    metric = metric_of(analysis, plan)
    parts = [
        *_decision(metric, plan),
        *_basis(metric),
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


def _performance(metric: Metric, estimate: Estimate) -> str:
    return f"{metric.phrase} of {metric.with_range(estimate)}"


def _decision(metric: Metric, plan: Plan) -> Iterator[str]:
    analysis, step = metric.analysis, plan.advised
    aim = f"To develop a model that predicts {quoted(analysis.outcome_name)},"
    if not step:
        yield (
            f"{aim} no practical sample size has an {ASSURANCE:.0%} chance of {plan.goal}; the most that any has is "
            f"{plan.chance:.0%}."
        )
        return
    if not step.added:
        yield f"{aim} we will use our present {_size(analysis, step)}."
    elif analysis.planned:
        yield f"{aim} we will collect {_size(analysis, step)}."
    else:
        yield f"{aim} we will collect {step.added:,} further observations, for a total of {_size(analysis, step)}."
    if step.added:
        yield f"We expect that to give {_performance(metric, metric.at(step.size))}."
    yield _reason(metric, plan, step)


def _reason(metric: Metric, plan: Plan, step: NextStep) -> str:
    if plan.goal:
        return (
            f"At that size, the probability of {plan.goal} or better is {min(step.chance or 0, 0.99):.0%}. This is an "
            "assurance: it averages over the uncertainty of our estimates, and does not take them as known."
        )
    if plan.by_budget:
        return "The size is the one that our resources allow."
    if plan.confirms:
        known = kind_of(metric.analysis).known
        return f"That size should estimate {known}. The model itself would gain little from more."
    at_size, doubled = (metric.write(metric.at(size).value) for size in (step.size, 2 * step.size))
    if doubled == at_size:
        return f"With twice as many, {metric.noun} would stay near {doubled}."
    return f"With twice as many, {metric.noun} would only {metric.moves_to} {doubled}."


def _censoring(analysis: Analysis) -> Iterator[str]:
    times, survival = analysis.measure.times, analysis.shaping.survival
    if times and survival:
        yield (
            f"The model is for the time to the event up to a horizon of {number(survival.horizon, 6)}. So far "
            f"{1 - times.share:.0%} of the times are censored, and we assume the same follow-up for further samples."
        )


def _basis(metric: Metric) -> Iterator[str]:
    analysis = metric.analysis
    advice, features = analysis.recommendation, counted(analysis.features_used, "feature")
    if analysis.planned:
        yield f"We have no outcomes of our own yet, so this rests on external data with {features}."
    else:
        data = f"a pilot of {counted(analysis.target.used, 'observation')} with {features}"
        if advice.sources:
            data += f" and on {counted(len(advice.sources), 'external data set')}"
        if rows := sum(source.study.used for source in analysis.sources if source.study.name in advice.sources):
            data += f" of {rows:,} observations"
        yield (
            f"This rests on {data}, in which {MODELS[advice.strategy]} had {_performance(metric, metric.today)} "
            "on held-out samples."
        )
    if analysis.validation and is_contradicted(analysis):
        found, _ = found_and_claimed(analysis.validation.samples, Claim.of(analysis))
        yield f"An independent validation gave a clearly worse {found}, so the forecast may be too hopeful."
    if is_faint(analysis):
        yield "These data do not yet show a clear signal, so the forecast is a rough guide."


def _other_sizes(analysis: Analysis, plan: Plan) -> Iterator[str]:
    if plan.to_confirm and plan.to_confirm > analysis.target.used and not plan.confirms:
        yield f"Estimating {kind_of(analysis).known} would take about {plan.to_confirm:,} observations."
    if plan.riley_minimum:
        yield (
            f"For a regression on our study alone, at the best performance that we forecast, the criteria of Riley and "
            f"others (2020) require {plan.riley_minimum:,} observations."
        )


def _assumptions(analysis: Analysis) -> Iterator[str]:
    is_lasso = analysis.recommendation.strategy is Strategy.SPARSE
    lasso = " on as many features as the Lasso effectively fits" if is_lasso else ""
    yield (
        f"Errors were forecast with Poolwise {analysis.computed_by} from the learning curve of ridge regression"
        f"{lasso}, for {len(analysis.forecast.floor):,} draws of the unknown signal, noise and present error. The "
        "forecast assumes that further samples come from the same population, are measured in the same way, and are "
        f"analysed by the same method with the same sources. {ranges.note(analysis.level)}"
    )
