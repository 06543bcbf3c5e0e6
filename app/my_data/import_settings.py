"""Keeps the import dialog supplied: each change that the user asks for is read in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from app.background.jobs import JobRunner
from engine.data.columns.request import ImportRequest
from engine.data.importing.preview import Overview, look_over
from widgets.importing.dialog import ImportDialog


class ImportSettings(QObject):
    accepted = Signal(object)
    """Carries the `Overview` that the user imported."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.dialog: ImportDialog | None = None
        self._owner = owner
        self._runner = JobRunner(self)

    def open(self, overview: Overview | None) -> None:
        if not overview:
            return
        self.close()
        self.dialog = dialog = ImportDialog(overview, self._owner)
        dialog.change_requested.connect(self._read)
        dialog.job_bar.cancel_requested.connect(self._stop_reading)
        dialog.finished.connect(self._finish)
        self._runner.succeeded.connect(dialog.show_overview)
        self._runner.busy_changed.connect(dialog.set_busy)
        self._runner.progressed.connect(dialog.job_bar.show_progress)
        dialog.open()

    def close(self) -> None:
        if self.dialog:
            self.dialog.reject()

    def shut_down(self) -> None:
        self.close()
        self._runner.shut_down()

    def _read(self, request: ImportRequest) -> None:
        if self.dialog:
            self._runner.start(partial(look_over, request, self.dialog.overview.cache, True))

    def _stop_reading(self) -> None:
        self._runner.cancel()
        if self.dialog:
            self.dialog.show_overview(self.dialog.overview)

    def _finish(self, result: int) -> None:
        self._runner.cancel()
        dialog, self.dialog = self.dialog, None
        if dialog:
            dialog.deleteLater()
            if result == QDialog.DialogCode.Accepted:
                self.accepted.emit(dialog.overview)
