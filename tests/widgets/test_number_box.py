import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QLocale, Qt
from PySide6.QtWidgets import QDialog, QPushButton, QVBoxLayout

from widgets.number_box import NumberBox, number_text, read_number


@pytest.fixture(params=["en_GB", "de_DE"])
def mark(request):
    before = QLocale()
    QLocale.setDefault(QLocale(request.param))
    yield QLocale().decimalPoint()
    QLocale.setDefault(before)


@pytest.fixture
def typed(qtbot):
    def type_into_a_box(text, *limits, enter=True, **options):
        qtbot.addWidget(box := NumberBox(*limits or (-1e9, 1e9), **options))
        box.show_value(7)
        box.heard = []
        box.edited.connect(box.heard.append)
        box.selectAll()
        qtbot.keyClicks(box, text)
        if enter:
            qtbot.keyClick(box, Qt.Key_Return)
        return box

    return type_into_a_box


@pytest.mark.parametrize(
    ("text", "value"),
    [("0,2", 0.2), ("0.2", 0.2), ("1e-3", 0.001), ("2,5E2", 250), (" -,5 ", -0.5), ("0,125", 0.125), ("3.", 3)],
)
def test_either_mark_and_exponents_are_read_on_any_system(mark, typed, text, value):
    assert typed(text).heard == [value]


@pytest.mark.parametrize("text", ["1.2.3", "1,000.5", "1 000", "1_0", "5%", "nan", "inf", "1e999", "1e", "2e9", " "])
def test_what_cannot_be_read_stays_in_view_and_changes_nothing(qtbot, typed, text):
    box = typed(text)
    assert (box.text(), box.value, box.heard, box.property("role")) == (text, 7, [], "error")
    assert box.problem.startswith("Type a number")
    qtbot.keyClick(box, Qt.Key_Escape)
    assert (box.text(), box.problem) == ("7", "")


def test_a_mark_that_may_stand_between_thousands_is_asked_about(mark, typed):
    assert typed(f"1{mark}250").heard == [1.25]
    box = typed("1,250" if mark == "." else "1.250")
    assert (box.heard, f"1250 or 1{mark}250" in box.problem) == ([], True)


def test_a_box_of_whole_numbers_rounds_nothing(typed):
    assert "whole number from 1 to 5000" in typed("2.5", 1, 5000, whole=True).problem
    assert list(map(repr, typed("1e3 mm", 1, 5000, whole=True, unit=" mm").heard)) == ["1000"]


def test_a_live_box_answers_each_key_and_objects_after_a_pause(qtbot, typed):
    box = typed("0.25x", 0.01, math.inf, live=True, enter=False)
    assert (box.heard, box.problem) == ([0.2, 0.25], "")
    qtbot.waitUntil(lambda: bool(box.problem))
    assert (box.text(), box.heard[-1]) == ("0.25x", 7)


def test_passing_through_keeps_every_digit_and_arrows_step_within_the_limits(qtbot):
    qtbot.addWidget(box := NumberBox(0, 1))
    box.show_value(1 / 3)
    qtbot.keyClick(box, Qt.Key_Return)
    assert box.value == 1 / 3
    box.show_value(0.99)
    seen = []
    for key in (Qt.Key_Up, Qt.Key_Up, Qt.Key_Down):
        qtbot.keyClick(box, key)
        seen.append(box.value)
    assert seen == [1, 1, 0.99]


def test_enter_does_not_accept_a_dialog_whose_number_was_refused(qtbot):
    qtbot.addWidget(dialog := QDialog())
    layout, box, button = QVBoxLayout(dialog), NumberBox(0, 1), QPushButton(default=True)
    layout.addWidget(box)
    layout.addWidget(button)
    button.clicked.connect(dialog.accept)
    dialog.show()
    for text, stays in (("2", True), ("0.5", False)):
        box.selectAll()
        qtbot.keyClicks(box, text)
        qtbot.keyClick(box, Qt.Key_Return)
        assert dialog.isVisible() == stays


@given(st.floats(-1e300, 1e300))
def test_a_shown_number_reads_back(value):
    assert read_number(number_text(value)) == pytest.approx(value, rel=1e-5)
