"""What sets the sample size: what is worthwhile, a goal or a budget. Only the chosen one shows its number."""

import math
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QHBoxLayout, QRadioButton, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import GOAL_KINDS, Goal
from engine.advice.sample_size.goal import Plan
from engine.presentation.answer.aims import goal_kind, starting_budget, starting_goal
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
        self._shown: tuple[Analysis, Plan] | None = None
        self.by_worth = self._radio("what is worthwhile", "Collect until further samples add little.")
        self.by_goal = self._radio("a goal", "Collect enough for an 80% chance of a result that you name.")
        self.by_budget = self._radio("a budget", "See what the samples that you can afford should give.")
        self._ways = QButtonGroup(self)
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
        row.addWidget(plain_label("Size by", "muted", wrap=False))
        for button in (self.by_worth, self.by_goal, self.by_budget):
            self._ways.addButton(button)
            row.addWidget(button)
        for widget in (self._for_worth, self._for_goal, self._for_budget):
            row.addWidget(widget)
        row.addStretch(1)
        # The plot does not move when a box appears.
        self.setMinimumHeight(self._for_goal.sizeHint().height() + 4)
        self._ways.buttonToggled.connect(self._change_way)
        self.goal_kind.activated.connect(lambda: self._aim_at(self.goal_kind.currentData()))
        self.goal.edited.connect(self._change_goal)
        self.price.edited.connect(lambda price: self._change_budget(price=price))
        self.affordable.edited.connect(lambda count: self._change_budget(affordable=count))

    def show_plan(self, analysis: Analysis, plan: Plan, *, with_price: bool) -> None:
        self._shown = analysis, plan
        way = self._way_of(plan)
        way.setChecked(True)
        self.by_goal.setEnabled(not analysis.no_signal)
        self._for_worth.setVisible(way is self.by_worth and with_price)
        self._for_goal.setVisible(way is self.by_goal)
        self._for_budget.setVisible(way is self.by_budget)
        self.price.show_value(plan.budget.price)
        if plan.budget.affordable:
            self.affordable.show_value(plan.budget.affordable)
        if plan.goal:
            self._show_goal(analysis, plan.goal)

    def choose_measure(self, key: str) -> None:
        """A goal moves to the new measure, and keeps about the same size."""
        assert self._shown
        analysis, plan = self._shown
        goal = plan.goal
        if goal and (kind := goal_kind(METRICS[key](analysis))) != goal.measure:
            goal = starting_goal(analysis, plan, kind)
        self.aim_changed.emit(goal, replace(plan.budget, measure=key))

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

    def _way_of(self, plan: Plan) -> QRadioButton:
        if plan.goal:
            return self.by_goal
        return self.by_budget if plan.by_budget else self.by_worth

    def _change_way(self, button: QRadioButton, checked: bool) -> None:
        assert self._shown
        analysis, plan = self._shown
        if not checked or button is self._way_of(plan):
            return
        if button is self.by_worth:
            self.aim_changed.emit(None, replace(plan.budget, affordable=None))
        elif button is self.by_budget:
            affordable = plan.budget.affordable or starting_budget(analysis, plan)
            self.aim_changed.emit(None, replace(plan.budget, affordable=affordable))
        else:
            kind = goal_kind(metric_of(analysis, plan))
            self._aim_at(analysis.measure.goals[0] if analysis.planned and kind == "gain" else kind)

    def _aim_at(self, kind: str) -> None:
        assert self._shown
        analysis, plan = self._shown
        if not plan.goal or plan.goal.measure != kind:
            self.aim_changed.emit(starting_goal(analysis, plan, kind), replace(plan.budget, affordable=None))

    def _change_goal(self, value: float) -> None:
        assert self._shown
        self.aim_changed.emit(Goal(self.goal_kind.currentData(), value), self._shown[1].budget)

    def _change_budget(self, **change: float) -> None:
        assert self._shown
        plan = self._shown[1]
        self.aim_changed.emit(plan.goal, replace(plan.budget, **change))  # type: ignore[arg-type]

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
