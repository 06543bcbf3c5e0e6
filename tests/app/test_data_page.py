"""The Data page and the questions about the data. No analysis is run here."""

import threading
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QComboBox, QLabel, QMenu, QMessageBox

from engine.data.choices.request import ImportRequest
from engine.data.importing import load_studies
from engine.data.reading import table_cache
from tests.clinic import followed, trial
from tests.engine.data.lab_tables import assert_holds, assert_same, csv, study_table, with_cell
from widgets.clipboard import Copied

TABLE = study_table()


@pytest.fixture
def session(window):
    return window.session


@pytest.fixture
def page(window, analysed):
    return window.data_page


@pytest.fixture
def analysed(session, monkeypatch):
    """Gathers the studies that go to be analysed."""
    studies = []
    monkeypatch.setattr(session.analysing, "start", lambda job: studies.append(job.args[0][0].studies))
    return studies


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_text(content if isinstance(content, str) else csv(content), encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def opens(window, session, page, user):
    """Opens files, and turns to the Data page."""

    def open_files(*paths, **roles):
        session.open(replace(ImportRequest.of(*paths), **roles))
        user.waits()
        window.menus.data_page.trigger()

    return open_files


@pytest.fixture
def opened(page, opens, save, user):
    opens(save(TABLE))
    user.says("Zürich")
    return page


@pytest.fixture
def pick(qtbot, user):
    def choose(box, text):
        index = box.findText(text, Qt.MatchFlag.MatchStartsWith)
        assert index >= 0
        box.showPopup()
        box.view().setCurrentIndex(box.model().index(index, 0))
        qtbot.keyClick(box.view(), Qt.Key.Key_Return)
        user.waits()

    return choose


@pytest.fixture
def from_menu(user):
    def choose(text):
        menu = QApplication.activePopupWidget()
        actions = [action for part in (menu, *menu.findChildren(QMenu)) for action in part.actions()]
        next(action for action in actions if action.text().startswith(text)).trigger()
        menu.close()
        user.waits()

    return choose


@pytest.fixture
def from_header(qtbot, page, from_menu):
    def choose(name, text):
        header, place = page.table.horizontalHeader(), list(headers(page)).index(name)
        page.table.scrollTo(page.table.model().index(0, place))
        qtbot.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(header.sectionViewportPosition(place) + 20, 10))
        from_menu(text)

    return choose


def shown(page):
    return {key: box.currentText() for key, box in page.roles.boxes.items()}


def headers(page):
    model = page.table.model()
    return dict(model.headerData(place, Qt.Horizontal).split("\n") for place in range(model.columnCount()))


def mark(page, row, name):
    return page.table.model().index(row, list(headers(page)).index(name)).data(Qt.AccessibleDescriptionRole)


def test_the_users_own_study_is_asked_for_and_never_taken_for_granted(window, session, analysed, user, save):
    user.does(window.menus.open, save(TABLE))
    card = window.answer_page.question
    assert (card.title.text(), analysed) == ("Which study is yours?", [])
    assert [button.text() for button in card.buttons][:2] == ["Lyon (12 samples)", "Zürich (8 samples)"]
    user.says("Lyon")
    assert (analysed[0].target.name, window.answer_page.asked.target.currentText()) == ("Lyon", "Lyon (12 samples)")


def test_a_study_that_is_named_as_the_users_own_needs_no_question(opens, save, analysed):
    opens(save(TABLE.replace({"site": {"Lyon": "Our lab"}})))
    assert analysed[0].target.name == "Our lab"


def test_the_table_shows_each_columns_role(opened, session, analysed):
    (studies,) = analysed
    assert_holds(studies, TABLE)
    roles = [shown(opened)[key] for key in ("outcome", "study", "target", "id")]
    assert roles == ["protein", "site", "Zürich (8 samples)", "sample"]
    assert list(headers(opened).values())[:4] == ["sample id", "study column", "outcome", "feature"]
    assert_same(load_studies(session.request), studies)


def test_changing_a_role_does_not_read_the_file_again(opened, analysed, pick, monkeypatch):
    monkeypatch.setattr(table_cache, "read_table", None)
    pick(opened.roles.boxes["target"], "Lyon")
    assert analysed[-1].target.name == "Lyon"
    pick(opened.roles.boxes["study"], "(none")
    assert analysed[-1].target.size == 20


def test_opening_a_file_again_reads_it_again(opened, opens, save, analysed):
    opens(save(TABLE[1:]), target="Zürich")
    assert analysed[-1].target.size == 7


