"""Keeps the import dialog supplied: each change that the user asks for is read in the background."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QDialog, QWidget

from app.background.jobs import JobRunner
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.preview import Overview, look_over
from widgets.clipboard import Copied
from widgets.importing.dialog import ImportDialog


class ImportSettings(QObject):
    accepted = Signal(object)
    """Carries the `Overview` that the user imported."""

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self.dialog: ImportDialog | None = None
        self._owner = owner
        self._runner = JobRunner(self)
        self._copied: Copied | None = None

    def open(self, overview: Overview | None) -> None:
        if not overview:
            return
        self.close()
        self.dialog = dialog = ImportDialog(overview, self._owner)
        dialog.change_requested.connect(self._read)
        dialog.paste_requested.connect(lambda request: self._read(request, Copied.now()))
        dialog.job_bar.cancel_requested.connect(self._stop_reading)
        dialog.finished.connect(self._finish)
        self._runner.succeeded.connect(dialog.show_overview)
        self._runner.refused.connect(dialog.show_refusal)
        self._runner.busy_changed.connect(dialog.set_busy)
        self._runner.progressed.connect(dialog.job_bar.show_progress)
        dialog.open()

    def close(self) -> None:
        if self.dialog:
            self.dialog.reject()

    def shut_down(self) -> None:
        self.close()
        self._runner.shut_down()

    def _read(self, request: ImportRequest, copied: Copied | None = None) -> None:
        # A paste that is still being read joins the change that overtakes it.
        self._copied = pasted = copied or (self._copied if self._runner.busy else None)
        if self.dialog:
            cache = self.dialog.overview.cache
            self._runner.start(
                lambda progress: look_over(pasted.added_to(request) if pasted else request, cache, True, progress)
            )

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
