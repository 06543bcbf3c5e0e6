import json
import re
import threading
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from app.main import main
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.examples import EXAMPLES
from tests.small_lab import OUTCOME, TARGET, lab_table

HELPS, HURTS, MIXED = EXAMPLES[:3]
PATIENCE = 60_000


@pytest.fixture
def session(window):
    return window.session


def answer(qtbot, page, example):
    with qtbot.waitSignal(page.answered, timeout=PATIENCE):
        page.window().session.open(example.request)


def path_of(example):
    return example.request.files[0].origin


def test_a_dropped_file_gets_the_command_lines_answer_with_no_click(qtbot, window, page, capsys):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path_of(HELPS))])
    event = QDropEvent(QPointF(), Qt.CopyAction, dropped, Qt.LeftButton, Qt.NoModifier)
    with qtbot.waitSignal(page.answered, timeout=PATIENCE):
        window.dropEvent(event)

    assert main(["recommend", str(path_of(HELPS)), "--json"]) == 0
    text = json.loads(capsys.readouterr().out)["recommendation"]["text"]
    labels = [label for tile in page.results.tiles for label in (tile.question, tile.answer, tile.span, tile.detail)]
    shown = " ".join(label.text() for label in labels if label.isVisible())
    assert re.findall(r"\w+", shown) == re.findall(r"\w+", text)


def test_the_examples_tell_their_stories(qtbot, page, session):
    kept = []
    for action in page.welcome.examples.actions()[:3]:
        assert "simulated" in action.text()
        with qtbot.waitSignal(page.answered, timeout=PATIENCE):
            action.trigger()
        kept.append(session.analysis.recommendation.sources)
    assert kept == [("Partner lab",), (), ("Last year", "Partner lab")]


def test_the_old_answer_is_gone_while_new_data_are_analysed_and_only_the_newest_arrives(
    qtbot, page, held_analysis, session
):
    held_analysis.set()
    answer(qtbot, page, MIXED)
    held_analysis.clear()
    seen = []
    page.answered.connect(lambda: seen.append([source.study.name for source in session.analysis.sources]))
    for example in (HELPS, HURTS):
        with qtbot.waitSignal(session.replaced, timeout=PATIENCE):
            session.open(example.request)
        assert not page.results.isVisible()
    with qtbot.waitSignal(page.answered, timeout=PATIENCE):
        held_analysis.set()
    assert seen == [["Other species"]]


def test_a_cancelled_analysis_can_be_started_again(qtbot, page, held_analysis, session):
    with qtbot.waitSignal(session.replaced, timeout=PATIENCE):
        session.open(HELPS.request)
    page.waiting.job_bar.cancel_button.click()
    assert session.analysis is None
    assert page.waiting.retry_button.isVisible()
    held_analysis.set()
    with qtbot.waitSignal(page.answered, timeout=PATIENCE):
        page.waiting.retry_button.click()
    assert page.results.isVisible()


def test_closing_in_mid_job_leaves_no_thread(qtbot, window, page, held_analysis, session):
    with qtbot.waitSignal(session.replaced, timeout=PATIENCE):
        session.open(HELPS.request)
    window.close_without_saving()
    assert not [thread for thread in threading.enumerate() if thread.name == "poolwise-job"]


def test_a_bad_file_leaves_the_answer_on_show(qtbot, window, user, page, tmp_path):
    answer(qtbot, page, HELPS)
    (tmp_path / "empty.csv").touch()
    shown_behind_the_message = []
    window.session.failed.connect(lambda _: shown_behind_the_message.append(page.results.isVisible()))
    user.does(window.menus.open, tmp_path / "empty.csv")
    assert "empty" in user.sees(QMessageBox).text()
    assert shown_behind_the_message == [True]
    assert page.results.isVisible()


def test_explore_receives_the_estimates(qtbot, window, page, session):
    answer(qtbot, page, HELPS)
    window.menus.explore.trigger()
    qtbot.waitUntil(lambda: window.pages.currentWidget() is window.explore_page)
    scenario = window.explore_page.scenario
    assert (scenario.features, scenario.target_size, scenario.snr) == (
        200,
        50,
        pytest.approx(session.analysis.snr.value, rel=0.05),
    )
    assert [source.name for source in scenario.sources] == ["Partner lab"]
    measured = scenario.origin.error_of(scenario.origin.recommended)
    assert measured.rmse == session.analysis.recommendation.rmse.value
    assert max(scenario.target_variances) > 5 * min(scenario.target_variances)


def test_names_are_shown_as_text(qtbot, page, tmp_path, session):
    marked_up = tmp_path / "marked.csv"
    marked_up.write_text(path_of(HELPS).read_text().replace("Partner lab", "<b>x</b>"))
    with qtbot.waitSignal(page.answered, timeout=PATIENCE):
        session.open(ImportRequest.of(marked_up))
    page.results.show_tab("Sources")
    labels = [label for label in page.results.findChildren(QLabel) if "<b>x</b>" in label.text()]
    assert labels
    assert all(label.textFormat() == Qt.PlainText for label in labels)


def test_pasting_on_the_explore_page_gives_a_spectrum_and_stays_there(qtbot, window, page, session):
    window.menus.explore_page.trigger()
    QApplication.clipboard().setText("5\n1\n0.2")
    window.menus.paste.trigger()
    qtbot.waitUntil(lambda: window.explore_page.scenario.features == 3)
    assert (window.pages.currentWidget(), session.studies) == (window.explore_page, None)


def test_rows_that_were_merged_are_marked_until_they_are_kept(window, user, tmp_path):
    table = lab_table().drop(columns="id")
    pd.concat([table, table.iloc[[3, 5]]]).to_csv(path := tmp_path / "copies.csv", index=False)
    window.session.open(replace(ImportRequest.of(path), outcome=OUTCOME, study="site", target=TARGET))
    user.waits()
    window.menus.data_page.trigger()
    model = window.data_page.table.model()

    def merged_rows():
        fonts = (model.index(row, 0).data(Qt.ItemDataRole.FontRole) for row in range(model.rowCount()))
        return [row for row, font in enumerate(fonts) if font and font.italic()]

    copies = {tuple(model.index(row, place).data() for place in range(5)) for row in merged_rows()}
    assert copies == {tuple(model.index(row, place).data() for place in range(5)) for row in (3, 5)}
    assert len(merged_rows()) == 2
    next(link for link in window.data_page.decisions.links if link.text() == "Keep every row").click()
    user.waits()
    assert merged_rows() == []
