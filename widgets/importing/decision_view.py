"""The decisions about the data, each with the controls that reverse it."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from engine.presentation.importing.decision_list import DecisionList
from engine.presentation.text.picks import Choice
from widgets.buttons import button, clear, row
from widgets.icons import icon_label
from widgets.pick_menu import pop_up
from widgets.text import literal, plain_label, plain_tip

_MOST_LINKS, _LONGEST_LINK = 2, 44
"""The second is in characters of average width."""


class DecisionView(QWidget):
    picked = Signal(object)
    column_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.decisions: DecisionList | None = None
        self.links: list[QPushButton] = []
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(14, 12, 10, 12)
        self._column.setSpacing(3)

    def show_decisions(self, decisions: DecisionList, columns: Collection[str], *, settled: bool) -> None:
        """Shows the decisions.

        A decision about one of the `columns` can be looked up. Until the list is `settled`, more may come.
        """
        self.decisions, self.links = decisions, []
        clear(self._column)
        if settled and not decisions.to_check:
            nothing = plain_label("Nothing was changed that would move the answer.")
            self._column.addLayout(_signed("circle-check", "good", nothing))
            self._add_rule()
        for choice in decisions.to_check:
            self._column.addLayout(_signed("triangle-alert", "warning", plain_label(choice.label, "strong")))
            self._add(choice, columns)
        self._add_group("Your own choices", decisions.chosen, columns)
        self._add_group("Also done or noticed", decisions.others, columns)
        self._column.addStretch(1)
        before: QWidget = self
        for link in self.links:
            self.setTabOrder(before, link)
            before = link

    def _add_group(self, title: str, choices: Sequence[Choice], columns: Collection[str]) -> None:
        if choices:
            self._column.addWidget(plain_label(title, "strong"))
        for choice in choices:
            self._add(choice, columns)

    def _add(self, choice: Choice, columns: Collection[str]) -> None:
        sentence = plain_label(choice.sentence)
        sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        sentence.setMinimumWidth(1)  # Or one long name would push the rest out of sight.
        self._column.addWidget(sentence)
        links = []
        if len(choice.picks) > _MOST_LINKS:
            links.append(link := self._link("Change…", choice))
            link.clicked.connect(
                lambda: pop_up(self, link.mapToGlobal(link.rect().bottomLeft()), choice.picks, self.picked.emit)
            )
        else:
            for pick in choice.picks:
                links.append(self._link(pick.text, choice))
                links[-1].clicked.connect(lambda _=False, change=pick.change: self.picked.emit(change))
        if choice.label and choice.column in columns:
            links.append(self._link("Show", choice))
            links[-1].clicked.connect(lambda: self.column_requested.emit(choice.column))
        self._add_links(links)
        self._add_rule()

    def _link(self, text: str, choice: Choice) -> QPushButton:
        link, metrics = button(text, role="link"), self.fontMetrics()
        shown = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_LINK * metrics.averageCharWidth())
        link.setText(literal(shown))
        link.setToolTip(plain_tip(text if shown != text else ""))
        link.setAccessibleDescription(choice.sentence)
        link.setCursor(Qt.CursorShape.PointingHandCursor)
        self.links.append(link)
        return link

    def _add_links(self, links: list[QPushButton]) -> None:
        """Adds the links, which run on into further lines as words do."""
        room = (_LONGEST_LINK + 4) * self.fontMetrics().averageCharWidth()
        lines: list[list[QPushButton]] = []
        for link in links:
            if not lines or sum(shown.sizeHint().width() + 6 for shown in (*lines[-1], link)) > room:
                lines.append([])
            lines[-1].append(link)
        for line in lines:
            self._column.addLayout(row(*line, None))

    def _add_rule(self) -> None:
        rule = QFrame()
        rule.setProperty("role", "rule")
        rule.setFixedHeight(1)
        self._column.addSpacing(4)
        self._column.addWidget(rule)
        self._column.addSpacing(4)


def _signed(icon_name: str, colour: str, label: QWidget) -> QHBoxLayout:
    layout = row(icon_label(icon_name, colour), label)
    layout.setSpacing(7)
    return layout
