"""All that the user has chosen, as one frozen value, and the stack of such values that Undo and Redo move through."""

from dataclasses import dataclass, field, replace

from engine.advice.results.measure import Goal
from engine.advice.results.options import AUTO, Options
from engine.advice.sample_size.goal import Budget
from engine.advice.several.answers import Answers
from engine.advice.several.record import Validations
from engine.data.choices.request import ImportRequest

_MOST_STEPS = 100


@dataclass(frozen=True)
class Choices:
    asked: ImportRequest | None = None
    """The files, with the user's own choices about them. A change starts from these."""
    request: ImportRequest | None = None
    """The same, with every guess filled in."""
    options: Options = field(default_factory=Options)
    goal: Goal | None = None
    budget: Budget = field(default_factory=Budget)
    validations: Validations = ()
    """With the forecasts among the options, these are the study's record. No change to its data drops them."""

    def with_data(self, asked: ImportRequest, request: ImportRequest) -> "Choices":
        """Returns the choices for the data as they are now read, less those that no longer apply."""
        earlier, options, goal = self.request, self.options, self.goal
        if not earlier or are_other_data(earlier, request):
            return Choices(asked, request)
        if _predicted(earlier) != _predicted(request):
            goal, options = None, replace(options, outcome_scale=AUTO, strategy=None)
        if (earlier.outcome, earlier.status) != (request.outcome, request.status):
            options = replace(options, risk_at=None)
        if (earlier.study, earlier.id) != (request.study, request.id):
            options = replace(options, left_out=(), kept=())
        return replace(self, asked=asked, request=request, options=options, goal=goal)


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """The change between these choices and the present ones, in words that follow "Undo"."""
    choices: Choices
    answers: Answers
    """The answers to these choices, if they had arrived, so that going back needs no computing."""


@dataclass(frozen=True)
class History:
    """In both directions, the last step is the nearest."""

    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def leaving(self, step: Step) -> "History":
        return History((*self.past, step)[-_MOST_STEPS:])

    def undone(self, choices: Choices, answers: Answers) -> tuple[Step, "History"]:
        """Returns the step to go back to from these choices, and the history once there."""
        step = self.past[-1]
        return step, History(self.past[:-1], (*self.future, Step(step.name, choices, answers)))

    def redone(self, choices: Choices, answers: Answers) -> tuple[Step, "History"]:
        step = self.future[-1]
        return step, History((*self.past, Step(step.name, choices, answers)), self.future[:-1])


def are_other_data(earlier: ImportRequest | None, later: ImportRequest | None) -> bool:
    """Returns whether the files were replaced, and not just added to or read another way."""
    if not (earlier and later):
        return earlier is not later
    return not any(old.origin is new.origin for old in earlier.files for new in later.inputs)


def typed_number(before: Choices, after: Choices) -> str:
    """Returns the name of the number that the user has typed, if that is the only change."""
    if before.goal and after.goal and before.goal.measure == after.goal.measure and before.budget == after.budget:
        return "goal"
    if before.goal != after.goal:
        return ""
    if replace(before.budget, price=after.budget.price) == after.budget:
        return "price"
    was_set = before.budget.affordable and after.budget.affordable
    return "budget" if was_set and replace(before.budget, affordable=after.budget.affordable) == after.budget else ""


def _predicted(request: ImportRequest) -> tuple[object, ...]:
    """Returns the choices that set what the first outcome is, and so what a goal or a model of it means."""
    return request.outcome, request.status, request.horizon, request.cut, request.each_class
