"""The paragraph that justifies the sample size, written to be pasted into a proposal."""

from collections.abc import Iterator

from engine.advice.priors import ASSURANCE
from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.sample_size.goal import NextStep, Plan
from engine.base.phrases import counted, number, quoted
from engine.base.strategies import Strategy
from engine.presentation.text import ranges
from engine.presentation.text.error_words import is_faint
from engine.presentation.text.methods_paragraph import MODELS, in_full
from engine.presentation.text.plan_words import events_among, known


def paragraph(analysis: Analysis, plan: Plan) -> str:
    if analysis.no_signal:
        return (
            f"In our {'sources' if analysis.planned else 'pilot'}, no model of {quoted(analysis.outcome_name)} "
            "predicted clearly better than one without the features, so these data support no sample size."
        )
    parts = [*_decision(analysis, plan), *_basis(analysis), *_other_sizes(analysis, plan), *_assumptions(analysis)]
    return " ".join(parts)


def _size(analysis: Analysis, step: NextStep) -> str:
    target = analysis.target
    groups = f" in {round(step.size * target.groups / target.used):,} groups" if target.groups else ""
    events = f", with about {events_among(analysis, step.size)} events" if analysis.measure.classes else ""
    return f"{counted(step.size, 'observation')}{groups}{events}"


def _performance(rmse: Estimate, auc: Estimate | None) -> str:
    return f"an AUC of {in_full(auc, digits=2)}" if auc else f"an RMSE of {in_full(rmse)}"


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
    also = ", or 0.01 more correlation between predicted and observed," * analysis.forecast.prices_r
    price = f"1% less error{also} costs more than {number(plan.budget.price)} further observations"
    if plan.goal:
        yield (
            f"At that size, the probability of {plan.goal} or better is {min(step.chance or 0, 0.99):.0%}. This is an "
            "assurance: it averages over the uncertainty of our estimates, and does not take them as known."
        )
    elif plan.confirms:
        yield f"That size should estimate {known(analysis)}. The model itself needs no more, since {price}."
    else:
        yield f"Beyond that size, {price}, which is the most that we judge it to be worth."
    if step.added:
        fall = f", and an error {in_full(step.gain, 100, '%', 2)} below the present one" * (not analysis.planned)
        yield f"We expect it to give {_performance(step.rmse, step.auc)}{fall}."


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
            f"{_performance(advice.rmse, advice.auc)} on held-out samples."
        )
    if is_faint(analysis):
        yield "The pilot does not yet show a clear signal, so the forecast is a rough guide."


def _other_sizes(analysis: Analysis, plan: Plan) -> Iterator[str]:
    if plan.to_confirm and plan.to_confirm > analysis.target.used and not plan.confirms:
        yield f"Estimating {known(analysis)} would take about {plan.to_confirm:,} observations."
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
