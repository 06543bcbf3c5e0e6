"""What the sample size is for: a goal, the price of a lower error, and the samples that the user can afford."""

import math
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from engine.advice.results.analysis import Analysis
from engine.advice.results.measure import GOAL_KINDS, Goal
from engine.advice.sample_size.goal import Plan
from engine.presentation.text.terms import TERMS, meanings
from widgets.number_box import NumberBox
from widgets.text import plain_label, plain_tip

_INSIDE = 1e-6
"""A goal cannot be at the very end of its scale."""


class PlanForm(QWidget):
    goal_changed = Signal(object)
    """Carries a `Goal`, or None."""
    budget_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Analysis, Plan] | None = None
        self.measure = QComboBox()
        self.measure.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.measure.setAccessibleName("Kind of goal")
        self.goal = self._box(NumberBox(0, 1, live=True), "Goal", "How well the model must predict new samples.")
        self.price = self._box(NumberBox(0.01, 1e6, live=True), "Price", TERMS["Price"])
        tip = "How many more samples you could collect. The table of next steps then has a row for it."
        self.affordable = self._box(NumberBox(1, 1e7, whole=True, live=True), "Samples that you can afford", tip)
        self._pricing = [
            plain_label("Price: 1% better is worth", wrap=False, tip=TERMS["Price"]),
            self.price,
            plain_label("samples", wrap=False),
        ]
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widgets in (
            [plain_label("Goal", wrap=False), self.measure, self.goal],
            self._pricing,
            [plain_label("I can afford", wrap=False, tip=tip), self.affordable, plain_label("more", wrap=False)],
        ):
            for widget in widgets:
                row.addWidget(widget)
            row.addSpacing(18)
        row.addStretch()
        self.measure.activated.connect(self._convert)
        self.goal.edited.connect(lambda value: self.goal_changed.emit(Goal(self.measure.currentData(), value)))
        self.price.edited.connect(lambda value: self._change_budget(price=value))
        self.affordable.edited.connect(lambda value: self._change_budget(affordable=value))
        self.affordable.textEdited.connect(self._forget_affordable)

    def show_plan(self, analysis: Analysis, plan: Plan) -> None:
        self._shown, goal = (analysis, plan), plan.goal
        # A planned study has no error today, which a gain could be measured from.
        kinds = [kind for kind in analysis.measure.goals if not (analysis.planned and kind == "gain")]
        kinds = list(dict.fromkeys(["", *kinds, *([goal.measure] if goal else [])]))
        if kinds != [self.measure.itemData(place) for place in range(self.measure.count())]:
            self.measure.clear()
            for kind in kinds:
                self.measure.addItem(GOAL_KINDS[kind].label if kind else "None: what is worthwhile", kind)
        self.measure.setCurrentIndex(kinds.index(goal.measure if goal else ""))
        self.measure.setToolTip(plain_tip(meanings(self.measure.currentText()) or "What the samples should reach."))
        self.goal.setVisible(goal is not None)
        if goal:
            ends = GOAL_KINDS[goal.measure]
            self.goal.low = ends.lowest + (_INSIDE if math.isfinite(ends.highest) else 1e-15)
            self.goal.high = ends.highest * (1 - _INSIDE)
            self.goal.show_value(goal.value)
        for widget in self._pricing:
            widget.setEnabled(goal is None)
        self.price.show_value(plan.budget.price)
        if plan.budget.affordable:
            self.affordable.show_value(plan.budget.affordable)
        else:
            self.affordable.show_nothing()

    def _box(self, box: NumberBox, name: str, tip: str) -> NumberBox:
        box.setAccessibleName(name)
        box.setToolTip(plain_tip(tip))
        box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000000"))
        return box

    def _change_budget(self, **change: int | None) -> None:
        if self._shown:
            self.budget_changed.emit(replace(self._shown[1].budget, **change))  # type: ignore[arg-type]

    def _forget_affordable(self, text: str) -> None:
        if not text.strip():
            self.affordable.show_nothing()
            self._change_budget(affordable=None)

    def _convert(self) -> None:
        """A goal of another kind starts as what the plan reaches now."""
        assert self._shown
        (analysis, plan), kind = self._shown, self.measure.currentData()
        if kind == (plan.goal.measure if plan.goal else ""):
            return
        measure, value = analysis.measure, plan.goal_rmse
        if kind in ("r2", "r"):
            value = min(max(getattr(measure, kind)(value), 0.01), 0.999)
        elif kind == "auc":
            value = min(max(measure.auc(value), 0.55), 0.999)
        elif kind == "gain":
            value = min(max(round(100 * (1 - value / analysis.recommendation.rmse.value)), 1), 99)
        self.goal_changed.emit(Goal(kind, float(f"{value:.3g}")) if kind else None)
