"""Changing the answer where it stands: the plan, the choices under the tiles, and samples in the plots."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QScrollArea

from engine.advice import clean, fit, prepare
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.base.inputs import Input
from engine.base.strategies import Strategy
from engine.data.choices.request import ImportRequest
from engine.presentation.figures.figure_table import figure_table
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.blocks import TextTable
from tests.small_lab import OUTCOME, ROLES, SOURCE, TARGET, lab_table
from widgets.dialogs.predictions_dialog import PredictionsDialog


@pytest.fixture
def results(window):
    return window.data_page.results


@pytest.fixture
def session(window):
    return window.data_page.session


@pytest.fixture
def opens(session, user):
    def open_table(table, **roles):
        session.open(ImportRequest((Input("lab.csv", table.to_csv(index=False).encode()),), **ROLES | roles))
        user.waits()

    return open_table


@pytest.fixture
def pick(results, user):
    def choose(key, text):
        (button,) = [each for each in results.choices.buttons if each.objectName() == key]
        menus = [button.menu(), *(each.menu() for each in button.menu().actions() if each.menu())]
        next(action for menu in menus for action in menu.actions() if action.text().startswith(text)).trigger()
        user.waits()

    return choose


def chips(results):
    return {button.objectName(): button.text() for button in results.choices.buttons}


def steps(results):
    return next(part for part in results.sections["Plan"].section.words if isinstance(part, TextTable))


def test_a_goal_changes_the_plan_at_once_and_can_be_taken_away(qtbot, user, results, session, opens):
    opens(lab_table())
    form, tile, worthwhile = results.plan_form, results.tiles[2], session.plan
    qtbot.keyClick(form.measure, Qt.Key_Down)
    assert session.plan.goal_rmse == pytest.approx(worthwhile.goal_rmse, rel=0.01)
    for typed, expected in [("0,105", "enough"), ("0.999", "out of reach")]:
        user.types(form.goal, typed)
        assert expected in tile.answer.text()
        assert (typed.replace(",", ".") in tile.detail.text(), session.busy) == (True, False)
    assert "goal-chance" in [figure.key for figure in results.sections["Plan"].section.figures]
    qtbot.keyClick(form.measure, Qt.Key_Up)
    assert (session.goal, form.goal.isVisible()) == (None, False)


def test_a_higher_price_asks_for_more_and_what_is_affordable_gets_a_row(qtbot, user, results, session, opens):
    opens(lab_table())
    before, form = session.plan.worthwhile.value, results.plan_form
    user.types(form.price, "200")
    assert session.plan.worthwhile.value > before
    assert f"{session.plan.advised.added:,} more" in results.tiles[2].answer.text()
    user.types(form.affordable, "17")
    assert ("+17 advised", "41") in [row[:2] for row in steps(results).rows]
    form.affordable.selectAll()
    qtbot.keyClick(form.affordable, Qt.Key_Delete)
    qtbot.keyClick(form.affordable, Qt.Key_Return)
    assert (session.budget, form.affordable.problem) == (Budget(200), "")


def test_a_strategy_is_chosen_with_no_new_fit_and_a_preparation_with_no_new_checks(session, opens, pick, monkeypatch):
    opens(lab_table())
    monkeypatch.setattr(clean, "check_size", None)
    pick("prepare", "Ranks")
    assert [way.preparation for way in session.analysis.shaping.ways][:1] == ["ranks"]
    monkeypatch.setattr(fit, "Fits", None)
    pick("strategy", "Ensemble")
    assert session.analysis.recommendation.strategy is Strategy.ENSEMBLE


def test_choices_budget_and_pins_are_work_to_save(window, user, results, session, saved, pick):
    pick("strategy", "Your data only")
    user.types(results.plan_form.affordable, "30")
    user.does(window.menus.save)
    window.explore_page.show_pins(pins := (replace(window.explore_page.scenario, snr=2.5),))
    assert window.isWindowModified()
    user.does(window.menus.save)
    user.does(window.menus.new)
    assert (session.options, session.budget, window.explore_page.pins) == (Options(), Budget(), ())
    user.does(window.menus.open, saved)
    assert (session.options.strategy, session.budget.affordable) == (Strategy.TARGET_ONLY, 30)
    assert (window.explore_page.pins, window.isWindowModified()) == (pins, False)


def test_a_sample_is_left_out_from_a_plot_and_put_back(qtbot, user, results, session, opens, pick):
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
    assert chips(results)["left_out"] == "1 sample left out"
    pick("left_out", "Put back")
    assert (session.analysis.target.used, "left_out" in chips(results)) == (24, False)


def test_a_column_that_was_set_apart_becomes_a_covariate(results, session, opens, pick):
    table = lab_table(40).rename(columns={"=1+1": "f0"})
    table.insert(3, "fat & lean", np.random.default_rng(1).normal(50, 5, len(table)).round(2))
    opens(table)
    assert chips(results)["set_apart"] == 'Not used: "fat && lean"'
    pick("set_apart", "Use as a covariate")
    assert session.analysis.shaping.covariates == ("fat & lean",)
    assert "covariates" in results.tiles[1].detail.text()
    assert "set_apart" not in chips(results)


def test_two_values_get_an_auc_an_event_and_probabilities(window, user, results, session, opens, pick, tmp_path):
    table = lab_table(sizes=(50, 60))
    opens(table.assign(**{OUTCOME: np.where(table[OUTCOME] > 10, "case", "control")}))
    assert (results.tiles[1].answer.text()[:3], chips(results)["event"]) == ("AUC", "Event: case")
    assert results.plan_form.measure.findData("auc") > 0
    pick("event", "control")
    new = table.drop(columns=OUTCOME).head(6)
    new.iloc[2, 2:] = 0
    new.to_csv(tmp_path / "new.csv", index=False)
    user.does(window.menus.predict, tmp_path / "new.csv")
    model = user.sees(PredictionsDialog).table.model()
    assert model.headerData(1, Qt.Horizontal) == "Probability of control"
    assert [row for row in range(6) if model.data(model.index(row, 1), Qt.ForegroundRole)] == [2]


def test_a_study_with_no_outcomes_and_one_source_is_asked_for_the_shift(window, user, results, session, opens):
    opens(lab_table().query("site == @SOURCE"), target="")
    form = window.data_page.waiting.shift_form
    assert form.isVisible()
    form.box.setCurrentText("The same material, on an instrument of the same model")
    form.button.click()
    user.waits()
    assert chips(results)["assumed_ssr"] == "Assumed shift: SSR 0.1"
    assert [results.tabs.isTabVisible(place) for place in range(5)] == [True, True, False, True, False]
    assert (window.menus.predict.isEnabled(), window.menus.report.isEnabled()) == (False, True)
    window.menus.explore.trigger()
    user.waits()
    assert window.explore_page.scenario.sources[0].ssr == 0.1


def test_a_choice_that_is_refused_can_be_undone(window, user, results, session, opens):
    opens(lab_table())
    session.set_options(kept := Options(prepare="ranks"))
    user.waits()
    session.set_options(replace(kept, left_out=tuple((TARGET, f"sample-{i}") for i in range(22))))
    user.waits()
    assert window.data_page.waiting.message.isVisible()
    window.data_page.waiting.undo_button.click()
    user.waits()
    assert (session.options, results.isVisible()) == (kept, True)


def test_a_long_analysis_shows_the_samples_first(qtbot, window, session, monkeypatch):
    def wait_for_ever(*arguments):
        arguments[-1].cancelled.wait()
        arguments[-1].check()

    monkeypatch.setattr(prepare, "_matrices", wait_for_ever)
    session.open(EXAMPLES[0].request)
    look = window.data_page.waiting.first_look
    qtbot.waitUntil(look.isVisible, timeout=60_000)
    assert look.views["principal-axes"].isVisible()
    assert "RMSE" in look.section.lead[0].text


def test_closing_asks_while_a_change_of_role_is_being_read(window, user, session, saved, request):
    release = request.getfixturevalue("held_reading")
    session.set_role("target", SOURCE)
    window.close()
    box = user.sees(QMessageBox)
    release.set()
    box.button(QMessageBox.Cancel).click()
    assert window.isVisible()


def test_each_tab_is_drawn_when_it_is_shown_and_fits_a_small_screen(qtbot, window, user, results, session):
    window.resize(1366, 700)
    session.open(EXAMPLES[2].request)
    user.waits()
    assert [title for title, view in results.sections.items() if view.section] == ["Plan"]
    for title, view in results.sections.items():
        results.show_tab(title)
        qtbot.wait(20)
        areas = [area for area in view.findChildren(QScrollArea) if area.isVisible()]
        assert {(area.verticalScrollBar().maximum(), area.horizontalScrollBar().maximum()) for area in areas} == {
            (0, 0)
        }
    assert (window.width(), window.height()) == (1366, 700)


def test_a_project_from_the_first_release_shows_every_tab(window, user, results, request):
    user.does(window.menus.open, request.config.rootpath / "tests/fixtures/version-1.poolwise")
    for title, view in results.sections.items():
        results.show_tab(title)
        assert view.section.words
    assert not window.isWindowModified()


def test_a_slip_is_named_beside_the_answer_and_can_be_kept(session, opens, pick):
    table = lab_table()
    table.loc[3, OUTCOME] = 104.5
    opens(table)
    assert session.analysis.target.used == 23
    pick("slip", 'Keep "sample-3"')
    assert (session.analysis.target.used, session.analysis.shaping.slips) == (24, ())
    pick("kept", "Judge like the others")
    assert session.analysis.target.used == 23


def test_a_gap_code_is_counted_beside_the_answer_and_can_be_kept(results, session, opens, pick):
    table = lab_table()
    table.loc[[3, 4], name := table.columns[-1]] = -999
    opens(table)
    assert chips(results)["gap_code"] == "2 cells read as missing"
    pick("gap_code", f'Keep -999 in "{name}" as real')
    assert (session.studies.target.features.min(), "gap_code" in chips(results)) == (-999, False)


def test_running_out_of_memory_is_a_message(window, opens, monkeypatch):
    monkeypatch.setattr(clean, "check_size", lambda _: np.empty(2**55, np.uint8))
    opens(lab_table())
    assert "not enough memory" in window.data_page.waiting.message.text()


def test_a_curve_is_named_beside_the_answer_and_can_be_switched_off(session, opens, pick):
    table = lab_table(features=4, sizes=(60, 100))
    opens(table.assign(**{OUTCOME: table[OUTCOME] + (table["f2"] - 5) ** 2}))
    assert session.analysis.curvature
    pick("linear", "Straight lines only")
    assert (session.options.linear, session.analysis.curvature) == (True, None)


def test_the_level_of_the_intervals_is_changed_beside_the_tabs(user, results, session, opens):
    opens(lab_table())
    before = session.analysis.recommendation.rmse
    results.level.menu().actions()[1].trigger()
    user.waits()
    after = session.analysis.recommendation.rmse
    assert after.low < before.low < before.high < after.high
    assert "95%" in results.level.text()
