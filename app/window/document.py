"""The work in the window as a project: opening it, saving it, and not losing it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMainWindow

from app.background.save_queue import Tasks
from app.explore.page import ExplorePage
from app.my_data.history import are_other_data
from app.my_data.session import DataSession
from engine.advice.several.exported import ExportedModel
from engine.base.archive import MODEL_SUFFIX, PROJECT_SUFFIX, SUMMARY_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.errors import InputError
from engine.base.phrases import quoted
from engine.base.progress import Progress
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.examples import EXAMPLES, Example
from engine.project.model_file import read_models
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from widgets import places
from widgets.clipboard import Copied
from widgets.importing.file_kinds import DATA_PATTERNS
from widgets.messages import Button, message_box

_FILTERS = (
    f"Tables, projects and models ({DATA_PATTERNS} *{PROJECT_SUFFIX} *{MODEL_SUFFIX});;"
    f"Projects (*{PROJECT_SUFFIX});;Exported models (*{MODEL_SUFFIX});;All files (*)"
)


class OpenProject(QObject):
    opened_scenario = Signal()
    """A project with no data has been opened."""

    def __init__(self, window: QMainWindow, data: DataSession, explore: ExplorePage, tasks: Tasks) -> None:
        super().__init__(window)
        self.path: Path | None = None
        self.model_path: Path | None = None
        """The file of the exported model that was opened last."""
        self._window, self._data, self._explore, self._tasks = window, data, explore, tasks
        self._first_scenario = explore.scenario
        self._saved = self.current
        self._data.replaced.connect(self._follow_data)
        self._data.changed.connect(self._show_title)
        explore.changed.connect(self._show_title)
        self._show_title()

    @property
    def current(self) -> Project:
        chosen, answers = self._data.choices, self._data.answers
        return Project(
            request=chosen.request,
            goal=chosen.goal,
            scenario=self._explore.scenario,
            analysis=answers[0].analysis if answers else None,
            options=chosen.options,
            budget=chosen.budget,
            pins=self._explore.pins,
            more_answers=answers[1:],
            validations=chosen.validations,
        )

    @property
    def name(self) -> str:
        if self._data.exported and self.model_path:
            return self.model_path.stem
        if self.path:
            return self.path.stem
        return self._data.request.files[0].stem if self._data.request else "Untitled"

    @property
    def modified(self) -> bool:
        explore, saved = self._explore, self._saved
        return self._data_modified or (explore.scenario, explore.pins) != (saved.scenario, saved.pins)

    def choose_files(self) -> None:
        self.open(places.ask_to_open_several(self._window, "Open", _FILTERS))

    def open(self, paths: list[Path]) -> None:
        suffixes = {path.suffix.lower() for path in paths}
        if PROJECT_SUFFIX in suffixes and len(paths) > 1:
            self._tasks.refuse(InputError("Open a project by itself. You can add other files to it afterwards."))
        elif PROJECT_SUFFIX in suffixes:
            self.unless_unsaved(partial(self._read, paths[0]))
        elif MODEL_SUFFIX in suffixes and len(paths) > 1:
            self._tasks.refuse(InputError("Open the model by itself, and then give it the samples to predict."))
        elif MODEL_SUFFIX in suffixes:
            self.unless_unsaved(partial(self._read_model, paths[0]))
        elif suffixes == {SUMMARY_SUFFIX}:
            self._tasks.after(partial(self._data.add, paths))
        elif paths:
            self._replace_data(partial(self._data.open, ImportRequest.of(*paths)))

    def open_example(self, example: Example) -> None:
        self._replace_data(partial(self._data.open, example.request))

    def paste(self) -> None:
        self._replace_data(lambda: self._data.open(partial(Copied.now().added_to, ImportRequest(()))))

    def start_anew(self) -> None:
        self.unless_unsaved(partial(self._show, None, Project()))

    def save(self) -> None:
        self._once_read(lambda: self._save(self.path or self._ask_for_path()))

    def save_as(self) -> None:
        self._once_read(lambda: self._save(self._ask_for_path()))

    def unless_unsaved(self, proceed: Callable[[], object]) -> None:
        """Proceeds once the work is saved, or the user has let it go."""
        if self._tasks.busy:
            self._tasks.when_done(partial(self.unless_unsaved, proceed))
        elif not self.modified:
            proceed()
        else:
            question = f"Save your work on {quoted(self.name)} as a project first? Otherwise your changes will be lost."
            box = message_box(self._window, question, Button.Save | Button.Discard | Button.Cancel)
            box.button(Button.Discard).setText("&Don’t save")
            box.setDefaultButton(Button.Save)
            box.finished.connect(partial(self._take_answer, proceed))
            box.open()

    @property
    def _data_modified(self) -> bool:
        data, now, saved = self._data, self.current, self._saved
        results_unsaved = bool(self.path and now.analysis and now.analysis is not saved.analysis)
        being_altered = bool(data.change and not data.change.opens)
        return results_unsaved or being_altered or _choices_in(now) != _choices_in(saved)

    def _take_answer(self, proceed: Callable[[], object], answer: int) -> None:
        if answer == Button.Discard:
            proceed()
        elif answer == Button.Save:
            self.save()
            if self._tasks.busy:
                self.unless_unsaved(proceed)

    def _once_read(self, proceed: Callable[[], object]) -> None:
        """Proceeds once any change has been read, since what the user has just chosen belongs in the project."""

        def wait(progress: Progress) -> None:
            while self._data.change and not progress.cancelled.wait(0.02):
                pass

        if self._data.change:
            self._tasks.run("Waiting for the files to be read", wait, lambda _: self._once_read(proceed))
        else:
            proceed()

    def _replace_data(self, proceed: Callable[[], object]) -> None:
        """Goes on unless changes would be lost.

        New data leave the scenario as it is, so only the data's own changes are at stake.
        """
        self._tasks.after(lambda: self.unless_unsaved(proceed) if self._data_modified else proceed())

    def _ask_for_path(self) -> Path | None:
        return places.ask_to_save(self._window, "Save project", self.name, {PROJECT_SUFFIX: "Poolwise project"})

    def _save(self, path: Path | None) -> None:
        if path is None:
            return
        project, overview = self.current, self._data.overview

        def write(progress: Progress) -> None:
            protect_inputs([path], project.request.inputs if project.request else ())
            write_project(project, path, progress, overview.cache if overview else None)

        self._tasks.run(f"Saving {path.name}", write, lambda _: self._note_saved(path, project))

    def _note_saved(self, path: Path, project: Project) -> None:
        places.remember_file(path)
        self._tasks.announce(f"Saved {path}")
        if not (project.request and are_other_data(project.request, self._data.request)):
            self.path, self._saved = path, project
            self._show_title()

    def _read(self, path: Path) -> None:
        self._tasks.run(f"Opening {path.name}", lambda _: read_project(path), partial(self._show, path))

    def _read_model(self, path: Path) -> None:
        self._tasks.run(f"Opening {path.name}", lambda _: read_models(path), partial(self._show_model, path))

    def _show_model(self, path: Path, exported: ExportedModel) -> None:
        self._show(None, Project())
        self.model_path = path
        self._data.restore(Project(), exported)
        places.remember_file(path)

    def _show(self, path: Path | None, project: Project) -> None:
        self._explore.show_scenario(project.scenario or self._first_scenario)
        self._explore.show_pins(project.pins)
        self._data.restore(project)
        self.path, self._saved = path, self.current
        self._show_title()
        if path:
            places.remember_file(path)
            if not project.request:
                self.opened_scenario.emit()

    def _follow_data(self, earlier: ImportRequest | None) -> None:
        assert self._data.request
        if earlier:
            self.path = None  # Or saving would replace the project's data with unrelated ones.
        paths = [source.path for source in self._data.request.inputs]
        if paths in ([source.path for source in example.request.inputs] for example in EXAMPLES):
            self._saved = Project(self._data.request, scenario=self._saved.scenario, pins=self._saved.pins)
        elif len(paths) == 1 and paths[0]:
            places.remember_file(paths[0])

    def _show_title(self) -> None:
        self._window.setWindowTitle(f"{self.name}[*] – Poolwise")
        self._window.setWindowModified(self.modified)


def _choices_in(project: Project) -> tuple[object, ...]:
    return project.request, project.goal, project.options, project.budget, project.validations
