"""Asks for whatever a picked change still lacks."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from engine.presentation.text.picks import TickedNames, TypedNumber
from widgets.asking.names_dialog import NamesDialog
from widgets.asking.number_dialog import NumberDialog


def complete(change: object, parent: QWidget, chosen: Callable[[object], object]) -> None:
    """Calls `chosen` with the whole change: at once, or when the user has typed its number or ticked its names."""
    if isinstance(change, TypedNumber):
        number = NumberDialog(change.prompt, parent.window())
        number.accepted.connect(lambda: chosen(change.apply(number.box.value)))
        number.open()
    elif isinstance(change, TickedNames):
        names = NamesDialog(change, parent.window())
        names.accepted.connect(lambda: chosen(change.apply(names.ticked)))
        names.open()
    else:
        chosen(change)
