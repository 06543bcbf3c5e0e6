"""Undo and Redo, on the Answer and Data pages."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from engine.advice.results.measure import Goal
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.picks import RoleChange
from engine.project.project_file import read_project
from tests.small_lab import SOURCE, TARGET, lab_table

PATIENCE = 60_000


@pytest.fixture
def session(window, saved):
    return window.session


def test_every_kind_of_change_is_undone_and_redone_with_no_new_analysis(window, user, session, tmp_path, monkeypatch):
    more = lab_table(seed=5).head(9)
    more.assign(id=more.id + "b").to_csv(tmp_path / "more.csv", index=False)
    states = [(session.choices, session.analysis)]
    for change in (
        lambda: session.set_aim(None, Budget(affordable=30)),
        lambda: session.set_aim(None, Budget(affordable=30, measure="rmse")),
        lambda: session.apply(Options(prepare="ranks")),
        lambda: session.add_to_target([tmp_path / "more.csv"]),
        lambda: session.apply(RoleChange("ignore", "f4")),
        lambda: session.apply(RoleChange("target", SOURCE)),
        lambda: session.apply(RoleChange("outcome", "f3")),
    ):
        change()
        user.waits()
        states.append((session.choices, session.analysis))
    monkeypatch.setattr("app.my_data.session._analyse", None)
    for state in reversed(states[:-1]):
        user.does(window.menus.undo)
        assert (session.choices, session.analysis) == state
        assert session.studies.target.size == session.analysis.target.rows
    assert (window.menus.undo.isEnabled(), window.isWindowModified()) == (False, False)
    for state in states[1:]:
        user.does(window.menus.redo)
        assert (session.choices, session.analysis) == state
    assert not window.menus.redo.isEnabled()


def test_a_typed_number_is_one_step_and_the_key_works_from_its_box(qtbot, window, user, session, monkeypatch):
    monkeypatch.setattr("app.my_data.session.monotonic", lambda: 0.0)
    with qtbot.waitActive(window):
        window.activateWindow()
    box = window.answer_page.results.plan_form.goal
    box.setFocus()
    user.types(box, "0.625")
    assert window.menus.undo.text() == "&Undo the change to the goal"
    qtbot.keyClick(box, Qt.Key_Z, Qt.ControlModifier)
    assert (session.choices.goal, box.value, session.to_undo) == (Goal("r2", 0.7), 0.7, "")
    qtbot.keyClick(box, Qt.Key_Y, Qt.ControlModifier)
    assert session.choices.goal == Goal("r2", 0.625)


def test_the_old_answer_stays_dimmed_and_undo_brings_it_back_at_once(qtbot, window, session, held_analysis):
    page, before = window.answer_page, session.analysis
    session.apply(RoleChange("target", SOURCE))
    qtbot.waitUntil(lambda: page.veil.isVisible() and session.analysing.busy, timeout=PATIENCE)
    assert (page.results.isVisible(), window.menus.report.isEnabled()) == (True, False)
    window.menus.undo.trigger()
    assert (session.analysis, page.veil.isVisible(), page.asked.target.currentText()) == (before, False, TARGET)


def test_a_change_that_is_still_being_read_is_withdrawn(window, user, session, request):
    release = request.getfixturevalue("held_reading")
    session.apply(RoleChange("target", SOURCE))
    window.menus.undo.trigger()
    release.set()
    user.waits()
    assert (session.analysis.target.name, session.to_undo, session.to_redo) == (TARGET, "", "")


def test_a_new_change_ends_what_could_be_redone_and_new_data_end_all(window, user, session):
    session.set_aim(None, Budget())
    window.menus.undo.trigger()
    session.set_aim(Goal("rmse", 1), Budget())
    assert not window.menus.redo.isEnabled()
    window.menus.undo.trigger()
    window.project.open_example(EXAMPLES[0])
    user.waits()
    assert (window.menus.undo.isEnabled(), window.menus.redo.isEnabled()) == (False, False)


def test_the_measure_is_saved_with_the_project(window, user, session, saved):
    session.set_aim(None, replace(session.choices.budget, measure="rmse"))
    user.does(window.menus.save)
    assert read_project(saved).budget.measure == "rmse"


def test_a_sample_is_left_out_from_its_row_and_the_row_is_marked(qtbot, window, user, session):
    window.menus.data_page.trigger()
    table = window.data_page.table
    table.setCurrentIndex(table.model().index(2, 4))
    table.menu_requested.emit(table.rect().center(), 2)
    (menu,) = (child for child in table.children() if child.inherits("QMenu"))
    menu.actions()[-1].trigger()
    menu.close()
    user.waits()
    assert session.analysis.target.used == 23
    assert table.model().index(2, 4).data(Qt.ToolTipRole) == "You left this sample out."
    user.does(window.menus.undo)
    assert not table.model().index(2, 4).data(Qt.ToolTipRole)
