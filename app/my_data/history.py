"""All that the user has chosen, as one frozen value, and the stack of such values that Undo and Redo move through."""

from dataclasses import dataclass, field, replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.results.options import AUTO, Options
from engine.advice.sample_size.goal import Budget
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

    def with_data(self, asked: ImportRequest, request: ImportRequest) -> "Choices":
        """Returns the choices for the data as they are now read, less those that no longer apply."""
        earlier, options, goal, budget = self.request, self.options, self.goal, self.budget
        if not earlier or are_other_data(earlier, request):
            return Choices(asked, request)
        if (earlier.outcome, earlier.status, earlier.horizon) != (request.outcome, request.status, request.horizon):
            goal, options = None, replace(options, outcome_scale=AUTO, strategy=None)
        if (earlier.outcome, earlier.status) != (request.outcome, request.status):
            options = replace(options, risk_at=None)
        if (earlier.study, earlier.id) != (request.study, request.id):
            options = replace(options, left_out=(), kept=())
        return Choices(asked, request, options, goal, budget)


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """The change between these choices and the present ones, in words that follow "Undo"."""
    choices: Choices
    analysis: Analysis | None
    """The answer to these choices, if it had arrived, so that going back needs no computing."""


@dataclass(frozen=True)
class History:
    """In both directions, the last step is the nearest."""

    past: tuple[Step, ...] = ()
    future: tuple[Step, ...] = ()

    def leaving(self, step: Step) -> "History":
        return History((*self.past, step)[-_MOST_STEPS:])

    def undone(self, choices: Choices, analysis: Analysis | None) -> tuple[Step, "History"]:
        """Returns the step to go back to from these choices, and the history once there."""
        step = self.past[-1]
        return step, History(self.past[:-1], (*self.future, Step(step.name, choices, analysis)))

    def redone(self, choices: Choices, analysis: Analysis | None) -> tuple[Step, "History"]:
        step = self.future[-1]
        return step, History((*self.past, Step(step.name, choices, analysis)), self.future[:-1])


def are_other_data(earlier: ImportRequest | None, later: ImportRequest | None) -> bool:
    """Returns whether the files were replaced, and not just added to or read another way."""
    if not (earlier and later):
        return earlier is not later
    return not any(old.origin is new.origin for old in earlier.files for new in later.inputs)
