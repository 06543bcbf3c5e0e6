"""Drop-down lists that stay quick and narrow with 20,000 long names in them, and a form of such lists."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFormLayout, QListView, QStyle, QStyleOptionComboBox, QStylePainter, QWidget

from engine.presentation.importing.fields import Field
from engine.presentation.text.picks import TickedNames
from widgets.asking.completing import complete
from widgets.buttons import row
from widgets.text import explained_label, plain_tip

_ARROW_AND_MARGINS = 38
_MOST_MEASURED, _WIDEST_LIST = 200, 480


class ChoiceBox(QComboBox):
    picked = Signal(object)
    """Carries the change that the user has asked for."""

    def __init__(self) -> None:
        super().__init__()
        self._field: Field | None = None
        self._shown = -1
        self._names = QStringListModel(self)
        self.setModel(self._names)
        view = QListView()
        view.setUniformItemSizes(True)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setView(view)
        self.setMaxVisibleItems(16)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._announce)

    def show_field(self, field: Field) -> None:
        self._field = field
        self.setAccessibleName(field.label)
        self.setToolTip(plain_tip(field.tip))
        self.setPlaceholderText(field.placeholder)
        if (texts := list(field.offers.values())) != self._names.stringList():
            self._names.setStringList(texts)
        self._shown = list(field.offers).index(field.current) if field.current in field.offers else -1
        self.setCurrentIndex(self._shown)

    def showPopup(self) -> None:
        widths = (self.fontMetrics().horizontalAdvance(text) for text in self._names.stringList()[:_MOST_MEASURED])
        self.view().setMinimumWidth(min(max(widths, default=0) + _ARROW_AND_MARGINS, _WIDEST_LIST))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints the box. A name that is too long loses its middle, where Qt would cut off its end."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.width() - _ARROW_AND_MARGINS + 4
        text = self.fontMetrics().elidedText(self._face(), Qt.TextElideMode.ElideMiddle, room)
        option.currentText = text  # type: ignore[attr-defined]
        painter = QStylePainter(self)
        painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
        painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
        painter.end()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignores the wheel, since scrolling past the box must not change the analysis."""
        event.ignore()

    def _face(self) -> str:
        return self.currentText() if self.currentIndex() >= 0 else self.placeholderText()

    def _announce(self, index: int) -> None:
        if not self._field:
            return
        change = self._field.change(list(self._field.offers)[index])
        if isinstance(change, TickedNames):
            self.setCurrentIndex(self._shown)  # The user may yet cancel.
            complete(change, self, self.picked.emit)
        elif index != self._shown:
            self._shown = index
            self.picked.emit(change)


class WordBox(ChoiceBox):
    """It stands in a sentence, so it shows just the name that is chosen, and is as wide as that."""

    _WIDEST = 260

    def __init__(self) -> None:
        super().__init__()
        font = self.font()
        font.setBold(True)
        self.setFont(font)

    def show_field(self, field: Field) -> None:
        super().show_field(field)
        self.updateGeometry()

    def show_name(self, name: str) -> None:
        """Shows a name while there is nothing else to choose from."""
        self._field, self._shown = None, 0
        self._names.setStringList([name])
        self.setCurrentIndex(0)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        width = self.fontMetrics().horizontalAdvance(self._face()) + _ARROW_AND_MARGINS
        return QSize(min(width, self._WIDEST), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(super().minimumSizeHint())

    def _face(self) -> str:
        if self._field and self._shown >= 0:
            name = list(self._field.offers)[self._shown]
            if self._field.face and name == self._field.current:
                return self._field.face
            return name or self.currentText().lower()
        return super()._face()


class FieldForm(QWidget):
    """A box stays from one showing to the next, and so keeps the keyboard's focus."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.boxes: dict[str, ChoiceBox] = {}
        self._last_used = ""
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def show_fields(self, fields: Iterable[Field]) -> None:
        wanted = {field.key: field for field in fields}
        for key in self.boxes.keys() - wanted.keys():
            self._form.removeRow(self.boxes.pop(key))
        before: QWidget = self
        for place, field in enumerate(wanted.values()):
            if field.key not in self.boxes:
                self.boxes[field.key] = box = ChoiceBox()
                box.picked.connect(partial(self._announce, field.key))
                self._form.insertRow(place, _beside(box, explained_label(field.label, field.tip)), box)
                QWidget.setTabOrder(before, box)
            before = self.boxes[field.key]
            self.boxes[field.key].show_field(field)
        # The form may have been disabled while the change was read, which takes the focus away.
        if self._last_used in self.boxes:
            self.boxes[self._last_used].setFocus()
        self._last_used = ""

    def _announce(self, key: str, change: object) -> None:
        self._last_used = key
        self.picked.emit(change)


def _beside(box: QWidget, label: QWidget) -> QWidget:
    """Returns the label in a holder as tall as its box, since a form would set it at the top of its row."""
    holder = QWidget()
    holder.setLayout(layout := row(label, None))
    layout.setContentsMargins(0, 0, 4, 0)
    holder.setFixedHeight(box.sizeHint().height())
    return holder
