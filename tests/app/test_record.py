"""A study's record in the window: validations, forecasts, corrections, and the model for daily use."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from tests.app.grain_lab import fill_in, write_files
from widgets.asking.number_dialog import NumberDialog
from widgets.dialogs.model_dialog import ModelDialog
from widgets.dialogs.predictions_dialog import PredictionsDialog
from widgets.dialogs.record_dialog import RecordDialog


@pytest.fixture
def truth(window, page, user, tmp_path):
    """Opens the laboratory's file for protein, and returns all that could be measured."""
    table = write_files(tmp_path)
    user.does(window.menus.open, tmp_path / "lab.csv")
    user.picks(page.question.form.boxes["outcome"], "protein")
    return table


@pytest.fixture
def predicts(window, user, tmp_path):
    def predict(name):
        user.does(window.menus.predict, tmp_path / name)
        return user.sees(PredictionsDialog)

    return predict


@pytest.fixture
def listed(window, page, user, truth, tmp_path):
    """Adds a list of ten results, and returns its path."""
    page.results.plan_form.by_budget.click()
    user.types(page.results.plan_form.affordable, "10\r")
    user.does(window.menus.chosen, path := tmp_path / "list.csv")
    fill_in(path, truth, ["protein"])
    user.adds(path, "More of my study")
    return path


def kept_files(window):
    return [record.validation.file for record in window.session.choices.validations]


def test_a_contradiction_takes_the_tile_and_a_few_check_samples_do_not_hide_it(window, page, truth, predicts):
    tile = page.results.tiles[1]
    claim = tile.answer.text()
    predicts("shifted.csv").reject()
    predicts("checks.csv").reject()
    assert (tile.icon.verdict, kept_files(window)) == ("no", ["shifted.csv", "checks.csv"])
    assert "50 new samples contradicts" in tile.detail.text()
    assert window.menus.undo.text() == "&Undo the validation"
    window.menus.undo.trigger()
    window.menus.undo.trigger()
    assert (tile.answer.text(), tile.icon.verdict, kept_files(window)) == (claim, None, [])
    window.menus.redo.trigger()
    assert tile.icon.verdict == "no"


def test_a_projects_predictions_carry_the_warning_of_its_failed_validation(truth, predicts):
    def warns(name):
        dialog = predicts(name)
        found = any("failed its validation" in label.text() for label in dialog.findChildren(QLabel))
        dialog.reject()
        return found

    assert [warns(name) for name in ("scans.csv", "shifted.csv", "scans.csv")] == [False, False, True]


def test_the_record_outlasts_other_outcomes_other_targets_and_the_projects_file(
    window, page, user, listed, predicts, tmp_path
):
    predicts("shifted.csv").reject()
    for box, name in (("outcome", "oil"), ("target", "Partner"), ("outcome", "protein"), ("target", "Our lab")):
        user.picks(getattr(page.asked, box), name)
    user.does(window.menus.save, tmp_path / "lab.poolwise")
    user.does(window.menus.new)
    user.does(window.menus.open, tmp_path / "lab.poolwise")
    assert (window.session.analysis.target.used, page.results.tiles[1].icon.verdict) == (40, "no")
    user.does(window.menus.record)
    dialog = user.sees(RecordDialog)
    assert [row[1:4] for row in dialog.forecasts.table.table.rows] == [("protein in Our lab", "30", "40")]
    user.will_choose(report := tmp_path / "validation.html")
    dialog.report_button.click()
    user.waits()
    assert all(words in report.read_text() for words in ("Validation on shifted.csv", "ISO 12099", "Fail", "S149"))


def test_a_validation_is_unsaved_work_and_a_new_model_is_told_of_the_old_ones_failure(
    window, page, user, truth, predicts, tmp_path
):
    user.does(window.menus.save, tmp_path / "lab.poolwise")
    predicts("shifted.csv").reject()
    assert (window.isWindowModified(), page.results.warning.isVisible()) == (True, False)
    user.adds(tmp_path / "checks.csv", "More of my study")
    assert page.results.tiles[1].icon.verdict is None
    assert page.results.warning.isVisible()
    assert "shifted.csv" in page.results.warning.label.text()


