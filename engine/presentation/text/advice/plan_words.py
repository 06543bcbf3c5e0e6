"""How many samples to collect, and what they should buy."""

import math
from collections.abc import Iterator

from engine.advice import priors
from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import NextStep, Plan, falls
from engine.base.phrases import counted, number
from engine.presentation.text import ranges
from engine.presentation.text.advice.error_words import baseline, is_faint
from engine.presentation.text.blocks import Paragraph, Tile, sentences
from engine.presentation.text.outcomes.kinds import kind_of, metric_of
from engine.presentation.text.outcomes.metrics import Metric

_QUESTION = "How many samples?"
_NEAR = 0.15
"""Two sizes whose logarithms are nearer than this are called about the same."""


def samples_tile(analysis: Analysis, plan: Plan) -> Tile:
    if analysis.no_signal and plan.share:
        return Tile(_QUESTION, f"Collect {plan.share:,} more", "", "They may show whether there is a signal.")
    if analysis.no_signal and plan.share is None:
        detail = "A weak signal may show with many more samples, a related source or a less noisy outcome."
        return Tile(_QUESTION, "No size can be advised yet", "", detail)
    metric, step = metric_of(analysis, plan), plan.advised
    if plan.share == 0:
        answer, detail = (
            "None from this budget",
            sentences("The samples gain more elsewhere.", _unfunded(analysis, plan)),
        )
    elif plan.share and plan.goal:
        answer, detail = f"Collect {plan.share:,} more", f"That is its share of your budget. {_goal_takes(plan)}"
    elif plan.goal:
        answer, detail = _for_goal(analysis, plan)
    elif step and step.added:
        answer, detail = _collect(analysis, plan, step), _reason(metric, plan, step)
    else:
        answer, detail = _no_more(metric)
    return Tile(_QUESTION, answer, "", detail)


def _unfunded(analysis: Analysis, plan: Plan) -> str:
    """Returns what a target that gets none of a budget would call for by itself."""
    if analysis.no_signal:
        return "No size can be advised here yet."
    if plan.goal:
        return _goal_takes(plan)
    further = plan.worthwhile.value - analysis.target.used
    return f"With more to spend, about {ranges.samples(further)} would be worthwhile here." if further >= 1 else ""


def _goal_takes(plan: Plan) -> str:
    if not plan.advised:
        return f"No size makes {plan.goal} safe."
    if not plan.advised.added:
        return f"It has enough for {plan.goal}."
    return f"To be safe for {plan.goal}, it needs about {plan.advised.added:,} more."


def groups_among(analysis: Analysis, size: float) -> int:
    target = analysis.target
    return round(size * target.groups / target.used) if target.groups else 0


def _in_all(analysis: Analysis, size: int) -> str:
    groups = groups_among(analysis, size)
    makeup = ", ".join(filter(None, [counted(groups, "group") if groups else "", kind_of(analysis).makeup(size)]))
    return f"{size:,} in all ({makeup})" if makeup else f"{size:,} in all"


def _collect(analysis: Analysis, plan: Plan, step: NextStep) -> str:
    return sentences(
        "Collect", "" if plan.by_budget else "about", f"{step.added:,}", "" if analysis.planned else "more"
    )


def _reason(metric: Metric, plan: Plan, step: NextStep) -> str:
    analysis = metric.analysis
    if plan.confirms:
        known = f"With {_in_all(analysis, step.size)}, you would know {kind_of(analysis).known}."
        return f"{known} They serve mainly to test the model."
    if plan.by_budget:
        excess = math.log(step.added / max(plan.worthwhile.value - analysis.target.used, 0.5))
        return sentences(_buys(metric, step), _against_worthwhile(metric, step, excess))
    if analysis.planned:
        return sentences(_buys(metric, step), "Add the first outcomes here for a firmer plan.")
    if _stays(metric, step.size) and not is_faint(analysis):
        return sentences(_buys(metric, step), "The gain is so slight that you could also stop now.")
    return sentences(_buys(metric, step), "More add little.")


def _against_worthwhile(metric: Metric, step: NextStep, excess: float) -> str:
    """Returns how a budget compares with the worthwhile size, which it exceeds by `excess` in the log."""
    if excess > _NEAR:
        return "Fewer would do nearly as well."
    if _stays(metric, step.size) and not is_faint(metric.analysis):
        return "So few change it only slightly."
    return "More would still be worthwhile." if excess < -_NEAR else "That is about what is worthwhile."


def _buys(metric: Metric, step: NextStep) -> str:
    size = _in_all(metric.analysis, step.size)
    if is_faint(metric.analysis):
        return f"With {size}, it should be clearer whether there is a signal."
    return f"With {size}, {forecast_for(metric, step.size)}."


def forecast_for(metric: Metric, size: int) -> str:
    verb = "stay near" if _stays(metric, size) else metric.moves_to
    return f"{metric.noun} should {verb} {metric.write(metric.at(size).value)}"


def _stays(metric: Metric, size: int) -> bool:
    return not metric.analysis.planned and metric.write(metric.at(size).value) == metric.write(metric.today.value)


