"""The real page, driven as a user would drive it."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QLocale, Qt
from PySide6.QtGui import QCursor, QHelpEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QToolTip

from app.explore.page import ExplorePage
from engine.base.progress import SILENT
from engine.base.strategies import Strategy
from engine.explore.from_estimates import EstimatedSource, scenario_from_estimates
from engine.explore.presets import preset, presets
from engine.explore.scenario_file import pins_from_data, pins_to_data, read_scenario
from engine.presentation.figures.figure import HeatMap, Line, Points
from engine.theory.parameters import SWEEPABLE, Parameter
from engine.theory.scenario import Scenario, Source, Tuning
from widgets.explore.controls import Choice, NumberSlider, Tick
from widgets.explore.plots import Tab
from widgets.explore.sections import label_of

BASICS = preset("basics").scenario
QUIET = replace(BASICS, replicates=0)


@pytest.fixture
def page(qtbot):
    page = ExplorePage()
    qtbot.addWidget(page, before_close_func=ExplorePage.shut_down)
    page.plots.r2.setChecked(False)
    page.show_scenario(QUIET)
    page.resize(1366, 700)
    page.show()
    return page


def section_with(page, name):
    section = next(section for section in page.panel.sections if name in section.controls)
    page.panel.papers.header.setChecked(True)
    section.header.setChecked(True)
    return section


def control(page, name):
    return section_with(page, name).controls[name]


def enter(qtbot, editor, text):
    editor = getattr(editor, "box", editor)
    editor.selectAll()
    qtbot.keyClicks(editor, text)
    qtbot.keyClick(editor, Qt.Key.Key_Return)


def choose(box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    box.activated.emit(box.currentIndex())


def edit_cell(table, row, column, text):
    table.table.item(row, column).setText(text)
    QApplication.processEvents()


def drawn(qtbot, page, kind=Line):
    qtbot.waitUntil(lambda: page.session.exploration.scenario == page.scenario and not page.session.theory.busy)
    return {mark.name: mark for mark in page.plots.views[0].figure.marks if isinstance(mark, kind)}


def test_it_is_light_and_idle_until_shown():
    code = (
        "import sys, threading; from PySide6.QtWidgets import QApplication; from app.explore.page import ExplorePage;"
        "application = QApplication([]); page = ExplorePage(); application.processEvents();"
        "print(page.session.exploration, threading.active_count(), {'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "None 1 set()\n"


def test_curves_and_sentence_follow_the_keyboard(qtbot, page):
    before = drawn(qtbot, page)["Pooled"].y[20]
    with qtbot.waitSignal(page.changed):
        qtbot.keyClick(control(page, "Shift (SSR)").slider, Qt.Key.Key_Right)
    assert page.scenario.value(Parameter.SSR) == control(page, "Shift (SSR)").box.value == 0.21
    assert drawn(qtbot, page)["Pooled"].y[20] > before
    assert "pooling helps" in page.sentence.text()
    enter(qtbot, control(page, "Shift (SSR)"), "0.987")
    assert page.scenario.sources == (Source(200, 0.987),)
    assert "pooling hurts" in page.sentence.text()


def test_background_theory_ends_on_the_last_move(qtbot, page):
    choose(control(page, "Tuning"), "Best penalty")
    assert not control(page, "Penalty").isEnabled()
    for index in range(40, 60):
        control(page, "Signal (SNR)").slider.setValue(index)
    assert drawn(qtbot, page)["Your data alone"].y[0] == pytest.approx(page.scenario.snr, rel=0.2)
    assert page.session.exploration.scenario.snr == control(page, "Signal (SNR)").box.value


def test_points_arrive_and_go_when_they_no_longer_apply(qtbot, page):
    enter(qtbot, control(page, "Data sets"), "50")
    qtbot.waitUntil(lambda: "50 simulated" in page.plots.views[0].figure.caption)
    points = drawn(qtbot, page, Points)["Pooled"].y
    enter(qtbot, control(page, "Source samples"), "300")
    assert np.array_equal(drawn(qtbot, page, Points)["Pooled"].y, points, equal_nan=True)
    enter(qtbot, control(page, "Signal (SNR)"), "50")
    assert not drawn(qtbot, page, Points)
    qtbot.waitUntil(lambda: bool(page.session.simulated))
    assert drawn(qtbot, page, Points)["Pooled"].y[0] > 5 * points[0]


def test_cancel_keeps_the_points_and_hiding_pauses(qtbot, page):
    page.show_scenario(replace(BASICS, replicates=10**6))
    qtbot.waitUntil(lambda: bool(page.session.simulated))
    page.job_bar.cancel_button.click()
    assert (page.job_bar.isVisible(), page.simulate_button.isVisible()) == (False, True)
    assert drawn(qtbot, page, Points)
    page.simulate_button.click()
    assert page.job_bar.isVisible()
    page.hide()
    assert not page.session.simulation.busy
    page.show()
    qtbot.waitUntil(lambda: page.session.simulation.busy)


def test_a_simulation_too_large_is_refused_and_the_theory_stays(qtbot, page):
    page.show_scenario(Scenario(10**7, 10**6, 5, (Source(10**6, 0.1),), penalty=1e-9, replicates=1))
    qtbot.waitUntil(page.refusal.isVisible)
    assert "GB of memory" in page.refusal.text()
    assert np.isfinite(drawn(qtbot, page)["Pooled"].y).all()


@pytest.mark.parametrize("parameter", SWEEPABLE)
def test_any_basic_number_can_be_swept(qtbot, page, parameter):
    choose(control(page, "Vary"), label_of(parameter))
    assert np.ptp(np.nan_to_num(drawn(qtbot, page)["Pooled"].y, posinf=0)) > 0
    assert page.plots.views[0].figure.x.label == parameter.axis_label


def test_the_range_follows_the_features_until_the_user_sets_it(qtbot, page):
    enter(qtbot, control(page, "Features"), "100")
    assert control(page, "To").value == 400
    enter(qtbot, control(page, "To"), "700")
    enter(qtbot, control(page, "Features"), "600")
    assert page.scenario.sweep.values[-1] == 700
    enter(qtbot, control(page, "From"), "900")
    assert "must start below" in section_with(page, "From").error.text()
    assert control(page, "From").value == page.scenario.sweep.values[0] == 0


def test_sources_are_edited_in_a_table_and_keep_their_proportions(qtbot, page):
    table = control(page, "Source studies")
    table.add_button.click()
    edit_cell(table, 1, 0, "50")
    edit_cell(table, 1, 2, "<b>")
    assert section_with(page, "Source studies").error.text().startswith("Type a number")
    assert table.table.item(1, 2).text() == "1"
    enter(qtbot, control(page, "Source samples"), "0")
    enter(qtbot, control(page, "Source samples"), "500")
    assert [source.size for source in page.scenario.sources] == [400, 100]
    table.table.setCurrentCell(0, 0)
    table.remove_button.click()
    assert page.scenario.sources == (Source(100, 0.2),)
    assert not table.remove_button.isEnabled()


def test_the_spectrum_is_edited_in_a_table(page):
    table = control(page, "Spectrum")
    table.add_button.click()
    edit_cell(table, 1, 1, "3")
    assert (page.scenario.target_variances, page.scenario.sources[0].variances) == ((1, 3), None)
    edit_cell(table, 1, 2, "1")
    assert (page.scenario.sources[0].variances, page.scenario.test_variances) == ((1, 1), None)
    edit_cell(table, 0, 0, "5")
    assert page.scenario.sources[0].variances == (1, 1)


def test_a_spectrum_is_loaded_and_a_bad_one_changes_nothing(qtbot, page, tmp_path, monkeypatch):
    path, section = tmp_path / "eigenvalues.txt", page.panel.spectrum
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
    np.savetxt(path, 1 / np.arange(1, 5001))
    section.load_button.click()
    qtbot.waitUntil(section.note.isVisible)
    assert (loaded := page.scenario).features == 5000
    assert np.isfinite(drawn(qtbot, page)["Pooled"].y[0])
    QApplication.clipboard().setText("1\n-2\n7")
    section.paste_button.click()
    qtbot.waitUntil(section.refusal.isVisible)
    assert (page.scenario, section.note.isVisible()) == (loaded, False)


def test_a_budget_opens_the_map_with_its_line(qtbot, page):
    assert not control(page, "Total").isEnabled()
    control(page, "Plan within a budget").click()
    enter(qtbot, control(page, "Source cost"), "50")
    assert page.plots.tab is Tab.SIZE_MAP
    assert list(drawn(qtbot, page)["Budget"].y) == [280, 0]


def test_the_ensemble_is_set_by_hand_and_back(qtbot, page):
    enter(qtbot, control(page, "Weights"), "1 0")
    lines = drawn(qtbot, page)
    assert lines["Ensemble"].y == pytest.approx(lines["Your data alone"].y)
    enter(qtbot, control(page, "Penalties"), "120")
    assert "each of the 2 studies" in section_with(page, "Penalties").error.text()
    enter(qtbot, control(page, "Penalties"), "120; 0")
    assert drawn(qtbot, page)["Ensemble"].y[0] < lines["Your data alone"].y[0]
    choose(control(page, "Averaging"), "Equal weights")
    assert (page.scenario.ensemble_weights, control(page, "Weights").text()) == (None, "")


def test_songs_rule_turns_the_simulation_on_and_goes_with_its_choices(qtbot, page):
    control(page, "Song's rule").click()
    qtbot.waitUntil(lambda: "Song's rule" in drawn(qtbot, page, Points))
    assert "Oracle" in drawn(qtbot, page)
    control(page, "Pooled").click()
    assert not control(page, "Song's rule").isChecked()


def test_every_control_changes_the_scenario_and_explains_itself(qtbot, page):
    for section in page.panel.sections:
        section.header.setChecked(True)
        for name, each in section.controls.items():
            assert each.toolTip().replace("\n", " ").count(". ") == 0 < len(each.toolTip()), name
            page.show_scenario(start := replace(QUIET, sources=QUIET.sources * 2, target_mean=1, signal_mean_angle=30))
            if isinstance(each, NumberSlider):
                assert each.box.accessibleName() == name
                qtbot.keyClick(each.slider, Qt.Key.Key_Right)
            elif isinstance(each, Choice):
                qtbot.keyClick(each, Qt.Key.Key_Up if each.currentIndex() else Qt.Key.Key_Down)
            elif isinstance(each, Tick):
                qtbot.keyClick(each, Qt.Key.Key_Space)
            else:
                continue
            assert page.scenario != start, name
            assert drawn(qtbot, page), name
    assert all(
        button.toolTip() for button in page.plots.findChildren(QAbstractButton) if button.text() not in ("", "Cancel")
    )


def test_hovering_reads_out_the_curves(qtbot, page):
    canvas = page.plots.views[0].canvas.viewport()
    QApplication.processEvents()
    qtbot.mouseMove(canvas, canvas.rect().center())
    qtbot.waitUntil(lambda: "Your data alone: 4.37" in QToolTip.text())
    QApplication.sendEvent(canvas, QHelpEvent(QEvent.Type.ToolTip, canvas.rect().center(), QCursor.pos()))
    qtbot.wait(400)  # Qt hides a tooltip 300 ms after being told to.
    assert QToolTip.isVisible()
    QToolTip.hideText()


def test_compared_values(qtbot, page):
    choose(control(page, "Compare"), "Signal (SNR)")
    enter(qtbot, control(page, "Values"), "20, 1")
    assert {"Pooled, SNR 1", "Pooled, SNR 20"} < set(drawn(qtbot, page))
    enter(qtbot, control(page, "Signal (SNR)"), "3")
    assert "Pooled" in drawn(qtbot, page)


def test_pins_stay_while_the_scenario_changes(qtbot, page):
    before = drawn(qtbot, page)["Pooled"].y
    page.plots.pin_button.click()
    enter(qtbot, control(page, "Signal (SNR)"), "9")
    assert np.array_equal(drawn(qtbot, page)["Pooled, pin 1 (SNR 5)"].y, before)
    page.plots.clear_button.click()
    assert len(drawn(qtbot, page)) == 3


def test_pins_come_back_from_plain_data(qtbot, page):
    choose(control(page, "Tuning"), "Best penalty")
    before = drawn(qtbot, page)["Pooled"].y
    with qtbot.waitSignal(page.changed):
        page.plots.pin_button.click()
    saved = json.dumps(pins_to_data(page.pins))
    page.show_pins()
    page.show_scenario(QUIET)
    page.hide()
    page.show_pins(pins_from_data(json.loads(saved)))
    exported = {mark.name: mark for mark in page.figure_job()(SILENT)[0].marks}
    page.show()
    qtbot.waitUntil(lambda: (name := "Pooled, pin 1 (best penalty)") in drawn(qtbot, page) and name in exported)
    assert np.array_equal(drawn(qtbot, page)["Pooled, pin 1 (best penalty)"].y, before)


def test_the_users_own_scenario_arrives_with_its_names_and_keeps_them(qtbot, page):
    page.plots.pin_button.click()
    page.plots.tabs.setCurrentIndex(Tab.SIZE_MAP)
    page.show_scenario(read_scenario(Path(__file__).parents[1] / "fixtures" / "version-2-scenario.json"))
    assert set(drawn(qtbot, page)) == {"Your data alone", "Pooled, shift corrected"}
    assert page.plots.views[0].figure.y.label == "Error in <i>y</i> (RMSE)"
    assert "the RMSE of <i>y</i> from" in page.sentence.text()
    table = control(page, "Source studies")
    table.table.setCurrentCell(0, 0)
    table.remove_button.click()
    table.add_button.click()
    assert [table.table.verticalHeaderItem(row).text() for row in range(2)] == ["Partner", "2"]
    drawn(qtbot, page)
    assert page.sentence.text().startswith("In theory")


def test_tabs_show_the_figures_that_the_page_hands_out(qtbot, page):
    choose(control(page, "Tuning"), "Best penalty")
    page.plots.log_y.click()
    seen = []
    for tab in Tab:
        page.plots.tabs.setCurrentIndex(tab)
        assert bool(drawn(qtbot, page, HeatMap)) == (tab >= Tab.POOLING_MAP)
        seen += [view.figure for view in page.plots.views if view.isVisible()]
    assert [(f.key, f.x, f.y) for f in seen] == [(f.key, f.x, f.y) for f in page.figure_job()(SILENT)]
    assert seen[0].y.log


def test_presets_are_named_until_changed(qtbot, page):
    page.hide()
    for each in presets():
        choose(page.panel.presets, each.title)
        assert (page.scenario, page.panel.description.text()) == (each.scenario, each.description)
    enter(qtbot, control(page, "Signal (SNR)"), "7")
    assert page.panel.presets.currentIndex() == -1


def test_the_second_papers_presets_open_on_their_ratio(qtbot, page):
    drawn(qtbot, page)
    choose(page.panel.presets, preset("ramchandran-1").title)
    drawn(qtbot, page)
    assert page.plots.tab is Tab.RATIO
    page.plots.tabs.setCurrentIndex(Tab.RISK)
    choose(page.panel.presets, preset("ramchandran-2-ridgeless-norms").title)
    assert page.plots.tab is Tab.RISK


def test_estimates_arrive_and_fit_a_small_screen(qtbot, page):
    sources = [EstimatedSource(30 + k, 0.123456789 * k, 1.5) for k in range(20)]
    scenario = scenario_from_estimates(50_000, 20, 1234.56789, sources, np.geomspace(1e-9, 1, 8), np.full(8, 6250))
    page.show_scenario(scenario := replace(scenario, replicates=0))
    for section in page.panel.sections:
        section.header.setChecked(True)
    qtbot.keyClick(control(page, "Signal (SNR)").box, Qt.Key.Key_Return)
    assert "Pooled, shift corrected" in drawn(qtbot, page)
    assert page.scenario == scenario
    assert page.panel.widget().minimumSizeHint().width() <= page.panel.viewport().width()
    assert page.minimumSizeHint().width() <= 1366


def test_scenario_files(page, tmp_path, monkeypatch):
    path = tmp_path / "mine.json"
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_, **__: (str(path), ""))
    page.panel.open_button.click()
    assert "Cannot read" in page.panel.file_error.text()
    page.panel.save_button.click()
    page.show_scenario(replace(QUIET, penalty=Tuning.BEST))
    page.panel.open_button.click()
    assert page.scenario == QUIET
    assert not page.panel.file_error.isVisible()


@pytest.fixture(params=["en", "de"])
def language(request):
    usual = QLocale()
    QLocale.setDefault(QLocale(request.param))
    yield
    QLocale.setDefault(usual)


@pytest.mark.parametrize(("text", "value"), [("0,2", 0.2), ("0.2", 0.2), ("1e-3", 0.001)])
def test_no_typed_number_changes(language, qtbot, page, text, value):
    enter(qtbot, control(page, "Signal (SNR)"), text)
    edit_cell(control(page, "Source studies"), 0, 2, text)
    choose(control(page, "Vary"), "Shift (SSR)")
    enter(qtbot, control(page, "From"), text)
    choose(control(page, "Compare"), "Penalty")
    enter(qtbot, control(page, "Values"), f"{text}, 7")
    scenario = page.scenario
    assert (scenario.snr, scenario.sources[0].noise, scenario.sweep.values[0]) == (value, value, value)
    assert scenario.compare.values == (value, 7)


@pytest.mark.parametrize("text", ["1o0", "2.5", "-3", "1e99"])
def test_what_cannot_be_a_size_is_refused_and_changes_nothing(qtbot, page, text):
    enter(qtbot, control(page, "Your samples"), text)
    assert control(page, "Your samples").box.problem
    assert page.scenario == QUIET


def test_the_opening_scenario_speaks_of_r2_and_folds_the_papers_settings_away(qtbot):
    qtbot.addWidget(page := ExplorePage(), before_close_func=ExplorePage.shut_down)
    page.show()
    qtbot.waitUntil(lambda: page.session.exploration is not None)
    lines, figure = drawn(qtbot, page), page.plots.views[0].figure
    risk = page.session.exploration.curves[0].current_risks()[Strategy.POOLED]
    r2 = 1 - (1 + risk) / (1 + page.scenario.snr)
    assert np.interp(page.scenario.target_size, lines["Pooled"].x, lines["Pooled"].y) == pytest.approx(r2)
    assert page.sentence.text().startswith("Pooling helps")
    assert page.sentence.text().endswith(f"to {r2:.2f}.")
    assert (figure.y.label, figure.note, len(lines)) == ("R² on new samples", "", 2)
    assert [section for section in page.panel.sections if section.header.isChecked()] == page.panel.sections[:1]
    assert not page.panel.spectrum.isVisible()


@pytest.mark.parametrize("r2", [False, True])
def test_a_curve_that_leaves_the_chart_is_explained_on_the_plot(qtbot, page, r2):
    page.plots.r2.setChecked(r2)
    qtbot.waitUntil(lambda: page.session.exploration is not None)
    drawn(qtbot, page)
    assert "samples match features" in page.plots.views[0].figure.note
    choose(control(page, "Tuning"), "Best penalty")
    drawn(qtbot, page)
    assert not page.plots.views[0].figure.note