def test_a_mistyped_result_is_corrected_only_on_request(window, user, listed):
    results = pd.read_csv(listed)
    name, typed = results.iloc[0]

    def outcome():
        target = window.session.studies.target
        return target.outcome[target.names.index(name)]

    results.loc[0, "protein"] = typed + 0.25
    results.to_csv(listed, index=False)
    user.adds(listed, "More of my study")
    assert name in window.data_page.question.detail.text()
    window.data_page.question.back_button.click()
    assert outcome() == typed
    user.adds(listed, "More of my study")
    user.says("Use the new results")
    assert (outcome(), window.session.analysis.target.used) == (pytest.approx(typed + 0.25), 40)
    user.does(window.menus.undo)
    assert outcome() == typed


def test_an_exported_model_predicts_as_its_project_did_and_offers_nothing_else(
    window, page, user, truth, predicts, tmp_path
):
    def shown(dialog):
        model = dialog.table.model()
        cells = [model.index(row, column).data() for row in range(model.rowCount()) for column in range(4)]
        dialog.reject()
        return cells

    predicts("shifted.csv").reject()
    expected, menus = shown(predicts("scans.csv")), window.menus
    user.does(menus.save, tmp_path / "lab.poolwise")
    user.does(menus.model, path := tmp_path / "lab.poolwise-model")
    user.sees(ModelDialog).save_button.click()
    user.waits()
    user.does(menus.open, path)
    assert page.model_card.warning.isVisible()
    assert not any(action.isEnabled() for action in (menus.add, menus.data_page, menus.save, menus.model, menus.report))
    window.arrivals.dropped([tmp_path / "scans.csv"])
    dialog = user.sees(PredictionsDialog)
    assert any("failed its validation" in label.text() for label in dialog.findChildren(QLabel))
    assert shown(dialog) == expected
    user.does(menus.open, tmp_path / "scans.csv")
    assert (shown(user.sees(PredictionsDialog)), page.model_card.isVisible()) == (expected, True)
    user.does(menus.open, tmp_path / "lab.poolwise")
    assert (page.results.isVisible(), window.session.exported) == (True, None)


def test_samples_are_chosen_from_scans_alone_and_their_list_begins_the_study(window, page, user, tmp_path):
    truth = write_files(tmp_path)
    user.does(window.menus.open, tmp_path / "scans.csv")
    user.will_choose(path := tmp_path / "first.csv")
    user.says("Choose samples")
    dialog = user.sees(NumberDialog)
    user.types(dialog.box, "20")
    dialog.accept()
    user.waits()
    assert fill_in(path, truth, ["protein"])["sample"].nunique() == 20
    user.says("Add the filled list")
    assert (window.session.analysis.target.used, len(window.session.analysis.to_measure)) == (20, 40)


def test_only_the_report_that_says_so_leaves_each_source_out(window, user, truth, tmp_path):
    user.does(window.menus.report, short := tmp_path / "short.html")
    user.does(window.menus.full_report, full := tmp_path / "full.html")
    assert ["Each source left out" in path.read_text() for path in (short, full)] == [False, True]


def test_a_study_with_no_outcomes_can_rank_its_samples_but_export_no_model(window, page, user, tmp_path):
    truth = write_files(tmp_path).drop(columns="oil")
    truth["outcome"] = truth.pop("protein").mask(truth.study == "Our lab")
    truth.to_csv(path := tmp_path / "new.csv")
    user.does(window.menus.open, path)
    page.waiting.shift_form.button.click()
    user.waits()
    user.does(window.menus.rank)
    assert user.sees(PredictionsDialog).table.model().rowCount() == 160
    assert (window.menus.model.isEnabled(), window.menus.coefficients.isEnabled()) == (False, False)
