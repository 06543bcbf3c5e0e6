"""A project: the data, the choices and the answers that are saved together."""

from dataclasses import dataclass, field, replace

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.advice.several.answers import Answer, Answers
from engine.advice.several.record import Validations
from engine.data.choices.request import ImportRequest
from engine.theory.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Project:
    request: ImportRequest | None = None
    """Its inputs hold the bytes that were analysed."""
    goal: Goal | None = None
    scenario: Scenario | None = None
    analysis: Analysis | None = None
    """That of the first outcome and the first target."""
    options: Options = field(default_factory=Options)
    budget: Budget = field(default_factory=Budget)
    pins: tuple[Scenario, ...] = ()
    """The curves that are pinned in Explore."""
    more_answers: Answers = ()
    validations: Validations = ()

    @property
    def answers(self) -> Answers:
        return (Answer(self.request, self.analysis), *self.more_answers) if self.request and self.analysis else ()

    def with_answers(self, answers: Answers) -> "Project":
        if not answers:
            return replace(self, analysis=None, more_answers=())
        return replace(self, request=answers[0].request, analysis=answers[0].analysis, more_answers=answers[1:])
