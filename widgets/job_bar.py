"""Shows how far background work has come, with a button to stop it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget

from widgets.text import plain_label

_STEPS = 1000


class JobBar(QWidget):
    """Hidden while idle. Connect a runner's `busy_changed` to `set_busy` and its `progressed` to `show_progress`."""

    cancel_requested = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._stage = plain_label(role="muted", wrap=False)
        self._bar = QProgressBar()
        self._bar.setRange(0, _STEPS)
        self._bar.setTextVisible(False)
        self._bar.setFixedHeight(8)
        self._bar.setAccessibleName("Progress")
        self.cancel_button = QPushButton("Cancel")
        self.cancel_button.clicked.connect(self.cancel_requested)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._bar, 1)
        layout.addWidget(self._stage, 1)
        layout.addWidget(self.cancel_button)
        self.hide()

    def set_busy(self, busy: bool) -> None:
        self.show_progress(0, "Working")
        self.setVisible(busy)

    def show_progress(self, fraction: float, stage: str) -> None:
        self._bar.setValue(round(fraction * _STEPS))
        self._stage.setText(f"{stage}…")
