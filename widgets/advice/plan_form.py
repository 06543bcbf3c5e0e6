"""What sets the sample size: what is worthwhile, a goal or a budget. Only the chosen one shows its number."""

import math
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QRadioButton, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import GOAL_KINDS, Goal
from engine.advice.sample_size.goal import Budget
from engine.presentation.answer.aims import goal_kind, starting_budget, starting_goal
from engine.presentation.answer.shown import Shown
from engine.presentation.text.outcomes.kinds import metric_of
from engine.presentation.text.outcomes.metrics import METRICS
from engine.presentation.text.terms import TERMS
from widgets.number_box import NumberBox
from widgets.text import plain_label, plain_tip

_INSIDE = 1e-6
"""A goal cannot be at the very end of its scale."""


class PlanForm(QWidget):
    aim_changed = Signal(object, object)
    """Carries the `Goal` or None, and the `Budget`."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: Shown | None = None
        self.by_worth = self._radio("Worthwhile", "Collect until further samples add little.")
        self.by_goal = self._radio("Goal", "Collect enough for an 80% chance of a result that you name.")
        self.by_budget = self._radio("Budget", "See what the samples that you can afford should give.")
        self._bases = QButtonGroup(self)
        self.goal_kind = QComboBox()
        self.goal_kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.goal_kind.setAccessibleName("Kind of goal")
        self.goal = self._box(NumberBox(0, 1, live=True), "Goal", "How well the model must predict new samples.")
        self.price = self._box(NumberBox(0.01, 1e6, live=True), "Samples that 1% is worth", TERMS["Worthwhile"])
        self.affordable = self._box(NumberBox(1, 1e7, whole=True, live=True), "Samples that you can afford", "")
        self._for_worth = _row("Predictions that are 1% better are worth", self.price, "samples")
        self._for_goal = _row(self.goal_kind, self.goal)
        self._for_budget = _row(self.affordable, "more samples")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(14)
        row.addWidget(plain_label("Size", "muted", wrap=False))
        for button in (self.by_worth, self.by_goal, self.by_budget):
            self._bases.addButton(button)
            row.addWidget(button)
        for widget in (self._for_worth, self._for_goal, self._for_budget):
            row.addWidget(widget)
        row.addStretch(1)
        # The plot does not move when a box appears.
        self.setMinimumHeight(self._for_goal.sizeHint().height() + 4)
        self._bases.buttonToggled.connect(self._change_basis)
        self.goal_kind.activated.connect(lambda: self._aim_at(self.goal_kind.currentData()))
        self.goal.edited.connect(self._change_goal)
        self.price.edited.connect(lambda price: self._change_budget(price=price))
        self.affordable.edited.connect(lambda count: self._change_budget(affordable=count))

    def show_plan(self, shown: Shown, *, with_price: bool) -> None:
        self._shown = shown
        basis = self._basis_of(shown)
        basis.setChecked(True)
        self.by_goal.setEnabled(not shown.analysis.no_signal)
        self._for_worth.setVisible(basis is self.by_worth and with_price)
        self._for_goal.setVisible(basis is self.by_goal)
        self._for_budget.setVisible(basis is self.by_budget)
        self.price.show_value(shown.budget.price)
        if shown.budget.affordable:
            self.affordable.show_value(shown.budget.affordable)
        if shown.goal:
            self._show_goal(shown.analysis, shown.goal)

    def choose_measure(self, key: str) -> None:
        """Changes the measure. A goal moves to the new measure, and keeps about the same size."""
        assert self._shown
        shown, budget = self._shown, replace(self._shown.budget, measure=key)
        if shown.plan.goal and (kind := goal_kind(METRICS[key](shown.analysis))) != shown.plan.goal.measure:
            self._set_goal(starting_goal(shown.analysis, shown.plan, kind), budget)
        else:
            self.aim_changed.emit(shown.goal, budget)

    def _show_goal(self, analysis: Analysis, goal: Goal) -> None:
        # A planned study has no error today, which a gain could be measured from.
        kinds = [kind for kind in analysis.measure.goals if not (analysis.planned and kind == "gain")]
        kinds = list(dict.fromkeys([*kinds, goal.measure]))
        if kinds != [self.goal_kind.itemData(place) for place in range(self.goal_kind.count())]:
            self.goal_kind.clear()
            for kind in kinds:
                self.goal_kind.addItem(GOAL_KINDS[kind].label, kind)
        self.goal_kind.setCurrentIndex(kinds.index(goal.measure))
        ends = GOAL_KINDS[goal.measure]
        self.goal.low = ends.lowest + (_INSIDE if math.isfinite(ends.highest) else 1e-15)
        self.goal.high = ends.highest * (1 - _INSIDE)
        self.goal.show_value(goal.value)

    def _basis_of(self, shown: Shown) -> QRadioButton:
        if shown.goal:
            return self.by_goal
        return self.by_budget if shown.budget.affordable else self.by_worth

    def _change_basis(self, button: QRadioButton, checked: bool) -> None:
        assert self._shown
        shown, analysis = self._shown, self._shown.analysis
        if not checked or button is self._basis_of(shown):
            return
        if button is self.by_worth:
            self.aim_changed.emit(None, replace(shown.budget, affordable=None))
        elif button is self.by_budget:
            affordable = shown.budget.affordable or shown.plans.added or starting_budget(analysis)
            self.aim_changed.emit(None, replace(shown.budget, affordable=affordable))
        else:
            kind = goal_kind(metric_of(analysis, shown.plan))
            self._aim_at(analysis.measure.goals[0] if analysis.planned and kind == "gain" else kind)

    def _aim_at(self, kind: str) -> None:
        assert self._shown
        shown = self._shown
        if not shown.goal or shown.goal.measure != kind:
            self._set_goal(starting_goal(shown.analysis, shown.plan, kind), replace(shown.budget, affordable=None))

    def _change_goal(self, value: float) -> None:
        assert self._shown
        self._set_goal(Goal(self.goal_kind.currentData(), value), self._shown.budget)

    def _set_goal(self, goal: Goal, budget: Budget) -> None:
        """Sets the goal. A goal in an outcome's own units is for the outcome that is on show."""
        assert self._shown
        if len(self._shown.answers) > 1:
            budget = replace(budget, goal_for=self._shown.analysis.outcome_name)
        self.aim_changed.emit(goal, budget)

    def _change_budget(self, **change: float) -> None:
        assert self._shown
        self.aim_changed.emit(self._shown.goal, replace(self._shown.budget, **change))  # type: ignore[arg-type]

    def _radio(self, text: str, tip: str) -> QRadioButton:
        button = QRadioButton(text)
        button.setToolTip(plain_tip(tip))
        button.setAccessibleName(f"Size the study by {text}")
        return button

    def _box(self, box: NumberBox, name: str, tip: str) -> NumberBox:
        box.setAccessibleName(name)
        box.setToolTip(plain_tip(tip))
        box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00000000"))
        return box


def _row(*parts: QWidget | str) -> QWidget:
    widget = QWidget()
    row = QHBoxLayout(widget)
    row.setContentsMargins(10, 0, 0, 0)
    for part in parts:
        row.addWidget(plain_label(part, wrap=False) if isinstance(part, str) else part)
    return widget
