"""A user who does not wait: each step here comes while the one before it is still under way."""

from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

from engine.advice.results.measure import Goal
from engine.presentation.text.picks import RoleChange
from engine.project.project_file import read_project, write_project
from tests.small_lab import OUTCOME, SOURCE, TARGET, lab_project, lab_table
from widgets.dialogs.predictions_dialog import PredictionsDialog

PATIENCE = 60_000


@pytest.fixture
def session(window):
    return window.session


@pytest.fixture
def table(tmp_path):
    def write(name, seed=1, sizes=(24, 40)):
        named = lab_table(seed=seed, sizes=sizes).rename(columns={OUTCOME: "y", "site": "study"})
        named = named.replace({"study": {TARGET: "Our lab"}})
        named.assign(id=named.id + name).to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture
def opening(qtbot, window, session, held_reading, tmp_path):
    """Opens a project, up to the point at which its tables are being read."""

    def begin(project):
        write_project(project, path := tmp_path / "lab.poolwise")
        window.project.open([path])
        qtbot.waitUntil(lambda: session.rereading.busy, timeout=PATIENCE)

    return begin


@pytest.mark.parametrize("mishap", ["bad file", "cancel", "cancel the question"])
def test_a_project_stays_whole_when_the_next_file_comes_to_nothing(
    window, user, session, opening, held_reading, tmp_path, mishap
):
    page, other = window.answer_page, tmp_path / "other.csv"
    opening(lab_project())
    other.write_text("" if mishap == "bad file" else "y;a\n" + "".join(f"{n},250;{n},125\n" for n in range(1, 7)))
    window.project.open([other])
    if mishap == "cancel":
        page.waiting.job_bar.cancel_button.click()
    held_reading.set()
    user.waits()
    if mishap == "cancel the question":
        window.data_page.question.back_button.click()
    assert bool(user.open_dialogs(QMessageBox)) == (mishap == "bad file")
    assert (session.request.files[0].name, page.asked.outcome.currentText()) == ("lab.csv", OUTCOME)
    assert all([page.results.isVisible(), window.menus.predict.isEnabled(), window.menus.summary.isEnabled()])
    assert not window.isWindowModified()


def test_a_project_with_no_results_can_be_stopped_and_resumed(window, user, opening, held_reading):
    page = window.answer_page
    opening(replace(lab_project(), analysis=None))
    page.waiting.job_bar.cancel_button.click()
    assert (page.welcome.isVisible(), page.waiting.retry_button.isVisible()) == (False, True)
    held_reading.set()
    page.waiting.retry_button.click()
    user.waits()
    assert page.results.isVisible()


def test_the_old_outcomes_results_are_neither_exported_nor_saved(
    qtbot, window, user, saved, held_reading, held_analysis
):
    user.will_choose(coefficients := saved.with_name("coefficients.csv"))
    window.session.apply(RoleChange("outcome", "f3"))
    window.menus.coefficients.trigger()
    window.menus.save.trigger()
    held_reading.set()
    qtbot.waitUntil(lambda: not window.tasks.busy, timeout=PATIENCE)
    project = read_project(saved)
    assert (coefficients.exists(), project.request.outcome, project.goal) == (False, "f3", None)
    assert project.analysis is None
    held_analysis.set()
    user.waits()
    user.does(window.menus.save)
    assert read_project(saved).analysis.outcome_name == "f3"
    user.does(window.menus.coefficients)
    assert "f3" not in set(pd.read_csv(coefficients).iloc[:, 0])


def test_a_choice_that_fails_does_not_spoil_a_save_that_waited_for_it(window, user, saved, held_reading):
    window.session.apply(RoleChange("study", "f3"))
    window.menus.save.trigger()
    held_reading.set()
    user.waits()
    assert window.data_page.question.isVisible()
    assert read_project(saved).analysis.target.name == TARGET


@pytest.mark.parametrize("held", ["held_reading", "held_analysis"])
def test_a_file_that_is_added_in_mid_work_gets_the_usual_question(qtbot, window, user, session, table, request, held):
    release = request.getfixturevalue(held)
    window.project.open([table("large.csv")])
    if held == "held_analysis":
        qtbot.waitUntil(lambda: session.analysing.busy, timeout=PATIENCE)
    user.will_choose(table("more.csv", seed=2))
    window.menus.add.trigger()
    if held == "held_reading":
        release.set()
    buttons = {button.text().replace("&", ""): button for button in user.sees(QMessageBox).buttons()}
    assert set(buttons) == {"More of my study", "Another study", "Samples to predict", "Cancel"}
    buttons["More of my study"].click()
    release.set()
    user.waits()
    assert [(source.name, source.added_to) for source in session.request.files] == [
        ("large.csv", ""),
        ("more.csv", "Our lab"),
    ]


def test_samples_to_predict_wait_for_the_model(qtbot, window, user, session, table, held_analysis):
    window.project.open([table("large.csv")])
    qtbot.waitUntil(lambda: session.analysing.busy, timeout=PATIENCE)
    window.arrivals.dropped([table("new.csv", seed=2)])
    next(button for button in user.sees(QMessageBox).buttons() if "predict" in button.text()).click()
    held_analysis.set()
    assert user.sees(PredictionsDialog).table.model().rowCount() == 64


@pytest.mark.parametrize("damaged", [False, True])
def test_a_table_that_is_opened_after_a_project_wins(window, user, session, table, tmp_path, damaged):
    write_project(lab_project(), path := tmp_path / "lab.poolwise")
    if damaged:
        path.write_bytes(path.read_bytes()[:-40])
    window.project.open([path])
    window.project.open([table("newer.csv")])
    user.waits()
    assert (session.request.files[0].name, session.analysis.outcome_name) == ("newer.csv", "y")
    assert window.project.path is None


def test_results_that_arrive_after_a_save_are_unsaved_work(qtbot, window, user, session, table, held_analysis):
    with qtbot.waitSignal(session.replaced, timeout=PATIENCE):
        window.project.open([path := table("data.csv")])
    user.will_choose(project := path.with_suffix(".poolwise"))
    window.menus.save.trigger()
    qtbot.waitUntil(lambda: not window.tasks.busy, timeout=PATIENCE)
    assert (read_project(project).analysis, window.isWindowModified()) == (None, False)
    held_analysis.set()
    user.waits()
    assert not window.close()
    user.answers(QMessageBox.Save)
    qtbot.waitUntil(window.isHidden)
    assert read_project(project).analysis.outcome_name == "y"


def test_a_guess_stays_a_guess_and_a_choice_stays_a_choice(window, user, session, table):
    user.does(window.menus.open, table("data.csv"))
    window.session.apply(RoleChange("target", SOURCE))
    user.waits()
    assert (session.overview.asked.outcome, session.overview.asked.target) == (None, SOURCE)
    assert (session.request.outcome, session.request.target) == ("y", SOURCE)


def test_a_goal_outlasts_a_change_of_target_but_not_of_data(window, user, session, table):
    user.does(window.menus.open, table("data.csv"))
    session.set_aim(Goal("rmse", 0.5), session.choices.budget)
    window.session.apply(RoleChange("target", SOURCE))
    user.waits()
    assert session.choices.goal == Goal("rmse", 0.5)
    user.does(window.menus.open, table("other.csv", seed=2))
    user.answers(QMessageBox.Discard)
    assert (session.request.outcome, session.choices.goal) == ("y", None)
