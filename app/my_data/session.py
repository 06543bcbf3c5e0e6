"""The work on the user's data, with no widget: choices -> studies -> analysis -> plan.

A change drops whatever lies to its right, and `resume` works out what is missing. A change to the data takes effect
only once it has been read and its questions have been answered, so one that fails leaves everything as it was.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QObject, Qt, Signal

from app.background.jobs import JobRunner
from app.my_data.history import Choices, History, Step, are_other_data
from app.my_data.reader import Change, ChangeReader
from engine.advice.results.analysis import Analysis, FirstLook, Validation
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget, Plan, plan
from engine.advice.several.answers import Answer
from engine.advice.several.record import with_forecasts
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.data.studies import Studies
from engine.presentation.importing.preview import Overview, look_over
from engine.presentation.text.picks import RequestEdit, RoleChange
from engine.project.project import Project

_TYPING_SECONDS = 2
"""Changes to one number that follow each other so closely are undone together."""


class DataSession(QObject):
    changed = Signal()
    began = Signal()
    """Files or a project are being opened or added."""
    replaced = Signal(object)
    """Other files have been opened. Carries the request before them, or None."""
    failed = Signal(object)
    """Carries the `InputError` of files that could not be read."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.choices, self.history = Choices(), History()
        self.overview: Overview | None = None
        """None until the tables have been read again, after a project has been opened or a change undone."""
        self.result: Analysis | InputError | None = None
        self._cache: TableCache | None = None
        self._look: FirstLook | None = None
        self._planned: tuple[Analysis, Plan] | None = None
        self._memo, self._typed, self._typed_at = Memo(), "", 0.0
        self.reader, self.rereading, self.analysing = ChangeReader(self), JobRunner(self), JobRunner(self)
        self.runners = (self.reader.runner, self.rereading, self.analysing)
        self.reader.settled.connect(self._adopt)
        self.reader.asked.connect(self.changed)
        self.reader.failed.connect(self.failed)
        self.rereading.succeeded.connect(self._receive_tables)
        self.rereading.refused.connect(self.failed)
        self.analysing.published.connect(self._receive_look)
        self.analysing.succeeded.connect(self._receive_result)
        self.analysing.refused.connect(self._receive_result)
        for runner in self.runners:
            # Queued, so that a job's result has been taken in by then.
            runner.busy_changed.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    @property
    def request(self) -> ImportRequest | None:
        return self.choices.request

    @property
    def change(self) -> Change | None:
        """The one that is being read. Meanwhile there are no studies and no analysis to show, save or export."""
        return self.reader.change

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    @property
    def studies(self) -> Studies | None:
        return self.overview.studies if self.overview and not self.change else None

    @property
    def analysis(self) -> Analysis | None:
        return None if self.change else self._answer

    @property
    def first_look(self) -> FirstLook | None:
        return self._look if self.analysing.busy and not self.change else None

    @property
    def plan(self) -> Plan | None:
        if not (analysis := self.analysis):
            return None
        old, goal, budget = self._planned, self.choices.goal, self.choices.budget
        if not old or (old[0], old[1].goal, old[1].budget) != (analysis, goal, budget):
            old = self._planned = analysis, plan(analysis, goal, budget)
        return old[1]

    @property
    def to_undo(self) -> str:
        """The name of the change that `undo` would take back, if there is one."""
        if pending := self._pending:
            return pending.name
        return self.history.past[-1].name if self.history.past else ""

    @property
    def to_redo(self) -> str:
        return self.history.future[-1].name if self.history.future and not self._pending else ""

    def open(self, request: ImportRequest | Callable[[], ImportRequest]) -> None:
        self.reader.drop()
        self._read(Change("opening the files", request if callable(request) else lambda: request, opens=True))
        self.began.emit()

    def add(self, paths: list[Path]) -> None:
        if paths:
            self.apply(RequestEdit("adding the files", partial(edits.with_paths, paths=paths)))
            self.began.emit()

    def add_to_target(self, paths: list[Path]) -> None:
        if request := self.request:
            ask = partial(edits.with_more_of_target, request, paths)
            self._read(Change("adding the samples", ask, self._cache or TableCache()))
            self.began.emit()

    def apply(self, change: Options | RoleChange | RequestEdit) -> None:
        if not isinstance(change, Options):
            base = self._base()
            name = base.name if self.reader.draft else change.title
            self._read(Change(name, lambda: change.apply(base.ask()), base.cache, base.opens))
        elif change != self.choices.options:
            self._choose(replace(self.choices, options=change), "the change to the analysis")

    def set_aim(self, goal: Goal | None, budget: Budget) -> None:
        before, after = self.choices, replace(self.choices, goal=goal, budget=budget)
        if after == before:
            return
        typed = _typed_number(before, after)
        if typed and typed == self._typed and monotonic() - self._typed_at < _TYPING_SECONDS:
            self._move_to(after)
        else:
            self._choose(after, f"the change to the {typed or 'plan'}")
        self._typed, self._typed_at = typed, monotonic()

    def validate(self, analysis: Analysis, validation: Validation) -> None:
        """Sets the validation beside that analysis, unless it has been replaced meanwhile."""
        if self.result is analysis:
            self.result = replace(analysis, validation=validation)
            self.changed.emit()

    def undo(self) -> None:
        if self._pending:
            self.reader.drop()
            self.changed.emit()
        elif self.history.past:
            self._travel(*self.history.undone(self.choices, self._answer))

    def redo(self) -> None:
        if self.to_redo:
            self._travel(*self.history.redone(self.choices, self._answer))

    def restore(self, project: Project) -> None:
        """The saved answer is there at once, while the tables are read again behind it."""
        self.reader.drop()
        self.choices, self.history, self._cache, self._typed = Choices(), History(), None, ""
        self._forget_tables()
        choices = Choices(project.request, project.request, project.options, project.goal, project.budget)
        self._move_to(choices, project.analysis)
        self.began.emit()

    def resume(self) -> None:
        asked, overview = self.choices.asked, self.overview
        if asked and not overview and not self.rereading.busy:
            self.rereading.start(partial(look_over, asked, self._cache, self._cache is not None, cautious=False))
        elif overview and overview.studies and not (self.result or self.analysing.busy):
            self._look = None
            self.analysing.start(partial(_analyse, overview.studies, self.choices.options, self._memo))
        self.changed.emit()

    def cancel(self) -> None:
        """Stops the newest of the jobs that are under way."""
        if runner := next((runner for runner in self.runners if runner.busy), None):
            runner.cancel()
        self.changed.emit()

    def shut_down(self) -> None:
        for runner in self.runners:
            runner.shut_down()

    @property
    def _answer(self) -> Analysis | None:
        return self.result if isinstance(self.result, Analysis) else None

    @property
    def _pending(self) -> Change | None:
        return self.change or (self.reader.draft.change if self.reader.draft else None)

    def _base(self) -> Change:
        """Returns what a further change builds on."""
        if self.change:
            return self.change
        if draft := self.reader.draft:
            return replace(draft.change, ask=lambda: draft.overview.asked, cache=draft.overview.cache)
        asked = self.choices.asked or ImportRequest(())
        return Change("", lambda: asked, self._cache)

    def _read(self, change: Change) -> None:
        studies = self.overview.studies if self.overview else None
        self.reader.read(change, self.request, studies.feature_names if studies else ())
        self.changed.emit()

    def _adopt(self, overview: Overview, change: Change) -> None:
        earlier, choices = self.request, self.choices
        if earlier and self._answer:
            choices = replace(choices, options=with_forecasts(choices.options, (Answer(earlier, self._answer),)))
        other_data = are_other_data(earlier, overview.request)
        step = Step(change.name, self.choices, self._answer)
        self.history = self.history.leaving(step) if earlier and not change.opens else History()
        self._forget_tables()
        self.choices, self._typed = choices.with_data(overview.asked, overview.request), ""
        self.overview, self._cache = overview, overview.cache
        if other_data:
            self.replaced.emit(earlier)
        self.resume()

    def _choose(self, choices: Choices, name: str) -> None:
        self.history, self._typed = self.history.leaving(Step(name, self.choices, self._answer)), ""
        self._move_to(choices)

    def _travel(self, step: Step, history: History) -> None:
        self.history, self._typed = history, ""
        self._move_to(step.choices, step.analysis)

    def _move_to(self, choices: Choices, analysis: Analysis | None = None) -> None:
        """Keeps whatever does not depend on what has changed. `analysis` is the answer there, if it is known."""
        if choices.request is not self.request:
            self._forget_tables()
        elif choices.options != self.choices.options:
            self.analysing.cancel()
            self.result = None
        self.choices, self.result = choices, self.result or analysis
        if self.result:
            self.analysing.cancel()
        self.resume()

    def _forget_tables(self) -> None:
        self.rereading.cancel()
        self.analysing.cancel()
        self.overview, self.result, self._memo = None, None, Memo()

    def _receive_tables(self, overview: Overview) -> None:
        self.overview, self._cache = overview, overview.cache
        if overview.problem and self.result:
            self.failed.emit(overview.problem)
        self.result = self.result or overview.problem
        self.resume()

    def _receive_look(self, look: FirstLook) -> None:
        # For a planned study it is of a source that stands in for the target.
        if self.overview and self.overview.studies and self.overview.studies.target.size:
            self._look = look
            self.changed.emit()

    def _receive_result(self, result: Analysis | InputError) -> None:
        self.result, goal = result, self.choices.goal
        ranks = goal is not None and goal.measure in ("auc", "c")
        if isinstance(result, Analysis) and goal and ranks and goal.measure not in result.measure.goals:
            self.choices = replace(self.choices, goal=None)
        self.changed.emit()


def _typed_number(before: Choices, after: Choices) -> str:
    """Returns the name of the number that the user has typed, if that is the only change."""
    if before.goal and after.goal and before.goal.measure == after.goal.measure and before.budget == after.budget:
        return "goal"
    if before.goal != after.goal:
        return ""
    if replace(before.budget, price=after.budget.price) == after.budget:
        return "price"
    was_set = before.budget.affordable and after.budget.affordable
    return "budget" if was_set and replace(before.budget, affordable=after.budget.affordable) == after.budget else ""


def _analyse(studies: Studies, options: Options, memo: Memo, progress: Progress) -> Analysis:
    progress.report(0, "Getting ready")
    from engine.advice.analyse import analyse  # The window opens without waiting for it to load.

    return analyse(studies, progress, options, memo)
