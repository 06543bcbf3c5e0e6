"""The Answer page's tiles and tabs, as a user meets them."""

import re
from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QScrollArea, QWidget

from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Budget
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.presentation.figures.figure_table import figure_table
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.blocks import TextTable
from tests.small_lab import OUTCOME, ROLES, SOURCE, TARGET, lab_table
from widgets.advice.results import Results
from widgets.advice.table_view import TableView
from widgets.advice.words import TermLabel


@pytest.fixture
def results(window):
    return window.findChild(Results)


@pytest.fixture
def session(window):
    return window.session


@pytest.fixture
def opens(session, user):
    def open_table(table, **roles):
        session.open(ImportRequest((Input("lab.csv", table.to_csv(index=False).encode()),), **ROLES | roles))
        user.waits()

    return open_table


def steps(results):
    return next(part for part in results.sections["Plan"].section.words if isinstance(part, TextTable))


def curve(results):
    return results.sections["Plan"].views["sample-size"]


def table_view(results, title):
    return next(view for view in results.sections[title].findChildren(TableView) if not view.isHidden())


def choose(box, key):
    box.setCurrentIndex(box.findData(key))
    box.activated.emit(box.currentIndex())


def test_a_goal_starts_round_and_near_the_advised_size_and_can_be_taken_away(user, results, session):
    session.open(EXAMPLES[1].request)
    user.waits()
    form, tile, worthwhile = results.plan_form, results.tiles[2], session.plan.advised.size
    form.by_goal.click()
    assert session.choices.goal == Goal("r2", round(session.choices.goal.value, 2))
    assert worthwhile / 2 < session.plan.advised.size < 1.5 * worthwhile
    for typed, expected in [("0,015", "enough"), ("0.999", "out of reach")]:
        user.types(form.goal, typed)
        assert expected in tile.answer.text()
        assert (typed.replace(",", ".") in tile.detail.text(), session.busy) == (True, False)
    assert steps(results).header[-1] == "Chance"
    form.by_worth.click()
    assert (session.choices.goal, form.goal.isVisible(), session.plan.advised.size) == (None, False, worthwhile)


def test_a_budget_is_the_size_in_the_tile_the_table_and_the_plot(user, results, session, opens):
    opens(lab_table())
    form = results.plan_form
    form.by_goal.click()
    form.by_budget.click()
    user.types(form.affordable, "17")
    assert (session.choices.goal, results.tiles[2].answer.text()) == (None, "Collect 17 more")
    assert steps(results).rows[steps(results).marked][:3] == ("Your budget", "17", "41")
    assert ("Your budget: 41",) in [label.lines for label in curve(results).canvas.labels.placed]
    form.by_worth.click()
    assert session.choices.budget == Budget()


def test_the_arrow_keys_change_how_the_study_is_sized(qtbot, window, results, session, opens):
    opens(lab_table())
    window.activateWindow()
    results.plan_form.by_worth.setFocus()
    qtbot.waitUntil(results.plan_form.by_worth.hasFocus)
    qtbot.keyClick(results.plan_form.by_worth, Qt.Key_Right)
    assert session.choices.goal.measure == "r2"
    window.menus.undo.trigger()
    assert (session.choices.goal, results.plan_form.by_worth.isChecked()) == (None, True)


def test_the_price_and_the_other_sizes_wait_until_they_are_asked_for(user, results, session, opens):
    opens(lab_table())
    before, form = session.plan.worthwhile.value, results.plan_form
    assert (form.price.isVisible(), len(steps(results).rows) <= 4) == (False, True)
    assert "To confirm" not in [row[0] for row in steps(results).rows]
    results.sizes_button.click()
    assert (form.price.isVisible(), "To confirm" in [row[0] for row in steps(results).rows]) == (True, True)
    user.types(form.price, "200")
    assert session.plan.worthwhile.value > before
    assert f"{session.plan.advised.added:,} more" in results.tiles[2].answer.text()


