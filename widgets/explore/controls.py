"""Small input widgets. Each emits `edited` for the user's changes alone, never for `show_value`."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QLocale, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLineEdit,
    QSlider,
    QWidget,
)

from engine.theory.parameters import ANGLE, Limits
from widgets.text import plain_tip

_SHOWN_DIGITS = 6
_Widget = TypeVar("_Widget", bound=QWidget)


def with_tip(widget: _Widget, tip: str) -> _Widget:
    widget.setToolTip(plain_tip(tip))
    return widget


def number_text(value: float, locale: QLocale) -> str:
    """With the locale's decimal mark, and no exponent or grouping, so that it reads back as it is."""
    digits = None if value == round(value) else _SHOWN_DIGITS
    text = np.format_float_positional(float(value), digits, fractional=False, trim="-")
    return text.replace(".", locale.decimalPoint())


def round_stops(low: float, high: float, *, zero: bool = False, whole: bool = False) -> list[float]:
    """Round numbers from `low` to `high`, about evenly spaced on a log scale."""
    leads = (*range(100, 200, 5), *range(200, 500, 10), *range(500, 1000, 25))
    stops = {float(f"{lead}e{power}") for power in range(-8, 8) for lead in leads}
    return [0.0] * zero + sorted(stop for stop in stops if low <= stop <= high and (stop.is_integer() or not whole))


class _NoWheel:
    def wheelEvent(self, event: QWheelEvent, /) -> None:
        # The wheel scrolls the panel, and must not change whichever control passes under the pointer.
        event.ignore()


class _Slider(_NoWheel, QSlider): ...


class NumberBox(_NoWheel, QDoubleSpinBox):
    edited = Signal(object)

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.setKeyboardTracking(False)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.setCorrectionMode(QAbstractSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 8) + 8)
        self.setSuffix("°" if limits is ANGLE else "")
        # A disabled box has no value to show, such as the penalty while it is being tuned.
        palette = QPalette()
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole.Text, Qt.GlobalColor.transparent)
        self.setPalette(palette)
        self.set_limits(limits)
        self.valueChanged.connect(lambda value: self.edited.emit(int(value) if not self.decimals() else value))

    def set_limits(self, limits: Limits) -> None:
        with QSignalBlocker(self):
            self.setDecimals(0 if limits.whole else 12)
            self.setRange(limits.low, limits.high)
            kinds = QAbstractSpinBox.StepType
            self.setStepType(kinds.DefaultStepType if limits.whole else kinds.AdaptiveDecimalStepType)

    def show_value(self, value: float) -> None:
        if value != self.value():
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return number_text(value, self.locale())

    def valueFromText(self, text: str) -> float:
        # Merely passing through the box must not round its value to the digits shown.
        return self.value() if text == self.textFromValue(self.value()) + self.suffix() else super().valueFromText(text)

    def stepBy(self, steps: int) -> None:
        # From zero, the adaptive step would be the twelfth decimal.
        if self.decimals() and self.value() == 0:
            self.setValue(0.1 * steps)
        else:
            super().stepBy(steps)


class NumberSlider(QWidget):
    """A slider over round values, and a box that takes any value within the limits."""

    edited = Signal(object)

    def __init__(self, limits: Limits, stops: Sequence[float]) -> None:
        super().__init__()
        self._stops = np.array(stops, float)
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, len(stops) - 1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.box = NumberBox(limits)
        self.setFocusProxy(self.slider)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.box)
        self.slider.valueChanged.connect(lambda index: self.box.setValue(self._stops[index]))
        self.box.edited.connect(self.edited)

    def setAccessibleName(self, name: str) -> None:
        self.slider.setAccessibleName(f"{name} slider")
        self.box.setAccessibleName(name)

    def show_value(self, value: float | None) -> None:
        """None means that the number is not the user's to set just now."""
        self.setEnabled(value is not None)
        if value is not None:
            self.box.show_value(value)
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
    """Emits the words typed, split at spaces or semicolons, or at commas unless that is the decimal mark."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.editingFinished.connect(self._finish)

    def show_value(self, values: Sequence[float] | None) -> None:
        self.setEnabled(values is not None)
        self.setText("; ".join(number_text(value, self.locale()) for value in values or ()))

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            text = self.text() if self.locale().decimalPoint() == "," else self.text().replace(",", " ")
            self.edited.emit(text.replace(";", " ").split())
