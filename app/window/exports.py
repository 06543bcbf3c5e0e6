"""What the window does when asked for a figure, a report, predictions or a summary. It is imported on first use."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QDialog, QWidget

from app.background.jobs import JobRunner
from app.background.save_queue import Tasks
from app.my_data.session import DataSession
from app.window.document import OpenProject
from engine.advice.several.answers import Answer, Answers
from engine.advice.several.plans import Plans, plan_all
from engine.base.archive import SUMMARY_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.csv_output import Cell, write_table
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.data.names import tidy
from engine.data.sources.summary_format import Summary, write_summary
from engine.data.studies import Studies, Study
from engine.presentation.coefficients import coefficient_table
from engine.presentation.figures.figure import Figure
from engine.presentation.figures.figure_options import FigureOptions
from engine.presentation.match_table import match_table
from engine.presentation.predicting import predict_file, rank_waiting
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text import summary_words
from engine.presentation.text.loop_words import chosen_table
from widgets import places
from widgets.dialogs.figure_dialog import KIND_NAMES, FigureDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog
from widgets.dialogs.summary_dialog import SummaryDialog
from widgets.importing.file_kinds import FILE_FILTER
from widgets.messages import confirm_replacing
from widgets.printing.figure_files import figure_image, folder_paths, write_figure, write_figures
from widgets.printing.report_files import write_report
from widgets.regional import spreadsheet_style

_CLIPBOARD_DPI = 300
_CSV = {".csv": "CSV table"}


class Exports(QObject):
    def __init__(self, window: QWidget, data: DataSession, project: OpenProject, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._data, self._project, self._tasks = window, data, project, tasks
        self._options = FigureOptions(csv=spreadsheet_style())
        self._predicted_from: list[Input] = []

    def copy_figure(self, figure: Figure) -> None:
        def place(image: QImage) -> None:
            QGuiApplication.clipboard().setImage(image)
            self._tasks.announce("Copied the figure. Paste it into a document or a slide.")

        options = replace(self._options, dpi=_CLIPBOARD_DPI)
        self._tasks.run("Copying the figure", lambda _: figure_image(figure, options), place)

    def export_figures(self, figures: Sequence[Figure]) -> None:
        """One goes to a file, and several to a folder."""
        dialog = FigureDialog(figures, self._options, self._window)

        def export() -> None:
            self._options = dialog.options
            if len(figures) > 1:
                self._save_figures(figures, dialog.kinds)
            else:
                self.save_figure(figures[0], dialog.kinds[0])

        dialog.accepted.connect(export)
        _open(dialog)

    def save_figure(self, figure: Figure, kind: str) -> None:
        write = partial(write_figure, figure, options=self._options)
        self._save("Export figure", figure.key, {f".{kind}": KIND_NAMES[kind]}, write)

    def save_report(self) -> None:
        analysis, plan, request = self._data.analysis, self._data.plan, self._data.request
        if analysis and plan and request:
            kinds = {".pdf": "PDF document", ".html": "Web page"}
            if path := places.ask_to_save(self._window, "Save report", f"{self._project.name} report", kinds):
                write = partial(write_report, *self._planned(), path, (), None)
                self._write([path], write, f"Saved {path}")

    def save_coefficients(self) -> None:
        if analysis := self._data.analysis:
            write = partial(write_table, rows=coefficient_table(analysis), style=self._options.csv)
            title = "Export the linear model's coefficients" if analysis.curvature else "Export coefficients"
            self._save(title, f"{self._project.name} coefficients", _CSV, write)

    def save_matches(self) -> None:
        if studies := self._data.studies:
            write = partial(write_table, rows=match_table(studies), style=self._options.csv)
            self._save("Export feature matches", f"{self._project.name} matches", _CSV, write)

    def save_chosen(self) -> None:
        analysis, plan, request = self._data.analysis, self._data.plan, self._data.request
        if analysis and plan and request:

            def save(rows: list[tuple[Cell, ...]]) -> None:
                write = partial(write_table, rows=rows, style=self._options.csv)
                self._save("Export samples to measure", f"{self._project.name} to measure", _CSV, write)

            self._tasks.run("Listing the samples", lambda _: chosen_table(*self._planned()), save)

    def rank(self) -> None:
        if self._data.analysis:
            answers = self._planned()[0]
            show = partial(self._show_predictions, "your study", self._project.name)
            self._tasks.run("Predicting", lambda _: rank_waiting(answers), show)

    def predict(self, path: Path | None = None) -> None:
        analysis, request = self._data.analysis, self._data.request
        title = "Choose a table of new samples"
        if analysis and request and (path := path or places.ask_to_open(self._window, title, FILE_FILTER)):
            self._predicted_from.append(source := Input.from_path(path))

            def job(progress: Progress) -> PredictionTable:
                return predict_file(source, (Answer(request, analysis),), None, progress)

            def show(predictions: PredictionTable) -> None:
                if predictions.validations:
                    self._data.validate(analysis, predictions.validations[0].validation)
                self._show_predictions(source.name, source.stem, predictions)

            self._tasks.run("Predicting", job, show)

    def export_summary(self) -> None:
        if not (studies := self._data.studies):
            return
        offered = studies.with_rows
        dialog = SummaryDialog([study.name for study in offered], self._window)
        runner = JobRunner(self)
        newest: list[Summary] = []

        def summarise() -> None:
            study = offered[dialog.study_box.currentIndex()]
            runner.start(partial(_summarise, studies, study, dialog.exact_box.isChecked()))

        def show(summary: Summary) -> None:
            newest[:] = [summary]
            rows = offered[dialog.study_box.currentIndex()].size
            dialog.show_draft(summary_words.contents(summary, rows), summary_words.cautions(summary))

        def save() -> None:
            summary = replace(newest[0], study=tidy(dialog.name_box.text()) or newest[0].study)
            kinds = {SUMMARY_SUFFIX: "Poolwise summary"}
            self._save("Save summary", summary.study, kinds, partial(write_summary, summary))

        runner.succeeded.connect(show)
        runner.refused.connect(lambda error: dialog.show_refusal(str(error)))
        dialog.changed.connect(summarise)
        dialog.accepted.connect(save)
        dialog.finished.connect(runner.cancel)
        summarise()
        _open(dialog)

    def _planned(self) -> tuple[Answers, Plans]:
        analysis, request, choices = self._data.analysis, self._data.request, self._data.choices
        answers = (Answer(request, analysis),) if request and analysis else ()
        return answers, plan_all(answers, choices.goal, choices.budget)

    def _show_predictions(self, origin: str, name: str, predictions: PredictionTable) -> None:
        dialog = PredictionsDialog(predictions, origin, self._window)

        def write(path: Path) -> None:
            write_table(path, predictions.table(), self._options.csv)

        stem = f"{name} predictions"
        dialog.export_button.clicked.connect(lambda: self._save("Export predictions", stem, _CSV, write, dialog))
        _open(dialog)

    def _save_figures(self, figures: Sequence[Figure], kinds: Sequence[str]) -> None:
        if not (folder := places.ask_for_folder(self._window, "Choose a folder for the figures")):
            return
        paths = folder_paths(figures, folder, kinds)
        taken = [path.name for path in paths if path.exists()]
        question = f"Replace {counted(len(taken), 'file')} in {folder.name}, such as {''.join(taken[:1])}?"
        if not taken or confirm_replacing(self._window, question):
            write = partial(write_figures, figures, folder, kinds, self._options)
            self._write(paths, write, f"Exported {len(figures)} figures to {folder}")

    def _save(
        self,
        title: str,
        stem: str,
        kinds: dict[str, str],
        write: Callable[[Path], None],
        parent: QWidget | None = None,
    ) -> None:
        if path := places.ask_to_save(parent or self._window, title, stem, kinds):
            self._write([path], lambda _: write(path), f"Saved {path}")

    def _write(self, paths: Sequence[Path], write: Callable[[Progress], None], notice: str) -> None:
        inputs = [*self._predicted_from, *(self._data.request.inputs if self._data.request else ())]
        inputs += [Input.from_path(self._project.path)] if self._project.path else []

        def job(progress: Progress) -> None:
            protect_inputs(paths, inputs)
            write(progress)

        self._tasks.run(f"Writing {paths[0].name}", job, lambda _: self._tasks.announce(notice))


def _open(dialog: QDialog) -> None:
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def _summarise(studies: Studies, study: Study, exact: bool, progress: Progress) -> Summary:
    from engine.advice.summarise import summarise  # A figure need not wait for the analysis to load.

    return summarise(studies, study, progress, exact=exact)
