"""Reads each change to the data in the background, and holds it back for as long as it raises a question."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from app.background.jobs import JobRunner
from app.my_data.history import are_other_data
from engine.base.choices import NeedsChoice
from engine.data.choices.request import ImportRequest
from engine.data.reading.table_cache import TableCache
from engine.data.rows.scans import NoOutcomeYet
from engine.presentation.importing.preview import Overview, look_over
from engine.presentation.importing.questions import Question, question_of


@dataclass(frozen=True)
class Change:
    name: str
    """In words that follow "Undo"."""
    ask: Callable[[], ImportRequest]
    """Called in the background, since a large paste takes seconds to convert."""
    cache: TableCache | None = None
    """That of the tables which it builds on. Names that no longer apply are then guessed anew."""
    opens: bool = False
    """Whether it brings other files in place of the open ones."""


@dataclass(frozen=True)
class Draft:
    """A change that has been read, and that waits for the user's answer."""

    change: Change
    overview: Overview
    question: Question


class ChangeReader(QObject):
    settled = Signal(object, object)
    """Carries an `Overview` that needs no more help, and its `Change`."""
    asked = Signal()
    failed = Signal(object)
    """Carries the `InputError` of a change that has nothing to show and that no choice would mend."""
    mistaken = Signal(object, object)
    """Carries the paths and the `Draft` of files that were to be opened, but hold only the open study's features."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = JobRunner(self)
        self.draft: Draft | None = None
        self._change: Change | None = None
        self._open: ImportRequest | None = None
        self._features: tuple[str, ...] = ()
        self.runner.succeeded.connect(self._receive)
        self.runner.refused.connect(self.failed)

    @property
    def change(self) -> Change | None:
        """Gives the change that is being read."""
        return self._change if self.runner.busy else None

    def read(self, change: Change, open_request: ImportRequest | None, open_features: tuple[str, ...]) -> None:
        self._change, self._open, self._features = change, open_request, open_features
        self.runner.start(lambda progress: look_over(change.ask(), change.cache, change.cache is not None, progress))

    def ask_about(self, draft: Draft) -> None:
        self.draft = draft
        self.asked.emit()

    def drop(self) -> None:
        self.draft = None
        self.runner.cancel()

    def _receive(self, overview: Overview) -> None:
        change, problem = self._change, overview.problem
        assert change
        self._change = None  # It holds the tables that came before.
        earlier = None if are_other_data(self._open, overview.request) else self._open
        paths = [source.path for source in overview.request.files if source.path]
        shows_something = any(view.table or view.lines for view in overview.files)
        if not (question := question_of(overview, earlier)):
            self.draft = None
            self.settled.emit(overview, change)
        elif problem and not (shows_something or isinstance(problem, NeedsChoice)):
            self.failed.emit(problem)
        elif self._holds_only_features(change, overview) and paths:
            self.mistaken.emit(paths, Draft(change, overview, question))
        else:
            self.ask_about(Draft(change, overview, question))

    def _holds_only_features(self, change: Change, overview: Overview) -> bool:
        just_opened = change.opens and change.cache is None
        if isinstance(overview.problem, NoOutcomeYet):
            names = (column.name for view in overview.files for column in view.columns)
            return just_opened and not set(self._features).isdisjoint(names)
        return just_opened and overview.outcome_unconfirmed and overview.request.outcome in self._features
