"""Menus of picks, each of which asks for one change."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from engine.presentation.text.picks import Pick
from widgets.text import literal

Chosen = Callable[[Any], object]
"""Is called with the change that the user has picked."""


def fill_menu(menu: QMenu, picks: Iterable[Pick], chosen: Chosen) -> None:
    menus = {"": menu}
    for pick in picks:
        if pick.under not in menus:
            menus[pick.under] = QMenu(literal(pick.under), menu)
            menu.addMenu(menus[pick.under])
        action = menus[pick.under].addAction(literal(pick.text))
        if pick.current is not None:
            action.setCheckable(True)
            action.setChecked(pick.current)
        if not pick.current:
            action.triggered.connect(lambda _=False, change=pick.change: chosen(change))


def pop_up(parent: QWidget, place: QPoint, picks: Iterable[Pick], chosen: Chosen) -> None:
    menu = QMenu(parent)
    fill_menu(menu, picks, chosen)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(place)
