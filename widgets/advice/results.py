"""The answer: three tiles, and tabs for the plan, the sources and the model."""

from itertools import pairwise

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QPushButton,
    QSizePolicy,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from engine.advice.results.analysis import Analysis
from engine.advice.sample_size.goal import Plan
from engine.presentation.answer.sections import (
    MODEL,
    PAPERS,
    PLAN,
    SECTIONS,
    SOURCES,
    Section,
    features_section,
    plan_section,
    titles,
)
from engine.presentation.answer.shown import Shown
from engine.presentation.importing.decision_list import sample_pick
from engine.presentation.text.advice import several_words
from engine.presentation.text.documents import justification, paper_words
from engine.presentation.text.model import equation_words, validation_words
from engine.presentation.text.outcomes.kinds import kind_of, metric_of
from engine.presentation.text.terms import meanings
from widgets import buttons
from widgets.advice.plan_form import PlanForm
from widgets.advice.row_chooser import RowChooser
from widgets.advice.section_view import SectionView
from widgets.advice.words import Notice, TileCard
from widgets.icons import icon
from widgets.pick_menu import pop_up
from widgets.text import plain_label, plain_tip

FEATURES = "Features"
_TABS = (PLAN, SOURCES, MODEL)
_OPENS_FROM = {PAPERS: SOURCES, FEATURES: MODEL}
"""The sections that have no tab, each with the one in whose place it opens."""
_LEAST_LINES = 23
_MOST_ANSWERS = 4
"""The table of answers scrolls if it has more rows."""