def test_the_study_column_takes_another_role_only_by_consent(opened, session, user, analysed, from_header):
    from_header("site", "Group")
    assert "nothing to pool" in opened.question.detail.text()
    opened.question.back_button.click()
    assert (session.request.study, headers(opened)["site"], len(analysed)) == ("site", "study column", 1)
    from_header("site", "Group")
    user.says("Go on")
    assert (analysed[-1].group, analysed[-1].sources) == ("site", ())


def test_a_choice_that_fails_is_explained_and_undo_takes_it_back(window, opened, analysed, pick):
    before = shown(opened)
    pick(opened.roles.boxes["study"], "sample")
    assert "at least 5" in opened.question.detail.text()
    assert "--" not in opened.question.detail.text()
    window.menus.undo.trigger()
    assert (shown(opened), len(analysed), opened.question.isVisible()) == (before, 1, False)


def test_a_file_that_fails_is_shown_as_it_is_written_and_leaves_the_open_work(window, opened, session, user, save):
    before = session.request
    session.open(ImportRequest.of(save(csv(TABLE)[:-30], "cut.csv")))
    user.waits()
    assert (opened.isVisible(), "row 21" in opened.question.detail.text()) == (True, True)
    assert opened.table.model().index(0, 0).data().startswith("sample,site")
    opened.question.back_button.click()
    assert (session.request, window.answer_page.isVisible()) == (before, True)


def test_cancelling_leaves_the_page_as_it_was(window, opened, session, analysed, save, qtbot, monkeypatch):
    before, started = shown(opened), threading.Event()

    def endless(source, progress):
        started.set()
        progress.cancelled.wait(10)
        progress.check()

    monkeypatch.setattr(table_cache, "read_table", endless)
    session.open(ImportRequest.of(save(TABLE, "other.csv")))
    assert started.wait(10)
    window.menus.data_page.trigger()
    opened.job_bar.cancel_button.click()
    assert (shown(opened), len(analysed), opened.reading.isEnabled()) == (before, 1, True)


def test_an_outcome_that_is_not_evident_is_asked_for_until_it_is_named(page, opens, user, save, analysed, from_header):
    opens(save(TABLE.iloc[:, ::-1].set_axis([*"abcdefgh", "quality", "site", "sample"], axis=1)), target="Lyon")
    from_header("a", "Left out")
    assert analysed == []
    user.says('Predict "quality"')
    assert (analysed[0].outcome_name, page.question.isVisible()) == ("quality", False)


def test_an_ambiguous_decimal_mark_is_asked_about_beside_the_table(window, page, user, save, analysed, pick):
    user.does(window.menus.open, save("y;a\n" + "".join(f"{row + 1},250;{9 - row},125\n" for row in range(6))))
    assert (page.isVisible(), "decimal mark" in page.question.detail.text()) == (True, True)
    pick(page.question.form.boxes["decimal"], "Comma")
    assert (analysed[0].target.outcome.min(), window.answer_page.isVisible()) == (1.25, True)


def test_row_order_is_confirmed(page, opens, save, analysed, pick):
    opens(save(TABLE.iloc[:, 3:], "X.csv"), save(TABLE[["site", "protein"]], "Y.csv"), study="site", target="Zürich")
    assert page.files.itemText(1) == "Y.csv (sample sheet)"
    pick(page.question.form.boxes["by_row_order"], "Row order")
    assert [study.size for study in analysed[0].all] == [8, 12]


def test_columns_are_left_out_and_taken_in(window, page, session, opens, user, save, from_header):
    opens(save(with_cell(TABLE, 4, "1104", "see notes").assign(sex=["m", "f"] * 10)), target="Zürich")
    assert page.table.currentIndex().data() == "see notes"
    user.says("Leave the column out")
    window.menus.data_page.trigger()
    from_header("sex", "Left out")
    from_header("sex", "Feature")
    assert (headers(page)["1104"], headers(page)["sex"]) == ("left out", "feature")
    assert (session.request.ignore, session.request.features) == (("1104",), ("sex",))


def test_cells_and_rows_that_were_changed_or_set_aside_are_marked(page, opens, save):
    table = with_cell(with_cell(with_cell(TABLE, 1, "1104", -999), 2, "1104", None), 3, "protein", None)
    opens(save(table.assign(lot=["a"] * 19 + ["b"])), target="Zürich", only=("lot=a",), ignore=("lot",))
    assert [mark(page, row, "1104") for row in (0, 1, 2, 3, 19)] == [
        "",
        "Read as missing.",
        "Missing, so it was filled in.",
        "Not fitted: it has no outcome.",
        "Not used: it is in no study, or not among the chosen rows.",
    ]