def _no_more(metric: Metric) -> tuple[str, str]:
    analysis = metric.analysis
    have = analysis.target.used
    (fall,) = falls(analysis, [2 * have])
    detail = f"With twice your {have:,}, {forecast_for(metric, 2 * have)}."
    if fall.value >= priors.BARELY:
        return "More would add little", f"{detail} That is too little for so many samples."
    if fall.high >= 2 * priors.BARELY:
        return "More samples may barely help", f"{detail} If you add some, look again soon."
    useful = analysis.measure.r2(analysis.recommendation.rmse.value) >= priors.USEFUL and not is_faint(analysis)
    instead = "Use the model as it is." if useful else "Try other features or sources."
    return "More samples will barely help", f"{detail} {instead}"


def _for_goal(analysis: Analysis, plan: Plan) -> tuple[str, str]:
    if step := plan.advised:
        chance = ranges.chance(step.chance or 0)
        if not step.added:
            return "You have enough", f"The chance that your {step.size:,} already give {plan.goal} is {chance}."
        detail = f"With {_in_all(analysis, step.size)}, the chance of {plan.goal} is {chance}."
        return _collect(analysis, plan, step), sentences(detail, _beside_goal(analysis, plan, step))
    most = f"At any practical size, the chance of {plan.goal} is {ranges.chance(plan.chance)}"
    most += "." if plan.chance < 0.01 else " at most."
    if plan.reachable:
        return "No size makes the goal safe", sentences(most, _even_chance(analysis, plan))
    if plan.chance >= priors.OUT_OF_REACH:
        return "The goal is probably out of reach", most
    return "The goal is out of reach", f"{most} It takes better features, or less noise."


def _beside_goal(analysis: Analysis, plan: Plan, step: NextStep) -> str:
    """Returns why the size seems large: it makes the goal safe, and so should mostly do better."""
    if not analysis.planned and analysis.recommendation.rmse.value <= plan.goal_rmse:
        return "Today's figure meets it, but is too uncertain to rely on."
    metric = metric_of(analysis, plan)
    return f"A typical result would be {metric.phrase} of {metric.write(metric.at(step.size).value)}."


def _even_chance(analysis: Analysis, plan: Plan) -> str:
    if plan.needed.value <= analysis.target.used:
        return "Today's chance is already even or better."
    return f"An even chance takes about {ranges.samples(plan.needed.value)} in all."


def finding_a_signal(analysis: Analysis) -> Iterator[Paragraph]:
    yield Paragraph("What would let a signal show", "subheading")
    yield Paragraph(f"That no model beats {baseline(analysis)} so far does not prove that there is no signal.")
    for text in (
        "Check that the outcome is the right column, and that its rows match those of the features.",
        "Add a related study. It lends its own signal, and costs no samples.",
        "Keep only the features that you had reason to expect before you saw these data.",
        "Measure the outcome more precisely, or over a wider range.",
        "If you collect more, do so in stages, and look again after each.",
    ):
        yield Paragraph(text, "bullet")


def outlook(analysis: Analysis, plan: Plan) -> list[Paragraph]:
    """Returns what lies behind the size, and what the other sizes are for."""
    texts = [_basis(analysis, plan), _without_sources(analysis, plan), _limit(analysis, plan)]
    if size := confirming_size(analysis, plan):
        texts.append(f"It takes about {size:,} in all to know {kind_of(analysis).known}.")
    if size := rileys_size(analysis, plan):
        texts.append(f"Riley's rules, which referees may ask for, give {size:,} for a regression on your study alone.")
    return [Paragraph(text, "bullet") for text in texts if text]


def confirming_size(analysis: Analysis, plan: Plan) -> int | None:
    return plan.to_confirm if plan.to_confirm and plan.to_confirm > analysis.target.used else None


def rileys_size(analysis: Analysis, plan: Plan) -> int | None:
    return None if is_faint(analysis) else plan.riley_minimum


def _basis(analysis: Analysis, plan: Plan) -> str:
    if plan.goal:
        return _even_chance(analysis, plan) if plan.advised and plan.advised.added else ""
    count = f"{number(plan.budget.price)} sample{'' if plan.budget.price == 1 else 's'}"
    rule = f"Collecting is worthwhile as long as it takes at most {count} to improve the predictions by 1%."
    if plan.worthwhile.value <= analysis.target.used:
        return f"{rule} Your study is past that point."
    return sentences(rule, f"That holds up to {ranges.with_range(plan.worthwhile, ranges.whole)} in all.")


def _without_sources(analysis: Analysis, plan: Plan) -> str:
    pooled, alone = plan.needed.value, plan.needed_without_sources.value
    if not analysis.recommendation.sources or not math.isfinite(pooled) or alone <= analysis.target.used:
        return ""
    result = "have an even chance" if plan.goal else f"do as well as {pooled:,.0f} with pooling"
    if not math.isfinite(alone):
        return f"With your data alone, no practical size would {result}."
    size = "as many" if abs(math.log(alone / pooled)) < _NEAR else ranges.samples(alone)
    return f"With your data alone, it takes about {size} samples to {result}."


def _limit(analysis: Analysis, plan: Plan) -> str:
    if is_faint(analysis):
        return "Until the signal is clear, this forecast is a rough guide."
    metric = metric_of(analysis, plan)
    return (
        f"The best possible, with any number of samples, is {metric.phrase} of {metric.with_range(metric.best(plan))}."
    )
