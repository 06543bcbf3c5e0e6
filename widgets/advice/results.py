"""The answer: three tiles, what shaped them, and a tab for each section."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QTabWidget, QVBoxLayout, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.base.phrases import counted, quoted
from engine.presentation.answer.sections import DATA, PLAN, SECTIONS, titles
from engine.presentation.text import wording
from engine.presentation.text.picks import Pick
from widgets.advice.plan_form import PlanForm
from widgets.advice.section_view import SectionView
from widgets.advice.words import TileCard
from widgets.pick_menu import fill_menu


class Results(QWidget):
    """A tab is drawn only when it is on show."""

    picked = Signal(object)
    """Carries the change that the user has asked for: other `Options`, or a `RoleChange`."""
    aim_changed = Signal(object, object)
    announced = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Results")
        self._shown: tuple[Analysis, Plan] | None = None
        self._stale: set[str] = set()
        self.tiles = [TileCard() for _ in range(3)]
        self.plan_form, self.tabs = PlanForm(), QTabWidget()
        self.sections = {title: SectionView(self.plan_form if title == PLAN else None) for title in SECTIONS}
        self.tabs.setProperty("role", "answer")
        self.tabs.tabBar().setAccessibleName("Sections of the answer")
        for title, view in self.sections.items():
            self.tabs.addTab(view, title)
            view.sample_clicked.connect(self.offer_to_leave_out)
        row = QHBoxLayout()
        row.setSpacing(8)
        for tile, share in zip(self.tiles, (11, 9, 10), strict=True):
            row.addWidget(tile, share)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addLayout(row)
        column.addWidget(self.tabs, 1)
        self.plan_form.goal_changed.connect(
            lambda goal: self._shown and self.aim_changed.emit(goal, self._shown[1].budget)
        )
        self.plan_form.budget_changed.connect(
            lambda budget: self._shown and self.aim_changed.emit(self._shown[1].goal, budget)
        )
        self.tabs.currentChanged.connect(self._draw_tab)

    def show_answer(self, analysis: Analysis, plan: Plan) -> None:
        earlier, self._shown = self._shown, (analysis, plan)
        if earlier == self._shown:
            return
        self._stale.add(PLAN)
        if earlier and earlier[1].chosen != plan.chosen:
            self._stale.add(DATA)
        if not earlier or earlier[0] is not analysis:
            self._stale.update(SECTIONS)
            for place, title in enumerate(SECTIONS):
                self.tabs.setTabVisible(place, title in titles(analysis))
            notes = f" ({counted(len(analysis.notes), 'note')})" * bool(analysis.notes)
            self.tabs.setTabText(list(SECTIONS).index(DATA), DATA + notes)
        for card, tile in zip(self.tiles, wording.tiles(analysis, plan).tiles, strict=True):
            card.show_tile(tile)
        self.plan_form.setVisible(not analysis.no_signal or bool(analysis.to_measure))
        self.plan_form.show_plan(analysis, plan)
        self._draw_tab()

    def show_tab(self, title: str) -> None:
        self.tabs.setCurrentWidget(self.sections[title])

    def _draw_tab(self) -> None:
        title = list(SECTIONS)[self.tabs.currentIndex()]
        if self._shown and title in self._stale and title in titles(self._shown[0]):
            self._stale.remove(title)
            self.sections[title].show_section(SECTIONS[title](*self._shown))

    def offer_to_leave_out(self, name: str, study: str, place: QPoint) -> None:
        assert self._shown
        analysis = self._shown[0]
        if study not in (analysis.target.name, *(each.study.name for each in analysis.sources)):
            return
        options, menu = analysis.shaping.options, QMenu(self)
        without = replace(options, left_out=(*options.left_out, (study, name)))
        fill_menu(menu, [Pick(f"Leave out {quoted(name)} of {quoted(study)}", without)], self.picked.emit)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(place)
