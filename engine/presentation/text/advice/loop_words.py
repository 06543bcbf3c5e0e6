"""Which samples to measure, how an earlier forecast turned out, and what standards have done."""

import math

import numpy as np

from engine.advice.results.analysis import Analysis
from engine.advice.results.estimate import Estimate
from engine.advice.results.options import Milestone
from engine.advice.sample_size.goal import Plan
from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans
from engine.advice.several.record import outgrown as outgrown
from engine.base.csv_output import Cell
from engine.base.errors import InputError
from engine.base.phrases import counted, listed
from engine.data.rows.exported_names import SAMPLE_HEADING, STUDY_HEADING
from engine.presentation.text.blocks import TextTable
from engine.presentation.text.outcomes.kinds import kind_of
from engine.presentation.text.outcomes.metrics import Metric
from engine.presentation.text.record_words import NOT_RECORDED, subject_name


def which(analysis: Analysis, plan: Plan) -> str:
    if not plan.chosen:
        return ""
    waiting, named = len({*analysis.to_measure, *plan.chosen}), listed(plan.chosen, 3)
    if waiting == 1:
        return f"Measure {named}, the one sample with no outcome yet."
    if len(plan.chosen) == waiting:
        return f"Measure all {waiting:,} samples that have no outcome yet, in this order: {named}."
    these = f"these {len(plan.chosen):,}: " if plan.chosen[1:] else ""
    return f"Of the {waiting:,} samples with no outcome yet, measure {these}{named}."


def chosen_table(answers: Answers, plans: Plans) -> list[tuple[Cell, ...]]:
    """Returns the samples to measure, with an empty column for each outcome, to be filled in and added to the study."""
    if not any(target.chosen for target in plans.targets.values()):
        raise InputError("No further samples are advised. To choose some all the same, say how many you can afford.")
    request, several = answers[0].request, len(plans.targets) > 1
    names = (name for answer in answers for name in (answer.request.outcome, answer.request.status))
    outcomes = list(dict.fromkeys(filter(None, names)))
    studies = [request.study or STUDY_HEADING] if several else []
    rows: list[tuple[Cell, ...]] = [(request.id or SAMPLE_HEADING, *studies, *outcomes)]
    for study, target in plans.targets.items():
        whose = [study] if several else []
        rows += ((name, *whose, *[""] * len(outcomes)) for name in target.chosen)
    return rows


def foreseen(milestone: Milestone, size: int) -> Estimate:
    sizes = np.log(milestone.sizes)
    return Estimate(*(float(np.interp(math.log(size), sizes, row)) for row in milestone.band))


def history(answers: Answers) -> TextTable | None:
    """Returns a row for each forecast that samples have been added to since, beside today's result."""
    rows = []
    for answer in answers:
        analysis, metric = answer.analysis, kind_of(answer.analysis).recorded
        for forecast in outgrown(analysis):
            then = metric.from_milestone(foreseen(forecast, analysis.target.used))
            when, sizes = forecast.date or NOT_RECORDED, (f"{forecast.size:,}", f"{analysis.target.used:,}")
            rows.append(
                (when, subject_name(answer.subject), *sizes, metric.said(then), metric.write(metric.today.value))
            )
    header = "Date", "Predicting", "Samples then", "Samples now", "Forecast for now", "Result"
    return TextTable(header, tuple(rows)) if rows else None


def against_forecast(analysis: Analysis, chosen: Metric) -> str:
    if not (earlier := outgrown(analysis)):
        return ""
    last, metric = earlier[-1], kind_of(analysis).for_records(chosen)
    then, value = metric.from_milestone(foreseen(last, analysis.target.used)), metric.today.value
    if then.low <= value <= then.high:
        how = "within that range"
    else:
        how = "better" if (value > then.high) == metric.rises else "worse"
    when = f"With {counted(last.size, 'sample')}" if last.size else "Before any outcome"
    forecast = f"the forecast for {analysis.target.used:,} was {metric.said(then)}"
    return f"{when}, {forecast}. The result, {metric.write(value)}, is {how}."
