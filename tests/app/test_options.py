"""What shaped the answer, changed from Options and from the decisions on the Data page."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QMessageBox

from engine.advice import clean, fit, prepare
from engine.advice.results.options import Options
from engine.advice.sample_size.goal import Budget
from engine.base.inputs import Input
from engine.base.strategies import Strategy
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.picks import RoleChange
from tests.clinic import followed
from tests.small_lab import OUTCOME, ROLES, SOURCE, TARGET, lab_table
from widgets.asking.number_dialog import NumberDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog


@pytest.fixture
def results(window):
    return window.answer_page.results


@pytest.fixture
def session(window):
    return window.session


@pytest.fixture
def opens(session, user):
    def open_table(table, **roles):
        session.open(ImportRequest((Input("lab.csv", table.to_csv(index=False).encode()),), **ROLES | roles))
        user.waits()

    return open_table


@pytest.fixture
def pick(window, user):
    """Picks from Options or, for a decision, from the Data page."""

    def choose(key, text):
        if menu := options(window).get(key):
            menus = [menu, *menu.findChildren(QMenu)]
            next(action for menu in menus for action in menu.actions() if action.text().startswith(text)).trigger()
        else:
            assert key in labels(window)
            window.menus.data_page.trigger()
            next(link for link in window.data_page.decisions.links if link.text().startswith(text)).click()
            window.menus.answer_page.trigger()
        user.waits()

    return choose


def options(window):
    menu = window.answer_page.asked.options
    menu.aboutToShow.emit()
    return {action.menu().objectName(): action.menu() for action in menu.actions() if action.menu()}


def labels(window):
    window.menus.data_page.trigger()
    decisions = window.data_page.decisions.decisions
    window.menus.answer_page.trigger()
    titles = {key: menu.title() for key, menu in options(window).items()}
    return titles | {choice.key: choice.label for choice in (*decisions.to_check, *decisions.chosen)}


def test_a_strategy_is_chosen_with_no_new_fit_and_a_preparation_with_no_new_checks(session, opens, pick, monkeypatch):
    opens(lab_table())
    monkeypatch.setattr(clean, "check_size", None)
    pick("prepare", "Ranks")
    assert [way.preparation for way in session.analysis.shaping.ways][:1] == ["ranks"]
    monkeypatch.setattr(fit, "Fits", None)
    pick("strategy", "Ensemble")
    assert session.analysis.recommendation.strategy is Strategy.ENSEMBLE


def test_choices_budget_and_pins_are_work_to_save(window, user, results, session, saved, pick):
    pick("strategy", "Your data")
    session.set_aim(None, Budget(affordable=30))
    user.does(window.menus.save)
    window.explore_page.show_pins(pins := (replace(window.explore_page.scenario, snr=2.5),))
    assert window.isWindowModified()
    user.does(window.menus.save)
    user.does(window.menus.new)
    assert (session.choices.options, session.choices.budget, window.explore_page.pins) == (Options(), Budget(), ())
    user.does(window.menus.open, saved)
    assert (session.choices.options.strategy, session.choices.budget.affordable) == (Strategy.TARGET_ONLY, 30)
    assert (window.explore_page.pins, window.isWindowModified()) == (pins, False)


def test_a_sample_that_was_left_out_is_put_back(window, user, session, opens, pick):
    opens(lab_table())
    session.apply(Options(left_out=((TARGET, "sample-3"),)))
    user.waits()
    assert labels(window)["left_out"] == "1 sample left out"
    pick("left_out", "Put back")
    assert (session.analysis.target.used, "left_out" in labels(window)) == (24, False)


def test_a_column_that_was_set_apart_becomes_a_covariate(window, results, session, opens, pick):
    table = lab_table(40).rename(columns={"=1+1": "f0"})
    table.insert(3, "fat & lean", np.random.default_rng(1).normal(50, 5, len(table)).round(2))
    opens(table)
    assert labels(window)["set_apart"] == 'Not used: "fat & lean"'
    pick("set_apart", "Use as a covariate")
    assert session.analysis.shaping.covariates == ("fat & lean",)
    assert "set_apart" not in labels(window)


def test_two_values_get_an_auc_an_event_and_probabilities(window, user, results, session, opens, pick, tmp_path):
    table = lab_table(sizes=(50, 60))
    opens(table.assign(**{OUTCOME: np.where(table[OUTCOME] > 10, "case", "control")}))
    assert (results.tiles[1].answer.text()[:3], labels(window)["event"]) == ("AUC", "Event: case")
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
    form = window.answer_page.waiting.shift_form
    assert form.isVisible()
    form.box.setCurrentText("The same material, on an instrument of the same model")
    form.button.click()
    user.waits()
    assert labels(window)["assumed_ssr"] == "Assumed shift: SSR 0.1"
    assert (window.menus.coefficients.isEnabled(), window.menus.report.isEnabled()) == (False, True)
    window.menus.explore.trigger()
    user.waits()
    assert window.explore_page.scenario.sources[0].ssr == 0.1


def test_a_choice_that_is_refused_can_be_undone(window, user, results, session, opens):
    opens(lab_table())
    session.apply(kept := Options(prepare="ranks"))
    user.waits()
    session.apply(replace(kept, left_out=tuple((TARGET, f"sample-{i}") for i in range(22))))
    user.waits()
    assert window.answer_page.waiting.message.isVisible()
    window.answer_page.waiting.undo_button.click()
    user.waits()
    assert (session.choices.options, results.isVisible()) == (kept, True)
    user.does(window.menus.redo)
    window.answer_page.waiting.defaults_button.click()
    user.waits()
    assert (session.choices.options, results.isVisible()) == (Options(), True)


def test_a_long_analysis_shows_the_samples_first(qtbot, window, session, monkeypatch):
    def wait_for_ever(*arguments):
        arguments[-1].cancelled.wait()
        arguments[-1].check()

    monkeypatch.setattr(prepare, "_linear", wait_for_ever)
    session.open(EXAMPLES[0].request)
    look = window.answer_page.waiting.first_look
    qtbot.waitUntil(look.isVisible, timeout=60_000)
    assert look.views["principal-axes"].isVisible()
    assert look.section.lead


def test_closing_asks_while_a_change_of_role_is_being_read(window, user, session, saved, request):
    release = request.getfixturevalue("held_reading")
    session.apply(RoleChange("target", SOURCE))
    window.close()
    box = user.sees(QMessageBox)
    release.set()
    box.button(QMessageBox.Cancel).click()
    assert window.isVisible()


def test_a_slip_is_named_beside_the_answer_and_can_be_kept(session, opens, pick):
    table = lab_table()
    table.loc[3, OUTCOME] = 104.5
    opens(table)
    assert session.analysis.target.used == 23
    pick("slip", 'Keep "sample-3"')
    assert (session.analysis.target.used, session.analysis.shaping.slips) == (24, ())
    pick("kept", "Judge like the others")
    assert session.analysis.target.used == 23


def test_a_gap_code_is_counted_beside_the_answer_and_can_be_kept(window, results, session, opens, pick):
    table = lab_table()
    table.loc[[3, 4], name := table.columns[-1]] = -999
    opens(table)
    assert labels(window)["gap_code"] == "2 cells read as missing"
    assert window.answer_page.asked.check_button.text() == "1 thing to check"
    window.answer_page.asked.check_button.click()
    assert window.data_page.decisions.isVisible()
    pick("gap_code", f'Keep -999 in "{name}" as real')
    assert (session.studies.target.features.min(), "gap_code" in labels(window)) == (-999, False)


def test_running_out_of_memory_is_a_message(window, opens, monkeypatch):
    monkeypatch.setattr(clean, "check_size", lambda _: np.empty(2**55, np.uint8))
    opens(lab_table())
    assert "not enough memory" in window.answer_page.waiting.message.text()


def test_a_curve_is_named_beside_the_answer_and_can_be_switched_off(session, opens, pick):
    table = lab_table(features=4, sizes=(60, 100))
    opens(table.assign(**{OUTCOME: table[OUTCOME] + (table["f2"] - 5) ** 2}))
    assert session.analysis.curvature
    pick("linear", "Straight lines only")
    assert (session.choices.options.linear, session.analysis.curvature) == (True, None)


def test_the_level_of_the_intervals_is_changed_in_options(window, session, opens, pick):
    opens(lab_table())
    before = session.analysis.recommendation.rmse
    pick("level", "95%")
    after = session.analysis.recommendation.rmse
    assert after.low < before.low < before.high < after.high
    assert "95%" in labels(window)["level"]


def test_the_risk_by_a_time_is_offered_beside_the_horizon_and_goes_with_the_time(qtbot, window, user, session, pick):
    session.open(ImportRequest((Input("trial.csv", followed()[0].to_csv(index=False).encode()),)))
    user.waits()
    if session.reader.draft:
        user.says("")
    pick("risk_at", "The risk by another time")
    dialog = user.sees(NumberDialog)
    user.types(dialog.box, "7")
    dialog.accept()
    user.waits()
    assert (labels(window)["risk_at"], bool(session.analysis.predictor.risk)) == (
        "Predictions give the risk by 7",
        True,
    )
    pick("horizon", "Take the time as a plain number")
    assert (session.analysis.shaping.survival, session.choices.options.risk_at) == (None, None)