def test_the_tile_the_plot_and_the_tables_follow_the_measure_and_a_goal_sets_it(results, session, opens):
    def shown():
        results.show_tab("Model")
        in_model = table_view(results, "Model").table.header[1]
        results.show_tab("Plan")
        in_tile = results.tiles[1].answer.text().split()[0]
        assert in_tile in curve(results).figure.y.label
        return {in_tile, in_model, steps(results).header[3], results.measure.currentText()}

    opens(lab_table())
    assert shown() == {"R²"}
    choose(results.measure, "rmse")
    assert shown() == {"RMSE"}
    results.plan_form.by_goal.click()
    assert session.choices.goal.measure == "rmse"
    choose(results.plan_form.goal_kind, "r")
    assert shown() == {"Correlation"}
    choose(results.measure, "r2")
    assert (shown(), session.choices.goal.measure) == ({"R²"}, "r2")


def test_the_budget_and_the_measure_are_work_to_save(window, user, results, session, saved):
    results.plan_form.by_budget.click()
    user.types(results.plan_form.affordable, "30")
    choose(results.measure, "rmse")
    assert window.isWindowModified()
    user.does(window.menus.save)
    user.does(window.menus.new)
    assert session.choices.budget == Budget()
    user.does(window.menus.open, saved)
    assert (session.choices.budget, results.plan_form.by_budget.isChecked()) == (
        Budget(affordable=30, measure="rmse"),
        True,
    )


def test_the_paragraph_for_a_grant_is_one_click_away(qtbot, results, session, opens):
    opens(lab_table())
    with qtbot.waitSignal(results.announced):
        results.grant_button.click()
    text = QApplication.clipboard().text()
    assert f"{session.plan.advised.size:,} observations" in text
    assert not re.search("price|cost", text)


def test_a_table_is_selected_and_copied_with_names_as_text(qtbot, results, opens):
    opens(lab_table().replace({SOURCE: "=cmd()"}))
    results.show_tab("Sources")
    view = table_view(results, "Sources")
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=view.visualRect(view.model().index(0, 1)).center())
    view.copy_action.trigger()
    assert QApplication.clipboard().text().strip() == view.table.rows[0][1]
    view.selectAll()
    view.copy_action.trigger()
    header, row = (line.split("\t") for line in QApplication.clipboard().text().splitlines())
    assert (tuple(header), row[0]) == (view.table.header, "'=cmd()")


def test_tab_leads_from_the_tiles_through_the_plan_and_all_of_it_is_spoken_plainly(results, opens):
    opens(lab_table())
    results.tiles[0].setFocus()
    visited = []
    for _ in range(14):
        visited.append(results.window().focusWidget())
        results.window().focusNextChild()
    wanted = [*results.tiles, results.tabs.tabBar(), results.plan_form.by_worth, table_view(results, "Plan")]
    wanted.append(results.grant_button)
    assert [widget for widget in dict.fromkeys(visited) if widget in wanted] == wanted
    assert TARGET in results.tiles[0].accessibleDescription()
    assert not [widget for widget in results.findChildren(QWidget) if "<p" in widget.accessibleDescription()]


def test_a_term_is_underlined_where_it_stands(qtbot):
    qtbot.addWidget(label := TermLabel("Nothing to explain here, until SNR 3.", wrap=False))
    label.adjustSize()
    (line,) = label.underlines()
    width = label.fontMetrics().horizontalAdvance
    assert (line.x1(), line.length()) == pytest.approx((width("Nothing to explain here, until "), width("SNR")), abs=2)
    assert label.toolTip().startswith("SNR")
    assert TermLabel("Nothing to explain.").underlines() == []


def test_the_papers_answers_open_from_the_sources_under_their_own_heading(results, opens):
    opens(lab_table())
    assert [results.tabs.tabText(place) for place in range(results.tabs.count())] == ["Plan", "Sources", "Model"]
    results.show_tab("Sources")
    assert "no penalty" in results.papers_button.text()
    results.papers_button.click()
    assert results.sections["Papers"].isVisible()
    assert "nothing here changes the advice" in results.sections["Papers"].section.lead[0].text
    results.back_button.click()
    assert results.sections["Sources"].isVisible()


