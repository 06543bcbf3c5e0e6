"""All that the Answer page shows: every answer with its plan, and the one that fills the tiles."""

from dataclasses import dataclass, replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Budget, Plan
from engine.advice.several.answers import Answers
from engine.advice.several.plans import Plans, plan_all
from engine.advice.several.record import Validations, validated
from engine.presentation.text.advice import wording
from engine.presentation.text.blocks import Tile


@dataclass(frozen=True)
class Shown:
    answers: Answers
    plans: Plans
    selected: int
    goal: Goal | None
    budget: Budget
    """These two are the user's own. One answer's plan may have no goal, and only a share of the budget."""
    validations: Validations

    @property
    def analysis(self) -> Analysis:
        return self.answers[self.selected].analysis

    @property
    def plan(self) -> Plan:
        return self.plans.plans[self.selected]

    @property
    def tiles(self) -> tuple[Tile, ...]:
        return wording.tiles(self.analysis, self.plan).tiles


class Display:
    """Makes a `Shown`. It keeps the last one, so that asking again or selecting another answer plans nothing anew."""

    def __init__(self) -> None:
        self._answers: Answers = ()
        self._last: Shown | None = None

    def of(self, answers: Answers, selected: int, goal: Goal | None, budget: Budget, kept: Validations) -> Shown:
        last, selected = self._last, min(selected, len(answers) - 1)
        if last and answers is self._answers and kept == last.validations:
            with_record = last.answers
        else:
            with_record, last = validated(answers, kept), None
        if not last or (goal, budget) != (last.goal, last.budget):
            last = Shown(with_record, plan_all(with_record, goal, budget), selected, goal, budget, kept)
        self._answers, self._last = answers, replace(last, selected=selected)
        return self._last