def test_a_wrong_way_of_reading_can_be_put_right(opened, session, pick):
    for option, wrong, right in (
        ("separator", "Pipe", "Comma"),
        ("header_row", "No header", "Row 1"),
        ("samples_in_columns", "Columns", "Rows"),
    ):
        pick(opened.reading.boxes[option], wrong)
        assert headers(opened).get("protein") != "outcome"
        pick(opened.reading.boxes[option], right)
        assert_holds(session.studies, TABLE)
        assert not opened.question.isVisible()


def test_worksheets_are_offered_and_can_each_be_a_study(page, opens, user, tmp_path, analysed, pick):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for site in ("Zürich", "Lyon"):
            TABLE[TABLE.site == site].drop(columns="site").to_excel(book, sheet_name=site, index=False)
    opens(tmp_path / "book.xlsx")
    pick(page.question.form.boxes["sheet"], "All")
    user.says("Zürich")
    assert_holds(analysed[0], TABLE)


def test_a_file_is_added_as_a_source_with_no_question_and_removed_again(window, page, session, user, save, analysed):
    for site in ("Zürich", "Lyon"):
        session.add([save(TABLE[TABLE.site == site].drop(columns="site"), f"{site}.csv")])
        user.waits()
    assert_holds(analysed[-1], TABLE)
    window.menus.data_page.trigger()
    page.remove_button.click()
    user.waits()
    assert [study.name for study in analysed[-1].all] == ["Lyon"]


def test_the_users_own_study_stays_theirs_when_a_file_is_added(opened, session, user, save, analysed, pick):
    pick(opened.roles.boxes["target"], "Lyon")
    session.add([save(TABLE.assign(site="Bern", sample=TABLE["sample"] + "b"), "more.csv")])
    user.waits()
    assert [study.name for study in analysed[-1].all] == ["Lyon", "Bern", "Zürich"]


def test_tables_are_pasted_and_converted_off_the_main_thread(window, page, session, user, analysed, monkeypatch):
    threads, convert = [], Copied.added_to
    monkeypatch.setattr(
        Copied, "added_to", lambda *given: threads.append(threading.current_thread()) or convert(*given)
    )
    QGuiApplication.clipboard().clear()
    user.does(window.menus.paste)
    assert "clipboard" in user.sees(QMessageBox).text()
    user.answers(QMessageBox.Ok)
    QGuiApplication.clipboard().setText(csv(TABLE, sep="\t", decimal=","))
    user.does(window.menus.paste)
    user.says("Zürich")
    assert_holds(analysed[0], TABLE)
    page.paste_button.click()
    user.waits()
    assert [source.name for source in session.request.files] == ["Pasted table", "Pasted table 2"]
    assert (len(threads), threading.main_thread() in threads) == (3, False)


def test_names_are_never_markup_and_every_box_is_named_and_explained(page, opens, user, save):
    opens(save(TABLE.rename(columns={"protein": "<b>x</b>"})), target="Zürich")
    assert shown(page)["outcome"] == "<b>x</b>"
    assert "&lt;b&gt;x" in page.table.model().headerData(2, Qt.Horizontal, Qt.ToolTipRole)
    assert all(label.textFormat() == Qt.PlainText for label in page.findChildren(QLabel) if label.text())
    assert all(box.accessibleName() and box.toolTip() for box in page.side.findChildren(QComboBox))


