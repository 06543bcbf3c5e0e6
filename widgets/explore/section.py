"""A titled group of controls, each tied to a part of the scenario."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from engine.base.errors import InputError
from engine.theory.scenario import Scenario
from widgets.explore.controls import Choice, LimitedBox, NumberList, NumberSlider, Tick, with_tip
from widgets.explore.table import NumberTable
from widgets.icons import icon
from widgets.text import explained_label, plain_label, plain_tip

Control = Choice | LimitedBox | NumberList | NumberSlider | NumberTable | Tick
_BESIDE = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
Reader = Callable[[Scenario], Any]
Writer = Callable[[Scenario, Any], Scenario]


class Section(QWidget):
    edited = Signal(object)
    """Carries the new scenario. A change that makes none is refused here, beside its control."""

    def __init__(self, title: str, tip: str, *, folded: bool = True) -> None:
        super().__init__()
        self.controls: dict[str, Control] = {}
        self._readers: list[tuple[Control, Reader]] = []
        self._scenario: Scenario | None = None
        self.header = with_tip(QToolButton(), tip)
        self.header.setText(title)
        self.header.setCheckable(True)
        self.header.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.header.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.header.setProperty("role", "fold")
        self.header.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.error = plain_label(role="error")
        self._body = QWidget()
        self._grid = QGridLayout(self._body)
        self._grid.setContentsMargins(4, 2, 0, 8)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnMinimumWidth(0, self.fontMetrics().horizontalAdvance("Source samples "))
        self._grid.setColumnStretch(1, 1)
        self._rows = 0
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.header)
        layout.addWidget(self._body)
        self.header.toggled.connect(self._unfold)
        self.header.setChecked(not folded)
        self._unfold(not folded)

    def add(self, name: str, tip: str, control: Control, read: Reader, write: Writer) -> None:
        """Adds a control.

        `read` takes the control's value from a scenario; `write` gives the scenario with a new value.
        """
        row, self._rows = self._rows, self._rows + 2  # The row between is for an error.
        control.setAccessibleName(name)
        control.setToolTip(plain_tip(tip))
        if isinstance(control, Tick | NumberTable):
            self._grid.addWidget(control, row, 0, 1, 2)
        else:
            alignment = Qt.AlignmentFlag.AlignLeft if isinstance(control, LimitedBox) else Qt.AlignmentFlag(0)
            self._grid.addWidget(control, row, 1, alignment)
            self._grid.addWidget(explained_label(name, tip), row, 0, _BESIDE)
        self.controls[name] = control
        self._readers.append((control, read))
        control.edited.connect(lambda value: self._write(write, value, row + 1))

    def add_widget(self, widget: QWidget) -> None:
        """Adds a widget that is tied to no part of the scenario."""
        self._grid.addWidget(widget, self._rows, 0, 1, 2)
        self._rows += 1

    def show_scenario(self, scenario: Scenario) -> None:
        self._scenario = scenario
        if self.error.text():
            self.error.clear()
            self.error.hide()
        self._refresh()

    def _write(self, write: Writer, value: object, error_row: int) -> None:
        assert self._scenario
        try:
            scenario = write(self._scenario, value)
        except InputError as error:
            self._refresh()
            self._grid.removeWidget(self.error)
            self._grid.addWidget(self.error, error_row, 0, 1, 2)
            self.error.setText(str(error))
            self.error.show()
        else:
            self.edited.emit(scenario)

    def _refresh(self) -> None:
        # Folded sections catch up when they open, which keeps a moving slider quick.
        if self._scenario and self.header.isChecked():
            for control, read in self._readers:
                control.show_value(read(self._scenario))

    def _unfold(self, unfolded: bool) -> None:
        self.header.setIcon(icon("chevron-down" if unfolded else "chevron-right", "muted"))
        self._body.setVisible(unfolded)
        self._refresh()
