"""Projects and exports, through the real window."""

import errno
import os
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from PySide6.QtCore import QLocale, QPoint, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtWidgets import QApplication, QMessageBox

from app.launch import crash
from app.window import document
from engine.base.inputs import Input
from engine.data.sources.summary_format import read_summary
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.picks import RoleChange
from engine.project.project_file import read_project, write_project
from tests.small_lab import SOURCE, TARGET, lab_project, lab_table
from widgets import places
from widgets.dialogs.figure_dialog import FigureDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog
from widgets.dialogs.summary_dialog import SummaryDialog

PATIENCE = 60_000


def fill_the_disk(monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(os, "fsync", fail)


def test_work_reopens_to_the_same_answer_without_its_table_or_an_analysis(window, user, tmp_path, monkeypatch):
    page, table = window.answer_page, tmp_path / "a&b.csv"
    lab_table().set_axis(["id", "study", "y", *(f"f{j}" for j in range(12))], axis=1).to_csv(table, index=False)
    user.opens(table)
    user.types(page.results.plan_form.price, "5")
    window.explore_page.show_scenario(scenario := replace(window.explore_page.scenario, snr=3.5))
    sentence = page.results.tiles[2].accessibleDescription()
    table.unlink()
    assert window.isWindowModified()
    user.does(window.menus.save, tmp_path / "work")
    assert (window.isWindowModified(), window.windowTitle()) == (False, "work[*] – Poolwise")

    user.does(window.menus.new)
    assert page.welcome.isVisible()
    assert not window.menus.report.isEnabled()
    monkeypatch.setattr("app.my_data.session._analyse", None)
    shown_before_reading = []
    page.answered.connect(
        lambda: shown_before_reading.append(page.results.isVisible() and window.session.studies is None)
    )
    window.menus.recent.aboutToShow.emit()
    assert [action.text() for action in window.menus.recent.actions()[:2]] == ["&1  work.poolwise", "&2  a&&b.csv"]
    user.does(window.menus.recent.actions()[0])
    assert shown_before_reading == [True]
    assert (page.results.tiles[2].accessibleDescription(), window.explore_page.scenario) == (sentence, scenario)
    assert not window.isWindowModified()


def test_a_reopened_project_takes_another_target(window, user, saved):
    window.session.apply(RoleChange("target", SOURCE))
    user.waits()
    assert window.isWindowModified()
    user.does(window.menus.save)
    assert read_project(saved).analysis.target.name == SOURCE


def test_other_data_are_not_saved_over_the_project_and_an_example_is_no_unsaved_work(window, user, saved):
    window.project.open_example(EXAMPLES[0])
    user.waits()
    assert window.project.path is None
    assert window.close()


def test_closing_asks_and_goes_on_only_once_the_work_is_safe(qtbot, window, user, saved, monkeypatch):
    user.types(window.answer_page.results.plan_form.goal, "0.6")
    window.close()
    user.answers(QMessageBox.Cancel)
    assert window.isVisible()
    with monkeypatch.context() as patches:
        fill_the_disk(patches)
        window.close()
        user.answers(QMessageBox.Save)
        assert "disk is full" in user.sees(QMessageBox).text()
        user.answers(QMessageBox.Ok)
    assert (window.isVisible(), window.isWindowModified(), read_project(saved).goal.value) == (True, True, 0.7)
    window.close()
    user.answers(QMessageBox.Save)
    qtbot.waitUntil(window.isHidden)
    assert read_project(saved).goal.value == 0.6


def test_opening_other_data_asks_first_and_can_discard(window, user, saved):
    user.types(window.answer_page.results.plan_form.goal, "0.6")
    window.project.open_example(EXAMPLES[0])
    assert not window.session.busy
    user.answers(QMessageBox.Discard)
    assert (window.session.analysis.outcome_name, read_project(saved).goal.value) == ("protein", 0.7)


def test_a_slow_save_blocks_nothing_and_is_neither_cancelled_nor_cut_short(qtbot, window, user, saved, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(document, "write_project", lambda *given: (release.wait(60), write_project(*given)))
    user.types(window.answer_page.results.plan_form.goal, "0.6")
    window.menus.save.trigger()
    user.will_choose(report := saved.with_name("report.pdf"))
    window.menus.report.trigger()
    assert not window.close()
    assert window.tasks.bar.isVisible()
    release.set()
    qtbot.waitUntil(window.isHidden, timeout=PATIENCE)
    assert (read_project(saved).goal.value, report.read_bytes()[:4]) == (0.6, b"%PDF")


def test_a_damaged_project_leaves_the_open_one(window, user, saved):
    (damaged := saved.with_name("cut.poolwise")).write_bytes(saved.read_bytes()[:-40])
    user.does(window.menus.open, damaged)
    box = user.sees(QMessageBox)
    assert ("damaged" in box.text(), box.textFormat()) == (True, Qt.PlainText)
    assert (window.project.path, window.answer_page.results.isVisible()) == (saved, True)


def test_a_plot_is_copied_and_exported_from_its_own_menu(window, user, saved):
    view, middle = window.answer_page.results.sections["Plan"].views["sample-size"], QPoint(100, 100)
    QApplication.sendEvent(view.canvas.viewport(), QContextMenuEvent(QContextMenuEvent.Mouse, middle, middle))
    assert QApplication.activePopupWidget() is view.menu
    view.menu.close()
    copy, export, numbers = view.menu.actions()
    user.does(copy)
    assert QApplication.clipboard().image().width() == 1004
    QApplication.clipboard().clear()
    user.does(numbers, saved.with_name("numbers"))
    assert "Today: 24" in set(pd.read_csv(saved.with_name("numbers.csv")).Series)
    user.does(export, saved.with_name("figure.png"))
    dialog = user.sees(FigureDialog)
    user.types(dialog.width_box, "1270")
    dialog.accept()
    assert (dialog.isVisible(), dialog.width_box.problem) == (True, "Type a number from 70 to 250.")
    user.types(dialog.width_box, "127,0")
    user.types(dialog.dpi_box, "300")
    dialog.accept()
    user.waits()
    assert QImage(saved.with_name("figure.png")).width() == 1500
    user.does(export, saved.with_name("slide.png"))
    dialog = user.sees(FigureDialog)
    dialog.preset_box.setCurrentText("A slide")
    dialog.accept()
    user.waits()
    assert QImage(saved.with_name("slide.png")).width() == 2953


def test_all_of_explores_figures_are_exported_and_replaced_only_by_consent(window, user, tmp_path):
    def export(answer=None):
        user.does(window.menus.figures, tmp_path)
        dialog = user.sees(FigureDialog)
        dialog.kind_box.setCurrentText("SVG drawing")
        if answer:
            QTimer.singleShot(0, lambda: user.sees(QMessageBox).button(answer).click())
        dialog.accept()
        user.waits()

    window.explore_page.show_scenario(replace(window.explore_page.scenario, replicates=0))
    window.menus.explore_page.trigger()
    export()
    assert {"risk", "bias", "variance", "pooling-map", "size-map"} <= {path.stem for path in tmp_path.glob("*.svg")}
    (tmp_path / "risk.svg").write_text("edited")
    for answer, start in ((QMessageBox.Cancel, b"edited"), (QMessageBox.Yes, b"<svg")):
        export(answer)
        assert (tmp_path / "risk.svg").read_bytes().startswith(start)


def test_new_samples_are_predicted_and_exported_but_never_over_their_table(window, user, saved):
    lab_table(seed=3).head(7).to_csv(new := saved.with_name("new.csv"), index=False)
    before = new.read_bytes()
    user.does(window.menus.predict, new)
    dialog = user.sees(PredictionsDialog)
    dialog.export_button.click()
    assert "one of your inputs" in user.sees(QMessageBox).text()
    user.answers(QMessageBox.Ok)
    user.will_choose(out := saved.with_name("out.csv"))
    dialog.export_button.click()
    user.waits()
    shown = [float(dialog.table.model().index(row, 1).data()) for row in range(7)]
    assert list(pd.read_csv(out).iloc[:, 1]) == pytest.approx(shown, abs=0.006)
    assert new.read_bytes() == before


def test_the_original_of_a_projects_table_is_spared_whatever_it_now_holds(window, user, saved):
    (original := saved.with_name("lab.csv")).write_text("a row was added")
    user.does(window.menus.coefficients, original)
    assert "one of your inputs" in user.sees(QMessageBox).text()
    assert original.read_text() == "a row was added"


def test_tables_are_written_for_the_users_own_spreadsheet(request, window, user, saved):
    request.addfinalizer(partial(QLocale.setDefault, QLocale()))
    QLocale.setDefault(QLocale("de_DE"))
    user.does(window.menus.coefficients, coefficients := saved.with_name("coefficients.csv"))
    user.does(
        window.answer_page.results.sections["Plan"].views["sample-size"].menu.actions()[-1],
        numbers := saved.with_name("numbers.csv"),
    )
    user.does(window.menus.figures, saved.parent / "figures")
    dialog = user.sees(FigureDialog)
    dialog.kind_box.setCurrentText("CSV table of the numbers")
    dialog.accept()
    user.waits()
    for path in (coefficients, numbers, saved.parent / "figures/strategies.csv"):
        fractions = pd.read_csv(path, sep=";", decimal=",").select_dtypes(float)
        assert (fractions % 1 > 0).any(axis=None), path.name


def test_a_summary_is_saved_after_its_cautions_and_joins_the_data_when_opened(qtbot, window, user, saved):
    user.does(window.menus.summary, path := saved.with_name("ours.poolwise-summary"))
    dialog = user.sees(SummaryDialog)
    qtbot.waitUntil(dialog.save_button.isEnabled, timeout=PATIENCE)
    assert "not anonymisation" in dialog.cautions.text()
    dialog.save_button.click()
    user.waits()
    assert (read_summary(Input.from_path(path)).study, Path(user.suggested).name) == (TARGET, "x.poolwise-summary")

    user.does(window.menus.open, Path(__file__).parents[1] / "fixtures" / "version-1.poolwise-summary")
    assert [source.study.name for source in window.session.analysis.sources] == [SOURCE, "Partner"]
    assert (window.project.path, window.isWindowModified()) == (saved, True)
    window.menus.data_page.trigger()
    window.data_page.files.setCurrentIndex(1)
    window.data_page.remove_button.click()
    user.waits()
    assert (window.data_page.files.count(), window.session.request.summaries) == (1, ())


@pytest.mark.parametrize(
    ("name", "stem"), [("../x", "x"), ("a/b\\c:d", "a b c d"), ("..", "Untitled"), ("NUL", "_NUL")]
)
def test_a_name_cannot_lead_a_file_elsewhere(name, stem):
    assert places.file_stem(name) == stem


def test_an_unexpected_error_is_shown_once_and_logged_without_data(qtbot, window, user, saved, monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    crash.CrashReporter(window).install()
    for _ in range(2):
        window.tasks.run("Failing", lambda _: float("patient 17"), print)
    qtbot.waitUntil(lambda: crash.log_path().exists() and crash.log_path().read_text().count("ValueError") == 2)
    assert len(user.open_dialogs(QMessageBox)) == 1
    assert "app.background.jobs, line" in crash.log_path().read_text()
    assert "patient" not in crash.log_path().read_text()
    user.answers(QMessageBox.Ok)
    user.does(window.menus.save_as, rescued := saved.with_name("rescued.poolwise"))
    assert read_project(rescued).analysis


def test_starting_loads_neither_the_exports_nor_the_slow_libraries():
    script = (
        "import sys, app.window.startup as startup, app.launch.crash; application = startup.create_application()\n"
        "import app.window.window; window = app.window.window.MainWindow()\n"
        "print(sorted({'scipy', 'sklearn', 'widgets.printing', 'app.window.exports'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "[]"


def test_a_project_that_the_system_hands_over_opens(tmp_path):
    write_project(lab_project(), path := tmp_path / "lab.poolwise")
    script = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from app.window import startup
from app.window import window

def leave_once_open():
    shown = next(each for each in application.topLevelWidgets() if isinstance(each, window.MainWindow))
    if shown.project.path:
        print(shown.project.path.name)
        shown.close_without_saving()
        poll.stop()

application = startup.create_application()
QTimer.singleShot(0, lambda: application.sendEvent(application, QFileOpenEvent(sys.argv[1])))
poll = QTimer(interval=50, timeout=leave_once_open)
poll.start()
startup.run_window([])
"""
    own_settings = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    ran = subprocess.run([sys.executable, "-c", script, path], capture_output=True, env=own_settings, timeout=60)
    assert (ran.returncode, ran.stdout.split()) == (0, [b"lab.poolwise"])
