"""The work on the user's data, with no widget: choices -> tasks -> answers -> plans.

A change drops whatever lies to its right, and `resume` works out what is missing. A change to the data takes effect
only once it has been read and its questions have been answered, so one that fails leaves everything as it was.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from PySide6.QtCore import QObject, Qt, Signal

from app.background.jobs import JobRunner
from app.my_data.history import Choices, History, Step, are_other_data, typed_number
from app.my_data.reader import Change, ChangeReader
from engine.advice.results.analysis import Analysis, FirstLook
from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget, Plan
from engine.advice.several.answers import Answers
from engine.advice.several.exported import ExportedModel
from engine.advice.several.record import Validations, with_forecasts, with_validations
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.data.studies import Studies
from engine.data.tasks import Task
from engine.presentation.answer.shown import Display, Shown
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
        self.result: Answers | InputError | None = None
        self.exported: ExportedModel | None = None
        """A model that is open for predicting alone, in place of any data."""
        self._cache: TableCache | None = None
        self._look: FirstLook | None = None
        self._display, self._selected = Display(), 0
        self._memos: list[Memo] = []
        self._typed, self._typed_at = "", 0.0
        self.reader, self.rereading, self.analysing = ChangeReader(self), JobRunner(self), JobRunner(self)
        self.runners = (self.reader.runner, self.rereading, self.analysing)
        self.reader.settled.connect(self._adopt)
        # The pages catch up at once, before the window puts a question or a message over them.
        for signal in (self.reader.asked, self.reader.mistaken, self.failed):
            signal.connect(self.changed)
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
        """Gives the change that is being read. Meanwhile there is nothing to show, save or export."""
        return self.reader.change

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self.runners)

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.overview.tasks if self.overview and not self.change else ()

    @property
    def studies(self) -> Studies | None:
        """Gives the studies of the selected answer."""
        return self.tasks[self._selected].studies if self._selected < len(self.tasks) else None

    @property
    def answers(self) -> Answers:
        """Gives the answers as they were worked out, without their validations."""
        return () if self.change else self._answers

    @property
    def shown(self) -> Shown | None:
        if not self.answers:
            return None
        choices = self.choices
        return self._display.of(self.answers, self._selected, choices.goal, choices.budget, choices.validations)

    @property
    def analysis(self) -> Analysis | None:
        return shown.analysis if (shown := self.shown) else None

    @property
    def plan(self) -> Plan | None:
        return shown.plan if (shown := self.shown) else None

    @property
    def first_look(self) -> FirstLook | None:
        return self._look if self.analysing.busy and not self.change else None

    @property
    def to_undo(self) -> str:
        """Gives the name of the change that `undo` would take back, if there is one."""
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
        typed = typed_number(before, after)
        if typed and typed == self._typed and monotonic() - self._typed_at < _TYPING_SECONDS:
            self._move_to(after)
        else:
            self._choose(after, f"the change to the {typed or 'plan'}")
        self._typed, self._typed_at = typed, monotonic()

    def select(self, place: int) -> None:
        """Shows another of several answers. That changes nothing, so it is no step to undo."""
        self._selected = place
        self.changed.emit()

    def keep_validations(self, records: Validations) -> None:
        kept = with_validations(self.choices.validations, records)
        if kept != self.choices.validations:
            self._choose(replace(self.choices, validations=kept), "the validation")

    def undo(self) -> None:
        if self._pending:
            self.reader.drop()
            self.changed.emit()
        elif self.history.past:
            self._travel(*self.history.undone(self.choices, self._answers))

    def redo(self) -> None:
        if self.to_redo:
            self._travel(*self.history.redone(self.choices, self._answers))

    def restore(self, project: Project, exported: ExportedModel | None = None) -> None:
        """Shows the saved answers at once, while the tables are read again behind them."""
        self.reader.drop()
        self.choices, self.history = Choices(), History()
        self._cache, self._typed, self._selected, self.exported = None, "", 0, exported
        self._forget_tables()
        request = project.request
        choices = Choices(request, request, project.options, project.goal, project.budget, project.validations)
        self._move_to(choices, project.answers)
        self.began.emit()

    def resume(self) -> None:
        asked, overview = self.choices.asked, self.overview
        if asked and not overview and not self.rereading.busy:
            self.rereading.start(partial(look_over, asked, self._cache, self._cache is not None, cautious=False))
        elif overview and overview.tasks and not (self.result or self.analysing.busy):
            self._look = None
            self.analysing.start(partial(_analyse, overview.tasks, self.choices.options, self._memos))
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
    def _answers(self) -> Answers:
        return self.result if isinstance(self.result, tuple) else ()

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
        features: tuple[str, ...] = ()
        if self.exported:
            features = tuple(column.name for column in self.exported.models[0].predictor.columns)
        elif self.overview and self.overview.studies:
            features = self.overview.studies.feature_names
        self.reader.read(change, self.request, features)
        self.changed.emit()

    def _adopt(self, overview: Overview, change: Change) -> None:
        earlier = self.request
        choices = replace(self.choices, options=with_forecasts(self.choices.options, self._answers))
        step = Step(change.name, self.choices, self._answers)
        self.history = self.history.leaving(step) if earlier and not change.opens else History()
        if change.opens or len(overview.tasks) != len(self._answers):
            self._selected = 0
        self._forget_tables()
        self.choices = choices.with_data(overview.asked, overview.request)
        self.overview, self._cache, self._typed, self.exported = overview, overview.cache, "", None
        if are_other_data(earlier, overview.request):
            self.replaced.emit(earlier)
        self.resume()

    def _choose(self, choices: Choices, name: str) -> None:
        self.history, self._typed = self.history.leaving(Step(name, self.choices, self._answers)), ""
        self._move_to(choices)

    def _travel(self, step: Step, history: History) -> None:
        self.history, self._typed = history, ""
        if step.choices.request is not self.request and len(step.answers) != len(self._answers):
            self._selected = 0
        self._move_to(step.choices, step.answers)

    def _move_to(self, choices: Choices, answers: Answers = ()) -> None:
        """Keeps whatever does not depend on what has changed. The `answers` are those there, if they are known."""
        if choices.request is not self.request:
            self._forget_tables()
        elif choices.options != self.choices.options:
            self.analysing.cancel()
            self.result = None
        self.choices, self.result = choices, self.result or answers or None
        if self.result:
            self.analysing.cancel()
        self.resume()

    def _forget_tables(self) -> None:
        self.rereading.cancel()
        self.analysing.cancel()
        self.overview, self.result, self._memos = None, None, []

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

    def _receive_result(self, result: Answers | InputError) -> None:
        self.result, goal = result, self.choices.goal
        if self._answers and goal and goal.measure in ("auc", "c"):
            suits = any(goal.measure in answer.analysis.measure.goals for answer in self._answers)
            self.choices = replace(self.choices, goal=goal if suits else None)
        self.changed.emit()


def _analyse(tasks: Sequence[Task], options: Options, memos: list[Memo], progress: Progress) -> Answers:
    progress.report(0, "Getting ready")
    from engine.advice.several.loop import analyse_all  # The window opens without waiting for it to load.

    return analyse_all(tasks, progress, options, memos)
