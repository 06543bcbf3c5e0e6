"""The program's one box for a typed number. Qt's spin boxes drop the keys that they reject, so that 0,2 becomes 2."""

import math
import re

from PySide6.QtCore import QEvent, QLocale, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QToolTip

from engine.base.errors import InputError
from engine.base.phrases import quoted
from widgets.text import plain_tip

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_LIKE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_PAUSE_MILLISECONDS = 900


def number_text(value: float) -> str:
    """Writes a number with the system's decimal mark and no grouping, so that it reads back as it is shown."""
    text = f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text).replace(".", QLocale().decimalPoint())


def read_number(text: str) -> float:
    """Takes either decimal mark, except where the one that is not the system's may be marking thousands."""
    text, mark = text.strip().replace("−", "-"), QLocale().decimalPoint()
    if not _NUMBER.fullmatch(text):
        raise InputError(f"Type a number such as 0{mark}25, 1500 or 1e-3, with no mark between the thousands.")
    if (found := _LIKE_THOUSANDS.fullmatch(text)) and found[1] != mark:
        whole, decimal = text.replace(found[1], ""), text.replace(found[1], mark)
        raise InputError(f"{quoted(text)} can be read in two ways. Type {whole} or {decimal}.")
    return float(text.replace(",", "."))


class NumberBox(QLineEdit):
    """What it cannot read stays in view, marked and explained, and changes nothing.

    A number is taken on Enter or on leaving the box or, if the box is `live`, as it is typed. The arrow keys step it.
    """

    edited = Signal(object)
    """Carries the user's new number, an `int` if the box is for whole ones. Not emitted by `show_value`."""

    def __init__(self, low: float, high: float, *, whole: bool = False, unit: str = "", live: bool = False) -> None:
        super().__init__()
        self.low, self.high, self.whole, self.unit = low, high, whole, unit
        self.value, self.problem = low, ""
        self._before_typing = low
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._take)
        self.editingFinished.connect(self._take)
        if live:
            self.textEdited.connect(lambda: self._take(finished=False))

    def show_value(self, value: float) -> None:
        # What the user is typing is rewritten only if the number has changed under it.
        if value != self.value or not self.text() or (self.problem and not self.hasFocus()):
            self.value = value
            self._restore()

    def show_nothing(self) -> None:
        """Empties the box, for a number that may be left out."""
        self._pause.stop()
        self.value = self._before_typing = math.nan
        self.clear()
        self.setModified(False)
        self._mark("")

    def confirm(self) -> bool:
        """Returns whether what stands in the box is its value. If not, the user is led back to it."""
        self._take()
        if self.problem:
            self.setFocus()
        return not self.problem

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.problem:
            self._explain()
            return True
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and _undoes(event):
            return False  # The window's Undo comes before that of the box's own text.
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if key == Qt.Key.Key_Up else -1)
        elif key == Qt.Key.Key_Escape and self.problem:
            self._restore()
        else:
            super().keyPressEvent(event)
            if self.problem and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()  # Or a dialog would go ahead with the number from before.

    def _read(self) -> float:
        value = read_number(self.text().strip().removesuffix(self.unit.strip()))
        if not (self.low <= value <= self.high and math.isfinite(value)) or (self.whole and not value.is_integer()):
            low, high = number_text(self.low), number_text(self.high)
            limits = f"from {low} to {high}" if math.isfinite(self.high) else f"of at least {low}"
            raise InputError(f"Type a {'whole number' if self.whole else 'number'} {limits}.")
        return value

    def _take(self, *, finished: bool = True) -> None:
        self._pause.stop()
        if not self.isModified():  # Merely passing through must not round the value to the digits shown.
            return
        try:
            value = self._read()
        except InputError as error:
            if finished:
                self._change(self._before_typing)  # A live box has taken 0.9 on the way to 0.9x.
                self._mark(str(error))
            else:
                self._pause.start()
        else:
            self._mark("")
            self._change(value)
            if finished:
                self._before_typing = self.value

    def _step(self, direction: int) -> None:
        """Changes the value by one in its second significant digit."""
        self._take()
        if math.isnan(self.value):
            return
        size = 10 ** math.floor(math.log10(abs(self.value * (1 + direction * 1e-9))) - 1) if self.value else 0.1
        stepped = float(f"{self.value + direction * (1 if self.whole else size):.12g}")
        self._change(min(max(stepped, self.low), self.high))
        self._restore()

    def _change(self, value: float) -> None:
        if value != self.value and not math.isnan(value):
            self.value = int(value) if self.whole else value
            self.edited.emit(self.value)

    def _restore(self) -> None:
        self._before_typing = self.value
        self.setText("" if math.isnan(self.value) else number_text(self.value) + self.unit)
        self._mark("")

    def _explain(self) -> None:
        if self.isVisible():
            QToolTip.showText(self.mapToGlobal(QPoint(0, self.height() // 2)), plain_tip(self.problem), self)

    def _mark(self, problem: str) -> None:
        if problem:
            QTimer.singleShot(0, self, self._explain)  # After any move of the focus, which would hide it.
        if problem != self.problem:
            if not problem:
                QToolTip.hideText()
            self.problem = problem
            self.setAccessibleDescription(problem)
            self.setProperty("role", "error" if problem else "")
            self.style().polish(self)


def _undoes(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo)
