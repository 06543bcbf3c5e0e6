"""The answer in short: its three tiles, and what shaped it."""

from dataclasses import replace

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import counted, quoted
from engine.presentation.text.advice.choices import choices
from engine.presentation.text.advice.error_words import error_tile
from engine.presentation.text.advice.plan_words import samples_tile
from engine.presentation.text.advice.source_words import pool_tile
from engine.presentation.text.blocks import Tiles
from engine.presentation.text.model.validation_words import is_contradicted, with_its_say


def tiles(analysis: Analysis, plan: Plan) -> Tiles:
    how_good = with_its_say(error_tile(analysis, plan), analysis)
    how_many = samples_tile(analysis, plan)
    if is_contradicted(analysis):
        how_many = replace(how_many, detail="This plan rests on the contradicted figure. Check the new samples first.")
    return Tiles((pool_tile(analysis, plan), how_good, how_many))


def answer(analysis: Analysis, plan: Plan) -> str:
    return " ".join(map(str, tiles(analysis, plan).tiles))


def shaped(analysis: Analysis) -> list[str]:
    return [choice.sentence for choice in choices(analysis)]


def overview(analysis: Analysis) -> str:
    target = analysis.target
    rows = "no outcomes yet" if analysis.planned else counted(target.used, "sample")
    groups = f" in {counted(target.groups, 'group')}" if target.groups else ""
    return (
        f"Predicting {quoted(analysis.outcome_name)} for {quoted(target.name)} ({rows}{groups}) "
        f"from {counted(analysis.features_used, 'feature')}."
    )