def test_the_event_the_group_and_covariates_are_chosen_in_the_form(page, opens, save, analysed, pick):
    table = TABLE.assign(protein=["control", "case"] * 10, cage=TABLE.index // 2 + 101, sex=["f", "f", "m", "m"] * 5)
    opens(save(table), outcome="protein", ignore=("cage",), target="Lyon")
    boxes = page.roles.boxes
    for role, text in (("positive", "control"), ("group", "cage"), ("covariates", "sex"), ("covariates", "1100")):
        pick(boxes[role], text)
    studies = analysed[-1]
    assert (studies.classes, studies.group, shown(page)["covariates"]) == (("case", "control"), "cage", "sex, 1100")
    pick(boxes["covariates"], "Remove sex")
    pick(boxes["target"], "A new study")
    assert ([covariate.name for covariate in analysed[-1].covariates], analysed[-1].target.size) == (["1100"], 0)


def test_cells_below_a_limit_take_one_choice(page, opens, save, analysed, pick):
    opens(save(with_cell(TABLE, 4, "1104", "<0.01")), target="Zürich")
    pick(page.question.form.boxes["below_limit"], "Low")
    assert_holds(analysed[0], with_cell(TABLE, 4, "1104", 0.005))


def test_hidden_rows_take_one_choice_which_their_decision_reverses(window, page, opens, user, tmp_path, analysed, pick):
    with pd.ExcelWriter(path := tmp_path / "data.xlsx") as book:
        TABLE.to_excel(book, index=False, sheet_name="Data")
        book.sheets["Data"].row_dimensions[12].hidden = True
    opens(path, study="site", target="Zürich")
    pick(page.question.form.boxes["use_hidden"], "Leave")
    assert_holds(analysed[0], TABLE.drop(index=10))
    window.menus.data_page.trigger()
    next(link for link in page.decisions.links if link.text() == "Use the hidden cells").click()
    user.waits()
    assert_holds(analysed[-1], TABLE)


def test_a_batch_that_coincides_with_the_outcome_is_a_question(page, opens, user, save, analysed):
    opens(save(TABLE.drop(columns="protein").assign(y=["yes", "no"] * 10, plate=["P1", "P2"] * 10)), target="Lyon")
    assert '"plate" coincides' in page.question.detail.text()
    user.says("Go on all the same")
    assert analysed[-1].confounded == ("plate",)


@pytest.fixture
def clinic(page, opens, save):
    table = followed()[0].assign(remark=[f"seen on day {n}" for n in range(400)], ferritin=trial().weight[::3])
    opens(save(table), target=table.site[0])
    return page


@pytest.mark.parametrize("used", [True, False])
def test_selecting_every_column_spares_those_with_a_role(clinic, session, qtbot, from_menu, used):
    qtbot.keyClick(clinic.table, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QApplication.sendEvent(clinic.table, QContextMenuEvent(QContextMenuEvent.Keyboard, QPoint(9, 9), QPoint(9, 9)))
    from_menu("Use these" if used else "Leave these")
    after = (session.reader.draft.overview if session.reader.draft else session.overview).request
    assert (after.outcome, after.status, after.study, after.id) == ("os_months", "os_status", "site", "sample")
    assert (after.features, len(after.ignore)) == ((("ferritin",), 0) if used else ((), 11))


def test_a_columns_kind_is_changed_from_its_header(clinic, analysed, from_header):
    from_header("age", "Categories")
    assert "age = 80+" in analysed[-1].feature_names


def test_rows_the_horizon_and_the_status_are_chosen_in_the_form(clinic, analysed, pick):
    boxes = clinic.roles.boxes
    pick(boxes["only"], "sex = F")
    assert analysed[-1].target.size == (followed()[0].sex[:150] == "F").sum()
    pick(boxes["only"], "Remove sex=F")
    pick(boxes["horizon"], early := boxes["horizon"].itemText(1))
    assert (analysed[-1].survival.horizon, analysed[-1].target.size) == (float(early), 150)
    pick(boxes["status"], "(none")
    assert (analysed[-1].survival, "horizon" in boxes) == (None, False)


def test_an_outcome_with_three_classes_offers_two_or_one_against_the_rest(clinic, analysed, pick, from_header):
    from_header("smoking", "Outcome")
    assert shown(clinic)["positive"] == "Each class against the rest"
    pick(clinic.roles.boxes["positive"], "Current against None")
    assert (analysed[-1].classes, shown(clinic)["positive"]) == (("None", "Current"), "Current against None")
    pick(clinic.roles.boxes["positive"], "Former against the rest")
    assert (analysed[-1].classes, analysed[-1].target.size) == (("other than Former", "Former"), 150)


def test_a_long_table_with_two_columns_of_values_asks_which(page, opens, save, analysed, pick):
    long = TABLE.melt(["sample", "site", "protein"], var_name="Assay", value_name="first")
    opens(save(long.assign(second=long["first"] ** 2)), study="site", target="Zürich")
    pick(page.question.form.boxes["values"], "first")
    assert_holds(analysed[0], TABLE)


@pytest.mark.parametrize(("cell", "meaning", "size"), [("lost", "a gap", 7), ("trace", "a low", 8), (-9, "real", 8)])
def test_one_click_says_what_a_cell_means(opens, user, save, analysed, cell, meaning, size):
    opens(save(with_cell(TABLE.assign(protein=[1.5 * row for row in range(20)]), 4, "protein", cell)), target="Zürich")
    user.says(f"It is {meaning}")
    assert analysed[-1].target.size == size
