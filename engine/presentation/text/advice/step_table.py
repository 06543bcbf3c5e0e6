"""The table of sizes: a few around the advised one or, when the user asks, every size with its range."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan, falls
from engine.presentation.text import ranges
from engine.presentation.text.advice import plan_words
from engine.presentation.text.blocks import TextTable
from engine.presentation.text.outcomes.comparison import comparison_of
from engine.presentation.text.outcomes.kinds import kind_of, metric_of

_FEW = 4


def advised_name(plan: Plan) -> str:
    return "Your budget" if plan.by_budget else "Advised"


def few_sizes(analysis: Analysis, plan: Plan) -> dict[int, str]:
    """Returns today's size, the advised one and their neighbours, each with the name of its row."""
    have, named = analysis.target.used, _named(analysis, plan)
    others = [size for size in _usual(analysis, plan) if size not in named]
    advised = plan.advised.size if plan.advised else have
    if smaller := [size for size in others if size < advised]:
        named[min(smaller, key=lambda size: abs(math.log(2 * (size - have) / (advised - have))))] = "Fewer"
    larger = [size for size in others if size > advised]
    if advised == have:  # With no size to stand around, the rows show how little more samples do.
        larger = larger[1::2] + larger[::2]
    named |= zip(sorted(larger[: max(_FEW - len(named), 0)]), ("More", "Many more", "Far more"), strict=False)
    return dict(sorted(named.items()))


def all_sizes(analysis: Analysis, plan: Plan) -> dict[int, str]:
    named = dict.fromkeys(_usual(analysis, plan), "")
    if size := plan_words.rileys_size(analysis, plan):
        named[size] = "Riley's rules"
    if size := plan_words.confirming_size(analysis, plan):
        named[size] = "To confirm"
    named |= _named(analysis, plan)
    return {size: named[size] for size in sorted(named) if size >= analysis.target.used}


def step_table(analysis: Analysis, plan: Plan, sizes: dict[int, str], *, ranged: bool = False) -> TextTable:
    metric, kind, have = metric_of(analysis, plan), kind_of(analysis), analysis.target.used
    columns = {"Plan": list(sizes.values())}
    if have:
        columns["Add"] = [f"{size - have:,}" if size > have else "" for size in sizes]
    columns["Total" if have else "Samples"] = [f"{size:,}" for size in sizes]
    if analysis.target.groups:
        columns["Groups"] = [f"{plan_words.groups_among(analysis, size):,}" for size in sizes]
    for name in kind.counts(have):
        columns[name] = [f"{kind.counts(size)[name]:,}" for size in sizes]
    estimates = [metric.at(size) for size in sizes]
    columns[metric.name] = [metric.with_range(found) if ranged else metric.write(found.value) for found in estimates]
    if analysis.planned and (comparison := comparison_of(metric)):
        columns["Alone"] = [metric.write(comparison.alone(size)) for size in sizes]
    if plan.goal and plan.goal.measure == "gain":
        gains = zip(sizes, falls(analysis, list(sizes)), strict=True)
        columns["Fall in error"] = [ranges.fine_percent(gain.value) if size > have else "" for size, gain in gains]
    if plan.goal:
        columns["Chance"] = [ranges.chance(chance) for chance in chances_at(analysis, plan, list(sizes))]
    return TextTable.of_columns(columns, list(sizes).index(plan.advised.size) if plan.advised else None)


def chances_at(analysis: Analysis, plan: Plan, sizes: list[int]) -> list[float]:
    """Returns the chance of the goal at each size. It is exact at the plan's own steps."""
    known = dict(zip(analysis.forecast.sizes.tolist(), plan.chances.tolist(), strict=True))
    known |= {step.size: step.chance or 0 for step in plan.steps}
    return np.interp(sizes, *np.array(sorted(known.items())).T).tolist()


def _named(analysis: Analysis, plan: Plan) -> dict[int, str]:
    have, named = analysis.target.used, {}
    if plan.budget.affordable:
        named[have + plan.budget.affordable] = "Your budget"
    if plan.advised:
        named[plan.advised.size] = advised_name(plan)
    if have:
        named[have] = "Today"
    return named


def _usual(analysis: Analysis, plan: Plan) -> list[int]:
    """Returns the plan's round sizes. The first step of a planned study is only where its forecast begins."""
    return [step.size for step in plan.steps[1:] if step.size != plan.to_confirm]
