"""Small input widgets. Each emits `edited` for the user's changes alone, never for `show_value`."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from engine.theory.parameters import ANGLE, Limits
from widgets.number_box import NumberBox, number_text, read_number
from widgets.text import plain_tip

_Widget = TypeVar("_Widget", bound=QWidget)


def with_tip(widget: _Widget, tip: str) -> _Widget:
    widget.setToolTip(plain_tip(tip))
    return widget


def typed_number(entry: str | float) -> float:
    """Returns what was typed in a cell or a list. A whole number is an `int`, as sizes must be."""
    value = read_number(entry) if isinstance(entry, str) else float(entry)
    return int(value) if value.is_integer() else value


def typed_rows(rows: Sequence[Sequence[str | float]]) -> list[list[float]]:
    return [[typed_number(cell) for cell in row] for row in rows]


def round_stops(low: float, high: float, *, zero: bool = False, whole: bool = False) -> list[float]:
    """Returns round numbers from `low` to `high`, about evenly spaced on a log scale."""
    leads = (*range(100, 200, 5), *range(200, 500, 10), *range(500, 1000, 25))
    stops = {float(f"{lead}e{power}") for power in range(-8, 8) for lead in leads}
    within = sorted(stop for stop in stops if low <= stop <= high and (stop.is_integer() or not whole))
    return [0.0, *within] if zero else within


class _NoWheel:
    def wheelEvent(self, event: QWheelEvent, /) -> None:
        # The wheel scrolls the panel, and must not change whichever control passes under the pointer.
        event.ignore()


class _Slider(_NoWheel, QSlider): ...


class LimitedBox(NumberBox):
    """A narrow number box for one of a scenario's numbers."""

    def __init__(self, limits: Limits, digits: int = 8) -> None:
        super().__init__(limits.low, limits.high, whole=limits.whole, unit="°" if limits is ANGLE else "")
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + 8)

    def show_value(self, value: float | None) -> None:
        """Shows the number. None means that the number is not the user's to set just now."""
        self.setEnabled(value is not None)
        if value is None:
            self.clear()
        else:
            super().show_value(value)

    def set_limits(self, limits: Limits) -> None:
        self.low, self.high, self.whole = limits.low, limits.high, limits.whole


class NumberSlider(QWidget):
    """A slider over round values, and a box that takes any value within the limits."""

    edited = Signal(object)

    def __init__(self, limits: Limits, stops: Sequence[float]) -> None:
        super().__init__()
        self._stops = np.array(stops, float)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(stops) - 1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box = LimitedBox(limits)
        self.setFocusProxy(self.slider)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.box)
        self.slider.valueChanged.connect(lambda index: self.edited.emit(typed_number(self._stops[index])))
        self.box.edited.connect(self.edited)

    def setAccessibleName(self, name: str) -> None:
        self.slider.setAccessibleName(f"{name} slider")
        self.box.setAccessibleName(name)

    def show_value(self, value: float | None) -> None:
        self.setEnabled(value is not None)
        self.box.show_value(value)
        if value is not None:
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(np.abs(self._stops - value).argmin()))


class Choice(_NoWheel, QComboBox):
    edited = Signal(object)

    def __init__(self, options: Sequence[tuple[str, Any]], placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxVisibleItems=20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        # Kept on this side, since Qt would hand an enum back as plain text.
        self._values = [value for _, value in options]
        self.addItems([text for text, _ in options])
        self.activated.connect(lambda index: self.edited.emit(self._values[index]))

    def show_value(self, value: object) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()


class Tick(QCheckBox):
    edited = Signal(object)

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)


class NumberList(QLineEdit):
    """Emits the words typed, split at spaces or semicolons. A comma within a word is a decimal mark."""

    edited = Signal(object)

    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.editingFinished.connect(self._finish)

    def show_value(self, values: Sequence[float] | None) -> None:
        self.setEnabled(values is not None)
        self.setText("; ".join(number_text(value) for value in values or ()))

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit([word.removesuffix(",") for word in self.text().replace(";", " ").split()])
