"""What was asked, as a sentence whose words can be changed, with the things to check and the options."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from engine.advice.results.analysis import Analysis
from engine.base.phrases import counted
from engine.presentation.importing.decision_list import decision_list
from engine.presentation.importing.preview import Overview
from engine.presentation.importing.several_fields import class_choices, outcome_field, target_field
from engine.presentation.text.advice.choices import option_choices
from engine.presentation.text.picks import Choice
from engine.presentation.text.terms import meanings
from widgets.asking.completing import complete
from widgets.buttons import button, row
from widgets.icons import icon
from widgets.importing.choice_box import WordBox
from widgets.job_bar import JobBar
from widgets.pick_menu import fill_menu
from widgets.text import literal, plain_label, plain_tip

_WIDEST_TITLE, _JOB_WIDTH = 460, 380


class AskedBar(QWidget):
    picked = Signal(object)
    """Carries the change that the user has asked for."""
    roles_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._analysis: Analysis | None = None
        self._overview: Overview | None = None
        self.outcome, self.target, self.sizes = WordBox(), WordBox(), plain_label(wrap=False)
        self.sizes.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.job_bar = JobBar()
        self.job_bar.setMaximumWidth(_JOB_WIDTH)
        self.check_button = button("", "Poolwise changed or set aside some of your data. See what, and why.", "link")
        self.check_button.setIcon(icon("triangle-alert", "warning"))
        self.check_button.setCursor(Qt.CursorShape.PointingHandCursor)
        self.options_button, self.options = QToolButton(), QMenu(self)
        self.options_button.setText("Options")
        self.options_button.setIcon(icon("sliders-horizontal"))
        self.options_button.setToolTip("How the data are modelled. The defaults suit most studies.")
        self.options_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.options_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.options_button.setMenu(self.options)
        self.options.setToolTipsVisible(True)
        layout = row(plain_label("Predicting", wrap=False), self.outcome, plain_label("for", wrap=False), self.target)
        layout.addWidget(self.sizes, 1)
        layout.addWidget(self.job_bar, 1)
        layout.addWidget(self.check_button)
        layout.addWidget(self.options_button)
        layout.setContentsMargins(4, 0, 0, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.job_bar.sizeHint().height() + 2)
        self.outcome.picked.connect(self.picked)
        self.target.picked.connect(self.picked)
        self.options.aboutToShow.connect(self._list_options)

    def show_overview(self, overview: Overview) -> None:
        self.outcome.show_field(outcome_field(overview))
        self.target.show_field(target_field(overview))
        self._overview = overview
        if studies := overview.studies:
            self._show_sizes(studies.target.size, len(studies.sources))

    def show_names(self, outcome: str, target: str) -> None:
        """Shows the names while the tables are read again, and there is nothing else to choose from."""
        self._overview = None
        for box, name in ((self.outcome, outcome), (self.target, target or "a new study")):
            box.show_name(name)

    def show_analysis(self, analysis: Analysis | None) -> None:
        self._analysis = analysis
        count = len(decision_list(analysis, (), analysis.shaping.options).to_check) if analysis else 0
        self.check_button.setText(f"{counted(count, 'thing')} to check")
        self.check_button.setVisible(bool(count))
        if analysis:
            self._show_sizes(analysis.target.used, len(analysis.sources))

    def _show_sizes(self, samples: int, sources: int) -> None:
        if self._overview and len({task.studies.target.name for task in self._overview.tasks}) > 1:
            self.sizes.setText("in turn, each with all the other studies.")
            return
        others = {0: "no other study", 1: "1 other study"}.get(sources, f"{sources:,} other studies")
        size = f"({counted(samples, 'sample')}), " if samples else ""
        self.sizes.setText(f"{size}with {others}.")

    def _list_options(self) -> None:
        for earlier in self.options.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            earlier.deleteLater()
        self.options.clear()
        for choice in self._choices():
            title = self.fontMetrics().elidedText(choice.label, Qt.TextElideMode.ElideMiddle, _WIDEST_TITLE)
            menu = QMenu(literal(title), self.options)
            menu.setObjectName(choice.key)
            fill_menu(menu, choice.picks, self._pick)
            tip = f"{choice.sentence}\n{meanings(choice.sentence)}".strip()
            self.options.addMenu(menu).setToolTip(plain_tip(tip))
        self.options.addSeparator()
        self.options.addAction("Groups, covariates and rows…").triggered.connect(self.roles_requested)

    def _choices(self) -> list[Choice]:
        of_classes = class_choices(self._overview) if self._overview else []
        of_analysis = option_choices(self._analysis) if self._analysis else []
        keys = {choice.key for choice in of_classes}
        return [*(choice for choice in of_analysis if choice.key not in keys), *of_classes]

    def _pick(self, change: object) -> None:
        complete(change, self, self.picked.emit)
