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
from app.my_data.history import are_other_data
from app.my_data.session import DataSession
from app.window.document import OpenProject
from engine.advice.several.record import Validations
from engine.base.archive import MODEL_SUFFIX, SUMMARY_SUFFIX
from engine.base.atomic import protect_inputs
from engine.base.csv_output import Cell, write_table
from engine.base.inputs import Input
from engine.base.phrases import counted
from engine.base.progress import Progress
from engine.data.names import tidy
from engine.data.sources.summary_format import Summary, write_summary
from engine.data.studies import Studies, Study
from engine.presentation import validation_report
from engine.presentation.coefficients import coefficient_table
from engine.presentation.figures.figure import Figure
from engine.presentation.figures.figure_options import FigureOptions
from engine.presentation.first_samples import FirstSamples, choose_first
from engine.presentation.match_table import match_table
from engine.presentation.predicting import predict_file, predict_with, rank_waiting
from engine.presentation.prediction_table import PredictionTable
from engine.presentation.text.advice import loop_words, several_words
from engine.presentation.text.documents import summary_words
from engine.presentation.text.model import validation_words
from engine.project.model_file import for_export, write_models
from widgets import places
from widgets.asking.number_dialog import NumberDialog
from widgets.dialogs.figure_dialog import KIND_NAMES, FigureDialog
from widgets.dialogs.model_dialog import ModelDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog
from widgets.dialogs.record_dialog import RecordDialog
from widgets.dialogs.summary_dialog import SummaryDialog
from widgets.importing.file_kinds import FILE_FILTER
from widgets.messages import confirm_replacing
from widgets.printing.figure_files import figure_image, folder_paths, write_figure, write_figures
from widgets.printing.report_files import write_document, write_report
from widgets.regional import spreadsheet_style

_CLIPBOARD_DPI = 300
_CSV = {".csv": "CSV table"}
_DOCUMENTS = {".pdf": "PDF document", ".html": "Web page"}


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
        """Saves one figure as a file, or several into a folder."""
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

    def save_report(self, *, leave_out_sources: bool = False) -> None:
        shown, tasks = self._data.shown, self._data.tasks
        if shown and (path := places.ask_to_save(self._window, "Save report", self._named("report"), _DOCUMENTS)):

            def write(progress: Progress) -> None:
                answers, plans, kept = shown.answers, shown.plans, shown.validations
                write_report(answers, plans, path, kept, tasks, progress, leave_out_sources=leave_out_sources)

            self._write([path], write, f"Saved {path}")

    def save_coefficients(self) -> None:
        if shown := self._data.shown:
            write = partial(write_table, rows=coefficient_table(shown.analysis), style=self._options.csv)
            title = "Export the linear model's coefficients" if shown.analysis.curvature else "Export coefficients"
            which = f"{several_words.labels(shown.answers)[shown.selected]} " if len(shown.answers) > 1 else ""
            self._save(title, self._named(f"{which}coefficients"), _CSV, write)

    def save_matches(self) -> None:
        if studies := self._data.studies:
            self._save_table("Export feature matches", self._named("matches"), match_table(studies))

    def save_chosen(self) -> None:
        if shown := self._data.shown:
            save = partial(self._save_table, "Export samples to measure", self._named("to measure"))
            self._tasks.run("Listing the samples", lambda _: loop_words.chosen_table(shown.answers, shown.plans), save)

    def save_first_samples(self) -> None:
        """Chooses among samples that have only their features, and saves the list to fill in."""
        if not (draft := self._data.reader.draft):
            return
        asked, cache = draft.overview.asked, draft.overview.cache
        dialog = NumberDialog("How many samples can you measure?", self._window, whole=True)

        def save(first: FirstSamples) -> None:
            self._save_table("Export samples to measure", f"{asked.files[0].stem} to measure", first.table())

        def choose() -> None:
            job = partial(choose_first, asked, int(dialog.box.value), cache=cache)
            self._tasks.run("Choosing the samples", job, save)

        dialog.accepted.connect(choose)
        dialog.open()

    def rank(self) -> None:
        if (shown := self._data.shown) and (tasks := self._data.tasks):
            show = partial(self._show_predictions, "your study", self._project.name)
            self._tasks.run("Predicting", lambda _: rank_waiting(shown.answers, tasks), show)

    def predict(self, path: Path | None = None) -> None:
        shown, exported, request = self._data.shown, self._data.exported, self._data.request
        if not (shown or exported):
            return
        if not (path := path or places.ask_to_open(self._window, "Choose a table of new samples", FILE_FILTER)):
            return
        self._predicted_from.append(source := Input.from_path(path))
        tasks = self._data.tasks

        def job(progress: Progress) -> PredictionTable:
            if exported:
                return predict_with(source, exported.models, progress)
            assert shown
            return predict_file(source, shown.answers, tasks, progress)

        def show(predictions: PredictionTable) -> None:
            if not are_other_data(request, self._data.request):
                self._data.keep_validations(predictions.validations)
            self._show_predictions(source.name, source.stem, predictions)

        self._tasks.run("Predicting", job, show)

    def show_record(self) -> None:
        dialog = RecordDialog(loop_words.history(self._data.answers), self._data.choices.validations, self._window)
        dialog.report_button.clicked.connect(lambda: self._save_validation((dialog.validations.record,), dialog))
        _open(dialog)

    def export_model(self) -> None:
        if shown := self._data.shown:
            exported = for_export(shown.answers, shown.validations)
            kinds, write = {MODEL_SUFFIX: "Poolwise model"}, partial(write_models, exported)
            dialog = ModelDialog(exported, self._window)
            dialog.accepted.connect(partial(self._save, "Save model", self._project.name, kinds, write))
            _open(dialog)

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

    def _show_predictions(self, origin: str, name: str, predictions: PredictionTable) -> None:
        warnings: Sequence[str] = ()
        if exported := self._data.exported:
            warnings = exported.warnings
        elif shown := self._data.shown:
            # A validation on these very samples has its own place in the dialog.
            here = {record.sha256 for record in predictions.validations}
            earlier = tuple(record for record in shown.validations if record.sha256 not in here)
            warnings = validation_words.cautions(shown.answers, earlier)
        dialog = PredictionsDialog(predictions, origin, self._window, warnings)

        def write(path: Path) -> None:
            write_table(path, predictions.table(), self._options.csv)

        stem = f"{name} predictions"
        dialog.export_button.clicked.connect(lambda: self._save("Export predictions", stem, _CSV, write, dialog))
        dialog.report_button.clicked.connect(lambda: self._save_validation(predictions.validations, dialog))
        _open(dialog)

    def _save_validation(self, records: Validations, parent: QWidget) -> None:
        def write(path: Path) -> None:
            write_document(validation_report.compose(records), path)

        stem = f"{Path(records[0].validation.file).stem} validation"
        self._save("Save the validation's report", stem, _DOCUMENTS, write, parent)

    def _named(self, what: str) -> str:
        return f"{self._project.name} {what}"

    def _save_table(self, title: str, stem: str, rows: Sequence[Sequence[Cell]]) -> None:
        self._save(title, stem, _CSV, partial(write_table, rows=rows, style=self._options.csv))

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
        if draft := self._data.reader.draft:
            inputs += draft.overview.asked.inputs
        if self._project.path:
            inputs.append(Input.from_path(self._project.path))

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
