"""The goal that the sample size is for."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from engine.advice.results.measure import Goal
from engine.advice.sample_size.goal import Plan
from engine.presentation.text.wording import TERMS
from widgets.number_box import NumberBox
from widgets.text import plain_label, plain_tip

_LIMITS = {"r2": (0.0001, 0.999999), "rmse": (1e-15, math.inf)}


class GoalForm(QWidget):
    changed = Signal(object)
    """Carries the `Goal` that the user has set."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._plan: Plan | None = None
        self.measure = QComboBox()
        self.measure.addItem("R² of at least", "r2")
        self.measure.addItem("RMSE of at most", "rmse")
        self.measure.setAccessibleName("Kind of goal")
        self.measure.setToolTip(plain_tip(f"{TERMS['R²']}\n{TERMS['RMSE']}"))
        self.value = NumberBox(*_LIMITS["r2"], live=True)
        self.value.setAccessibleName("Goal")
        self.value.setToolTip(plain_tip("How well the model must predict new samples of yours."))
        self._hint = plain_label(role="muted")
        row = QHBoxLayout()
        row.addWidget(self.measure)
        row.addWidget(self.value, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(plain_label("Goal", "heading"))
        column.addLayout(row)
        column.addWidget(self._hint)
        self.measure.activated.connect(self._convert)
        self.value.edited.connect(lambda value: self.changed.emit(Goal(self.measure.currentData(), value)))
        self.show_plan(None)

    def show_plan(self, plan: Plan | None) -> None:
        self._plan = plan
        self.setEnabled(plan is not None)
        if plan is None:
            self._hint.clear()
            self.value.clear()
            return
        goal = plan.goal or Goal("rmse", float(f"{plan.goal_rmse:.3g}"))
        self.measure.setCurrentIndex(self.measure.findData(goal.measure))
        self.value.low, self.value.high = _LIMITS.get(goal.measure, (0, math.inf))
        self.value.show_value(goal.value)
        self._hint.setText(f"The same as an RMSE of {plan.goal_rmse:.3g}." * (goal.measure != "rmse"))

    def _convert(self) -> None:
        if self._plan:
            value = 0.8 if (measure := self.measure.currentData()) == "r2" else self._plan.goal_rmse
            self.changed.emit(Goal(measure, float(f"{value:.3g}")))
