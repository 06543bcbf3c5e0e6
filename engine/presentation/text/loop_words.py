"""Which samples to measure, how an earlier forecast turned out, and what standards have done."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis, Estimate
from engine.advice.results.options import Milestone
from engine.advice.sample_size.goal import Plan
from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.base.phrases import counted, listed
from engine.data.choices.request import ImportRequest
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import Metric


def which(analysis: Analysis, plan: Plan) -> str:
    if not plan.chosen:
        return ""
    waiting, named = len(analysis.to_measure), listed(plan.chosen, 3)
    if waiting == 1:
        return f"Measure {named}, the one sample with no outcome yet."
    if len(plan.chosen) == waiting:
        return f"Measure all {waiting:,} samples that have no outcome yet, in this order: {named}."
    these = f"these {len(plan.chosen):,}: " if plan.chosen[1:] else ""
    return f"Of the {waiting:,} samples with no outcome yet, measure {these}{named}."


def chosen_table(analysis: Analysis, plan: Plan, request: ImportRequest) -> list[tuple[Cell, ...]]:
    """With an empty column for the outcome, so that it can be filled in and added to the study."""
    if not plan.chosen:
        raise InputError("No further samples are advised. To choose some all the same, say how many you can afford.")
    empty = [name for name in (request.outcome, request.status) if name]
    return [(request.id or "Sample", *empty), *((name, *[""] * len(empty)) for name in plan.chosen)]


def foreseen(milestone: Milestone, size: int) -> Estimate:
    sizes = np.log(milestone.sizes)
    return Estimate(*(float(np.interp(math.log(size), sizes, row)) for row in milestone.band))


def outgrown(analysis: Analysis) -> list[Milestone]:
    return [milestone for milestone in analysis.shaping.options.earlier if milestone.size < analysis.target.used]


def against_forecast(analysis: Analysis, chosen: Metric) -> str:
    if not (earlier := outgrown(analysis)):
        return ""
    last, metric = earlier[-1], kind_of(analysis).for_records(chosen)
    then, value = metric.from_milestone(foreseen(last, analysis.target.used)), metric.today.value
    how = "better" if (value > then.high) == metric.rises else "worse"
    how = "within that range" if then.low <= value <= then.high else how
    when = f"With {counted(last.size, 'sample')}" if last.size else "Before any outcome"
    forecast = f"the forecast for {analysis.target.used:,} was {metric.said(then)}"
    return f"{when}, {forecast}. The result, {metric.write(value)}, is {how}."
