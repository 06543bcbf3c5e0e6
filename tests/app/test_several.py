"""Several outcomes, classes and targets in the window."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from engine.advice.analyse import analyse
from tests.app.grain_lab import OUTCOMES, fill_in, grain_table, write_files
from widgets.asking.names_dialog import NamesDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog


@pytest.fixture
def truth(window, page, user, tmp_path):
    """Opens the laboratory's file for both outcomes, and returns all that could be measured."""
    table = write_files(tmp_path)
    user.does(window.menus.open, tmp_path / "lab.csv")
    user.ticks(page.question.form.boxes["outcome"], *OUTCOMES)
    return table


@pytest.fixture
def opens(window, page, user, tmp_path):
    def open_table(table):
        table.to_csv(tmp_path / "table.csv", index=False)
        user.does(window.menus.open, tmp_path / "table.csv")

    return open_table


def rows(page):
    table = page.results.answers.table.table
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def choose_option(page, user, key, text):
    page.asked.options.aboutToShow.emit()
    menu = page.asked.options.findChildren(QMenu, key)[-1]
    user.does(next(action for action in menu.actions() if action.text() == text))


def test_the_selected_row_fills_the_tiles_and_is_no_step_to_undo(qtbot, window, page, truth):
    table, today = page.results.answers.table, page.results.tiles[1]
    assert [row["Outcome"] for row in rows(page)] == OUTCOMES
    assert rows(page)[0]["Today"].startswith(today.answer.text().replace("\N{NO-BREAK SPACE}", " "))
    first = today.answer.text()
    qtbot.mouseClick(table.viewport(), Qt.LeftButton, pos=table.visualRect(table.model().index(1, 2)).center())
    assert today.answer.text() != first
    assert window.session.analysis.recommendation.rmse == analyse(window.session.tasks[1].studies).recommendation.rmse
    assert (window.session.analysis.outcome_name, window.menus.undo.isEnabled()) == ("oil", False)
    qtbot.keyClick(table, Qt.Key_Up)
    assert today.answer.text() == first


def test_the_keyboard_goes_from_the_table_to_the_tiles_and_no_row_is_cut_off(qtbot, window, page, truth):
    results, table = page.results, page.results.answers.table
    with qtbot.waitActive(window):
        window.activateWindow()
    table.setFocus()
    qtbot.keyClick(table, Qt.Key_Tab)
    assert window.focusWidget() is results.tiles[0]
    for title in ("Model", "Plan"):
        results.show_tab(title)
    qtbot.waitUntil(lambda: results.height() <= results.parentWidget().height())
    assert (table.horizontalScrollBar().maximum(), table.verticalScrollBar().maximum()) == (0, 0)


def test_one_outcome_alone_has_no_table_and_undo_brings_the_others_back(window, page, user, truth):
    window.session.select(1)
    user.picks(page.asked.outcome, "protein")
    assert (page.results.answers.isVisible(), window.session.request.outcomes) == (False, ("protein",))
    window.menus.undo.trigger()
    assert (page.results.answers.isVisible(), len(rows(page))) == (True, 2)


def test_a_cancelled_choice_of_several_changes_nothing(window, page, user, truth):
    user.picks(page.asked.target, "Several")
    dialog = user.sees(NamesDialog)
    dialog.items["Our lab"].setCheckState(Qt.CheckState.Unchecked)
    assert not dialog.ok_button.isEnabled()
    dialog.reject()
    assert (page.asked.target.currentText(), window.menus.undo.isEnabled()) == ("Our lab (30 samples)", False)


def test_a_goal_in_an_outcomes_units_is_for_the_selected_one(window, page, user, truth):
    form = page.results.plan_form
    window.session.select(1)
    form.by_goal.click()
    user.picks(form.goal_kind, "RMSE")
    assert [plan.goal is not None for plan in window.session.shown.plans.plans] == [False, True]
    window.session.select(0)
    assert form.by_goal.isChecked()
    assert 'for "oil" alone' in page.results.answers.remark.text()


def test_one_list_and_one_table_of_predictions_serve_all_and_the_project_keeps_them(
    window, page, user, truth, tmp_path
):
    page.results.plan_form.by_budget.click()
    user.types(page.results.plan_form.affordable, "12\r")
    user.will_choose(tmp_path / "list.csv")
    page.results.list_button.click()
    user.waits()
    assert fill_in(tmp_path / "list.csv", truth).shape == (12, 3)
    user.adds(tmp_path / "list.csv", "More of my study")
    before = rows(page)
    assert [row["Samples"] for row in before] == ["42", "42"]
    user.does(window.menus.save, tmp_path / "lab.poolwise")
    user.does(window.menus.new)
    user.does(window.menus.open, tmp_path / "lab.poolwise")
    assert (rows(page), window.isWindowModified()) == (before, False)
    user.does(window.menus.predict, tmp_path / "scans.csv")
    user.will_choose(tmp_path / "predicted.csv")
    user.sees(PredictionsDialog).export_button.click()
    user.waits()
    predicted = pd.read_csv(tmp_path / "predicted.csv", index_col=0)
    for outcome in OUTCOMES:
        assert predicted[f"Predicted {outcome}"].corr(truth[outcome]) > 0.5


def test_a_budget_is_split_between_targets_and_the_box_keeps_the_total(window, page, user, opens):
    opens(grain_table().drop(columns="oil"))
    user.ticks(page.asked.target, "Partner")
    page.results.plan_form.by_budget.click()
    user.types(page.results.plan_form.affordable, "10\r")
    assert [row["Target"] for row in rows(page)] == ["Our lab", "Partner"]
    assert window.session.shown.plans.split == {"Our lab": 0, "Partner": 10}
    assert (page.results.tiles[2].answer.text(), page.results.plan_form.affordable.value) == (
        "None from this budget",
        10,
    )
    window.session.select(1)
    assert page.results.tiles[2].answer.text() == "Collect 10 more"


def test_three_classes_get_a_row_each_and_two_can_be_chosen(window, page, user, opens):
    table = grain_table()
    kinds = np.array(["durum", "emmer", "spelt"])[table[[1200, 1400, 1600]].to_numpy().argmax(axis=1)]
    opens(table.drop(columns=OUTCOMES).assign(outcome=kinds))
    assert sorted(row["Class"] for row in rows(page)) == ["durum", "emmer", "spelt"]
    choose_option(page, user, "event", "durum against spelt")
    classes = window.session.analysis.measure.classes
    assert (classes.event, classes.other, page.results.answers.isVisible()) == ("durum", "spelt", False)


def test_grades_are_cut_at_a_threshold(window, page, user, opens):
    table = grain_table()
    grades = (table.protein - 9).round().clip(1, 5).astype(int)
    opens(table.drop(columns=OUTCOMES).assign(outcome=grades))
    choose_option(page, user, "cut", "4 or more")
    assert window.session.analysis.measure.classes.events == (grades[:160] >= 4).sum()
    window.menus.undo.trigger()
    assert window.session.analysis.measure.classes is None