class Results(QWidget):
    """A section is drawn only when it is on show."""

    picked = Signal(object)
    """Carries the other `Options` that the user has asked for."""
    aim_changed = Signal(object, object)
    """Carries the `Goal` or None, and the `Budget`, which holds the chosen measure too."""
    announced = Signal(str)

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setAccessibleName("Results")
        self._shown: Shown | None = None
        self._stale: set[str] = set()
        self.answers = RowChooser("The selected row fills the tiles below.", _MOST_ANSWERS)
        self.warning = Notice()
        self.tiles = [TileCard() for _ in range(3)]
        self.tabs, self.measure, self.plan_form = QTabWidget(), QComboBox(), PlanForm()
        self.grant_button = QPushButton(icon("copy"), "Copy for a grant")
        self.list_button = QPushButton(icon("download"), "Save the samples to measure…")
        self.list_button.setToolTip("Fill their outcomes into that list, and add it here.")
        self.validations_button = _link("All validations, and their reports", "chevron-right")
        self.sizes_button = _link("Other sizes", "chevron-right")
        self.sizes_button.setCheckable(True)
        self.papers_button = _link(paper_words.HEADING, "chevron-right")
        self.back_button = _link(SOURCES, "chevron-left")
        self.back_button.setAccessibleName("Back to the sources")
        self.features_button, self.model_button = _link("", "chevron-right"), _link(MODEL, "chevron-left")
        self.model_button.setAccessibleName("Back to the model")
        self.feature = QComboBox()
        self.feature.setAccessibleName("Feature")
        self.feature.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.feature.setMinimumContentsLength(24)
        papers_header = _row(self.back_button, plain_label(paper_words.HEADING, "heading", wrap=False))
        self.sections = {
            PLAN: SectionView(
                self.plan_form, _column(_row(self.grant_button, self.sizes_button), _row(self.list_button))
            ),
            SOURCES: SectionView(footer=_row(self.papers_button)),
            MODEL: SectionView(closing=_column(_row(self.features_button), _row(self.validations_button))),
            PAPERS: SectionView(papers_header),
            FEATURES: SectionView(_row(self.model_button, self.feature)),
        }
        self._stacks = {title: QStackedWidget() for title in _TABS}
        self._lay_out()
        for view in self.sections.values():
            view.sample_clicked.connect(self.offer_to_leave_out)
            view.row_clicked.connect(self._choose_feature)
        self.plan_form.aim_changed.connect(self.aim_changed)
        self.measure.activated.connect(lambda: self.plan_form.choose_measure(self.measure.currentData()))
        self.grant_button.clicked.connect(self._copy_paragraph)
        self.sizes_button.toggled.connect(self._show_other_sizes)
        self.papers_button.clicked.connect(lambda: self._turn_to(PAPERS, self.back_button))
        self.back_button.clicked.connect(lambda: self._turn_to(SOURCES, self.papers_button))
        self.features_button.clicked.connect(lambda: self._turn_to(FEATURES, self.feature))
        self.model_button.clicked.connect(lambda: self._turn_to(MODEL, self.features_button))
        self.feature.activated.connect(self._show_feature)
        self.tabs.currentChanged.connect(self._draw_section)

    def show_answer(self, shown: Shown) -> None:
        earlier, self._shown = self._shown, shown
        if earlier == shown:
            return
        analysis, plan = shown.analysis, shown.plan
        self._show_answers(shown, earlier)
        self.warning.show_text(" ".join(validation_words.warnings(shown.answers[shown.selected], shown.validations)))
        self.list_button.setVisible(any(target.chosen for target in shown.plans.targets.values()))
        self.validations_button.setVisible(bool(shown.validations))
        self._offer_features(analysis)
        self._stale.update(self.sections)
        offered = titles(analysis)
        self.papers_button.setVisible(PAPERS in offered)
        if PAPERS not in offered:
            self._stacks[SOURCES].setCurrentWidget(self.sections[SOURCES])
        self.tabs.setTabVisible(_TABS.index(MODEL), MODEL in offered)
        for card, tile in zip(self.tiles, shown.tiles, strict=True):
            card.show_tile(tile)
        self._show_measures(analysis, plan)
        self.plan_form.setVisible(not analysis.no_signal or bool(analysis.to_measure))
        for button in (self.grant_button, self.sizes_button):
            button.setVisible(not analysis.no_signal)
        self.grant_button.setToolTip(plain_tip(justification.paragraph(analysis, plan)))
        self.plan_form.show_plan(shown, with_price=self.sizes_button.isChecked())
        self._draw_section()

    def show_tab(self, title: str) -> None:
        shown_tab = _OPENS_FROM.get(title, title)
        for tab, stack in self._stacks.items():
            stack.setCurrentWidget(self.sections[title if tab == shown_tab else tab])
        self.tabs.setCurrentIndex(_TABS.index(shown_tab))
        self._draw_section()

    def offer_to_leave_out(self, name: str, study: str, place: QPoint) -> None:
        assert self._shown
        analysis = self._shown.analysis
        if study not in (analysis.target.name, *(source.study.name for source in analysis.sources)):
            return
        pop_up(self, place, [sample_pick((study, name), analysis.shaping.options)], self.picked.emit)

    def _lay_out(self) -> None:
        for title, view in self.sections.items():
            self._stacks[_OPENS_FROM.get(title, title)].addWidget(view)
        for title, stack in self._stacks.items():
            self.tabs.addTab(stack, title)
        # The tab widget would hand the focus back to its bar, and so close the order into a loop.
        self.tabs.setFocusProxy(None)  # type: ignore[arg-type]
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.tabBar().setAccessibleName("Sections of the answer")
        # On a short screen the answer scrolls as a whole, and its plot is not squeezed.
        self.tabs.setMinimumHeight(_LEAST_LINES * self.fontMetrics().height())
        self.tabs.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.measure.setAccessibleName("Measure")
        self.measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        corner = _row(self.measure)
        self.tabs.setCornerWidget(corner)
        row = QHBoxLayout()
        row.setSpacing(10)
        for tile in self.tiles:
            row.addWidget(tile, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addWidget(self.answers)
        column.addWidget(self.warning)
        column.addLayout(row)
        column.addWidget(self.tabs, 1)

    def _show_answers(self, shown: Shown, earlier: Shown | None) -> None:
        self.answers.setVisible(len(shown.answers) > 1)
        if len(shown.answers) == 1:
            return
        if earlier and earlier.plans is shown.plans:
            table = self.answers.table.table
        else:
            table = several_words.table(shown.answers, shown.plans)
        self.answers.show_rows(table, several_words.joint_plan(shown.answers, shown.plans), shown.selected)

    def _show_measures(self, analysis: Analysis, plan: Plan) -> None:
        chosen = metric_of(analysis, plan)
        names = {metric.key: metric.name for metric in (*kind_of(analysis).metrics, chosen)}
        if list(names) != [self.measure.itemData(place) for place in range(self.measure.count())]:
            self.measure.clear()
            for key, name in names.items():
                self.measure.addItem(name, key)
        self.measure.setCurrentIndex(self.measure.findData(chosen.key))
        self.measure.setToolTip(plain_tip(f"The measure in which the answer is given. {meanings(chosen.name)}"))

    def _offer_features(self, analysis: Analysis) -> None:
        """Lists the leading features. The chosen one stays chosen for as long as it is among them."""
        names = [response.name for response in analysis.effects.responses] if analysis.effects else []
        chosen = self.feature.currentText()
        self.feature.clear()
        self.feature.addItems(names)
        self.feature.setCurrentIndex(names.index(chosen) if chosen in names else 0)
        self.feature.setVisible(bool(names))
        if names:
            text = "Each feature's effect, and an equation" if analysis.equation else "Each feature's effect"
        else:
            text = equation_words.HEADING if analysis.equation else ""
        self.features_button.setText(text)
        self.features_button.setVisible(bool(text))
        if not text:
            self._stacks[MODEL].setCurrentWidget(self.sections[MODEL])

    def _choose_feature(self, figure_key: str, row: int) -> None:
        if figure_key == "effects" and row < self.feature.count():
            self.feature.setCurrentIndex(row)
            self._show_feature()

    def _show_feature(self) -> None:
        self._stale.add(FEATURES)
        self.show_tab(FEATURES)

    def _section(self, title: str, shown: Shown) -> Section:
        if title == PLAN:
            return plan_section(shown.analysis, shown.plan, detailed=self.sizes_button.isChecked())
        if title == FEATURES:
            return features_section(shown.analysis, shown.plan, self.feature.currentIndex())
        return SECTIONS[title](shown.analysis, shown.plan)

    def _draw_section(self) -> None:
        tab = _TABS[self.tabs.currentIndex()]
        title = next(title for title, view in self.sections.items() if view is self._stacks[tab].currentWidget())
        view = self.sections[title]
        if self._shown and title in self._stale and tab in titles(self._shown.analysis):
            self._stale.remove(title)
            view.show_section(self._section(title, self._shown))
        for earlier, later in pairwise(
            [self.answers.table, *self.tiles, self.tabs.tabBar(), self.measure, *view.tab_stops()]
        ):
            QWidget.setTabOrder(earlier, later)

    def _turn_to(self, title: str, focus: QWidget) -> None:
        self.show_tab(title)
        focus.setFocus()

    def _show_other_sizes(self, shown: bool) -> None:
        self.sizes_button.setIcon(icon("chevron-down" if shown else "chevron-right", "accent"))
        if self._shown:
            self._stale.add(PLAN)
            self.plan_form.show_plan(self._shown, with_price=shown)
            self._draw_section()

    def _copy_paragraph(self) -> None:
        assert self._shown
        QGuiApplication.clipboard().setText(justification.paragraph(self._shown.analysis, self._shown.plan))
        self.announced.emit("Copied the paragraph that justifies the sample size. Paste it into your proposal.")


def _link(text: str, icon_name: str) -> QPushButton:
    link = buttons.button(text, role="link")
    link.setIcon(icon(icon_name, "accent"))
    return link


def _row(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    holder.setLayout(row := buttons.row(*widgets, None))
    row.setContentsMargins(0, 0, 0, 0)
    return holder


def _column(*widgets: QWidget) -> QWidget:
    holder = QWidget()
    column = QVBoxLayout(holder)
    column.setContentsMargins(0, 0, 0, 0)
    for widget in widgets:
        column.addWidget(widget)
    return holder