def test_a_sample_is_left_out_from_a_plot(qtbot, user, results, session, opens):
    opens(lab_table())
    results.show_tab("Model")
    qtbot.wait(20)
    view, held_out = results.sections["Model"].views["predicted-observed"], session.analysis.held_out
    name, box = held_out.ids[row := held_out.observed.argmax()], view.canvas._box
    assert [TARGET, "point", name] in [cells[:3] for cells in figure_table(view.figure)]
    place = view.canvas.mapFromScene(box.mapViewToScene(QPointF(held_out.observed[row], held_out.predicted[row])))
    qtbot.mouseClick(view.canvas.viewport(), Qt.LeftButton, pos=place + QPoint(1, 0))
    menu = QApplication.activePopupWidget()
    menu.actions()[0].trigger()
    menu.close()
    user.waits()
    assert set(held_out.ids) - set(session.analysis.held_out.ids) == {name}


def test_two_classes_are_judged_by_the_auc_and_counted_in_events(results, session, opens):
    table = lab_table(sizes=(50, 60))
    opens(table.assign(**{OUTCOME: np.where(table[OUTCOME] > 10, "case", "control")}))
    assert (results.tiles[1].question.text(), results.tiles[1].answer.text()[:3]) == ("How good is it today?", "AUC")
    assert steps(results).header[3:] == ("Events", "Others", "AUC")
    results.plan_form.by_goal.click()
    assert session.choices.goal.measure == "auc"


@pytest.mark.parametrize("example", [EXAMPLES[2], EXAMPLES[4]], ids=lambda example: example.title)
def test_each_tab_is_drawn_when_it_is_shown_and_fits_a_small_screen(qtbot, window, user, results, session, example):
    window.resize(1366, 700)
    session.open(example.request)
    user.waits()
    assert [title for title, view in results.sections.items() if view.section] == ["Plan"]
    results.plan_form.by_goal.click()
    for title, view in results.sections.items():
        results.show_tab(title)
        qtbot.wait(20)
        for area in (area for area in view.findChildren(QScrollArea) if area.isVisible()):
            assert (area.verticalScrollBar().maximum(), area.horizontalScrollBar().maximum()) == (0, 0), title
        if title == "Features":
            continue  # With so many features there is no equation, and so no table.
        table = table_view(results, title)
        assert table.horizontalHeader().length() <= table.viewport().width()
        assert table.columnWidth(0) >= table.sizeHintForColumn(0)
        assert table.verticalHeader().length() <= table.viewport().height()
    assert (window.width(), window.height()) == (1366, 700)


def test_in_a_narrow_window_the_last_column_goes_under_the_one_before(qtbot, window, user, results, session):
    session.open(EXAMPLES[5].request)
    user.waits()
    results.show_tab("Model")
    for width, count in ((1366, 3), (910, 2), (1366, 3)):
        window.resize(width, 700)
        qtbot.wait(30)
        areas = [area for area in results.sections["Model"].findChildren(QScrollArea) if area.isVisible()]
        assert (len(areas), results.sections["Model"].views["effects"].isVisible()) == (count, True)
        assert not any(left.geometry().intersects(right.geometry()) for left, right in pairwise(areas))


def test_a_project_from_the_first_release_shows_every_tab(window, user, results, request):
    user.does(window.menus.open, request.config.rootpath / "tests/fixtures/version-1.poolwise")
    for title in ("Plan", "Sources", "Papers", "Model"):
        results.show_tab(title)
        assert results.sections[title].section.words
    assert not results.features_button.isVisible()
    assert not window.isWindowModified()


def test_a_click_on_a_leading_feature_shows_its_effect_beside_the_equation(qtbot, window, user, saved):
    results, effects = window.answer_page.results, window.session.analysis.effects
    results.show_tab("Model")
    canvas = results.sections["Model"].views["effects"].canvas
    qtbot.waitUntil(lambda: canvas.height() > 200)
    names = (QPoint(20, height) for height in range(canvas.height()))
    on_third = [place for place in names if canvas.row_at(canvas.viewport().mapToGlobal(place)) == 2]
    qtbot.mouseClick(canvas.viewport(), Qt.LeftButton, pos=on_third[len(on_third) // 2])
    view = results.sections["Features"]
    bars, response = view.section.figures
    assert (view.isVisible(), response.x.label, list(bars.marks[-1].y)) == (True, effects.names[2], [2])
    assert view.section.words[0].text == "A plain equation"
    qtbot.keyClick(results.feature, Qt.Key_Down)
    assert view.section.figures[1].x.label == effects.names[3]
    results.model_button.click()
    assert results.sections["Model"].isVisible()
