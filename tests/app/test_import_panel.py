import subprocess
import sys
import threading
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QComboBox, QLabel

from app.my_data.import_panel import ImportPanel
from app.my_data.session import DataSession
from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from engine.data.reading import table_cache
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import assert_holds, assert_same, csv, study_table, with_cell
from widgets.clipboard import Copied

TABLE = study_table()


@pytest.fixture
def panel(qtbot, monkeypatch):
    """`emitted` gathers the studies that go to be analysed."""
    session = DataSession(None)
    made = ImportPanel(session)
    qtbot.addWidget(made)
    made.emitted, made.failures = [], []
    monkeypatch.setattr(session.analysing, "start", lambda job: made.emitted.append(job.args[0]))
    made.failed.connect(made.failures.append)
    made.open = lambda paths: session.open(ImportRequest.of(*paths))
    made.show()
    yield made
    made.settings.shut_down()
    session.shut_down()


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_text(content if isinstance(content, str) else csv(content), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def settle(qtbot, panel):
    def wait():
        qtbot.waitUntil(
            lambda: not panel.session.busy and not (panel.settings.dialog and panel.settings.dialog.job_bar.isVisible())
        )

    return wait


@pytest.fixture
def opened(panel, save, settle):
    panel.open([save(TABLE)])
    settle()
    return panel


@pytest.fixture
def pick(qtbot, settle):
    def choose(box, text):
        index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        settle()

    return choose


def shown(panel):
    return [box.currentText() for box in panel.roles.boxes.values() if not box.isHidden()]


def headers(dialog):
    model = dialog.preview.model()
    return [model.headerData(place, Qt.Orientation.Horizontal) for place in range(model.columnCount())]


def select_column(dialog, name):
    place = [header.split("\n")[0] for header in headers(dialog)].index(name)
    dialog.preview.selectionModel().select(
        dialog.preview.model().index(0, place), QItemSelectionModel.SelectionFlag.ClearAndSelect
    )


def test_good_guesses_need_no_click(opened):
    (studies,) = opened.emitted
    assert_holds(studies, TABLE)
    assert shown(opened) == ["protein", "site", "Zürich (8)", "sample", "(none)", "(none)", "(all rows)"]
    assert opened.settings.dialog is None
    assert_same(load_studies(opened.session.request), studies)


def test_changing_a_role_does_not_read_the_file_again(opened, pick, monkeypatch):
    monkeypatch.setattr(table_cache, "read_table", None)
    pick(opened.roles.boxes["target"], "Lyon")
    assert opened.emitted[-1].target.name == opened.session.request.target == "Lyon"
    pick(opened.roles.boxes["study"], "(none")
    assert opened.emitted[-1].target.size == 20


def test_opening_a_file_again_reads_it_again(opened, save, settle):
    opened.open([save(TABLE[1:])])
    settle()
    assert opened.emitted[-1].target.size == 7


def test_a_choice_that_fails_is_undone_and_explained_beside_its_box(opened, pick):
    before = shown(opened)
    pick(opened.roles.boxes["study"], "sample")
    assert (shown(opened), len(opened.emitted)) == (before, 1)
    assert opened.roles.error.isVisible()
    assert "at least 5" in opened.roles.error.text()
    assert "--" not in opened.roles.error.text()
    assert opened.roles.boxes["study"].y() < opened.roles.error.y() < opened.roles.boxes["target"].y()
    pick(opened.roles.boxes["target"], "Lyon")
    assert not opened.roles.error.isVisible()


def test_a_file_that_fails_leaves_the_open_work_and_can_be_looked_at(opened, save, settle):
    before = opened.session.request
    opened.open([save(csv(TABLE)[:-30], "cut.csv")])
    settle()
    assert (opened.session.request, opened.files.item(0).text(), len(opened.emitted)) == (before, "data.csv", 1)
    assert "row 21" in opened.error.text() == opened.failures[0]
    opened.review_button.click()
    assert opened.settings.dialog.preview.model().index(0, 0).data().startswith("sample,site")
    assert not opened.settings.dialog.import_button.isEnabled()


def test_cancelling_leaves_the_panel_as_it_was(opened, save, qtbot, monkeypatch):
    before, started = shown(opened), threading.Event()

    def endless(source, progress):
        started.set()
        progress.cancelled.wait(10)
        progress.check()

    monkeypatch.setattr(table_cache, "read_table", endless)
    opened.open([save(TABLE, "other.csv")])
    assert started.wait(10)
    opened.session.cancel()
    opened.session.shut_down()
    qtbot.wait(1)
    assert (shown(opened), len(opened.emitted), opened.roles.isEnabled()) == (before, 1, True)


def test_an_outcome_that_is_not_evident_takes_one_click(panel, save, settle):
    panel.open([save(TABLE.iloc[:, ::-1].set_axis([*"abcdefgh", "quality", "site", "sample"], axis=1))])
    settle()
    assert panel.emitted == []
    assert '"quality"' in panel.settings.dialog.headline.text()
    panel.settings.dialog.import_button.click()
    assert panel.emitted[0].outcome_name == "quality"
    assert panel.settings.dialog is None


def test_an_ambiguous_decimal_mark_is_asked_about(panel, save, settle, pick):
    panel.open([save("y;a\n" + "".join(f"{row + 1},250;{9 - row},125\n" for row in range(6)))])
    settle()
    assert "decimal mark" in panel.settings.dialog.problem.text()
    assert "--" not in panel.settings.dialog.problem.text()
    pick(panel.settings.dialog.reading.boxes["decimal"], "Comma")
    assert panel.settings.dialog.preview.model().index(0, 0).data() == "1.25"
    panel.settings.dialog.import_button.click()
    assert panel.emitted[0].target.outcome.min() == 1.25


def test_row_order_is_confirmed_in_the_dialog(panel, save, settle, pick):
    panel.open([save(TABLE.iloc[:, 3:], "X.csv"), save(TABLE[["site", "protein"]], "Y.csv")])
    settle()
    assert not panel.settings.dialog.import_button.isEnabled()
    pick(panel.settings.dialog.match_by, "Row order")
    panel.settings.dialog.import_button.click()
    assert [study.size for study in panel.emitted[0].all] == [8, 12]
    assert panel.files.item(1).text() == "Y.csv (sample sheet)"


def test_columns_are_left_out_and_taken_in_from_the_preview(panel, save, settle):
    panel.open([save(with_cell(TABLE, 4, "1104", "see notes").assign(sex=["m", "f"] * 10))])
    settle()
    dialog = panel.settings.dialog
    assert dialog.preview.currentIndex().data() == "see notes"
    dialog.leave_out_button.click()
    settle()
    select_column(dialog, "sex")
    dialog.use_button.click()
    settle()
    used = {"1104\nleft out\n(numbers)", "sex\nfeature\n(categories)", "protein\noutcome\n(numbers)"}
    assert used | {"site\nstudy column\n(categories)", "sample\nsample id\n(ids)"} < set(headers(dialog))
    dialog.import_button.click()
    assert (panel.session.request.ignore, panel.session.request.features) == (("1104",), ("sex",))


def test_a_wrong_override_can_be_taken_back_and_cancel_keeps_everything(opened, pick):
    before = opened.session.request
    opened.settings_button.click()
    for option, wrong, right in (
        ("separator", "Pipe", "Comma"),
        ("header_row", "No header", "Row 1"),
        ("samples_in_columns", "Columns", "Rows"),
    ):
        pick(opened.settings.dialog.reading.boxes[option], wrong)
        assert "protein\noutcome" not in headers(opened.settings.dialog)
        pick(opened.settings.dialog.reading.boxes[option], right)
        assert_holds(opened.settings.dialog.overview.studies, TABLE)
    pick(opened.settings.dialog.roles.boxes["target"], "Lyon")
    opened.settings.dialog.cancel_button.click()
    assert (opened.session.request, len(opened.emitted), opened.settings.dialog) == (before, 1, None)


def test_worksheets_are_offered_and_can_each_be_a_study(panel, tmp_path, settle, pick):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for site in ("Zürich", "Lyon"):
            TABLE[TABLE.site == site].drop(columns="site").to_excel(book, sheet_name=site, index=False)
    panel.open([tmp_path / "book.xlsx"])
    settle()
    pick(panel.settings.dialog.reading.boxes["sheet"], "All")
    panel.settings.dialog.import_button.click()
    assert_holds(panel.emitted[0], TABLE)


def test_a_file_is_added_as_a_source_and_removed_again(panel, save, settle):
    for site in ("Zürich", "Lyon"):
        panel.session.add([save(TABLE[TABLE.site == site].drop(columns="site"), f"{site}.csv")])
        settle()
    assert_holds(panel.emitted[-1], TABLE)
    panel.settings_button.click()
    panel.settings.dialog.remove_button.click()
    settle()
    panel.settings.dialog.import_button.click()
    assert [study.name for study in panel.emitted[-1].all] == ["Lyon"]


def test_a_table_is_pasted_from_a_spreadsheet(panel, settle):
    QGuiApplication.clipboard().clear()
    panel.paste()
    settle()
    assert "clipboard" in panel.failures[0]
    QGuiApplication.clipboard().setText(csv(TABLE, sep="\t", decimal=","))
    panel.paste()
    settle()
    assert_holds(panel.emitted[0], TABLE)


def test_a_paste_is_converted_off_the_main_thread_in_the_panel_and_the_dialog(panel, settle, monkeypatch):
    threads, convert = [], Copied.added_to
    monkeypatch.setattr(
        Copied, "added_to", lambda *given: threads.append(threading.current_thread()) or convert(*given)
    )
    QGuiApplication.clipboard().setText(csv(TABLE, sep="\t"))
    panel.paste()
    settle()
    panel.settings_button.click()
    dialog = panel.settings.dialog
    dialog.paste_button.click()
    settle()
    assert [view.input.name for view in dialog.overview.files] == ["Pasted table", "Pasted table 2"]
    QGuiApplication.clipboard().clear()
    dialog.paste_button.click()
    settle()
    assert "clipboard" in dialog.problem.text()
    assert (len(threads), threading.main_thread() in threads) == (3, False)


def test_names_are_never_markup_and_every_box_is_named_and_explained(panel, save, settle):
    panel.open([save(TABLE.rename(columns={"protein": "<b>x</b>"}))])
    settle()
    panel.settings_button.click()
    assert shown(panel)[0] == "<b>x</b>"
    assert "&lt;b&gt;x" in panel.settings.dialog.preview.model().headerData(
        2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole
    )
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in panel.findChildren(QLabel) if label.text())
    assert all(box.accessibleName() and box.toolTip() for box in panel.findChildren(QComboBox))


