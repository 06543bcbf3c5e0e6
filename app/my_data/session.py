"""The work on the "My data" page, with no widget: request -> studies -> analysis -> plan.

A change drops whatever lies to its right, and `resume` works out what is missing. A change to the request takes effect
only once it has been read, so one that fails or is cancelled leaves everything as it was.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from app.background.jobs import JobRunner
from engine.advice.results.analysis import Analysis, FirstLook, Validation
from engine.advice.results.measure import Goal
from engine.advice.results.options import AUTO, Options
from engine.advice.sample_size.goal import Budget, Plan, plan, with_milestone
from engine.base.errors import InputError
from engine.base.memo import Memo
from engine.base.progress import Progress
from engine.data.choices import edits
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.data.studies import Studies
from engine.presentation.importing.preview import Overview, look_over
from engine.project.project import Project


@dataclass(frozen=True)
class Change:
    ask: Callable[[], ImportRequest]
    """Called in the background, since a large paste takes seconds to convert."""
    cache: TableCache | None = None
    """That of the open data, if this alters them. Names that no longer apply are then guessed anew."""
    role: str = ""
    """The role that the user has just chosen, if that is the change."""

    @property
    def alters(self) -> bool:
        """Whether it is work on the open data, and not other files in their place."""
        return bool(self.cache is not None or self.role)


class DataSession(QObject):
    changed = Signal()
    began = Signal()
    """Another request is on its way, so what was said about the last one no longer holds."""
    replaced = Signal(object)
    """Other files have been opened. Carries the request before them, or None."""
    unsettled = Signal(object, str)
    """An `Overview` that needs the user's help, and the role whose change led to it."""
    mistaken = Signal(object, object)
    """The paths and the `Overview` of files that were to be opened, but hold only the open study's features."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.request: ImportRequest | None = None
        """With every guess filled in. The user's own choices are in `overview.asked`."""
        self.overview: Overview | None = None
        """None until a project's tables have been read again."""
        self.goal: Goal | None = None
        self.budget, self.options = Budget(), Options()
        self.result: Analysis | InputError | None = None
        self._look: FirstLook | None = None
        self._planned: tuple[Analysis, Plan] | None = None
        self._memo, self._last_workable = Memo(), Options()
        self._change: Change | None = None
        self.reading, self.analysing = JobRunner(self), JobRunner(self)
        self.reading.succeeded.connect(self._receive_overview)
        self.reading.refused.connect(lambda: self._go_back(self._change))
        self.analysing.published.connect(self._receive_look)
        self.analysing.succeeded.connect(self._receive_result)
        self.analysing.refused.connect(self._receive_result)
        for runner in (self.reading, self.analysing):
            # Queued, so that a job's result has been taken in by then.
            runner.busy_changed.connect(self.changed, Qt.ConnectionType.QueuedConnection)

    @property
    def change(self) -> Change | None:
        """The one that is being read. Meanwhile there are no studies and no analysis to show, save or export."""
        return self._change if self.reading.busy else None

    @property
    def busy(self) -> bool:
        return self.reading.busy or self.analysing.busy

    @property
    def studies(self) -> Studies | None:
        return self.overview.studies if self.overview and not self.change else None

    @property
    def analysis(self) -> Analysis | None:
        return self.result if isinstance(self.result, Analysis) and not self.change else None

    @property
    def first_look(self) -> FirstLook | None:
        return self._look if self.analysing.busy and not self.change else None

    @property
    def plan(self) -> Plan | None:
        if not (analysis := self.analysis):
            return None
        old = self._planned
        if not old or (old[0], old[1].goal, old[1].budget) != (analysis, self.goal, self.budget):
            old = self._planned = analysis, plan(analysis, self.goal, self.budget)
        return old[1]

    def open(self, request: ImportRequest | Callable[[], ImportRequest]) -> None:
        self._read(Change(request if callable(request) else lambda: request))

    def add(self, paths: list[Path]) -> None:
        if paths:
            newest = self._newest()
            self._read(Change(lambda: edits.with_paths(newest.ask(), paths), newest.cache))

    def add_to_target(self, paths: list[Path]) -> None:
        if request := self.request:
            cache = self.overview.cache if self.overview else TableCache()
            self._read(Change(lambda: edits.with_more_of_target(request, paths), cache))

    def validate(self, analysis: Analysis, validation: Validation) -> None:
        """Unless that analysis has been replaced meanwhile."""
        if self.result is analysis:
            self.result = replace(analysis, validation=validation)
            self.changed.emit()

    def set_role(self, role: str, name: str) -> None:
        newest = self._newest()
        self._read(Change(lambda: edits.with_role(newest.ask(), role, name), newest.cache, role))

    def set_options(self, options: Options) -> None:
        if options != self.options:
            self.analysing.cancel()
            self.options, self.result = options, None
            self.resume()

    def undo_options(self) -> None:
        """Go back to the last that gave an answer or, if the data have changed under those, to the defaults."""
        self.set_options(self._last_workable if self._last_workable != self.options else Options())

    def set_goal(self, goal: Goal | None) -> None:
        self.goal = goal
        self.changed.emit()

    def set_budget(self, budget: Budget) -> None:
        self.budget = budget
        self.changed.emit()

    def restore(self, project: Project) -> None:
        """The saved answer is there at once, while the tables are read again behind it."""
        self.reading.cancel()
        self.analysing.cancel()
        self.request, self.overview, self.result, self.goal = project.request, None, project.analysis, project.goal
        self.options = self._last_workable = project.options
        self.budget, self._memo = project.budget, Memo()
        self.began.emit()
        self.resume()

    def adopt(self, overview: Overview) -> None:
        if overview is not self.overview:
            self.reading.cancel()
            self.analysing.cancel()
            grown = self.request and len(overview.request.additions) > len(self.request.additions)
            if grown and isinstance(self.result, Analysis):
                self.options = with_milestone(self.options, self.result)
            earlier, self.request, self.overview, self.result = self.request, overview.request, overview, None
            self._memo = Memo()
            if are_other_data(earlier, self.request):
                self.goal, self.budget = None, Budget()
                self.options = self._last_workable = Options()
                self.replaced.emit(earlier)
            elif earlier:
                self._drop_outdated(earlier, self.request)
        self.resume()

    def resume(self) -> None:
        if self.request and not self.overview and not self.reading.busy:
            self._change = None
            self.reading.start(partial(look_over, self.request, None, False, cautious=False))
        elif self.studies and not (self.result or self.analysing.busy):
            self._look = None
            self.analysing.start(partial(_analyse, self.studies, self.options, self._memo))
        self.changed.emit()

    def cancel(self) -> None:
        withdrawn = self.change
        (self.reading if self.reading.busy else self.analysing).cancel()
        self._go_back(withdrawn)

    def shut_down(self) -> None:
        self.reading.shut_down()
        self.analysing.shut_down()

    def _drop_outdated(self, earlier: ImportRequest, later: ImportRequest) -> None:
        if (earlier.outcome, earlier.status, earlier.horizon) != (later.outcome, later.status, later.horizon):
            self.goal, self.options = None, replace(self.options, outcome_scale=AUTO, strategy=None, earlier=())
        if earlier.target != later.target:
            self.options = replace(self.options, earlier=())
        if (earlier.study, earlier.id) != (later.study, later.id):
            self.options = replace(self.options, left_out=(), kept=())

    def _newest(self) -> Change:
        """What a further change builds on."""
        if self.change:
            return self.change
        request = self.overview.asked if self.overview else self.request or ImportRequest(())
        return Change(lambda: request, self.overview.cache if self.overview else None)

    def _read(self, change: Change) -> None:
        self._change = change
        self.reading.start(lambda progress: look_over(change.ask(), change.cache, change.cache is not None, progress))
        self.began.emit()
        self.changed.emit()

    def _go_back(self, withdrawn: Change | None) -> None:
        if withdrawn and not self.overview:
            self.resume()  # The change took the place of reading a project's tables.
        self.changed.emit()

    def _receive_overview(self, overview: Overview) -> None:
        change = self._change
        paths = [each.path for each in overview.request.files if each.path]
        features = self.overview.studies.feature_names if self.overview and self.overview.studies else ()
        if (
            change
            and not change.alters
            and paths
            and overview.outcome_unconfirmed
            and overview.request.outcome in features
        ):
            self._go_back(change)
            self.mistaken.emit(paths, overview)
        elif overview.problem or (change and overview.outcome_unconfirmed):
            self.unsettled.emit(overview, change.role if change else "")
            self._go_back(change)
        elif change:
            self.adopt(overview)
        else:
            self.overview = overview
            self.resume()

    def _receive_look(self, look: FirstLook) -> None:
        # For a planned study it is of a source that stands in for the target.
        if self.overview and self.overview.studies and self.overview.studies.target.size:
            self._look = look
            self.changed.emit()

    def _receive_result(self, result: Analysis | InputError) -> None:
        self.result = result
        if isinstance(result, Analysis):
            self._last_workable = self.options
            if self.goal and self.goal.measure == "auc" and not result.measure.classes:
                self.goal = None
        self.changed.emit()


def are_other_data(earlier: ImportRequest | None, later: ImportRequest | None) -> bool:
    """Whether the files were replaced, and not just added to or read another way."""
    if not (earlier and later):
        return earlier is not later
    return not any(old.origin is new.origin for old in earlier.files for new in later.inputs)


def _analyse(studies: Studies, options: Options, memo: Memo, progress: Progress) -> Analysis:
    progress.report(0, "Getting ready")
    from engine.advice.analyse import analyse  # The window opens without waiting for it to load.

    return analyse(studies, progress, options, memo)
