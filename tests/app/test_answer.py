"""Changing the answer where it stands: the plan, the choices under the tiles, and samples in the plots."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea

from engine.advice.sample_size.goal import Budget
from engine.base.inputs import Input
from engine.data.choices.request import ImportRequest
from engine.presentation.importing.examples import EXAMPLES
from engine.presentation.text.blocks import TextTable
from tests.small_lab import ROLES, lab_table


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
    assert (session.choices.goal, form.goal.isVisible()) == (None, False)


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
    assert (session.choices.budget, form.affordable.problem) == (Budget(200), "")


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
