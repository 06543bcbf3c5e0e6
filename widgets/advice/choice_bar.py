"""What shaped the answer: a button for each choice, whose menu changes it."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QActionGroup, QResizeEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from engine.presentation.text.picks import Choice, Pick
from engine.presentation.text.terms import meanings
from widgets.text import literal, plain_tip

_GAP, _WIDEST = 6, 420


def fill_menu(menu: QMenu, picks: Iterable[Pick], chosen: Callable[[object], object]) -> None:
    menus, states = {"": menu}, QActionGroup(menu)
    for pick in picks:
        if pick.under not in menus:
            menus[pick.under] = QMenu(literal(pick.under), menu)
            menu.addMenu(menus[pick.under])
        action = menus[pick.under].addAction(literal(pick.text))
        if pick.current is not None:
            action.setCheckable(True)
            action.setChecked(pick.current)
            states.addAction(action)
        if not pick.current:
            action.triggered.connect(lambda _=False, change=pick.change: chosen(change))


class ChoiceButton(QPushButton):
    def __init__(self, chosen: Callable[[object], object], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._chosen = chosen
        self.setProperty("role", "choice")

    def show_choice(self, choice: Choice) -> None:
        self.setObjectName(choice.key)
        self.setText(literal(self.fontMetrics().elidedText(choice.label, Qt.TextElideMode.ElideMiddle, _WIDEST)))
        self.setToolTip(plain_tip(f"{choice.sentence}\n{meanings(choice.sentence)}".strip()))
        for earlier in self.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            earlier.deleteLater()
        fill_menu(menu := QMenu(self), choice.picks, self._chosen)
        if not choice.picks:
            menu.addAction("There is no other way to read these data").setEnabled(False)
        self.setMenu(menu)


class ChoiceBar(QWidget):
    """The buttons run on into further rows, as words do."""

    picked = Signal(object)
    """Carries a pick's change."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("What shaped the answer")
        self.buttons: list[ChoiceButton] = []

    def show_choices(self, choices: Sequence[Choice]) -> None:
        while len(self.buttons) > len(choices):
            self.buttons[-1].hide()
            self.buttons.pop().deleteLater()
        while len(self.buttons) < len(choices):
            self.buttons.append(button := ChoiceButton(self.picked.emit, self))
            QWidget.setTabOrder(self.buttons[-2] if self.buttons[1:] else self, button)
            button.show()
        for button, choice in zip(self.buttons, choices, strict=True):
            button.show_choice(choice)
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        left, top, size = 0, 0, QSize(0, 0)
        for button in self.buttons:
            size = button.sizeHint()
            if left and left + size.width() > self.width():
                left, top = 0, top + size.height() + _GAP
            button.setGeometry(left, top, size.width(), size.height())
            left += size.width() + _GAP
        self.setFixedHeight(top + size.height())