def test_the_panel_starts_without_the_statistics_libraries():
    probe = "import sys, app.my_data.import_panel; print(sorted({'scipy', 'sklearn', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True).stdout.strip() == "[]"


def test_the_event_the_group_and_covariates_are_chosen_in_the_form(panel, save, settle, pick, monkeypatch):
    table = TABLE.assign(protein=["control", "case"] * 10, cage=TABLE.index // 2 + 101, sex=["f", "f", "m", "m"] * 5)
    panel.session.open(replace(ImportRequest.of(save(table)), outcome="protein", ignore=("cage",)))
    settle()
    monkeypatch.setattr(table_cache, "read_table", None)
    boxes = panel.roles.boxes
    for role, text in (("positive", "control"), ("group", "cage"), ("covariates", "sex"), ("covariates", "1100")):
        pick(boxes[role], text)
    studies = panel.emitted[-1]
    assert (studies.classes, studies.group, boxes["covariates"].currentText()) == (
        ("case", "control"),
        "cage",
        "sex, 1100",
    )
    pick(boxes["covariates"], "Remove sex")
    pick(boxes["target"], "A new study")
    assert ([each.name for each in panel.emitted[-1].covariates], panel.emitted[-1].target.size) == (["1100"], 0)


def test_cells_below_a_limit_take_one_choice_in_the_dialog(panel, save, settle, pick):
    panel.open([save(with_cell(TABLE, 4, "1104", "<0.01"))])
    settle()
    pick(panel.settings.dialog.roles.boxes["below_limit"], "Low")
    panel.settings.dialog.import_button.click()
    assert_holds(panel.emitted[0], with_cell(TABLE, 4, "1104", 0.005))


def test_hidden_rows_take_one_choice_in_the_dialog(panel, tmp_path, settle, pick):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        TABLE.to_excel(book, index=False, sheet_name="Data")
        book.sheets["Data"].row_dimensions[12].hidden = True
    panel.open([path])
    settle()
    pick(panel.settings.dialog.reading.boxes["use_hidden"], "Leave")
    panel.settings.dialog.import_button.click()
    assert_holds(panel.emitted[0], TABLE.drop(index=10))


def test_a_batch_that_coincides_with_the_outcome_is_a_question_and_the_user_can_go_on(panel, save, settle):
    panel.open([save(TABLE.drop(columns="protein").assign(y=["yes", "no"] * 10, plate=["P1", "P2"] * 10))])
    settle()
    dialog = panel.settings.dialog
    assert '"plate" coincides' in dialog.problem.text()
    dialog.go_on_button.click()
    settle()
    assert not dialog.go_on_button.isVisible()
    dialog.import_button.click()
    settle()
    assert panel.emitted[-1].confounded == ("plate",)


@pytest.fixture
def clinic(panel, save, settle):
    panel.open(
        [save(followed()[0].assign(remark=[f"seen on day {n}" for n in range(400)], ferritin=trial().weight[::3]))]
    )
    settle()
    return panel


@pytest.mark.parametrize("button", ["use_button", "leave_out_button"])
def test_selecting_every_column_spares_those_with_a_role(clinic, qtbot, settle, button):
    clinic.settings_button.click()
    dialog, before = clinic.settings.dialog, clinic.session.request
    qtbot.keyClick(dialog.preview, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    getattr(dialog, button).click()
    settle()
    after = dialog.overview.request
    assert [getattr(after, role) for role in ("outcome", "status", "study", "id")] == [
        "os_months",
        "os_status",
        "site",
        "sample",
    ]
    assert (after.features, len(after.ignore)) == ((("ferritin",), 0) if button == "use_button" else ((), 11))
    assert before.features == before.ignore == ()


def test_the_dialog_shows_a_columns_kind_and_changes_it(clinic, pick):
    clinic.settings_button.click()
    select_column(dialog := clinic.settings.dialog, "age")
    assert dialog.kind.currentText() == "ordered bands"
    pick(dialog.kind, "categories")
    assert "age\nfeature\n(categories)" in headers(dialog)
    dialog.import_button.click()
    assert "age = 80+" in clinic.emitted[-1].feature_names


def test_rows_the_horizon_and_the_status_are_chosen_beside_the_answer(clinic, pick):
    boxes = clinic.roles.boxes
    pick(boxes["only"], "sex = F")
    assert clinic.emitted[-1].target.size == (followed()[0].sex[:150] == "F").sum()
    pick(boxes["only"], "Remove sex=F")
    pick(boxes["horizon"], early := boxes["horizon"].itemText(1))
    assert (clinic.emitted[-1].survival.horizon, clinic.emitted[-1].target.size) == (float(early), 150)
    pick(boxes["status"], "(none")
    assert (clinic.emitted[-1].survival, boxes["horizon"].isHidden()) == (None, True)


def test_an_outcome_with_three_classes_offers_two_or_one_against_the_rest(clinic, pick):
    pick(clinic.roles.boxes["outcome"], "smoking")
    pick((dialog := clinic.settings.dialog).roles.boxes["positive"], "Current against None")
    dialog.import_button.click()
    assert (clinic.emitted[-1].classes, shown(clinic)[1]) == (("None", "Current"), "Current against None")
    pick(clinic.roles.boxes["positive"], "Former against the rest")
    assert (clinic.emitted[-1].classes, clinic.emitted[-1].target.size) == (("other than Former", "Former"), 150)


def test_a_long_table_with_two_columns_of_values_asks_which(panel, save, settle, pick):
    long = TABLE.melt(["sample", "site", "protein"], var_name="Assay", value_name="first")
    panel.open([save(long.assign(second=long["first"] ** 2))])
    settle()
    pick((dialog := panel.settings.dialog).reading.boxes["values"], "first")
    assert dialog.reading.boxes["assays"].currentText() == "Assay"
    assert_holds(dialog.overview.studies, TABLE)


@pytest.mark.parametrize(("cell", "role", "size"), [("lost", "gaps", 7), ("trace", "lows", 8), (-9, "reals", 8)])
def test_one_click_says_what_a_cell_means(panel, save, settle, cell, role, size):
    panel.open([save(with_cell(TABLE.assign(protein=[1.5 * row for row in range(20)]), 4, "protein", cell))])
    settle()
    (dialog := panel.settings.dialog).mark_buttons[role].click()
    settle()
    dialog.import_button.click()
    assert (panel.emitted[-1].target.size, panel.roles.boxes[role].currentText().endswith(str(cell))) == (size, True)
